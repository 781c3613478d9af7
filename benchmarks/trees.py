"""Timing `workloads.py` on several versions of the code, which take turns within one run."""

import contextlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[1]
RELEASE = "83c3438"


def variables_for(tree, **others):
    roots = (tree / folder for folder in (".", "agents", "train", "app"))
    path = {"PYTHONPATH": os.pathsep.join(map(str, roots)), "GOMP_SPINCOUNT": "10000"}
    # As in an installed package.
    path["PYTHONDONTWRITEBYTECODE"] = ""
    return os.environ | path | others


@contextlib.contextmanager
def checked_out(commit=RELEASE):
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        yield Path(folder)


@contextlib.contextmanager
def timer(tree=ROOT, **variables):
    """A function from a workload's name to its rate, in a process that runs this tree."""
    command = [sys.executable, "-W", "ignore", Path(__file__).with_name("workloads.py")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=variables_for(tree, **variables), **pipes) as process:

        def rate(name):
            print(name, file=process.stdin, flush=True)
            return float(process.stdout.readline())

        yield rate


def compare(label, peer, ours, rounds, unit="a second"):
    """Print a row of two rates and their ratio, as the median and range of the rounds."""
    # Each goes first in every other round.
    pairs = [(peer(), ours()) if n % 2 else (ours(), peer())[::-1] for n in range(rounds)]
    rates, ratios = np.median(pairs, axis=0), [second / first for first, second in pairs]
    shown = [f"{rate:,.0f}" if rate > 100 else f"{rate:.3g}" for rate in rates]
    spread = f"{np.median(ratios):.2f}× ({min(ratios):.2f} to {max(ratios):.2f})"
    print(f"| {label} | {shown[0]} | {shown[1]} {unit} | {spread} |", flush=True)
