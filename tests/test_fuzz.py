"""Whatever a reader is given, it returns something playable or raises a short `InputError`.

FUZZ_EXAMPLES=5000 searches for longer.
"""

import contextlib
import copy
import io
import json
import os
import sqlite3
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import onnx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pm_agents
import pm_env
from arena_tools import write_bot
from pm_agents.bots.policy_bot import NetworkBot
from pm_agents.network.botfile import METADATA_KEY, BotFile
from pm_env import InputError, Replay
from pm_env.io.files import decode, parse_json
from pm_env.registry import game_of, make_game
from pm_train import Config
from pm_train.runs.run_folder import RunFolder
from settings import SAMPLES, every_game, random_play

fuzz = settings(
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", "40")),
    derandomize=True,
    deadline=None,
    database=None,
)

NUMBERS = st.integers(-2, 26) | st.sampled_from([100, 127, 128, 256, 2**15, 2**31, 2**63, 10**400])
WORDS = st.sampled_from(["", "+5", "−3", "face_up", "keep", "stacks", "mini", "\x1b[2J", "\ud800"])
VALUES = st.recursive(
    NUMBERS | WORDS | st.none() | st.booleans() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=5,
)
KEYS = st.sampled_from(["top_card", "rules", "variant", "game", "games", "to_move", "shown", "1"])


@st.composite
def spoiled(draw, document):
    """The document with a few values, at any depth, replaced, dropped, repeated or added."""
    root = [copy.deepcopy(document)]
    for _ in range(draw(st.integers(1, 3))):
        parent, key = root, 0
        while isinstance(node := parent[key], dict | list) and node and draw(st.integers(0, 9)) < 9:
            parent, key = (
                node,
                draw(st.sampled_from(list(node if isinstance(node, dict) else range(len(node))))),
            )
        change = draw(st.sampled_from(["number", "value", "drop", "add"]))
        if change == "drop" and parent is not root:
            del parent[key]
        elif change == "add" and isinstance(parent, dict):
            parent[draw(KEYS)] = draw(NUMBERS | VALUES)
        elif change == "add":
            parent.append(copy.deepcopy(node))
        else:
            parent[key] = draw(NUMBERS if change == "number" else VALUES)
    return root[0]


@st.composite
def damaged(draw, data):
    """The bytes with a short run cut out or written over."""
    start = draw(st.integers(0, len(data)))
    patch = st.binary(max_size=4) | st.text('"[]{}\\,.=+-−0ex\n', max_size=4).map(str.encode)
    return data[:start] + draw(patch) + data[start + draw(st.sampled_from([0, 1, 4, len(data)])) :]


@contextlib.contextmanager
def refusal_allowed():
    try:
        yield
    except InputError as error:
        assert str(error).isprintable() and len(str(error)) < 1500


def sample(name):
    return json.loads((SAMPLES / f"{name}.json").read_text())


def assert_plays(env):
    """What was accepted must not be refused later, so no `InputError` gets out of here."""
    try:
        for moves in random_play(env, every=4):
            assert env.state_space.contains(env.state())
            view = env.view()
            assert env.game.display.text(view) and game_of(view).notation.read_view(view)
            if moves >= 24:
                break
        assert Replay.from_json(env.replay().to_json()).totals == env.replay().totals
    except InputError as error:
        raise AssertionError(error) from error


@every_game
@fuzz
@given(st.data())
def test_views(game, data):
    view = data.draw(spoiled(sample(f"view-{game}")))
    with refusal_allowed():
        env = pm_env.CardEnv(game_of(view))
        env.reset(0, {"view": view})
        assert_plays(env)


@every_game
@fuzz
@given(st.data())
def test_positions(game, data):
    replay = sample(f"replay-{game}-v1")
    env = pm_env.make(game, replay["players"], rules=replay["rules"])
    with refusal_allowed():
        env.reset(0, {"position": data.draw(spoiled(sample(f"position-{game}")))})
        assert_plays(env)


@every_game
@fuzz
@given(st.data())
def test_replays(game, data):
    file = sample(f"replay-{game}-v1")
    with refusal_allowed():
        replay = Replay.from_json(data.draw(spoiled(file)))
        assert len(list(replay.steps())) == sum(len(g["moves"]) for g in replay.to_json()["games"])


@every_game
@fuzz
@given(st.data())
def test_rules(game, data):
    rules = data.draw(
        spoiled(sample(f"replay-{game}-v1")["rules"]).filter(lambda r: not isinstance(r, str))
    )
    with refusal_allowed():
        env = pm_env.make(game, rules=rules)
        env.reset(0)
        assert_plays(env)


@fuzz
@given(damaged((SAMPLES / "rules-v1.toml").read_bytes()))
def test_damaged_toml(data):
    with tempfile.TemporaryDirectory() as folder, refusal_allowed():
        Path(folder, "rules.toml").write_bytes(data)
        assert make_game(rules=Path(folder, "rules.toml")).action_count > 0


@fuzz
@given(damaged((SAMPLES / "view-plus_minus.json").read_bytes()))
def test_damaged_json(data):
    with refusal_allowed():
        view = parse_json(decode(data, "view"), "view")
        assert game_of(view).notation.read_view(view)


@cache
def bot_bytes(kind):
    if kind != "plain":
        return (SAMPLES / f"bot-{kind}.safetensors").read_bytes()
    with tempfile.TemporaryDirectory() as folder:
        return write_bot(Path(folder, "bot.safetensors"), variant="mini").read_bytes()


