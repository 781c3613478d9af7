"""Playing many matches between bots at once, on shared deals with rotated seats."""

from collections.abc import Callable, Sequence
from typing import Annotated, NamedTuple

import numpy as np

from pm_env import Batch
from pm_env.core import Game, generators, states
from pm_env.envs import Player, Seating
from pm_env.jit import Generators, Ints, Points, Seats

# Plays a batch's matches to their end, as a `Seating` of these arguments would, and gives totals.
Finisher = Callable[[Batch, Sequence[Player], Ints, Generators], Points]


class Played(NamedTuple):
    """Deals that were each played once for every rotation of a lineup."""

    totals: Annotated[Ints, "(deals, rotations, places in the lineup)"]
    leaders: Annotated[Seats, "(deals,): the seat that moved first"]


def _finish(batch: Batch, players: Sequence[Player], seats: Ints, rngs: Generators) -> Points:
    seated = Seating(batch, players, seats, rngs)
    while seated.play_round():
        pass
    return batch.totals()


def play_rotated(
    game: Game,
    bots: Sequence[Player],
    lineup: Sequence[int],
    deals: range,
    seed: int,
    purpose: str = "evaluation",
    finish: Finisher | None = None,
) -> Played:
    """Play each numbered deal once for each rotation of `lineup`, a bot's index for each seat.

    A match's cards and its bots' choices come from generators of its own, so its result does not
    depend on the others. Deals of one `purpose` are never those of another.
    """
    players = game.players
    seats = np.arange(players)
    places = (seats - seats[:, None]) % players
    seating = np.tile(np.asarray(lineup)[places], (len(deals), 1))
    cards = generators(seed, purpose, deals)
    choices = generators(
        seed, f"{purpose} choices", range(deals.start * players, deals.stop * players)
    )
    dealt = states.new_matches(game, cards.repeat(players, axis=0))
    leaders = dealt["to_move"][::players].astype(np.int64)
    batch = Batch.holding(game, dealt, stop="match", skip_forced=True)
    flat = (finish or _finish)(batch, bots, seating + 1, choices)
    totals = flat.reshape(len(deals), players, players)
    return Played(totals[:, seats[:, None], (seats + seats[:, None]) % players], leaders)
