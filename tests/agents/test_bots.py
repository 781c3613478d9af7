"""Baselines, networks, bot files and loading."""

import json
import pickle
import random
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

import pm_agents
import pm_env
from arena_tools import write_bot
from bot_tools import (
    architecture_of,
    assert_gives_its_recorded_moves,
    chances_of,
    chosen_by,
    masks,
    positions,
)
from pm_agents.arena.playing.matches import play_rotated
from pm_agents.network.botfile import BotFile
from pm_agents.network.inference import Network
from pm_env.core import states
from pm_env.core.chance import generators
from pm_env.registry import make_game
from settings import SAMPLES


def late(hand, pieces, top_card):
    return {
        "game": "plus_minus", "seat": 0, "hand": hand,
        "pieces": [pieces, [0, 0, 3, 25]], "top_card": top_card,
    }  # fmt: skip


def test_random_is_uniform_over_legal_moves():
    bot, view = pm_agents.load("random", seed=1), late([2, 2, 2, 5], [0, 0, 9, 25], 3)
    counts = Counter(json.dumps(bot.act(view)) for _ in range(800))
    assert len(counts) == 4
    assert all(150 < count < 250 for count in counts.values())


def test_greedy_takes_the_largest_gain_and_breaks_ties_at_random():
    bot = pm_agents.load("greedy", seed=1)
    assert bot.act(late([2, 4, 9], [0, 6, 12, 19], 2)) == {"card": 4, "from": 19, "to": 25}
    tied = late([2, 2], [1, 8, 14, 25], 3)
    counts = Counter(bot.act(tied)["from"] for _ in range(600))
    assert set(counts) == {1, 8, 14}
    assert all(150 < count < 250 for count in counts.values())
    assert [entry["probability"] for entry in bot.rank(tied)] == pytest.approx([1 / 3] * 3)


def test_greedy_scores_about_142_a_game_against_itself():
    totals = play_rotated(make_game(), [pm_agents.load("greedy")], [0, 0], range(1000), 0).totals
    assert totals.mean() / 5 == pytest.approx(142, abs=1)


def test_greedy_gives_to_the_opponent_with_fewest_cards_and_never_errs():
    env, bot = pm_env.make("stacks", 4, mistakes=True), pm_agents.load("greedy", seed=0)
    env.reset(seed=3)
    gifts = 0
    while not env.terminations[env.agent_selection]:
        view = env.view()
        move, card = bot.act(view), view["card"]
        held = {
            seat: len(up) + len(view["face_down"][seat])
            for seat, up in enumerate(view["face_up"])
            if seat != view["seat"] and up and (card % up[-1] == 0 or up[-1] % card == 0)
        }
        if held:
            gifts += 1
            assert held[move["seat"]] == min(held.values())
        else:
            assert move["to"] == ("centre" if card == 1 or card - 1 in view["centre"] else "keep")
        env.step(env.action_of(move))
    assert gifts > 20


@pytest.mark.slow
def test_rollout_looks_further_than_greedy():
    [result] = pm_agents.evaluate(["rollout", "greedy"], deals=12, workers=1).pairings
    assert result.margin.low > 5


@pytest.mark.parametrize("name", pm_agents.NAMES[:-1])
@pytest.mark.parametrize(("game", "players"), [("plus_minus", 2), ("plus_minus", 3), ("stacks", 3)])
def test_no_bot_can_see_hidden_cards(name, game, players):
    """The arena hands over whole states, so this is what keeps bots honest."""
    game, bot = make_game(game, players), pm_agents.load(name)
    table = positions(game, 6, most_moves=15)
    for row in range(len(table)):
        state = table[row : row + 1]
        shuffled = states.redeals(game, state, int(state["to_move"][0]), generators(row, "test", 3))
        assert len({json.dumps(game.notation.position(shuffled[i : i + 1])) for i in range(3)}) == 3
        rngs = generators(0, "test", 1).repeat(3, axis=0)
        assert len(set(chosen_by(bot, game, shuffled, rngs))) == 1


