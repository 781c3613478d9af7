"""Imports run one way, only training needs torch, and `--help` loads nothing heavy."""

import ast
import subprocess
import sys

import pytest

from settings import ROOT

# Each may import those before it.
PACKAGES = ["pm_env", "agents/pm_agents", "train/pm_train", "app/pm_app"]
NAMES = [folder.split("/")[-1] for folder in PACKAGES]
TORCH = {"torch", "stable_baselines3", "sb3_contrib"}


def imported_by(path):
    """Every module that a file imports, inside functions too."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def sources(folder):
    paths = sorted((ROOT / folder).rglob("*.py"))
    assert paths
    return paths


@pytest.mark.parametrize("folder", PACKAGES)
def test_imports_run_one_way_and_only_training_imports_torch(folder):
    place = PACKAGES.index(folder)
    barred = set(NAMES[place + 1 :]) | (set() if NAMES[place] == "pm_train" else TORCH)
    for path in sources(folder):
        assert not barred & {module.split(".")[0] for module in imported_by(path)}, path


def loaded_after(code):
    report = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"
    run = subprocess.run(
        [sys.executable, "-c", f"{report}\n{code}"], capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    return set(run.stderr.split())


def test_help_loads_nothing_heavy():
    loaded = loaded_after("from pm_app.cli import main; main()")
    assert "typer" in loaded and not loaded & {"numpy", "numba", "pydantic", *TORCH}


def test_playing_loads_no_torch_and_no_display_library():
    loaded = loaded_after("import pm_env, pm_agents; pm_env.make(render_mode='ansi')")
    assert "numba" in loaded and not loaded & {"PIL", "pygame", "matplotlib", *TORCH}