@pytest.mark.parametrize("kind", ["plain", "stacks-v1", "plus_minus-v2", "reading-v2"])
@pytest.mark.parametrize("part", ["bytes", "header", "metadata"])
@fuzz
@given(st.data())
def test_bot_files(part, kind, data):
    file = bot_bytes(kind)
    end = 8 + int.from_bytes(file[:8], "little")
    header = json.loads(file[8:end])
    if part == "metadata":
        metadata = json.loads(header["__metadata__"][METADATA_KEY])
        header["__metadata__"][METADATA_KEY] = json.dumps(data.draw(spoiled(metadata)))
    text = json.dumps(data.draw(spoiled(header)) if part == "header" else header).encode()
    file = len(text).to_bytes(8, "little") + text + file[end:]
    with refusal_allowed():
        bot = BotFile.from_bytes(data.draw(damaged(file)) if part == "bytes" else file)
        env = pm_env.CardEnv(bot.network.game)
        env.reset(0)
        assert NetworkBot("fuzzed", bot.network).act(env.view()) in env.legal_moves()
        assert BotFile.from_bytes(bot.to_bytes()).metadata == bot.metadata


@fuzz
@given(st.data())
def test_recipes_and_run_folders(tmp_path_factory, data):
    run, kept = RunFolder(tmp_path_factory.mktemp("run")), RunFolder(SAMPLES / "run-v1")
    run.record.write_text(json.dumps(data.draw(spoiled(sample("run-v1/run")))))
    with refusal_allowed():
        assert run.read_config().settled().make_game()
    recipe = run.path / "recipe.toml"
    recipe.write_bytes(data.draw(damaged((SAMPLES / "config-v1.toml").read_bytes())))
    with refusal_allowed():
        assert Config.load(recipe).settled().make_game()
    head, body = kept.checkpoint.read_bytes()[:2000], kept.checkpoint.read_bytes()[2000:]
    run.checkpoint.write_bytes(data.draw(damaged(head)) + body)
    with refusal_allowed():
        assert run.read_checkpoint()[1]


@st.composite
def overwritten(draw, data):
    """The bytes with a few changed in place, which leaves a container's offsets true."""
    changed = bytearray(data)
    for place in draw(st.lists(st.sampled_from(np.flatnonzero(changed)), min_size=1, max_size=3)):
        changed[place] = draw(st.integers(0, 255))
    return bytes(changed)


@pytest.mark.parametrize("part", ["bytes", "metadata"])
@fuzz
@given(st.data())
def test_onnx_bots(tmp_path_factory, part, data):
    file, model = tmp_path_factory.mktemp("onnx") / "bot.onnx", onnx.load(SAMPLES / "mini-v2.onnx")
    for entry in model.metadata_props if part == "metadata" else ():
        entry.value = json.dumps(data.draw(spoiled(json.loads(entry.value))))
    whole = model.SerializeToString()
    file.write_bytes(data.draw(damaged(whole)) if part == "bytes" else whole)
    with refusal_allowed():
        bot = pm_agents.load(file)
        env = pm_env.CardEnv(bot.trained_game)
        env.reset(0)
        assert bot.act(env.view()) in env.legal_moves()


@pytest.mark.parametrize("part", ["bytes", "metadata"])
@fuzz
@given(st.data())
def test_datasets(tmp_path_factory, part, data):
    file, whole = (
        tmp_path_factory.mktemp("data") / "d.npz",
        (SAMPLES / "dataset-v1.npz").read_bytes(),
    )
    if part == "bytes":
        file.write_bytes(data.draw(damaged(whole) | overwritten(whole)))
    else:
        arrays = dict(np.load(io.BytesIO(whole)))
        metadata = data.draw(spoiled(json.loads(arrays["metadata"].item())))
        np.savez(file, **arrays | {"metadata": np.array(json.dumps(metadata))})
    with refusal_allowed():
        dataset = pm_agents.load_dataset(file)
        assert len(dataset["observation"]) == len(dataset["action"])


@pytest.mark.parametrize("part", ["bytes", "plan"])
@fuzz
@given(st.data())
def test_kept_matches(tmp_path_factory, part, data):
    file = tmp_path_factory.mktemp("kept") / "all.matches"
    whole = (SAMPLES / "evaluation-v1.matches").read_bytes()
    file.write_bytes(data.draw(damaged(whole) | overwritten(whole)) if part == "bytes" else whole)
    if part == "plan":
        with contextlib.closing(sqlite3.connect(file)) as database, database:
            [text] = database.execute("SELECT value FROM notes WHERE key = 'plan'").fetchone()
            text = json.dumps(data.draw(spoiled(json.loads(text))))
            database.execute("UPDATE notes SET value = ? WHERE key = 'plan'", [text])
    with refusal_allowed():
        result = pm_agents.Evaluation.load(file)
        assert str(result).encode()
        for row, total in enumerate(result.matches["total_0"]):
            assert result.replay(row).totals[0] == total


@fuzz
@given(st.data())
def test_saved_evaluations(tmp_path_factory, data):
    folder = tmp_path_factory.mktemp("saved")
    (folder / "r.json").write_text(json.dumps(data.draw(spoiled(sample("evaluation-v2")))))
    with refusal_allowed():
        result = pm_agents.Evaluation.load(folder / "r.json")
        result.save(folder / "r.csv")
        assert result.verdict in str(result) or not result.verdict.isprintable()
