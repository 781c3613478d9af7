"""Every match of an evaluation. Totals are held in memory, and moves stay in the file."""

import json
from collections.abc import Callable, Mapping
from typing import Annotated, Any, NamedTuple, Self

import numpy as np

from pm_agents.arena.playing.match_file import MatchFile
from pm_agents.arena.playing.matches import Played, choice_type
from pm_agents.arena.playing.plan import Plan
from pm_env.io import InputError, PathLike, drafted, parse_json, require_memory
from pm_env.jit import Flags, Ints

# From a bot's index to a digest of its play, or to nothing if that does not repeat.
Fingerprint = Callable[[int], str]

_PLAN = "plan"
_SETTINGS = ("game", "players", "rules", "version", "seed")
# Working out the figures takes up to this many times the memory of the totals.
_WORKING_ROOM = 4


class Scores(NamedTuple):
    """A lineup's finished deals, in order."""

    numbers: Ints
    totals: Annotated[Ints, "(deals, rotations, places in the lineup)"]
    leaders: Ints


class Ledger:
    """Lineups go by their number in the plan. Where a deal was played twice, the later stands."""

    def __init__(self, plan: Plan, file: MatchFile, fingerprint: Fingerprint | None = None) -> None:
        self.plan, self.game, self.file, self.fingerprint = plan, plan.settled, file, fingerprint
        seats, shape = plan.players, (len(plan.lineups), plan.deals)
        needed = shape[0] * shape[1] * (4 * seats**2 + 5) * _WORKING_ROOM
        require_memory(needed, "deals", "give fewer deals or bots")
        self._figures = np.dtype(
            [("totals", "<i4", (seats, seats)), ("counts", "<u4", (seats,)), ("leader", "u1")]
        )
        self._totals = np.zeros((*shape, seats, seats), np.int32)
        self._leaders, self._units = np.zeros(shape, np.int8), np.zeros(shape, np.int32)
        self._keys = [json.dumps([plan.names[bot] for bot in each]) for each in plan.lineups]
        self._last_read: tuple[int, int, Ints, Ints] | None = None
        numbers = {key: number for number, key in enumerate(self._keys)}
        for unit in file.units():
            if unit.lineup in numbers:
                self._note(numbers[unit.lineup], unit.id, unit.first, self._parsed(unit.figures))

    @classmethod
    def open(cls, path: PathLike) -> Self:
        """The matches in a file, under the plan that last used it."""
        file = MatchFile(path, must_exist=True)
        if (plan := _stored_plan(file)) is None:
            raise InputError(f"{path} holds no matches yet")
        return cls(plan, file)

    @classmethod
    def kept_in(cls, file: MatchFile, plan: Plan, fingerprint: Fingerprint) -> Self:
        """Go on with what the file holds, unless that was played under other conditions."""
        notes, stored = file.notes(), _stored_plan(file)
        for key in _SETTINGS if stored else ():
            if getattr(stored, key) != getattr(plan, key):
                raise InputError(
                    f"{file.name} holds matches that differ in their {key}: "
                    f"give the same as then, or keep these in a new file"
                )
        ledger = cls(plan, file, fingerprint)
        # Fingerprints take time, so a temporary file gets them only if it is saved.
        marks = ledger.marks(notes) if file.is_named else {}
        file.write_notes(notes | marks | {_PLAN: plan.model_dump_json()})
        return ledger

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"fingerprint": None}

    def save(self, path: PathLike) -> None:
        """Write a copy, from which a run can go on."""
        notes = self.file.notes()
        self.file.write_notes(self.marks({}) | notes)
        with drafted(path) as draft:
            self.file.copy_to(draft)

    def marks(self, earlier: Mapping[str, str]) -> dict[str, str]:
        """Each bot's fingerprint as a note, unless one differs from its earlier note."""
        marks = {}
        for bot, name in enumerate(self.plan.names):
            if self.fingerprint and (mark := self.fingerprint(bot)):
                if earlier.get(key := f"bot {name}", mark) != mark:
                    raise InputError(
                        f"the {key} does not play as it did in {self.file.name}: "
                        "give it another name, or keep the matches in a new file"
                    )
                marks[key] = mark
        return marks

    def add(self, lineup: int, played: Played) -> int:
        """Keep the deals, and say how many are new."""
        figures = np.empty(len(played.deals), self._figures)
        figures["totals"], figures["counts"] = played.totals, played.counts
        figures["leader"], first = played.leaders, played.deals.start
        new = int((~self.has(lineup, first, played.deals.stop)).sum())
        unit = self.file.add(self._keys[lineup], first, figures.tobytes(), played.choices.tobytes())
        self._note(lineup, unit, first, figures)
        return new

    def has(self, lineup: int, start: int = 0, stop: int | None = None) -> Flags:
        return self._units[lineup, start:stop] > 0

    def first_missing(self, lineup: int, start: int = 0) -> int:
        """The first deal from `start` on that is not kept, or else the plan's number of deals."""
        kept = self.has(lineup, start)
        return self.plan.deals if kept.all() else start + int(kept.argmin())

    def scores(self, lineup: int, start: int = 0, stop: int | None = None) -> Scores:
        kept = self.has(lineup, start, stop)
        numbers = np.flatnonzero(kept).astype(np.int32) + start
        # A slice copies nothing.
        picked = slice(start, start + len(numbers)) if kept[: len(numbers)].all() else numbers
        return Scores(numbers, self._totals[lineup, picked], self._leaders[lineup, picked])

    def choices(self, lineup: int, deal: int, rotation: int) -> Ints:
        """One match's actions, less the forced ones."""
        unit = int(self._units[lineup, deal])
        if (read := self._last_read) is None or read[0] != unit:
            first, figures, data = self.file.unit(unit)
            counts, kind = self._parsed(figures)["counts"].ravel(), choice_type(self.game)
            ends = np.concatenate([[0], counts.cumsum(dtype=np.int64)])
            if ends[-1] * kind.itemsize != len(data):
                raise self.file.damaged()
            read = self._last_read = unit, first, ends, np.frombuffer(data, kind)
        _, first, ends, choices = read
        match = (deal - first) * self.plan.players + rotation
        return choices[ends[match] : ends[match + 1]]

    def _parsed(self, figures: bytes) -> Any:
        if len(figures) % self._figures.itemsize:
            raise self.file.damaged()
        return np.frombuffer(figures, self._figures)

    def _note(self, lineup: int, unit: int, first: int, figures: Any) -> None:
        if first < 0:
            raise self.file.damaged()
        figures = figures[: max(0, self.plan.deals - first)]
        deals = slice(first, first + len(figures))
        self._totals[lineup, deals] = figures["totals"]
        self._leaders[lineup, deals], self._units[lineup, deals] = figures["leader"], unit


def _stored_plan(file: MatchFile) -> Plan | None:
    text = file.notes().get(_PLAN)
    return None if text is None else Plan.parse(parse_json(text, file.name), file.name)
