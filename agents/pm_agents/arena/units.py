"""A unit of work: one lineup on a stretch of deals. It gives the same matches wherever it runs."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from pm_agents.arena.outside import OutsideBot
from pm_agents.bot import Bot
from pm_agents.matches import Tables, play_rotated
from pm_env.chance import generators
from pm_env.compiler import Array
from pm_env.game import AnyGame
from pm_env.states import ONLY_ROW, new_matches


class Deals(NamedTuple):
    """Deals that were played once for each rotation of a lineup."""

    numbers: Array
    # (deals, rotations, places in the lineup). Place p sits in seat p + rotation.
    totals: Array
    # The seat that moved first.
    leaders: Array

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        ordered = sorted(parts, key=lambda part: int(part.numbers[0]))
        return cls(*(np.concatenate(column) for column in zip(*ordered, strict=True)))


class Unit(NamedTuple):
    """The hero, as an index among the bots, against copies of the opponent."""

    hero: int
    opponent: int
    deals: range


@dataclass(frozen=True)
class Contest:
    """All that every unit shares."""

    game: AnyGame
    bots: Sequence[Bot]
    names: Sequence[str]
    seed: int

    def warm_up(self) -> None:
        """Load the compiled code now, so that threads do not race to."""
        rngs = generators(self.seed, "warm-up", 1)
        states = new_matches(self.game, rngs)
        for bot in self.bots:
            if not isinstance(bot, OutsideBot):
                bot._choose(self.game, states, ONLY_ROW, rngs)
        Tables(self.game, states, whole_match=True).play(ONLY_ROW)

    def has_outsider(self, *indices: int) -> bool:
        return any(isinstance(self.bots[index], OutsideBot) for index in indices)

    def play(self, unit: Unit, stop: threading.Event) -> Iterator[Deals]:
        """Play the unit: deal by deal if it has an outside bot, which may fail at any time."""
        pair = [self.bots[unit.hero], self.bots[unit.opponent]]
        if not self.has_outsider(unit.hero, unit.opponent):
            yield self._play_deals(pair, unit.deals)
            return
        seeds = generators(self.seed, "outside bots", 2, unit.deals.start)[:, 0].tolist()
        pair = [
            bot.restarted(self.names[index], seed, stop) if isinstance(bot, OutsideBot) else bot
            for bot, index, seed in zip(pair, (unit.hero, unit.opponent), seeds, strict=True)
        ]
        try:
            for deal in unit.deals:
                yield self._play_deals(pair, range(deal, deal + 1))
        finally:
            for bot in pair:
                if isinstance(bot, OutsideBot):
                    bot.close()

    def _play_deals(self, pair: Sequence[Bot], deals: range) -> Deals:
        players = self.game.players
        played, totals = play_rotated(self.game, pair, [0] + [1] * (players - 1), deals, self.seed)
        return Deals(np.arange(deals.start, deals.stop), totals, played.leaders[::players])
