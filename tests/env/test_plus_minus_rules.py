"""The Plus & Minus engine against the rule book."""

from collections import Counter
from itertools import combinations_with_replacement

import numpy as np
import pytest

import pm_env
from bot_tools import masks
from oracles import PACK, board_score, moved, piece_moves
from pm_env.core import states
from pm_env.envs.batch import Batch
from pm_env.registry import make_game
from settings import is_over, random_play, started

STANDARD = {"game": "plus_minus"}
CARDS = sorted(PACK)


@pytest.mark.slow
def test_every_unfinished_board_times_every_amount_agrees_with_the_oracle():
    game = make_game("plus_minus")
    boards = [
        board
        for board in combinations_with_replacement(range(26), 4)
        if board[0] < 25 and all(board.count(square) == 1 for square in board if 0 < square < 25)
    ]
    assert len(boards) == 15_602
    table = np.zeros(len(boards), game.state_dtype)
    table["pieces"][:, 0, :4] = boards
    table["hands"][:, 0, : len(CARDS)] = 1
    table["kinds_held"][:, 0] = (1 << len(CARDS)) - 1
    assert states.scores(game, table)[:, 0].tolist() == [board_score(board) for board in boards]

    allowed = {}
    for top in [None, *CARDS]:
        table["top_kind"], table["top_value"] = (CARDS.index(top), top) if top else (-1, 0)
        found = masks(game, table).reshape(len(boards), 5, len(CARDS))
        for kind, card in enumerate(CARDS):
            amount = card + (top or 0)
            if top is None and card < 0:
                assert not found[:, :, kind].any()
                continue
            if amount not in allowed:
                rows, pieces, after = oracle_moves(boards, amount)
                allowed[amount] = np.zeros((len(boards), 5), bool)
                allowed[amount][rows, pieces] = True
                batch = Batch.holding(game, played := states.take(table, rows))
                batch.play(pieces * len(CARDS) + kind)
                assert np.array_equal(played["pieces"][:, 0, :4], after), amount
                assert np.array_equal(batch.game_over, after[:, 0] == 25), amount
            assert np.array_equal(found[:, :, kind], allowed[amount]), (top, card)
    assert set(allowed) >= {first + second for first in CARDS for second in CARDS}


def oracle_moves(boards, amount):
    """Each move's board, its piece (4 for none) and the board that it leaves."""
    rows, pieces, after = [], [], []
    for row, board in enumerate(boards):
        for origin, reached in piece_moves(board, amount) or [(None, None)]:
            rows.append(row)
            pieces.append(4 if origin is None else board.index(origin))
            after.extend(board if origin is None else moved(board, origin, reached))
    return np.array(rows), np.array(pieces), np.array(after).reshape(-1, 4)


NOTHING_MOVES = [(None, None)]


@pytest.mark.parametrize(
    ("pieces", "previous", "card", "moves"),
    [
        ([0, 0, 0, 0], None, 7, [(0, 7)]),
        ([0, 0, 0, 0], None, -3, []),
        ([0, 0, 0, 0], 20, 5, [(0, 25)]),
        ([0, 0, 0, 25], 15, 13, NOTHING_MOVES),
        ([0, 0, 0, 25], 2, -7, NOTHING_MOVES),
        ([0, 0, 0, 4], 15, 13, [(4, 0)]),
        ([0, 0, 3, 9], 2, -7, [(3, 0), (9, 4)]),
        ([0, 0, 4, 9], 2, -7, [(4, 0)]),
        ([0, 0, 0, 14], 9, 5, [(14, 0)]),
        ([0, 6, 12, 19], 2, 4, [(12, 18), (19, 25)]),
        ([0, 6, 12, 19], 5, -5, NOTHING_MOVES),
    ],
)
def test_worked_examples(pieces, previous, card, moves):
    hand = [card, *[3] * 7, *[4] * 3]
    view = {"seat": 0, "hand": hand, "pieces": [pieces, [0] * 4], "top_card": previous}
    env = pm_env.make("plus_minus")
    env.reset(seed=0, options={"view": view})
    assert [(m["from"], m["to"]) for m in env.legal_moves() if m["card"] == card] == moves


def test_scores():
    rules = make_game("plus_minus").rules
    assert [rules.score(board) for board in ([0, 17, 25, 25], [0] * 4, [25] * 4)] == [97, -80, 200]


def test_four_hands_are_the_whole_pack():
    hands = started(STANDARD, players=4).position()["hands"]
    assert Counter(card for hand in hands for card in hand) == PACK


def test_the_lead_passes_clockwise_through_five_fresh_games():
    env = started(STANDARD, players=3)
    deals = [env.position() for _ in random_play(env) if not env.view()["played"]]
    assert [deal["game_number"] for deal in deals] == [1, 2, 3, 4, 5]
    assert [deal["to_move"] for deal in deals] == [(deals[0]["to_move"] + n) % 3 for n in range(5)]
    assert all(deal["pieces"] == [[0] * 4] * 3 for deal in deals)
    assert len({str(deal["hands"]) for deal in deals}) == 5


def test_first_leaders_and_cards_are_drawn_evenly():
    batch = pm_env.make_batch("plus_minus", size=12_000, players=3, seed=0)
    step = batch.reset()
    assert np.bincount(step.to_move) == pytest.approx([4000] * 3, abs=200)
    hands = batch.game.observation.split(step.observation)["hand"]
    assert hands.mean(axis=0) == pytest.approx(11 / 44, abs=0.015)


def test_the_last_piece_home_ends_the_game_with_no_further_turn():
    view = {"seat": 0, "hand": [5, 2, 2], "pieces": [[17, 25, 25, 25], [0, 17, 25, 25]]}
    env = pm_env.make("plus_minus", games=1, reward="score")
    env.reset(seed=0, options={"view": view | {"top_card": 3}})
    env.step(env.action_of({"card": 5, "from": 17, "to": 25}))
    assert is_over(env)
    assert env.rewards == {"player_0": 200, "player_1": 97}
    assert (env.view()["totals"], env.view()["to_move"]) == ([200, 97], None)


def test_equal_totals_share_the_win():
    position = {"hands": [[5], [], []], "top_card": 3, "totals": [0, 200, 0]}
    position["pieces"] = [[17, 25, 25, 25], [0, 1, 2, 17], [0, 0, 0, 0]]
    env = pm_env.make("plus_minus", 3, games=1)
    env.reset(options={"position": position})
    env.step(env.action_of({"card": 5}))
    assert list(env.rewards.values()) == [0.25, 0.25, -0.5]
