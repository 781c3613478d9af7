"""The GPU back end, on a machine with no GPU. `make gpu` has the tests that need one."""

import ast
import os
import subprocess
import sys

import pytest

from settings import ROOT

NO_GPU = os.environ | {"CUDA_VISIBLE_DEVICES": ""}


def python(*arguments, cwd=None):
    command = [sys.executable, *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=NO_GPU, cwd=cwd)


def kernels_for_any_device():
    for path in [*ROOT.glob("pm_env/**/*.py"), *ROOT.glob("agents/**/*.py")]:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            decorators = map(ast.unparse, getattr(node, "decorator_list", ()))
            if "kernel" in decorators and " in each(" in ast.unparse(node):
                yield f"{path} {node.name}"


@pytest.mark.slow
def test_every_kernel_compiles_to_ptx():
    run = python(ROOT / "tests/support/cuda_checks.py", "ptx")
    assert run.returncode == 0, run.stderr[-3000:]
    expected = {
        *kernels_for_any_device(),
        f"{ROOT / 'pm_env/envs/stepping.py'} step",
        f"{ROOT / 'pm_env/envs/advancing.py'} advance",
    }
    assert set(run.stdout.splitlines()) == expected


@pytest.mark.slow
def test_small_batches_agree_with_the_processors_in_the_simulator():
    run = python(ROOT / "tests/support/cuda_checks.py", "simulate")
    assert run.returncode == 0, run.stderr[-3000:]


BATCH = """
import sys, pm_env
try:
    pm_env.make_batch(size=2, device="cuda")
except pm_env.InputError as error:
    sys.exit(str(error))
"""
COMMAND = "from pm_app.cli import main; main()"
NO_EXTRA = "import sys; sys.modules['numba_cuda'] = None\n"
EVALUATE = ["evaluate", "classic", "greedy", "--device", "cuda"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "arguments", "cause"),
    [
        (BATCH, [], "no NVIDIA GPU can be used"),
        (NO_EXTRA + BATCH, [], 'pip install ".[cuda]"'),
        (COMMAND, ["train", "--device", "cuda", "--out", "run"], "torch cannot use 'cuda'"),
        (COMMAND, EVALUATE, "torch cannot use 'cuda'"),
        (NO_EXTRA + COMMAND, EVALUATE, 'pip install ".[train,cuda]"'),
    ],
    ids=["batch", "batch-no-extra", "train", "evaluate", "evaluate-no-extra"],
)
def test_what_is_missing_is_said_in_one_line(script, arguments, cause, tmp_path):
    run = python("-c", script, *arguments, cwd=tmp_path)
    [line] = [line for line in run.stderr.splitlines() if "compiling for" not in line]
    assert run.returncode != 0 and cause in line
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_work_on_the_processor_never_imports_the_back_end():
    script = """
import sys, pm_agents, pm_train.runs.session
pm_agents.evaluate(["greedy", "random"], deals=2)
print([name for name in ("numba.cuda", "cuda.core", "pm_env.jit.cuda") if name in sys.modules])
"""
    assert python("-c", script).stdout == "[]\n"
