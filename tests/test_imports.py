"""Imports follow pyproject.toml's layers, only training needs torch, and `--help` is light."""

import ast
import subprocess
import sys
import tomllib
from graphlib import TopologicalSorter

import pytest

from settings import ROOT

TORCH = {"torch", "stable_baselines3", "sb3_contrib"}
DECLARED = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["pm-env"]
MAY_IMPORT = {
    part: {name for entry in entries for name in DECLARED["groups"].get(entry, [entry])}
    for part, entries in DECLARED["may-import"].items()
}
FILES = {
    ".".join(path.relative_to(package.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for package in (ROOT / "pm_env", *ROOT.glob("*/pm_*/"))
    for path in sorted(package.rglob("*.py"))
}
TREES = {name: ast.parse(path.read_text(encoding="utf-8")) for name, path in FILES.items()}


def part_of(module):
    parts = (part for part in MAY_IMPORT if f"{module}.".startswith(f"{part}."))
    return max(parts, key=len, default=None)


def imports_of(tree):
    """Each (module, name or None) that is imported, inside functions too."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((alias.name, None) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (("." * node.level + (node.module or ""), a.name) for a in node.names)


def declared_by(module):
    assignments = (node for node in TREES[module].body if isinstance(node, ast.Assign))
    lists = (node.value for node in assignments if ast.unparse(node.targets[0]) == "__all__")
    return {name for listed in lists for name in ast.literal_eval(listed)}


def breaches(module, tree):
    for source, name in imports_of(tree):
        here, there = part_of(module), part_of(source)
        if source.startswith("."):
            yield f"{module} has a relative import"
        elif source.split(".")[0] in TORCH and not module.startswith("pm_train"):
            yield f"{module} imports torch"
        elif there not in (None, here) and there not in MAY_IMPORT[here]:
            yield f"{module} may not import {there}"
        elif there not in (None, here) and (
            source != there if name is None else name not in declared_by(source)
        ):
            yield f"{module} imports {name} from {source}, which does not declare it"


def test_every_import_is_declared():
    assert len(TREES) > 100
    assert [breach for module, tree in TREES.items() for breach in breaches(module, tree)] == []


def test_every_folder_is_a_declared_part_and_the_parts_form_no_circle():
    undeclared = [m for m in TREES if m.count(".") == 1 and m not in MAY_IMPORT]
    assert [m for m in undeclared if not m.startswith("pm_app")] == ["pm_env.games"]
    assert set(TopologicalSorter(MAY_IMPORT).static_order()) == set(MAY_IMPORT)


@pytest.mark.parametrize(
    ("module", "line"),
    [
        ("pm_env.core.game", "from pm_env.envs import Batch"),
        ("pm_env.envs.batch", "import pm_agents"),
        ("pm_agents.search.racing", "from pm_env.games.stacks import Stacks"),
        ("pm_agents.bots.bot", "from pm_env.core.states import take"),
        ("pm_agents.bots.bot", "import pm_env.core.kernels"),
        ("pm_agents.bots.bot", "from pm_env.core import Kernels"),
        ("pm_agents.bots.bot", "def f():\n    import torch"),
    ],
)
def test_an_undeclared_import_is_caught(module, line):
    assert list(breaches(module, ast.parse(line)))


def test_no_modules_import_each_other_in_a_circle():
    graph = {
        module: {
            f"{source}.{name}" if f"{source}.{name}" in TREES else source
            for source, name in imports_of(tree)
            if source in TREES
        }
        for module, tree in TREES.items()
    }
    assert set(TopologicalSorter(graph).static_order()) == set(TREES)


def test_no_code_reaches_for_another_objects_underscore_names():
    nodes = [(module, node) for module, tree in TREES.items() for node in ast.walk(tree)]
    attributes = [(module, node) for module, node in nodes if isinstance(node, ast.Attribute)]
    ours = {node.name for _, node in nodes if isinstance(node, ast.FunctionDef)}
    ours |= {node.attr for _, node in attributes if isinstance(node.ctx, ast.Store)}
    reached = [
        f"{module}: {ast.unparse(node)}"
        for module, node in attributes
        if node.attr in ours and node.attr.startswith("_") and not node.attr.endswith("__")
        if ast.unparse(node.value) not in ("self", "cls", "super()")
    ]
    assert reached == []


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


@pytest.mark.slow
def test_playing_loads_no_torch_and_no_display_library():
    loaded = loaded_after("import pm_env, pm_agents; pm_env.make(render_mode='ansi')")
    assert "numba" in loaded and not loaded & {"PIL", "pygame", "matplotlib", *TORCH}
