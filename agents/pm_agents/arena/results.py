"""What an evaluation found. As JSON it is the saved format."""

import json
from pathlib import Path
from typing import Annotated, Literal, Self

from pm_env import InputError
from pm_env.io import Json, PathLike, Schema, read_json, readable_up_to, unknown
from pm_env.registry import make_game

FORMAT_VERSION = 1
MAX_FILE_BYTES = 16 << 20


class Estimate(Schema):
    """A figure and its 95% interval. A bound is None where the data are too few to give one."""

    value: float
    low: float | None
    high: float | None

    @classmethod
    def around(cls, value: float, radius: float) -> Self:
        return cls(value=value, low=value - radius, high=value + radius)

    @property
    def bounds(self) -> tuple[float, float]:
        """The interval, or the figure twice where there is none."""
        if self.low is None or self.high is None:
            return self.value, self.value
        return self.low, self.high

    def compare(self, level: float) -> int:
        """1 if the whole interval is above `level`, -1 if it is below, and otherwise 0."""
        if self.low is not None and self.low > level:
            return 1
        return -1 if self.high is not None and self.high < level else 0

    def text(self, style: str) -> str:
        """The figure and its interval, each in a format such as ".1%"."""
        sign = "+" if style.startswith("+") else ""
        value, low, high = (f"{n:{sign}z{style.lstrip('+')}}" for n in (self.value, *self.bounds))
        if self.value == self.low == self.high == 0:
            return value.lstrip("+")
        return value if self.low is None else f"{value} ({low} to {high})"


class Pairing(Schema):
    """One hero against copies of an opponent. Points are for one game, and shares for a match."""

    hero: str
    opponent: str
    deals: int
    matches: int
    win_share: Estimate
    points: Estimate
    opponent_points: Estimate
    margin: Estimate
    verdict: Literal["stronger", "weaker", "too close to call"]


class Standing(Schema):
    """One bot over all its pairings."""

    bot: str
    rating: Estimate | None
    # How many of its match totals fall between each two of the evaluation's `score_edges`.
    score_counts: list[int]


class Fault(Schema):
    """Why a bot was withdrawn, and the view that it had been given."""

    bot: str
    reason: str
    view: Json


class Measurement(Schema):
    """What every saved result starts with."""

    format: str
    format_version: Annotated[int, readable_up_to(FORMAT_VERSION)] = FORMAT_VERSION
    game: str
    players: int
    rules: Json
    seed: int
    deals: int

    @property
    def title(self) -> str:
        return str(make_game(self.game, self.players, self.rules))

    def to_json(self) -> str:
        return json.dumps(self.model_dump(), indent=2)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read a result that was saved as JSON."""
        return cls.parse(read_json(path, MAX_FILE_BYTES), path)


class Findings(Measurement):
    """The figures of an evaluation."""

    format: Literal["pm-env evaluation"] = "pm-env evaluation"
    complete: bool
    verdict: str
    # Best first.
    standings: list[Standing]
    pairings: list[Pairing]
    # The win share of each seat, starting from the one that leads the match.
    seats: list[Estimate]
    score_edges: list[int]
    faults: list[Fault]

    def pairing(self, hero: str, opponent: str) -> Pairing:
        """The result of `hero` against copies of `opponent`."""
        found = {f"{entry.hero} against {entry.opponent}": entry for entry in self.pairings}
        if f"{hero} against {opponent}" not in found:
            raise unknown("pairing", f"{hero} against {opponent}", found)
        return found[f"{hero} against {opponent}"]


def strength_of(result: Findings) -> Json:
    """The first bot's results, as a bot file's metadata holds them."""
    kept = {"opponent", "deals", "matches", "win_share", "margin"}
    pairings = [pairing.model_dump(include=kept) for pairing in result.pairings]
    return {"seed": result.seed, "results": pairings}


def suffix_of(path: PathLike, known: tuple[str, ...]) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in known:
        raise InputError(f"{path}: end the file's name with one of {', '.join(known)}")
    return suffix
