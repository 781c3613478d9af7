"""ONNX files as bots."""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

import pm_agents
import pm_env
from onnx_tools import ask, chances_by_rank, random_bot, real_views, recalling_bot, with_gaps
from pm_agents.bots.onnx_file import MAX_ONNX_BYTES
from pm_agents.bots.policy_bot import NetworkBot
from pm_env import InputError
from pm_env.registry import make_game
from pm_train import export_onnx
from settings import SAMPLES

pytestmark = pytest.mark.slow

MINI = {"rules": "mini"}
STACKS = {"highest": 6, "sets": 2, "players": 3}
ZERO_CARD = {"pack": {0: 2, 1: 4, 2: 4, 3: 4}, "hand_size": 4, "target": 9, "players": 3}


def both_bots(bot_file, folder, temperature=0.0):
    export_onnx(bot_file, folder / "bot.onnx", temperature=temperature)
    original = NetworkBot("bot", bot_file.network, temperature, seed=1)
    return pm_agents.load(folder / "bot.onnx", seed=1), original


def under_way(setting, size=150):
    batch = pm_env.make_batch(**setting, size=size)
    batch.reset(seed=0)
    for move in range(40):
        rows = np.flatnonzero(np.arange(size) % 40 > move)
        batch.play(batch.random_actions()[rows], rows)
    return batch


@pytest.mark.parametrize(
    ("trained", "played"),
    [
        (MINI, {"games": 4}),
        (ZERO_CARD, {"games": 1}),
        (STACKS, {"mistakes": True}),
        (STACKS | {"mistakes": True}, {"mistakes": False}),
        (STACKS | {"step": 2, "max_moves": 100}, {"max_moves": 50}),
        (STACKS | {"max_moves": 70_000}, {"max_moves": 100_000}),
    ],
)
@pytest.mark.parametrize("temperature", [0.0, 2.0])
def test_it_plays_as_the_bot_that_was_exported(trained, played, temperature, tmp_path):
    bot, original = both_bots(random_bot(make_game(**trained)), tmp_path, temperature)
    batch = under_way(trained | played)
    assert bot.trained_game.rules == original.trained_game.rules
    np.testing.assert_allclose(bot.probabilities(batch), original.probabilities(batch), atol=1e-4)
    np.testing.assert_array_equal(bot.actions(batch), original.actions(batch))


def test_it_recalls_what_a_view_tells_and_gives_its_estimates(tmp_path):
    bot, original = both_bots(recalling_bot(), tmp_path)
    bot = pickle.loads(pickle.dumps(bot))
    views, batch = with_gaps(real_views(MINI | {"version": 1}, 60)), under_way(MINI)
    expected = chances_by_rank(original, views)
    np.testing.assert_allclose(chances_by_rank(bot, views), expected, atol=1e-4)
    for rows in (None, []):
        found = bot.estimates(batch, rows)
        for head, values in original.estimates(batch, rows).items():
            np.testing.assert_allclose(found[head], values, atol=1e-4)


def test_the_format_1_sample_plays():
    views, path = real_views(MINI, 30), SAMPLES / "mini.onnx"
    found = chances_by_rank(pm_agents.load(path), views)
    np.testing.assert_allclose(found, ask(path, views)["probabilities"], atol=1e-5)


def test_the_format_2_sample_plays_its_recorded_moves():
    bot = pm_agents.load(SAMPLES / "mini-v2.onnx")
    for view, move, chance in json.loads((SAMPLES / "mini-v2-moves.json").read_text()):
        assert bot.rank(view)[0] == {"move": move, "probability": pytest.approx(chance, abs=1e-4)}


def test_master_searches_on_it_from_views_with_gaps(tmp_path):
    export_onnx(random_bot(make_game(), scorer=False), tmp_path / "bot.onnx")
    master = pm_agents.load(f"master@50:{tmp_path / 'bot.onnx'}", seed=0)
    for view in with_gaps(real_views({"version": 1}, 15))[10:]:
        assert sum(entry["probability"] for entry in master.rank(view)) == pytest.approx(1)


def test_the_command_evaluates_it(command):
    shutil.copy(SAMPLES / "mini-v2.onnx", "mine.onnx")
    status, out, _ = command("evaluate", "mine.onnx", "random", "--deals", 20)
    assert status == 0 and "mine.onnx" in out


def describing(**changes):
    def change(model):
        entry = model.metadata_props[0]
        entry.value = json.dumps(json.loads(entry.value) | changes)

    return change


def with_outside_weights(model):
    """The file is there, so only our own check can refuse it."""
    weights = numpy_helper.from_array(np.zeros(4, np.float32), "outside")
    Path("weights.bin").write_bytes(weights.raw_data)
    onnx.external_data_helper.set_external_data(weights, "weights.bin")
    weights.ClearField("raw_data")
    result = helper.make_tensor_value_info("inner", TensorProto.FLOAT, [4])
    constant = helper.make_node("Constant", [], ["inner"], value=weights)
    branch = helper.make_graph([constant], "branch", [], [result])
    model.graph.initializer.append(numpy_helper.from_array(np.array(True), "always"))
    model.graph.node.append(
        helper.make_node("If", ["always"], ["either"], then_branch=branch, else_branch=branch)
    )


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda model: model.ClearField("metadata_props"), "not a bot.*export_onnx"),
        (lambda model: model.ClearField("graph"), "damaged"),
        (describing(format_version=3, novelty=1), "upgrade pm-env"),
        (describing(game="chess"), "unknown game"),
        (describing(players=3, rules={}), "cannot play .* 3 players"),
        (describing(temperature=-1), "temperature"),
        (with_outside_weights, "other files"),
        (lambda model: setattr(model.graph.node[0], "domain", "com.microsoft"), "standard"),
        (lambda model: setattr(model.graph.node[0], "op_type", "Odd"), "cannot load"),
        (lambda model: setattr(model, "ir_version", 99), "upgrade onnxruntime"),
        (lambda model: model.graph.output.pop(0), "cannot play .*probabilities"),
    ],
)
def test_a_file_that_cannot_play_is_refused_briefly(change, reason, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    model = onnx.load(SAMPLES / "mini.onnx")
    change(model)
    Path("bad.onnx").write_bytes(model.SerializeToString())
    with pytest.raises(InputError, match=f"^bad.onnx: .*{reason}") as refusal:
        pm_agents.load("bad.onnx")
    assert len(str(refusal.value)) < 400 and "\n" not in str(refusal.value)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("size", "reason"), [(0, "damaged"), (5000, "damaged"), (MAX_ONNX_BYTES + 1, "limit")]
)
def test_a_cut_or_oversized_file_is_refused(size, reason, tmp_path):
    path = shutil.copy(SAMPLES / "mini.onnx", tmp_path)
    with Path(path).open("r+b") as file:
        file.truncate(size)
    with pytest.raises(InputError, match=reason):
        pm_agents.load(path)
