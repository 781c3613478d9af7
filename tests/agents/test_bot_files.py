"""Bot files of format 2: named fields, heads, half precision, and users' perceptrons."""

import json

import numpy as np
import pytest
import safetensors.numpy
import torch
from torch import nn

import pm_agents
import pm_env
from bot_tools import assert_gives_its_recorded_moves
from pm_agents import from_policy, save_perceptron
from pm_agents.network.botfile import BotFile
from pm_env import InputError, registry
from pm_env.core.layout import Field
from pm_env.games.plus_minus.game import PlusMinus
from settings import SAMPLES, every_game

SAMPLE = SAMPLES / "bot-plus_minus-v2.safetensors"


def under_way(game="plus_minus", **options):
    batch = pm_env.make_batch(game, 64, seed=0, **options)
    batch.reset()
    for _ in range(9):
        batch.play(batch.random_actions())
    return batch


def perceptron(inputs, outputs, activation=nn.ReLU):
    with torch.random.fork_rng():
        torch.manual_seed(outputs)
        return nn.Sequential(nn.Linear(inputs, 20), activation(), nn.Linear(20, outputs))


def test_the_format_2_sample_keeps_its_moves_and_heads():
    assert_gives_its_recorded_moves("bot-plus_minus-v2")
    estimates = pm_agents.load(SAMPLE).estimates(under_way())
    assert {name: each.shape for name, each in estimates.items()} == {
        "value": (64, 2),
        "belief": (64, 15),
    }
    assert BotFile.load(SAMPLE).half


@pytest.mark.slow
@pytest.mark.parametrize("name", ["bot-plus_minus-v1", "bot-plus_minus-v2"])
def test_new_fields_and_a_new_version_break_no_bot(name, monkeypatch, request):
    """The new fields come first, so every offset moves."""
    new, fields = [Field("brand_new", ("kinds",), "")], PlusMinus.fields
    changed = fields._replace(
        observation=[*new, *fields.observation], move_features=[*new, *fields.move_features]
    )
    monkeypatch.setattr(PlusMinus, "fields", changed)
    monkeypatch.setattr(PlusMinus, "versions", (*PlusMinus.versions, PlusMinus.versions[-1]))
    registry._game_from_text.cache_clear()
    request.addfinalizer(registry._game_from_text.cache_clear)
    assert pm_env.make(version=2).game.move_features.size == 93 + 15
    assert_gives_its_recorded_moves(name)


@every_game
@pytest.mark.parametrize("activation", [nn.ReLU, nn.Tanh])
def test_a_saved_perceptron_plays_as_its_module_does(game, activation, tmp_path):
    batch = under_way(game)
    module = perceptron(batch.observation_space.shape[0], batch.action_space.n, activation)
    save_perceptron(module, tmp_path / "a", game)
    pairs = [(m.weight.detach().numpy(), m.bias.tolist()) for m in module[::2]]
    save_perceptron(pairs, tmp_path / "b", game, activation=activation.__name__)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    wanted = from_policy(module, game).probabilities(batch)
    assert pm_agents.load(tmp_path / "a").probabilities(batch) == pytest.approx(wanted, abs=1e-6)
    assert pm_agents.load(tmp_path / "a").estimates(batch) == {}


def test_a_file_reads_the_fields_that_it_names_with_heads_and_in_half_the_size(tmp_path):
    batch, names = under_way(version=1), ["moves", "top_card", "hand"]
    fields = batch.game.observation.split(batch.inputs().observation)
    read = torch.tensor(np.concatenate([fields[name].reshape(64, -1) for name in names], axis=1))
    actor, value, belief = (perceptron(read.shape[1], outputs) for outputs in (75, 2, 15))
    for half, tolerance in ((False, 1e-6), (True, 1e-3)):
        path = tmp_path / str(half)
        options = {"value": value, "belief": belief, "hidden": ["other_hands"], "half": half}
        save_perceptron(actor, path, fields=names, version=1, **options)
        bot, old = pm_agents.load(path), under_way()
        wanted = from_policy(lambda x: actor(read)).probabilities(batch)
        assert bot.probabilities(old) == pytest.approx(wanted, abs=tolerance)
        with torch.no_grad():
            assert bot.estimates(old)["value"] == pytest.approx(value(read).numpy(), abs=tolerance)
            guessed = belief(read).sigmoid().numpy()
        assert bot.estimates(old, [7])["belief"] == pytest.approx(guessed[[7]], abs=tolerance)
    assert (tmp_path / "True").stat().st_size < 0.52 * (tmp_path / "False").stat().st_size


class Residual(nn.Sequential):
    def forward(self, values):
        return super().forward(values) + values[:, :75]


def layer(outputs, inputs, value=0.0):
    return np.full((outputs, inputs), value), np.zeros(outputs)


@pytest.mark.parametrize(
    ("layers", "options", "message"),
    [
        ([layer(75, 113)], {}, "does not read the observation"),
        ([layer(74, 114)], {}, "must give 75 logits"),
        ([layer(9, 114), layer(75, 8)], {}, r"layers\[1\]: .*do not fit"),
        ([(np.zeros((114, 75)), np.zeros(75))], {}, r"a weight is \(outputs, inputs\)"),
        ([layer(75, 114, np.nan)], {}, "not finite"),
        ([layer(75, 114, 1e6)], {"half": True}, "not finite as float16"),
        ([layer(75, 114)], {"fields": ["hnad"]}, "has no 'hnad'"),
        ([layer(75, 114)], {"value": [layer(3, 114)]}, "value: it must take 114 numbers to 2"),
        (perceptron(114, 75, nn.GELU), {}, "not 'Linear, GELU, Linear'"),
        (perceptron(114, 75, nn.Tanh), {"activation": "relu"}, "has ReLU and Tanh"),
        (nn.GRU(114, 75), {}, "Export any other module as ONNX"),
        (Residual(nn.Linear(114, 75)), {}, "Export any other module as ONNX"),
        ([], {}, "give a Sequential"),
        (7, {}, "give a Sequential"),
    ],
)
def test_what_a_bot_file_cannot_hold_is_refused_and_nothing_is_written(
    layers, options, message, tmp_path
):
    with pytest.raises(InputError, match=message):
        save_perceptron(layers, tmp_path / "bot", **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"observation": ["from_the_future"]}, "has no 'from_the_future': upgrade pm-env"),
        ({"observation": ["hand", "hand"]}, "named twice"),
        ({"observation": []}, "does not read the observation"),
        ({"hidden": []}, "architecture.belief"),
        ({"colour": 1}, "unknown key 'colour'"),
    ],
)
def test_a_file_that_names_other_fields_is_refused(change, message, tmp_path):
    file = BotFile.load(SAMPLE)
    metadata = file.metadata | {"architecture": file.metadata["architecture"] | change}
    safetensors.numpy.save_file(
        file.network.tensors, tmp_path / "b", {"pm_env": json.dumps(metadata)}
    )
    with pytest.raises(InputError, match=message):
        pm_agents.load(tmp_path / "b")
