"""A unit of work: one lineup on a stretch of deals. It gives the same matches wherever it runs."""

import contextlib
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self

import numpy as np

from pm_agents.arena.matches import Finisher, play_rotated
from pm_agents.bots import Bot, OutsideBot
from pm_agents.policies import BotFaultError
from pm_env import Batch
from pm_env.core import ONLY_ROW, Game, generators, new_matches
from pm_env.envs import Player
from pm_env.jit import Actions, Generators, Ints, Rows


class Deals(NamedTuple):
    """Deals that were played once for each rotation of a lineup."""

    numbers: Ints
    # (deals, rotations, places in the lineup). Place p sits in seat p + rotation.
    totals: Ints
    # The seat that moved first.
    leaders: Ints

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        ordered = sorted(parts, key=lambda part: int(part.numbers[0]))
        return cls(*(np.concatenate(column) for column in zip(*ordered, strict=True)))


class Unit(NamedTuple):
    """The hero, as an index among the bots, against copies of the opponent."""

    hero: int
    opponent: int
    deals: range


class DeviceArena(Protocol):
    """Matches on a GPU. They need torch, so `pm_train.device` has the class."""

    # Each bot as it plays there, or None if it cannot.
    players: Sequence[Player | None]
    finish: Finisher


class _Entered(Player):
    """A bot whose faults bear the name that it was entered under."""

    def __init__(self, bot: Player, name: str) -> None:
        self._bot, self._name = bot, name

    def choose(self, batch: Batch, rows: Rows, rngs: Generators) -> Actions:
        try:
            return self._bot.choose(batch, rows, rngs)
        except BotFaultError as fault:
            raise BotFaultError(self._name, fault.reason, fault.view) from fault.__cause__


@dataclass(frozen=True)
class Contest:
    """All that every unit shares."""

    game: Game
    bots: Sequence[Bot]
    names: Sequence[str]
    seed: int
    device: DeviceArena | None = None

    def warm_up(self) -> None:
        """Load the compiled code now, so that threads do not race to."""
        rngs = generators(self.seed, "warm-up", 1)
        batch = Batch.holding(self.game, new_matches(self.game, rngs))
        for bot in self.bots:
            # A fault is reported when the bot comes to play.
            with contextlib.suppress(BotFaultError):
                if not isinstance(bot, OutsideBot):
                    bot.choose(batch, ONLY_ROW, rngs)

    def has_outsider(self, *indices: int) -> bool:
        return any(isinstance(self.bots[index], OutsideBot) for index in indices)

    def on_device(self, *indices: int) -> list[Player]:
        """These bots as they play on the GPU, if they all can."""
        players = [self.device.players[index] for index in indices] if self.device else []
        able = [player for player in players if player]
        return able if able == players else []

    def play(self, unit: Unit, stop: threading.Event) -> Iterator[Deals]:
        """Play the unit: deal by deal if it has an outside bot, which may fail at any time."""
        if self.device and (players := self.on_device(unit.hero, unit.opponent)):
            yield self._play_deals(players, unit, self.device.finish)
            return
        pair = [self.bots[unit.hero], self.bots[unit.opponent]]
        if not self.has_outsider(unit.hero, unit.opponent):
            yield self._play_deals(pair, unit)
            return
        seeds = generators(self.seed, "outside bots", 2, unit.deals.start)[:, 0].tolist()
        pair = [
            bot.restarted(seed, stop) if isinstance(bot, OutsideBot) else bot
            for bot, seed in zip(pair, seeds, strict=True)
        ]
        try:
            for deal in unit.deals:
                yield self._play_deals(pair, Unit(unit.hero, unit.opponent, range(deal, deal + 1)))
        finally:
            for bot in pair:
                if isinstance(bot, OutsideBot):
                    bot.close()

    def _play_deals(
        self, pair: Sequence[Player], unit: Unit, finish: Finisher | None = None
    ) -> Deals:
        entered = list(map(_Entered, pair, (self.names[unit.hero], self.names[unit.opponent])))
        lineup = [0] + [1] * (self.game.players - 1)
        played = play_rotated(self.game, entered, lineup, unit.deals, self.seed, finish=finish)
        return Deals(np.arange(unit.deals.start, unit.deals.stop), *played)
