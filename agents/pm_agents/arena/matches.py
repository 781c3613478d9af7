"""Playing many matches between bots at once, on shared deals with rotated seats."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np

from pm_env import Batch
from pm_env.core import Game, generators, states
from pm_env.envs import Player, Seating
from pm_env.jit import Ints, Seats


class Played(NamedTuple):
    """Deals that were each played once for every rotation of a lineup."""

    totals: Annotated[Ints, "(deals, rotations, places in the lineup)"]
    leaders: Annotated[Seats, "(deals,): the seat that moved first"]


def play_rotated(
    game: Game,
    bots: Sequence[Player],
    lineup: Sequence[int],
    deals: range,
    seed: int,
    purpose: str = "evaluation",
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
    seated = Seating(batch, bots, seating + 1, choices)
    while seated.play_round():
        pass
    totals = batch.totals().reshape(len(deals), players, players)
    return Played(totals[:, seats[:, None], (seats + seats[:, None]) % players], leaders)
