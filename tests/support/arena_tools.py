"""What the arena's tests share: the command in this process, and small bots of each kind."""

import shlex
import sys
import textwrap

import numpy as np
import pytest

from bot_tools import architecture_of, summary_size
from pm_agents.network.botfile import BotFile
from pm_agents.network.inference import Network
from pm_app.cli import main
from pm_env.registry import make_game

PYTHON = shlex.quote(sys.executable)

# Rules in which keeping and the centre are always allowed, and a bot that tosses between them.
DRILL = {"variant": "basic", "mistakes": True, "max_moves": 12}
COIN = """
    import random

    def act(view):
        print("thinking")
        return {"to": random.choice(["keep", "centre"])}
"""


@pytest.fixture
def command(capsys, monkeypatch, tmp_path):
    """Runs `pm-env` in an empty folder, and gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["pm-env", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        out, err = capsys.readouterr()
        lines = [line for line in err.splitlines(keepends=True) if "compiling" not in line]
        return ended.value.code, out, "".join(lines)

    return run


def write_module(path, source):
    path.write_text(textwrap.dedent(source))
    return path


def write_bot(path, seed=0, **setting):
    """A bot file with random weights."""
    game, rng = make_game(**setting), np.random.default_rng(seed)
    shape = architecture_of(
        game, trunk=[summary_size(game), 8], scorer=[game.move_features.size, 8, 1]
    )
    tensors = {name: rng.normal(size=size) for name, size in shape.shapes().items()}
    BotFile(Network(game, shape, tensors)).save(path)
    return path
