"""The Number Stacks engine against the rule book."""

import numpy as np
import pytest

import pm_env
from pm_agents import load
from pm_env.core import states
from pm_env.core.chance import generators
from pm_env.envs.batch import Batch
from settings import is_over, random_play, started

KEEP, CENTRE = {"to": "keep"}, {"to": "centre"}

# Median placements under uniformly random legal play, from a separate simulator.
MEDIANS = {
    "basic": {2: 121, 4: 100, 6: 86},
    "twenty": {2: 408, 4: 357, 6: 315},
    "odds_evens": {2: 88, 4: 74, 6: 63},
    "neighbours": {2: 123, 4: 94, 6: 67},
    "factors": {2: 560, 4: 658, 6: 406},
}


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 4, 6])
@pytest.mark.parametrize("variant", MEDIANS)
def test_median_lengths_are_within_five_percent_of_a_separate_simulator(variant, players):
    game, games = pm_env.make("stacks", players, variant=variant).game, 2000
    deals, choices = generators(0, "deals", games), generators(0, "choices", games)
    batch = Batch.holding(game, ended := states.new_matches(game, deals), skip_forced=True)
    while len(rows := batch.playing()):
        batch.play(load("random").choose(batch, rows, choices), rows)
    placements = game.rules.max_moves - ended["moves_left"]
    assert np.median(placements) == pytest.approx(MEDIANS[variant][players], rel=0.05)


def give(seat):
    return {"to": "player", "seat": seat}


def table(face_down, face_up, position=(), **rules):
    """Seat 0 to move. The rest of one set lies at the bottom of the last face-down stack."""
    env = pm_env.make("stacks", len(face_down), sets=1, **rules)
    position = {"face_down": face_down, "face_up": face_up, "centre": [], **dict(position)}
    used = {card for stack in face_down + face_up for card in stack}
    used |= {card for top in position["centre"] for card in range(top, 0, -env.game.rules.step)}
    face_down[-1][:0] = sorted(set(range(1, env.game.rules.highest + 1)) - used)
    env.reset(options={"position": position})
    return env


def play(env, *moves):
    for move in moves:
        env.step(env.action_of(move))
    return env.view()


@pytest.mark.parametrize(
    ("variant", "card", "top", "centre", "moves"),
    [
        ("basic", 1, 5, [], [CENTRE]),
        ("basic", 4, 5, [2], [KEEP]),
        ("odds_evens", 2, 5, [], [CENTRE]),
        ("odds_evens", 3, 5, [2], [KEEP]),
        ("odds_evens", 4, 5, [2], [CENTRE]),
        ("neighbours", 4, 5, [], [KEEP, give(1)]),
        ("neighbours", 4, 5, [3], [CENTRE, give(1)]),
        ("neighbours", 10, 1, [], [KEEP]),
        ("factors", 18, 6, [], [KEEP, give(1)]),
        ("factors", 6, 18, [], [KEEP, give(1)]),
        ("factors", 6, 9, [], [KEEP]),
        ("factors", 17, 1, [], [KEEP, give(1)]),
        ("factors", 1, 17, [], [CENTRE, give(1)]),
    ],
)
def test_where_a_card_may_go(variant, card, top, centre, moves):
    env = table([[card], []], [[], [top]], {"centre": centre}, variant=variant)
    assert env.legal_moves() == moves


def test_an_empty_face_up_stack_takes_nothing():
    assert table([[7, 1], []], [[], []], variant="factors").legal_moves() == [CENTRE]


def test_the_turn_goes_on_after_giving_and_a_stuck_face_up_card_is_passed_over():
    view = play(table([[7, 4], []], [[9], [5]], variant="neighbours"), give(1))
    assert (view["to_move"], view["card"], view["source"]) == (0, 7, "face_down")


def test_a_turned_over_stack_starts_with_the_earliest_discard_and_stays_known():
    view = play(table([[1], []], [[8, 6, 9], []], variant="basic"), CENTRE)
    assert (view["card"], view["face_down"][0], view["face_up"][0]) == (8, [9, 6, 8], [])
    assert set(view["face_down"][1]) == {None}


def test_wrong_takes_a_card_from_everyone_clockwise_and_ends_the_turn():
    env = table([[9, 1], [], [7]], [[], [5, 6], [8]], variant="basic", mistakes=True)
    view = play(env, KEEP)
    assert env.position()["face_down"][0] == [9, 6, 7]
    assert view["face_down"][0] == [None, 6, None]
    assert (view["face_up"], view["to_move"]) == ([[1], [5], [8]], 1)


def test_those_who_hand_over_their_last_card_share_the_win():
    env = table([[9], [4], [], []], [[], [], [5], []], variant="basic", mistakes=True)
    play(env, CENTRE)
    assert list(env.rewards.values()) == pytest.approx([-1 / 3, 1 / 3, 1 / 3, -1 / 3])


def test_at_the_time_limit_the_fewest_cards_win_by_the_rules_and_not_by_truncation():
    env = table([[9, 8], [4, 5], []], [[], [], []], {"moves_left": 1}, variant="basic")
    assert play(env, KEEP)["moves_left"] == 0
    assert is_over(env) and not any(env.truncations.values())
    assert list(env.rewards.values()) == [0.25, 0.25, -0.5]


def test_the_observation_counts_down_the_moves_left():
    env = started({"variant": "basic", "max_moves": 4})
    play(env, env.legal_moves()[0])
    assert env.game.observation.split(env.last()[0]["observation"])["moves_left"] == 0.75


@pytest.mark.parametrize(
    ("players", "highest", "sets", "step"),
    [(2, 3, 2, 1), (4, 20, 6, 2), (2, 100, 6, 9), (6, 12, 50, 1)],
)
def test_the_observation_counts_and_lays_out_every_card(players, highest, sets, step):
    env = started({"game": "stacks"}, players=players, highest=highest, sets=sets, step=step)
    for _ in random_play(env, every=40):
        view, position = env.view(), env.position()
        seats = np.roll(range(players), -view["seat"])
        seen, true = (
            [card or 0 for seat in seats for card in of["face_up"][seat] + of["face_down"][seat]]
            for of in (view, position)
        )
        fields = env.game.observation.split(env.last()[0]["observation"])
        in_centre = [0] * (highest * sets - len(seen))
        assert np.allclose(fields["stacks"] * highest, seen + in_centre)
        assert np.allclose(env.state()[env.game.observation.size :] * highest, true + in_centre)
        held, shown = (np.bincount(cards, minlength=highest + 1)[1:] for cards in (true, seen))
        assert np.allclose(fields["centre"] * sets, sets - held)
        assert np.allclose(fields["unseen"] * sets, held - shown)
        starts = [card for card in range(1, step + 1) if held[card - 1]]
        follows = [top + step for top in view["centre"] if top + step <= highest]
        assert set(np.flatnonzero(fields["fits"]) + 1) == {*starts, *follows}
        assert set(fields["fits"]) <= {0, 1}
