"""The example of imitation learns."""

import re
import subprocess
import sys

import pytest

from settings import ROOT


@pytest.mark.slow
def test_a_small_clone_beats_greedy(tmp_path):
    small = ["--matches", "100", "--epochs", "3", "--deals", "40"]
    command = [sys.executable, ROOT / "examples/clone_champion.py", *small]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    agreement = [float(share) for share in re.findall(r"agrees on ([\d.]+)%", run.stdout)]
    assert agreement[-1] > max(agreement[0], 50)
    assert "against greedy, so it is stronger" in run.stdout
