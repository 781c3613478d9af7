"""Clues, priors and believed features, against plain arithmetic on the views."""

from collections import Counter

import numpy as np
import pytest
from scipy.stats import hypergeom

import pm_env
from oracles import board_score, moved, piece_moves

SETTINGS = [("standard", 2), ("standard", 4), ("mini", 2)]


def under_way(rules, players, size=40):
    batch = pm_env.make_batch("plus_minus", size, players, rules=rules, seed=1, version=1)
    batch.reset()
    for turn in range(players * batch.game.rules.hand_size - 1):
        rows = np.arange(size)[np.arange(size) % (players * batch.game.rules.hand_size) > turn]
        batch.play(batch.random_actions()[rows], rows)
    return batch


def pack_of(game):
    return Counter({int(card): copies for card, copies in game.rules_json["pack"].items()})


def takers_home(game, board, top):
    target = game.rules.target
    return {
        card
        for card in pack_of(game)
        if any(to == target for _, to in piece_moves(board, top + card, target))
    }


def plain_clues(game, view):
    """Each opponent's move as (opponent, fields), by playing the view's moves from the start."""
    rules, pack, players = game.rules, pack_of(game), game.players
    kinds, boards = sorted(pack), [[0] * rules.pieces for _ in range(players)]
    left, top, found = [rules.hand_size] * players, 0, []

    def points(board):
        return board_score(board, rules.target, rules.home_points, rules.start_points)

    for turn, move in enumerate(view["moves"]):
        seat = (view["seat"] - len(view["moves"]) + turn) % players
        board, follower = boards[seat], (seat + 1) % players
        after = board if move["from"] is None else moved(board, move["from"], move["to"])
        regret, risk = [], []
        for card in kinds:
            options = piece_moves(board, top + card, rules.target)
            best = max((points(moved(board, *path)) for path in options), default=points(board))
            gap = best - points(after)
            answers = sum(pack[other] for other in takers_home(game, boards[follower], card))
            regret.append(gap / (abs(gap) + 25) * (pack[card] > 0))
            risk.append(hypergeom.sf(0, pack.total(), answers, left[follower]) * (pack[card] > 0))
        home = takers_home(game, board, top)
        fields = {
            "card": [card == move["card"] for card in kinds],
            "top_card": [card == top for card in kinds],
            "cards_left": left[seat] / rules.hand_size,
            "origin": [square == move["from"] for square in range(rules.target + 1)],
            "landing": [square == move["to"] for square in range(rules.target + 1)],
            "home": [card in home and pack[card] > 0 for card in kinds],
            "regret": regret,
            "risk": risk,
            "risk_taken": risk[kinds.index(move["card"])],
        }
        if seat != view["seat"]:
            found.append(((seat - view["seat"]) % players - 1, fields))
        boards[seat], top = after, move["card"]
        left[seat] -= 1
        pack[top] -= 1
    return found[::-1]


@pytest.mark.parametrize(("rules", "players"), SETTINGS)
def test_clues_describe_each_opponents_move_as_the_table_then_was(rules, players):
    batch = under_way(rules, players, size=12)
    game, clues = batch.game, batch.inputs().clues()
    wanted = [(row, *clue) for row in range(12) for clue in plain_clues(game, batch.view(row))]
    assert len(wanted) == len(clues.rows) > 8
    for (row, opponent, fields), *given, features in zip(wanted, *clues, strict=True):
        assert given == [row, opponent]
        found = game.clues.split(features)
        for name, values in fields.items():
            assert np.ravel(found[name]) == pytest.approx(np.ravel(values) * 1.0, abs=1e-5), name


def test_a_view_with_less_in_it_gives_fewer_clues():
    batch = under_way("standard", 2)
    view = batch.view(9)

    def clues(*dropped, **added):
        batch.reset(view={key: view[key] for key in view if key not in dropped} | added)
        return batch.game.clues.split(batch.inputs([0]).clues().features)

    whole, cards = clues(), clues("moves")
    assert whole["known"].all() and not cards["known"].any() and not cards["regret"].any()
    assert np.array_equal(whole["card"], cards["card"]) and len(cards["card"]) == 5
    assert len(clues("moves", "played", top_card=view["played"][-1])["card"]) == 0


@pytest.mark.parametrize(("rules", "players"), SETTINGS)
def test_the_prior_is_the_mean_of_the_holdings_over_redeals(rules, players):
    batch = under_way(rules, players)
    for row in (0, 3, 19):
        copies = batch.take([row] * 4000)
        copies.redeal(seed=row)
        assert copies.holdings().mean(axis=0) == pytest.approx(batch.inputs().prior[row], abs=0.035)
        position, kinds = copies.position(0), sorted(pack_of(batch.game))
        hand = position["hands"][(position["to_move"] + 1) % players]
        held = [[hand.count(card) >= least for card in kinds] for least in (1, 2)]
        assert np.array_equal(copies.holdings([0])[0, 0], held)


@pytest.mark.parametrize(("rules", "players"), SETTINGS)
def test_knowing_the_hands_says_for_certain_whether_the_next_player_gets_home(rules, players):
    batch = under_way(rules, players, size=200)
    game, moves = batch.game, batch.inputs().believed_moves(batch.holdings())
    plain, believed = np.split(moves.features, [game.move_features.size], axis=1)
    assert np.array_equal(plain, batch.inputs().legal_moves().features)
    after = batch.take(moves.rows, stop="game")
    after.play(moves.actions)
    rows = after.playing()
    replies = after.inputs(rows).legal_moves()
    home = game.move_features.split(replies.features)["landing"][:, -1] > 0
    can = np.isin(np.arange(len(rows)), replies.rows[home])
    assert 0 < can.mean() < 1
    assert np.array_equal(game.believed.split(believed)["believed_next_home"][rows].ravel(), can)


def test_no_hidden_card_changes_them_and_padding_is_marked():
    batch = under_way("standard", 3)
    twin = batch.take()
    twin.redeal(seed=5)
    first, second = batch.inputs(), twin.inputs()
    assert not np.array_equal(batch.holdings(), twin.holdings())
    assert np.array_equal(first.prior, second.prior)
    assert np.array_equal(first.clues().features, second.clues().features)
    assert np.array_equal(*(x.believed_moves(first.prior).features for x in (first, second)))
    count, padded = len(first.clues().rows), first.clues(multiple_of=512)
    assert len(padded.rows) == 512 and set(padded.rows[count:]) == {batch.size}


def test_bad_beliefs_and_games_without_hands_are_refused():
    inputs = under_way("mini", 2).inputs()
    for beliefs in (inputs.prior[:1], inputs.prior + 1, inputs.prior * np.nan):
        with pytest.raises(pm_env.InputError, match="chances from 0 to 1, in the shape"):
            inputs.believed_moves(beliefs)
    stacks = pm_env.make_batch("stacks", 2)
    stacks.reset()
    for read in (stacks.holdings, stacks.inputs().clues):
        with pytest.raises(pm_env.InputError, match="Number Stacks has no hands"):
            read()
