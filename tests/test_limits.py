"""Oversized input is refused at once, in a process that is allowed little memory."""

import json
import re
import sqlite3
import subprocess
import sys

import pytest

import pm_agents
import pm_env
import pm_train
from pm_agents.arena.analysis import analyse
from pm_agents.bots import MAX_ONNX_BYTES
from pm_agents.network.botfile import MAX_FILE_BYTES, METADATA_KEY
from pm_env.registry import make_game
from settings import SAMPLES

pytestmark = pytest.mark.slow

# The cap on CPU time is far above the real cost. It stops a reader that has gone quadratic.
CHILD = """
import json, resource, sys
from pathlib import Path
from pm_agents import Evaluation, load, load_dataset
from pm_agents.network import BotFile
from pm_env import InputError, Replay
from pm_env.io import read_json
from pm_env.registry import game_of, make_game
from pm_train import Config

def read_view(path):
    view = read_json(path)
    game_of(view).notation.read_view(view)

readers = {"view": read_view, "rules": lambda path: make_game(rules=path), "replay": Replay.load,
           "bot": BotFile.load, "config": Config.load, "onnx": load, "dataset": load_dataset,
           "evaluation": Evaluation.load}
Replay.load(sys.argv[2])
import onnxruntime
in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + (400 << 20),) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (120, 120))
messages = {}
for path in Path(sys.argv[1]).iterdir():
    try:
        readers[path.name.split()[0]](path)
    except InputError as error:
        messages[path.name] = str(error)
print(json.dumps(messages))
"""

HEAD = '{"format": "pm-env replay", "format_version": 1, "game": "stacks", "players": 2, '


def bot_claiming(trunk):
    game = make_game()
    metadata = {
        "format": "pm-env bot",
        "format_version": 1,
        "game": game.name,
        "players": 2,
        "rules": {},
        "observation_version": game.version,
        "architecture": {"trunk": [game.observation.size, *trunk, game.action_count]},
    }
    header = json.dumps({"__metadata__": {METADATA_KEY: json.dumps(metadata)}}).encode()
    return len(header).to_bytes(8, "little") + header


def huge_plan():
    database = sqlite3.connect(":memory:")
    database.deserialize((SAMPLES / "evaluation-v1.matches").read_bytes())
    with database:
        database.execute(
            "UPDATE notes SET value = json_set(value, '$.deals', 10000000, '$.lineups', json(?))"
            " WHERE key = 'plan'",
            [json.dumps([[0, 1, 2]] * 4000)],
        )
    return database.serialize()


def many_keys():
    return "{" + "".join(f'"k{number}":0,' for number in range(80_000)) + '"K79999":0}'


