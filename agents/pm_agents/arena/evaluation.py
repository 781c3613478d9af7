"""The result that `evaluate` gives, which prints and saves itself and holds its matches."""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import PrivateAttr

from pm_agents.arena.playing import (
    MATCHES_SUFFIX,
    Columns,
    Ledger,
    Listing,
    index_of,
    keys_in,
    replay_of,
)
from pm_agents.arena.reports import (
    as_html,
    as_text,
    match_rows,
    profile_parts,
    summary_rows,
    write_csv,
)
from pm_agents.arena.statistics import (
    Comparison,
    Findings,
    Profile,
    Referee,
    as_hero,
    compared,
    paired,
    suffix_of,
    summarise,
)
from pm_agents.policies import BotFaultError
from pm_env import InputError, Replay
from pm_env.io import Json, PathLike, require, unknown, write_atomic

SUFFIXES = (".json", ".csv", ".html", MATCHES_SUFFIX)


class Evaluation(Findings):
    """The result of `evaluate`. Printing it gives the tables."""

    _listing: Listing | None = PrivateAttr(None)

    @classmethod
    def of(cls, ledger: Ledger, faults: Sequence[BotFaultError] = ()) -> Self:
        """Not public."""
        referee, plan = Referee(ledger), ledger.plan
        complete = all(
            referee.is_settled(lineup) or ledger.first_missing(lineup) == plan.deals
            for lineup in range(len(plan.lineups))
        )
        listing = Listing(ledger, referee.limits())
        return cls(**dict(summarise(listing, complete, faults))).holding(listing)

    def holding(self, listing: Listing) -> Self:
        """Not public."""
        self._listing = listing
        return self

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read a result that was saved as JSON, or with its matches as a .matches file."""
        if Path(path).suffix.lower() == MATCHES_SUFFIX:
            return cls.of(Ledger.open(path))
        return super().load(path)

    def __str__(self) -> str:
        return as_text(self, profile_parts(self))

    def __eq__(self, other: object) -> bool:
        """By the figures, so that a result equals itself read back from JSON."""
        return isinstance(other, Evaluation) and dict(self) == dict(other)

    __hash__ = Findings.__hash__

    @property
    def listing(self) -> Listing:
        """Not public."""
        if self._listing is None:
            raise InputError(
                f"JSON holds the figures alone: for the matches, save a {MATCHES_SUFFIX} file"
            )
        return self._listing

    @property
    def matches(self) -> Columns:
        """A row for every match, as columns that `pandas.DataFrame` takes."""
        return self.listing.columns()

    def replay(self, row: Any) -> Replay:
        """The match in a row of `matches`: give the row, or its number."""
        return replay_of(self.listing.ledger, self.listing.key_of(row))

    def compare(self, bot: str, other: str, against: str) -> Comparison:
        """The paired difference between two bots that each played copies of a third."""
        listing, plan = self.listing, self.listing.ledger.plan
        *pair, third = (index_of(name, plan.names) for name in (bot, other, against))
        first, second = (as_hero(plan, hero, third) for hero in pair)
        if first and second:
            question = paired(first, second)
            finished = {term.lineup: listing.scores(term.lineup) for term in question.terms}
            if found := compared(plan, finished, question, pair[0], pair[1], third):
                return found
        raise InputError(f"{bot} and {other} did not both play copies of {against} on any deal")

    def profile(self, bot: str) -> Profile:
        """How a bot plays, if the evaluation was asked for profiles."""
        require(self.profiles, "profile", "there is none; evaluate with profile=True")
        found = {profile.bot: profile for profile in self.profiles}
        if bot not in found:
            raise unknown("profile", bot, found)
        return found[bot]

    def save(self, path: PathLike) -> None:
        """Write JSON, CSV, an HTML report or every match, as the file's ending says."""
        suffix = suffix_of(path, SUFFIXES)
        if suffix == MATCHES_SUFFIX:
            self.listing.ledger.save(path)
        elif suffix == ".csv":
            write_csv(path, summary_rows(self))
        else:
            write_atomic(
                path, self.to_json() if suffix == ".json" else as_html(self, self._listing)
            )

    def save_matches(self, path: PathLike) -> None:
        """Write `matches` as CSV."""
        suffix_of(path, (".csv",))
        write_csv(path, match_rows(self.listing))

    def save_replays(self, folder: PathLike, *, losses: bool = False) -> int:
        """Write a replay of every match, or of those that the hero lost. Returns how many."""
        listing = self.listing
        files = (
            (key.file_name, replay_of(listing.ledger, key).to_json())
            for piece in listing.pieces()
            for key in keys_in(piece, np.flatnonzero((piece["share"] == 0) | (not losses)))
        )
        return _fill(folder, files, r"lineup\d+-deal\d+-seat\d")

    def save_views(self, folder: PathLike) -> int:
        """Write the view of each profile's costliest moves. Returns how many."""
        views = {
            f"bot{number}-worst{rank}.json": blunder.view
            for number, profile in enumerate(self.profiles, 1)
            for rank, blunder in enumerate(profile.worst, 1)
        }
        return _fill(folder, views.items(), r"bot\d+-worst\d")


def _fill(folder: PathLike, files: Iterable[tuple[str, Json]], pattern: str) -> int:
    """Write the files, and then remove an earlier run's, which would pass for ours."""
    place, count = Path(folder).expanduser(), 0
    place.mkdir(parents=True, exist_ok=True)
    stale = {file.name for file in place.glob("*.json") if re.fullmatch(pattern, file.stem)}
    for name, data in files:
        write_atomic(place / name, json.dumps(data) + "\n")
        stale.discard(name)
        count += 1
    for name in stale:
        (place / name).unlink(missing_ok=True)
    return count


class UnfinishedError(InputError):
    """A bot or the cluster failed. `result` holds the bots' faults and all that finished."""

    def __init__(self, message: str, result: Evaluation) -> None:
        super().__init__(message)
        self.result = result


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during an evaluation. `result` holds all that finished."""

    def __init__(self, result: Evaluation) -> None:
        super().__init__()
        self.result = result
