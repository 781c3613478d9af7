"""The AEC, batch and single-seat environments, beyond what every game's suite covers."""

import hashlib
import subprocess
import sys

import gymnasium
import numba
import numpy as np
import pettingzoo
import pytest

import pm_env
from pm_env import IllegalMoveError, InputError
from settings import advanced, every_game, finished, started


@every_game
def test_both_registries_make_the_environments(game):
    assert pettingzoo.make("aec", f"pm_env/{game}-v0", players=3).possible_agents[-1] == "player_2"
    env = gymnasium.make(f"pm_env/{game}-v0", players=3)
    observation, _ = env.reset(seed=0)
    assert env.observation_space.contains(observation)
    assert env.step(env.get_wrapper_attr("action_masks")().argmax())[2] is False


@every_game
def test_unseeded_workers_do_not_all_play_the_same_game(game):
    assert len({str(started({"game": game}, seed=None).position()) for _ in range(4)}) == 4
    first, second = (pm_env.make_batch(game, size=16).reset().observation for _ in range(2))
    assert not np.array_equal(first, second)


def deals_of(batch):
    return {
        str(batch.game.notation.position(batch.states[row : row + 1])) for row in range(batch.size)
    }


@every_game
def test_neighbouring_seeds_share_no_deals_and_nor_do_later_resets(game):
    deals = []
    for seed in (0, 1):
        batch = pm_env.make_batch(game, size=100, players=4, seed=seed)
        for _ in range(2):
            batch.reset()
            deals.append(deals_of(batch))
    assert len(set().union(*deals)) == 400
    batch.reset(seed=0)
    assert deals_of(batch) == deals[0]


@every_game
def test_the_arrays_of_a_step_are_the_callers_to_keep(game):
    batch = pm_env.make_batch(game, size=8, seed=0)
    step = batch.reset()
    kept = [array.copy() for array in step]
    for _ in range(3):
        batch.step(batch.random_actions())
    assert all(map(np.array_equal, step, kept))


CHILDREN = """
import multiprocessing, os, sys
import pm_env

def play(seed):
    sums = []
    for game in ("plus_minus", "stacks"):
        batch = pm_env.make_batch(game, size=4096, seed=seed)
        batch.reset()
        for _ in range(5):
            step = batch.step(batch.random_actions())
        sums.append(float(step.observation.sum()))
    return sums

if __name__ == "__main__":
    here = play(1)
    for method in {"fork", "spawn"} & set(multiprocessing.get_all_start_methods()):
        with multiprocessing.get_context(method).Pool(1) as pool:
            there, first, second = pool.map_async(play, [1, None, None]).get(120)
        assert there == here and first != second, method
"""


