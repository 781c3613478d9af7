"""What a position is worth to each seat, judged from its scores alone.

Training and search both stop at the end of a game, and both need to know what that game did for
the match: ten points matter little when far ahead, and a great deal when level in the last game.
"""

import math
from typing import Annotated, NamedTuple

from pm_agents.search.tuning import WIN_SCALE
from pm_env import Batch
from pm_env.core import MatchState, States, win_share
from pm_env.jit import Flags, Floats, Ints, Points, compiled, each, kernel


class Standings(NamedTuple):
    """Where a row is not finished, its present scores stand in for its result."""

    chances: Annotated[Floats, "(rows, players): the rough chance of the match, among equals"]
    margins: Annotated[Floats, "(rows, players): this game's points, less the others' mean"]


@compiled
def match_chance(state: MatchState, points: Ints, ended: bool, spread: float, seat: int) -> float:
    """A softmax of the totals, which sharpens as the games run out, and is exact at the end."""
    if ended and state.games_left == 0:
        return win_share(state.totals, len(points), seat)
    pending = 0 if ended else 1
    scale, odds = spread / 2 * math.sqrt(state.games_left + pending / 2), 0.0
    for other in range(len(points)):
        lead = state.totals[other] - state.totals[seat] + pending * (points[other] - points[seat])
        odds += math.exp(lead / scale)
    return 1 / odds


@compiled
def margin(points: Ints, seat: int) -> float:
    lead = 0.0
    for other in range(len(points)):
        lead += points[seat] - points[other]
    return lead / (len(points) - 1)


@compiled
def utility(
    state: MatchState, points: Ints, ended: bool, spread: float, win_weight: float, seat: int
) -> float:
    """A blend of the chance of the match with this game's margin."""
    chance = match_chance(state, points, ended, spread, seat)
    return win_weight * WIN_SCALE * chance + (1 - win_weight) * margin(points, seat) / spread


@kernel
def _rate(
    states: States,
    points: Points,
    ended: Flags,
    spread: float,
    win_weight: float,
    chances: Floats,
    margins: Floats,
    blends: Floats,
) -> None:
    for row in each(len(states)):
        state, scores = states[row], points[row]
        for seat in range(len(scores)):
            chances[row, seat] = match_chance(state, scores, ended[row], spread, seat)
            margins[row, seat] = margin(scores, seat)
            blends[row, seat] = utility(state, scores, ended[row], spread, win_weight, seat)


def _rated(batch: Batch, win_weight: float) -> tuple[Floats, Floats, Floats]:
    device, size, spread = batch.device, batch.size, float(batch.game.score_spread)
    chances, margins, blends = (device.empty((size, batch.game.players), float) for _ in range(3))
    out = chances, margins, blends
    device.run(_rate, size, batch.states, batch.scores(), batch.finished, spread, win_weight, *out)
    return out


def standings(batch: Batch) -> Standings:
    return Standings(*_rated(batch, 0.0)[:2])


def utilities(batch: Batch, win_weight: float) -> Floats:
    """Each seat's `utility`, as (rows, players)."""
    return _rated(batch, float(win_weight))[2]
