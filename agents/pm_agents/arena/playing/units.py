"""A unit of work: one lineup on a stretch of deals. It gives the same matches wherever it runs."""

import contextlib
import hashlib
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from pm_agents.arena.playing.lineups import Lineup
from pm_agents.arena.playing.matches import Finisher, Played, play_rotated
from pm_agents.bots import Bot, OutsideBot
from pm_agents.policies import BotFaultError
from pm_env import Batch
from pm_env.core import ONLY_ROW, Game, generators, new_matches
from pm_env.envs import Player
from pm_env.jit import Actions, Generators, Rows

_PROBES, _PROBE_DEPTH = 96, 16


class Unit(NamedTuple):
    lineup: Lineup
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

    def fingerprint(self, index: int) -> str:
        """A digest of a bot's moves in fixed positions. It is empty if they may not repeat."""
        if self.has_outsider(index):
            return ""
        batch = Batch.holding(
            self.game, new_matches(self.game, generators(0, "probes", _PROBES)), skip_forced=True
        )
        for moves in range(_PROBE_DEPTH):
            rows = np.flatnonzero(np.arange(_PROBES) % _PROBE_DEPTH > moves)
            batch.play(batch.random_actions()[rows], rows)
        bot = _Entered(self.bots[index], self.names[index])
        first, second = (
            bot.choose(batch, batch.playing(), generators(0, "probe choices", _PROBES)).tolist()
            for _ in range(2)
        )
        return hashlib.sha256(str(first).encode()).hexdigest() if first == second else ""

    def play(self, unit: Unit, stop: threading.Event) -> Iterator[Played]:
        """Play the unit: deal by deal if it has an outside bot, which may fail at any time."""
        seated = list(dict.fromkeys(unit.lineup))
        if self.device and (players := self.on_device(*seated)):
            yield self._play_deals(players, unit, self.device.finish)
            return
        bots = [self.bots[index] for index in seated]
        if not self.has_outsider(*seated):
            yield self._play_deals(bots, unit)
            return
        seeds = generators(self.seed, "outside bots", len(bots), unit.deals.start)[:, 0].tolist()
        bots = [
            bot.restarted(seed, stop) if isinstance(bot, OutsideBot) else bot
            for bot, seed in zip(bots, seeds, strict=True)
        ]
        try:
            for deal in unit.deals:
                yield self._play_deals(bots, Unit(unit.lineup, range(deal, deal + 1)))
        finally:
            for bot in bots:
                if isinstance(bot, OutsideBot):
                    bot.close()

    def _play_deals(
        self, players: Sequence[Player], unit: Unit, finish: Finisher | None = None
    ) -> Played:
        seated = list(dict.fromkeys(unit.lineup))
        entered = list(map(_Entered, players, (self.names[index] for index in seated)))
        places = [seated.index(index) for index in unit.lineup]
        return play_rotated(self.game, entered, places, unit.deals, self.seed, finish=finish)
