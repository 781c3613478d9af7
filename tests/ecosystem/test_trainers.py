"""Other libraries' trainers on the AEC environment. `make ecosystem` runs these."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples" / "ecosystem"


@pytest.mark.parametrize("example", ["tianshou_dqn", "torchrl_ppo", "rllib_ppo"])
def test_the_example_learns_with_masks(example, tmp_path):
    """An illegal action raises, and a learner paid another seat's reward would lose to random."""
    printed = subprocess.check_output(
        [sys.executable, EXAMPLES / f"{example}.py"],
        cwd=tmp_path,
        # RLlib leaves a results folder in the home folder.
        env=os.environ | {"OMP_NUM_THREADS": "1", "HOME": str(tmp_path)},
        text=True,
    )
    print(printed)
    assert float(re.search(r"win share against random: ([\d.]+)", printed)[1]) > 0.68
