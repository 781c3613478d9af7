"""Sharing units out among worker threads, and keeping what they finish whatever happens."""

import os
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from queue import SimpleQueue

from pm_agents.arena.units import Contest, Deals, Unit
from pm_agents.policies import BotFaultError
from pm_env import InputError

UnitPlayer = Callable[[Unit, threading.Event], Iterable[Deals]]

# Our bots' results do not depend on how deals are grouped, so their units grow to take this long.
_UNIT_SECONDS = 0.5
_MAX_UNIT_MATCHES = 2048
# A program is restarted for each unit, and may have a generator of its own. So its units are few,
# and their size depends on the number of deals alone.
_OUTSIDE_UNITS = 16
_MIN_OUTSIDE_DEALS = 25
# A user's policy may round otherwise in another batch, so its units all have this many matches.
_POLICY_UNIT_MATCHES = 1024
# So do a GPU's, which are large enough to keep it busy.
_DEVICE_UNIT_MATCHES = 16384
_WIND_DOWN_SECONDS = 3.0


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass
class _Queue:
    """One pairing's deals: how many are handed out, and how many to hand out next."""

    size: int
    grows: bool
    handed_out: int = 0
    finished: list[Deals] = field(default_factory=list)


class Scheduler:
    """Plays `deals` deals of each (hero, opponent) pair. A bot with a fault plays no more."""

    def __init__(self, contest: Contest, pairs: Sequence[tuple[int, int]], deals: int) -> None:
        self._contest, self._deals = contest, deals
        self._queues = {pair: self._new_queue(pair) for pair in pairs}
        self._lock, self._stop = threading.Lock(), threading.Event()
        # Counts of finished deals, a fault of ours, or None from a worker that is done.
        self._news: SimpleQueue[int | BaseException | None] = SimpleQueue()
        self.faults: dict[int, BotFaultError] = {}

    def _new_queue(self, pair: tuple[int, int]) -> _Queue:
        contest = self._contest
        if contest.on_device(*pair):
            return _Queue(_DEVICE_UNIT_MATCHES // contest.game.players, grows=False)
        if contest.has_outsider(*pair):
            return _Queue(max(_MIN_OUTSIDE_DEALS, -(-self._deals // _OUTSIDE_UNITS)), grows=False)
        if all(contest.bots[index].ignores_batching for index in pair):
            return _Queue(1, grows=True)
        return _Queue(_POLICY_UNIT_MATCHES // contest.game.players, grows=False)

    def run(self, player: UnitPlayer, workers: int, advance: Callable[[int], None]) -> None:
        """Play all that can be played, and then raise the bots' faults, if there were any."""
        threads = [
            threading.Thread(target=self._work, args=[player, workers], daemon=True)
            for _ in range(workers)
        ]
        try:
            for thread in threads:
                thread.start()
            for _ in threads:
                while (news := self._news.get()) is not None:
                    if isinstance(news, BaseException):
                        raise news
                    advance(news)
        finally:
            self._stop.set()
            deadline = time.monotonic() + _WIND_DOWN_SECONDS
            for thread in filter(threading.Thread.is_alive, threads):
                thread.join(max(0, deadline - time.monotonic()))
        if self.faults:
            raise InputError("\n".join(str(fault) for _, fault in sorted(self.faults.items())))

    def finished(self) -> dict[tuple[int, int], Deals]:
        """The deals played so far, for each pair that has any."""
        parts = {pair: list(queue.finished) for pair, queue in self._queues.items()}
        return {pair: Deals.join(found) for pair, found in parts.items() if found}

    def _work(self, player: UnitPlayer, workers: int) -> None:
        try:
            while unit := self._next_unit(workers):
                self._play(player, unit)
        except BaseException as error:
            self._news.put(error)
        self._news.put(None)

    def _is_off(self, *bots: int) -> bool:
        return self._stop.is_set() or any(bot in self.faults for bot in bots)

    def _next_unit(self, workers: int) -> Unit | None:
        with self._lock:
            waiting = [
                (pair, queue)
                for pair, queue in self._queues.items()
                if queue.handed_out < self._deals and not self._is_off(*pair)
            ]
            if not waiting:
                return None
            # The pairing that is furthest behind, so that a run cut short is still balanced.
            pair, queue = min(waiting, key=lambda entry: entry[1].handed_out)
            start, left = queue.handed_out, self._deals - queue.handed_out
            size = min(queue.size, -(-self._deals // workers)) if queue.grows else queue.size
            queue.handed_out += min(size, left)
            return Unit(*pair, range(start, queue.handed_out))

    def _play(self, player: UnitPlayer, unit: Unit) -> None:
        pair = unit.hero, unit.opponent
        queue, started = self._queues[pair], time.monotonic()
        try:
            for deals in player(unit, self._stop):
                queue.finished.append(deals)
                self._news.put(len(deals.numbers))
                if self._is_off(*pair):
                    return
        except BotFaultError as fault:
            if not self._stop.is_set():
                self.faults.setdefault(self._contest.names.index(fault.bot), fault)
        if queue.grows:
            growth = min(16.0, _UNIT_SECONDS / max(time.monotonic() - started, 1e-6))
            most = _MAX_UNIT_MATCHES // self._contest.game.players
            queue.size = min(max(1, int(len(unit.deals) * growth)), most)
