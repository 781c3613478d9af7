"""Whole matches, move by move: the engines against the oracles and the recorded playthroughs."""

import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pm_env
import recording
from oracles import ORACLES
from pm_env.core import states
from pm_env.core.chance import generators
from pm_env.registry import GAMES, make_game
from settings import every_setting


def assert_agrees_with_oracle(game, seed):
    """The same moves, views and scores, so no card is lost or made, and none shown unseen."""
    state, rng = states.new_matches(game, generators(seed, "test", 1)), random.Random(seed)
    totals = [0] * game.players
    while True:
        oracle = ORACLES[game.name](game.rules_json, game.notation.position(state))
        while not oracle.over:
            moves = oracle.legal_moves()
            assert sorted(states.legal_moves(game, state), key=str) == sorted(moves, key=str)
            assert state["to_move"][0] == oracle.to_move
            # Mostly right moves, or a game with WRONG would never build its centre.
            careful = hasattr(oracle, "right_moves") and rng.random() < 0.8
            move = rng.choice(oracle.right_moves() if careful else moves)
            oracle.play(move)
            assert states.play(game, state, states.action_of(game, state, move)) == oracle.over
            seat = rng.randrange(game.players)
            view, expected = game.notation.view(state, seat), oracle.seen_by(seat)
            assert {key: view[key] for key in expected} == expected
        assert states.scores(game, state)[0].tolist() == oracle.scores()
        [length], [at_limit] = states.lengths(game, state)
        assert (length, at_limit) == (oracle.length(), not oracle.anyone_finished())
        totals = [total + points for total, points in zip(totals, oracle.scores(), strict=True)]
        assert state["totals"][0, : game.players].tolist() == totals
        if state["over"][0]:
            return
        states.next_game(game, state)


@pytest.mark.slow
@every_setting
def test_every_setting_agrees_with_the_oracle(setting):
    for seed in range(3):
        assert_agrees_with_oracle(pm_env.make(**setting).game, seed)


@st.composite
def stacks_house_rules(draw):
    highest = draw(st.integers(2, 12))
    pairs = st.lists(st.tuples(st.integers(1, highest), st.integers(1, highest)), max_size=30)
    return make_game(
        "stacks",
        draw(st.integers(2, 6)),
        highest=highest,
        sets=draw(st.integers(3, 8)),
        step=draw(st.integers(1, highest - 1)),
        giving=draw(st.sampled_from(["none", "neighbours", "factors", "equal"]) | pairs),
        must_give=draw(st.booleans()),
        mistakes=draw(st.booleans()),
        max_moves=draw(st.integers(1, 150)),
    )


@st.composite
def plus_minus_house_rules(draw):
    players, hand_size = draw(st.integers(2, 4)), draw(st.integers(1, 10))
    pack = draw(st.dictionaries(st.integers(1, 50), st.integers(1, 6), max_size=8))
    pack |= dict.fromkeys(draw(st.sets(st.integers(-50, 0), max_size=hand_size - 1)), 1)
    pack[draw(st.integers(1, 4))] = players * hand_size
    return make_game(
        "plus_minus",
        players,
        pack=pack,
        hand_size=hand_size,
        pieces=draw(st.integers(1, 8)),
        target=draw(st.integers(2, 100)),
        home_points=draw(st.integers(-1000, 1000)),
        start_points=draw(st.integers(-1000, 1000)),
        games=draw(st.integers(1, 3)),
    )


@pytest.mark.slow
@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(stacks_house_rules() | plus_minus_house_rules(), st.integers(0, 1000))
def test_any_house_rules_agree_with_the_oracle(game, seed):
    assert_agrees_with_oracle(game, seed)


@pytest.mark.parametrize("name", recording.SETTINGS)
def test_the_engine_reproduces_each_recorded_playthrough(name):
    file = json.loads((recording.FOLDER / f"{name}.json").read_text())
    game = make_game(file["game"], file["players"], file["rules"])
    for recorded in file["games"]:
        script = iter([file["moves"][step[1]] for step in recorded["steps"]])
        state = game.notation.read_position(recorded["position"])
        again = recording.record_game(game, state, lambda _, s=script: next(s), list(file["moves"]))
        assert again == recorded


def test_every_preset_has_a_playthrough():
    games = [make_game(*setting) for setting in recording.SETTINGS.values()]
    presets = {(game.name, preset) for game in GAMES.values() for preset in game.presets}
    assert {(game.name, game.preset) for game in games} >= presets
