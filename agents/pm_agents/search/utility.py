"""What a position is worth to each seat, judged from its scores alone.

Training and search both stop at the end of a game, and both need to know what that game did for
the match: ten points matter little when far ahead, and a great deal when level in the last game.
"""

import numpy as np

from pm_env import Batch
from pm_env.core import Game, margins, win_shares
from pm_env.jit import Floats, Ints

# At level totals in the first game of five, this makes a point worth the same in both terms.
_WIN_SCALE = 4.0


def win_chances(game: Game, totals: Ints, games_left: Floats) -> Floats:
    """Each seat's rough chance of the match, among equals. With no game left it is exact."""
    spread = game.score_spread / 2 * np.sqrt(np.maximum(games_left, 1e-3))
    weights = np.exp((totals - totals.max(axis=1, keepdims=True)) / spread[:, None])
    chances = weights / weights.sum(axis=1, keepdims=True)
    return np.where(games_left[:, None] > 0, chances, win_shares(totals))


def utilities(batch: Batch, win_weight: float) -> Floats:
    """A blend of the chance of the match with this game's margin, as (rows, players).

    Where a row is not finished, its present scores stand in for its result.
    """
    game, points, playing = batch.game, batch.scores(), ~batch.finished
    totals = batch.totals() + points * playing[:, None]
    chances = win_chances(game, totals, batch.games_left + 0.5 * playing)
    margin = margins(points) / game.score_spread
    blend: Floats = win_weight * _WIN_SCALE * chances + (1 - win_weight) * margin
    return blend
