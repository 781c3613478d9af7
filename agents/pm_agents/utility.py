"""What a position is worth to each seat, judged from its scores alone.

Training and search both stop at the end of a game, and both need to know what that game did for
the match: ten points matter little when far ahead, and a great deal when level in the last game.
"""

import numpy as np

from pm_env.compiler import Array
from pm_env.game import AnyGame
from pm_env.states import scores, win_shares

# At level totals in the first game of five, this makes a point worth the same in both terms.
_WIN_SCALE = 4.0


def margins(points: Array) -> Array:
    """Each seat's points minus the mean of the others', along the last axis."""
    players = points.shape[-1]
    result: Array = (players * points - points.sum(axis=-1, keepdims=True)) / (players - 1)
    return result


def win_chances(game: AnyGame, totals: Array, games_left: Array) -> Array:
    """Each seat's rough chance of the match, among equals. With no game left it is exact."""
    spread = game.score_spread / 2 * np.sqrt(np.maximum(games_left, 1e-3))
    weights = np.exp((totals - totals.max(axis=1, keepdims=True)) / spread[:, None])
    chances = weights / weights.sum(axis=1, keepdims=True)
    return np.where(games_left[:, None] > 0, chances, win_shares(totals))


def utilities(game: AnyGame, states: Array, ended: Array, win_weight: float) -> Array:
    """A blend of the chance of the match with this game's margin, as (states, players).

    Where the game has not `ended`, its present scores stand in for its result.
    """
    points, playing = scores(game, states), ~ended
    totals = states["totals"][:, : game.players] + points * playing[:, None]
    chances = win_chances(game, totals, states["games_left"] + 0.5 * playing)
    margin = margins(points) / game.score_spread
    blend: Array = win_weight * _WIN_SCALE * chances + (1 - win_weight) * margin
    return blend