@pytest.mark.parametrize("name", [*pm_agents.NAMES[:-1], "master@1000"])
def test_ranking_covers_the_legal_moves_and_a_seed_repeats(name):
    env = pm_env.make("plus_minus", games=1)
    env.reset(seed=2)
    bot, twin = pm_agents.load(name, seed=5), pm_agents.load(name, seed=5)
    while not env.terminations[env.agent_selection]:
        view = env.view()
        ranked = bot.rank(view)
        chances = [entry["probability"] for entry in ranked]
        assert sorted(map(str, (e["move"] for e in ranked))) == sorted(map(str, env.legal_moves()))
        assert sum(chances) == pytest.approx(1)
        assert all(first >= second for first, second in pairwise(chances))
        move = bot.act(view)
        assert move == twin(view)
        if name.startswith(("champion", "master")):
            assert move == ranked[0]["move"]
        env.step(env.action_of(move))


@pytest.mark.parametrize("activation", ["relu", "tanh"])
def test_compiled_layers_equal_plain_matrix_products(activation):
    game, rng = make_game(), np.random.default_rng(0)
    architecture = architecture_of(
        game, trunk=[game.observation.size, 70, 129, 75], activation=activation
    )
    tensors = {n: rng.normal(size=shape) / 6 for n, shape in architecture.shapes().items()}
    table = positions(game, 200)
    values = states.observe(game, table, table["to_move"])
    for depth in range(3):
        if depth:
            values = np.tanh(values) if activation == "tanh" else np.maximum(values, 0)
        values = values @ tensors[f"trunk.{depth}.weight"].T + tensors[f"trunk.{depth}.bias"]
    weights = np.exp(values) * masks(game, table)
    found = chances_of(Network(game, architecture, tensors), table)
    assert found == pytest.approx(weights / weights.sum(axis=1, keepdims=True), abs=1e-5)


@pytest.mark.parametrize("game", ["plus_minus", "stacks"])
def test_a_committed_bot_file_keeps_giving_its_recorded_moves(game):
    """Checkpoints must not break across versions."""
    assert_gives_its_recorded_moves(f"bot-{game}-v1")


def test_loading_a_bot_leaves_global_generators_alone():
    before = pickle.dumps((random.getstate(), np.random.get_state()))
    bot = pm_agents.load(SAMPLES / "bot-plus_minus-v1.safetensors", seed=3)
    bot.act(late([2, 5], [0, 0, 9, 25], 3))
    assert pickle.dumps((random.getstate(), np.random.get_state())) == before


def test_a_bot_file_survives_saving_and_a_bot_survives_pickling(tmp_path):
    file = BotFile.load(SAMPLES / "bot-plus_minus-v1.safetensors")
    file.save(tmp_path / "bot.safetensors")
    assert BotFile.load(tmp_path).metadata == file.metadata
    bot, view = pm_agents.load(tmp_path), late([2, 5, 7], [0, 0, 9, 25], 3)
    assert pickle.loads(pickle.dumps(bot)).rank(view) == bot.rank(view)


@pytest.mark.parametrize(
    ("spec", "options", "message"),
    [
        ("champoin", {}, "did you mean 'champion'"),
        ("no/such.safetensors", {}, "cannot read"),
        ("master:greedy", {}, "greedy has none"),
        ("master@lots", {}, "budget"),
        ("greedy", {"budget": 5}, "only master has a budget"),
        ("greedy", {"seed": -1}, "seed"),
        (7, {}, "a bot is a name"),
    ],
)
def test_a_bad_bot_is_refused_with_the_reason(spec, options, message):
    with pytest.raises(pm_env.InputError, match=message):
        pm_agents.load(spec, **options)


def test_a_bot_refuses_what_it_cannot_play(tmp_path):
    view = late([2, 5], [0, 0, 9, 25], 3)
    write_bot(tmp_path / "three.safetensors", players=3)
    with pytest.raises(pm_env.InputError, match="for 3 players"):
        pm_agents.load(tmp_path / "three.safetensors").act(view)
    with pytest.raises(pm_env.InputError, match="there is no champion"):
        pm_agents.load("champion").act(view | {"rules": {"target": 30}})
    with pytest.raises(pm_env.InputError, match="not seat 0's turn"):
        pm_agents.load("greedy").act(view | {"to_move": 1})