# name: (a maker of the content, or the size of a file of zeros; a part of the message)
CASES = {
    "view of 8 GB": (8 << 30, "larger than the limit of 1,048,576 bytes"),
    "view nested": (lambda: "[" * 500_000, "deeper than the limit of 16"),
    "view with a long number": (lambda: '{"seat": ' + "9" * 900_000 + "}", "not valid JSON"),
    "view with many keys": (many_keys, "'k79999' appears twice"),
    "view with an open string": (lambda: '"' + '\\"' * 400_000, "not valid JSON"),
    "view with a long hand": (
        lambda: json.dumps(
            {"game": "plus_minus", "seat": 0, "hand": ["x"] * 200_000, "pieces": [[], []]}
        ),
        "hand: .*at most 120",
    ),
    "rules of 8 GB": (8 << 30, "larger than the limit of 131,072 bytes"),
    "rules nested": (lambda: "a = " + "[" * 100_000, "deeper than the limit of 16"),
    "rules nested a little": (lambda: "a = " + "[" * 20 + "]" * 20, "deeper than the limit of 16"),
    "rules with a dotted key": (lambda: "a." * 60_000 + "a = 1", "deeper than the limit of 16"),
    "rules with a long number": (lambda: "games = 0x" + "f" * 100_000, "games: .*too large"),
    "config of 8 GB": (8 << 30, "larger than the limit of 131,072 bytes"),
    "config nested": (lambda: "rules = " + "[" * 100_000, "deeper than the limit of 16"),
    "config with a huge network": (lambda: "trunk = [1000000000]", r"trunk\[0\]: .*1024"),
    "config with a huge rollout": (lambda: "envs = 65536\nrollout_steps = 4096", "envs: times"),
    "replay of 8 GB": (8 << 30, "larger than the limit of 16,777,216 bytes"),
    "replay of empty lists": (lambda: "[" + "[]," * 5_000_000 + "[]]", "300,000 lists and objects"),
    "replay of many games": (
        lambda: HEAD + '"games": [' + "0," * 2_000_000 + "0]}",
        "at most 1000",
    ),
    "replay of many names": (lambda: HEAD + '"names": [' + "0," * 2_000_000 + "0]}", "at most 6"),
    "bot of 8 GB": (8 << 30, f"larger than the limit of {MAX_FILE_BYTES:,} bytes"),
    "bot with a huge header": (lambda: (1 << 60).to_bytes(8, "little") + b"{}", "not a bot file"),
    "bot with a huge width": (lambda: bot_claiming([10**9]), r"architecture.trunk\[1\]: .*4096"),
    "bot with many layers": (lambda: bot_claiming([8] * 100_000), "architecture.trunk: .*at most"),
    "bot without its 900 MB of weights": (lambda: bot_claiming([4096] * 15), "trunk.0.weight"),
    "onnx of 8 GB.onnx": (8 << 30, f"larger than the limit of {MAX_ONNX_BYTES:,} bytes"),
    "dataset of 8 GB.npz": (8 << 30, "not a"),
    "evaluation of 8 GB.json": (8 << 30, "larger than the limit of 16,777,216 bytes"),
    "evaluation of 8 GB.matches": (8 << 30, "not a database"),
    "evaluation of a billion matches.matches": (huge_plan, r"needs about [\d.,]+ GB"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap needs Linux")
def test_every_reader_refuses_past_its_limits_under_a_memory_cap(tmp_path):
    for name, (content, _) in CASES.items():
        with (tmp_path / name).open("wb") as file:
            if isinstance(content, int):
                file.truncate(content)
            else:
                data = content()
                file.write(data.encode() if isinstance(data, str) else data)
    arguments = [sys.executable, "-c", CHILD, tmp_path, SAMPLES / "replay-stacks-v1.json"]
    run = subprocess.run(arguments, capture_output=True, text=True)
    for name in CASES:
        (tmp_path / name).unlink()
    assert run.returncode == 0, run.stderr
    messages = json.loads(run.stdout)
    for name, (_, expected) in CASES.items():
        assert re.search(expected, messages[name]) and len(messages[name]) < 400, messages[name]


def dense_features():
    batch = pm_env.make_batch(size=50_000)
    batch.reset()
    return batch.inputs().move_features


def many_copies():
    batch = pm_env.make_batch("stacks", size=1)
    batch.reset()
    return batch.take([0] * 1_000_000)


@pytest.mark.parametrize(
    ("field", "ask"),
    [
        ("size", lambda: pm_env.make_batch("stacks", size=1 << 20)),
        ("num_envs", lambda: pm_env.make_vector("stacks", 1 << 20)),
        ("size", lambda: pm_train.BatchVecEnv("stacks", 1 << 20)),
        ("inputs", dense_features),
        ("rows", many_copies),
        ("deals", lambda: pm_agents.evaluate(["greedy", "random"] * 4, deals=10**7)),
        ("deals", lambda: analyse(make_game(), 10**7)),
    ],
)
def test_work_that_cannot_fit_is_refused_with_the_memory_that_it_needs(field, ask, monkeypatch):
    monkeypatch.setattr("pm_env.io.memory.total_memory", lambda: 10**9)
    with pytest.raises(pm_env.InputError, match=rf"^{field}: .* [\d.]+ GB .* there are 1.0; "):
        ask()