@pytest.mark.slow
def test_forked_and_spawned_children_step_a_batch_after_the_parent_has(tmp_path):
    (tmp_path / "children.py").write_text(CHILDREN)
    run = subprocess.run([sys.executable, tmp_path / "children.py"], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr


def last_cards(first):
    """Each of three seats holds one card. Seat 0 is far behind, and seat 2 far ahead."""
    return {
        "to_move": first,
        "hands": [[2], [2], [2]],
        "top_card": 2,
        "pieces": [[0, 0, 0, 0], [0, 25, 25, 25], [0, 25, 25, 25]],
        "totals": [0, 0, 7],
    }


@pytest.mark.parametrize("first", range(3))
@pytest.mark.parametrize(("seat", "points", "win"), [(0, -56, -0.5), (1, 154, -0.5), (2, 154, 1)])
def test_the_learner_gets_its_own_reward_in_every_seat_whoever_moves_last(first, seat, points, win):
    for reward, expected in (("score", points), ("win", win)):
        env = pm_env.make_single_seat("plus_minus", 3, seat=seat, games=1, reward=reward)
        env.reset(seed=0, options={"position": last_cards(first)})
        assert env.step(env.action_masks().argmax())[1:3] == (expected, True)


def test_a_game_that_ends_before_the_learners_first_move_is_still_paid():
    env = pm_env.make_single_seat("plus_minus", seat=1, reward="score")
    position = {"hands": [[5], []], "top_card": 3, "pieces": [[0, 0, 0, 0], [0, 17, 25, 25]]}
    env.reset(seed=0, options={"position": position})
    assert env.step(env.action_masks().argmax())[1] == 97
    assert env.step(env.action_masks().argmax())[1] == 0


@every_game
def test_opponents_sit_clockwise_from_the_learner_and_get_their_own_views(game):
    seats = [set(), set()]

    def opponent(place):
        def move(view):
            seats[place].add((view["seat"], view["to_move"]))
            return env.aec.legal_moves()[0]

        return move

    env = pm_env.make_single_seat(game, 3, seat=1, opponents=[opponent(0), opponent(1)])
    env.reset(seed=0)
    for _ in range(10):
        env.step(env.action_masks().argmax())
    assert seats == [{(2, 2)}, {(0, 0)}]


def test_the_learner_is_never_shown_an_opponents_hand(capsys):
    env = pm_env.make_single_seat("plus_minus", seat=1, render_mode="human")
    env.reset(seed=0)
    env.step(env.action_masks().argmax())
    shown = capsys.readouterr().out
    assert shown.count("(player_1)") == 2 and "(player_0)" not in shown


def test_an_illegal_action_raises_unless_it_forfeits():
    strict, lenient = (pm_env.make_single_seat(forfeit_reward=value) for value in (None, -2.0))
    for env in (strict, lenient):
        env.reset(seed=0)
    with pytest.raises(IllegalMoveError, match=r"Legal moves.*forfeit_reward"):
        strict.step(strict.action_masks().argmin())
    assert strict.step(strict.action_masks().argmax())[2] is False
    assert lenient.step(lenient.action_masks().argmin())[1:3] == (-2.0, True)
    with pytest.warns(UserWarning, match="call reset"):
        assert lenient.step(0)[1:3] == (0, True)


def test_the_learner_cannot_move_for_an_opponent_that_failed():
    env = pm_env.make_single_seat(seat=0, opponents=lambda view: {"card": 99})
    env.reset(options={"position": {"hands": [[2] * 7 + [3] * 4, [4] * 7 + [5] * 4]}})
    with pytest.raises(IllegalMoveError):
        env.step(env.action_masks().argmax())
    with pytest.raises(InputError, match="an opponent failed"):
        env.step(env.aec.action_of({"card": 4}))


@every_game
def test_a_refused_reset_leaves_the_match_as_it_was(game):
    env = advanced({"game": game}, 5)
    before = env.replay().to_json()
    for options in ({"position": {}}, {"view": {}}, {"view": finished({"game": game}).view()}):
        with pytest.raises(InputError):
            env.reset(seed=1, options=options)
    assert env.replay().to_json() == before


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pm_env.make("stack"), "did you mean 'stacks'"),
        (lambda: pm_env.make("stacks", 7), "players must be from 2 to 6"),
        (lambda: pm_env.make(variant="neighbors"), "did you mean|choose from"),
        (lambda: pm_env.make(reward="wins"), "did you mean 'win'"),
        (lambda: pm_env.make(render_mode="rgb"), "unknown render_mode"),
        (lambda: pm_env.make(gmes=3), "did you mean 'games'"),
        (lambda: pm_env.make().step(0), "call reset"),
        (lambda: pm_env.make().observe("player_0"), "call reset"),
        (lambda: pm_env.make().reset(seed=-1), "seed must be from 0"),
        (lambda: started({}).view("player_2"), "unknown agent"),
        (lambda: pm_env.make_batch(size=0), "size must be from 1"),
        (lambda: pm_env.make_batch(size=2).step([0, 0]), "call reset"),
        (lambda: pm_env.make_single_seat(opponents=7), "not callable"),
        (lambda: pm_env.make_single_seat(seat=2), "seat must be from 0 to 1"),
    ],
)
def test_misuse_gets_a_message_that_names_the_cause(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize("actions", [[0], [[0, 0]], [0.0, 1.0], ["0", "1"], None])
def test_a_batch_refuses_actions_of_the_wrong_shape_or_type(actions):
    batch = pm_env.make_batch(size=2, seed=0)
    batch.reset()
    with pytest.raises(InputError, match="must be 2 integers"):
        batch.step(actions)


@pytest.mark.parametrize("game", ["plus_minus", "stacks"])
def test_a_batch_is_the_same_on_any_number_of_threads(game, monkeypatch):
    digests = set()
    for threads in (1, 2, 5):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        batch, digest = pm_env.make_batch(game, 2001, seed=1), hashlib.sha256()
        batch.reset()
        for _ in range(40):
            for array in batch.step(batch.random_actions()):
                digest.update(array)
        digests.add(digest.digest())
    assert len(digests) == 1


@every_game
def test_a_match_goes_the_same_way_in_a_small_batch_and_in_a_huge_one(game):
    small, huge = (pm_env.make_batch(game, size=size, seed=3) for size in (40, 8192))
    few, many = small.reset(), huge.reset()
    for _ in range(120):
        actions = huge.random_actions()
        few, many = small.step(actions[:40]), huge.step(actions)
        assert all((part == whole[:40]).all() for part, whole in zip(few, many, strict=True))
