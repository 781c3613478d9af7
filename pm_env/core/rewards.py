"""The end of a game: its record, and the three rewards."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from pm_env.core.game import Game
from pm_env.core.records import MatchState, States
from pm_env.core.states import scores
from pm_env.io import choice
from pm_env.jit import Bools, Floats, Ints, Rewards, compiled

REWARDS = ("win", "margin", "score")
WIN, MARGIN, SCORE = range(3)

GAME_OVER, MATCH_OVER = range(2)
Endings = Annotated[Bools, "(2, rows): whether the step ended a game, and a match"]
SCORES, TOTALS = range(2)
Results = Annotated[NDArray[np.int32], "(rows, 2, players): of the last finished game"]


def reward_kind(name: str) -> int:
    return REWARDS.index(name if name in REWARDS else choice("reward", name, REWARDS))


@compiled
def win_share(totals: Ints, players: int, seat: int) -> float:
    """1/k for each of the k highest totals, and 0 for the rest."""
    winners = 0
    for other in range(players):
        if totals[other] > totals[seat]:
            return 0.0
        winners += totals[other] == totals[seat]
    return 1.0 / winners


@compiled
def settle(
    kind: int, state: MatchState, row: int, rewards: Rewards, endings: Endings, results: Results
) -> None:
    """Record the end of a row's game, whose scores are in `results`, and add its rewards."""
    points, players, total = results[row, SCORES], rewards.shape[1], 0.0
    endings[GAME_OVER, row] = True
    endings[MATCH_OVER, row] |= state.over
    for seat in range(players):
        results[row, TOTALS, seat] = state.totals[seat]
        total += points[seat]
    for seat in range(players):
        reward = float(points[seat])
        if kind == MARGIN:
            reward -= (total - points[seat]) / (players - 1)
        elif kind == WIN:
            share = win_share(state.totals, players, seat)
            reward = (players * share - 1) / (players - 1) if state.over else 0.0
        rewards[row, seat] += reward


def payouts(kind: int, game: Game, ended: States) -> Floats:
    """What `settle` pays for these ended games, as (states, players)."""
    if kind == WIN:
        return margins(win_shares(ended["totals"][:, : game.players])) * ended["over"][:, None]
    points = scores(game, ended)
    return margins(points) if kind == MARGIN else points.astype(np.float64)


def win_shares(totals: Ints) -> Floats:
    """1/k for each of the k highest totals along the last axis, and 0 for the rest."""
    winners = totals == totals.max(axis=-1, keepdims=True)
    shares: Floats = winners / winners.sum(axis=-1, keepdims=True)
    return shares


def margins(points: Ints | Floats) -> Floats:
    """Each seat's points minus the mean of the others', along the last axis."""
    players = points.shape[-1]
    result: Floats = (players * points - points.sum(axis=-1, keepdims=True)) / (players - 1)
    return result
