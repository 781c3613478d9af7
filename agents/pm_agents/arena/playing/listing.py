"""The matches that a result counts, as columns with a row for each."""

import operator
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pm_agents.arena.playing.ledger import Ledger, Scores
from pm_agents.arena.playing.lineups import others_in
from pm_agents.arena.playing.retelling import MatchKey
from pm_env.core import margins, win_shares
from pm_env.io import InputError, bounded, brief

Columns = dict[str, NDArray[Any]]

_DEALS_PER_PIECE = 8192
_KEY = ("lineup", "deal", "seat")


class Listing:
    """Rows go by lineup, then deal, then seat. `limits` cuts off each lineup's deals."""

    def __init__(self, ledger: Ledger, limits: Sequence[int]) -> None:
        self.ledger, self.limits = ledger, list(limits)

    def scores(self, lineup: int) -> Scores:
        return self.ledger.scores(lineup, 0, self.limits[lineup])

    def pieces(self, only: int | None = None) -> Iterator[Columns]:
        """The columns a few thousand deals at a time, of one lineup or of all."""
        for lineup in range(len(self.limits)) if only is None else [only]:
            limit = self.limits[lineup]
            for start in range(0, max(1, limit), _DEALS_PER_PIECE):
                stop = min(limit, start + _DEALS_PER_PIECE)
                yield self._columns(lineup, self.ledger.scores(lineup, start, stop))

    def columns(self) -> Columns:
        pieces = list(self.pieces())
        return {name: np.concatenate([each.pop(name) for each in pieces]) for name in [*pieces[0]]}

    def key_of(self, row: Any) -> MatchKey:
        """From a row's number, or the row itself."""
        players = self.ledger.plan.players
        if isinstance(row, int | np.integer):
            sizes = [players * self.ledger.has(n, 0, to).sum() for n, to in enumerate(self.limits)]
            ends, total = np.cumsum(sizes), int(sum(sizes))
            number = bounded("row", row, -total, total - 1) % total
            lineup = int(ends.searchsorted(number, side="right"))
            place, seat = divmod(number - int(ends[lineup] - sizes[lineup]), players)
            return MatchKey(lineup, int(self.scores(lineup).numbers[place]), seat)
        try:
            read = getattr if hasattr(row, "deal") else operator.getitem
            lineup, deal, seat = (read(row, name) for name in _KEY)
        except (AttributeError, LookupError, TypeError):
            raise InputError(
                f"row: give a row of matches, or its number, not {brief(row)}"
            ) from None
        lineup = bounded("lineup", lineup, 0, len(self.limits) - 1)
        deal = bounded("deal", deal, 0, self.limits[lineup] - 1)
        if not self.ledger.has(lineup, deal, deal + 1).all():
            raise InputError(f"deal: lineup {lineup} did not finish deal {deal}")
        return MatchKey(lineup, deal, bounded("seat", seat, 0, players - 1))

    def _columns(self, lineup: int, scores: Scores) -> Columns:
        plan, (numbers, totals, leaders) = self.ledger.plan, scores
        bots, players, names = plan.lineups[lineup], plan.players, np.array(plan.names, object)
        seats, totals = np.tile(np.arange(players), len(numbers)), totals.reshape(-1, players)
        places = (np.arange(players) - seats[:, None]) % players
        seated, by_seat = np.array(bots)[places], np.take_along_axis(totals, places, axis=1)
        met = np.array([others_in(bots, bots[0], plan.names)], object)
        return {
            "lineup": np.full(len(seats), lineup),
            "deal": numbers.repeat(players).astype(np.int64),
            "seat": seats,
            "hero": names[[bots[0]]].repeat(len(seats)),
            "opponent": met.repeat(len(seats)),
            "share": win_shares(totals)[:, 0],
            "total": totals[:, 0].astype(np.int64),
            "margin": margins(totals)[:, 0],
            "leader": leaders.repeat(players).astype(np.int64),
            **{f"bot_{seat}": names[seated[:, seat]] for seat in range(players)},
            **{f"total_{seat}": by_seat[:, seat].astype(np.int64) for seat in range(players)},
        }


def keys_in(columns: Columns, rows: NDArray[Any]) -> list[MatchKey]:
    return list(map(MatchKey, *(columns[name][rows].tolist() for name in _KEY)))
