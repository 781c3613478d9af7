"""Networks that read their opponents: the torch twin, what it learns, and its bot file."""

import numpy as np
import pytest
import torch

import pm_agents
import pm_env
import pm_train
from bot_tools import assert_gives_its_recorded_moves, positions
from pm_agents.network import BotFile
from pm_env import Batch
from pm_env.core import reading_of
from pm_train import Config
from pm_train.ppo.policy import MoveScoringPolicy


def random_policy(**keys):
    config = Config(bfloat16=False, **keys).settled()
    torch.manual_seed(0)
    policy = MoveScoringPolicy(
        config.make_game(), config.architecture(), config, torch.device("cpu")
    )
    for weight in policy.parameters():
        torch.nn.init.normal_(weight, std=0.15)
    return policy


@pytest.mark.parametrize(
    "keys", [{}, {"players": 4, "clue_reader": [70, 9], "hand_reader": []}, {"rules": "mini"}]
)
def test_the_compiled_network_equals_its_torch_twin(keys):
    policy = random_policy(**keys)
    network = BotFile.from_bytes(BotFile(policy.to_network()).to_bytes()).network
    batch = Batch.holding(network.game, positions(network.game, 100, most_moves=6))
    inputs, beliefs = batch.inputs(), policy.beliefs(batch).numpy()
    assert np.abs(beliefs - inputs.prior.reshape(100, -1)).max() > 0.1
    assert network.estimates(inputs)["hands"].reshape(100, -1) == pytest.approx(beliefs, abs=1e-4)
    legal = inputs.action_mask
    assert network(inputs)[legal] == pytest.approx(policy(batch)[0].detach()[legal], abs=1e-3)


def test_only_the_true_hands_teach_the_beliefs():
    policy = random_policy()
    batch = Batch.holding(policy.actor.game, positions(policy.actor.game, 50))

    def taught(loss):
        policy.zero_grad()
        loss.backward()
        parts = policy.actor.named_parameters()
        return {name.split(".")[0] for name, weight in parts if weight.grad is not None}

    assert taught(policy(batch)[0].amax(dim=1).sum()) == {"trunk", "scorer"}
    assert taught(policy.belief_loss(batch, np.arange(50))) == {"clue_reader", "hand_reader"}


@pytest.mark.parametrize(
    ("keys", "reads", "has_critic"),
    [
        ({}, True, True),
        ({"clue_reader": []}, False, True),
        ({"critic_sees_hidden": False}, True, False),
        ({"game": "stacks"}, False, False),
    ],
)
def test_a_recipe_says_which_parts_the_bot_file_has(keys, reads, has_critic):
    architecture = random_policy(**keys).to_network().architecture
    assert (bool(architecture.hand_reader), bool(architecture.critic)) == (reads, has_critic)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"clues": ["tells"]}, "architecture.clues: Plus & Minus has no 'tells'"),
        ({"clue_reader": []}, "architecture.clue_reader: it must take"),
        (
            {"hand_reader": [178, 64, 31]},
            "architecture.hand_reader: it must take 178 numbers to 30",
        ),
        ({"revealed": []}, "architecture.critic: it must take 114 numbers to 2"),
        ({"believed": []}, "architecture.scorer"),
    ],
)
def test_parts_that_do_not_fit_are_named(change, message):
    network = random_policy().to_network()
    with pytest.raises(pm_env.InputError, match=message):
        network.architecture.model_copy(update=change).fitted(network.game)


@pytest.mark.parametrize("players", [2, 4])
def test_training_shows_what_a_view_with_only_the_top_card_does(players):
    game = pm_env.make_game(players=players)
    whole = Batch.holding(game, positions(game, 60))
    blurred, given = whole.take(), whole.take([0])
    reading_of(game).forget(game.constants, blurred.states, len(whole.states), 1)
    ours = blurred.inputs()
    for row in range(1, 60):
        view = whole.view(row)
        top_card = [None, *view.pop("played")][-1]
        given.reset(view=view | {"top_card": top_card})
        for name in ("observation", "move_features", "prior", "remembers_cards"):
            assert np.array_equal(getattr(ours, name)[row], getattr(given.inputs(), name)[0]), name


@pytest.mark.parametrize(("keys", "kept"), [({}, True), ({"critic": [16]}, False)])
def test_a_start_keeps_the_bots_critic_if_it_fits(keys, kept):
    start, policy = random_policy().to_network(), random_policy(**keys)
    for weight in policy.parameters():
        weight.data.zero_()
    policy.start_from(start)
    tensors = policy.to_network().tensors
    assert np.array_equal(tensors["scorer.0.weight"], start.tensors["scorer.0.weight"])
    assert np.array_equal(tensors["critic.0.weight"], start.tensors["critic.0.weight"]) == kept


@pytest.mark.slow
def test_a_short_run_believes_better_than_the_prior(tmp_path):
    bot = pm_agents.load(pm_train.train(Config(steps=300_000, threads=1), tmp_path))
    batch = Batch.holding(bot.trained_game, positions(bot.trained_game, 2000, 20, bot))
    learned, prior = (
        ((beliefs - batch.holdings()) ** 2).mean()
        for beliefs in (bot.estimates(batch)["hands"], batch.inputs().prior)
    )
    assert learned < 0.97 * prior


def test_the_committed_bot_that_reads_its_opponents_keeps_its_moves():
    assert_gives_its_recorded_moves("bot-reading-v2")
