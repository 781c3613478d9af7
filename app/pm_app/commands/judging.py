"""What `evaluate` and `profile` share: their options, and saving whatever has finished."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from pm_app.commands.output import check_outputs, quoted

if TYPE_CHECKING:
    from pm_agents import Evaluation

# Ctrl-C after this long keeps the matches, even if that was not asked for.
WORTH_KEEPING_SECONDS = 60

DealsSeedOption = Annotated[int, typer.Option(help="Settles the deals and the bots' choices.")]
WorkersOption = Annotated[
    int | None, typer.Option(help="By default, one a core. The result is the same for any number.")
]
ReportOption = Annotated[
    list[Path] | None,
    typer.Option(
        "--out", help="Also write a .json, .csv, .html or .matches file. May be given again."
    ),
]
TimeoutOption = Annotated[
    float, typer.Option(help="Seconds that a function or program may take over a move.")
]
EnvVersionOption = Annotated[
    int, typer.Option(help="1 gives functions and programs Plus & Minus views with `moves`.")
]
DecisionsOption = Annotated[
    int | None,
    typer.Option(
        help="How many of each bot's to judge. By default 1,000, or 200 in Number Stacks."
    ),
]
JudgeOption = Annotated[
    str | None,
    typer.Option(
        metavar="BOT",
        help="Who judges the moves. By default champion where there is one, or greedy.",
    ),
]
ViewsOption = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Save the views of the costliest moves here.")
]


@dataclass
class Outputs:
    """It checks that all can be written as it is made."""

    as_json: bool
    out: list[Path]
    views: Path | None = None
    matches: Path | None = None
    replays: Path | None = None
    losses: bool = False
    # Whether Ctrl-C can say how to go on, and from which file.
    resumable: bool = False
    keep: Path | None = None

    def __post_init__(self) -> None:
        from pm_agents.arena import MATCHES_SUFFIX, SUFFIXES
        from pm_env.io import check_writable, require

        check_outputs(self.out, SUFFIXES)
        check_outputs([self.matches], (".csv",))
        check_outputs([self.keep], (MATCHES_SUFFIX,))
        for folder in filter(None, (self.views, self.replays)):
            check_writable(folder, folder=True)
        require(self.replays or not self.losses, "--losses", "it goes with --replays DIR")
        named = (*self.out, self.matches, self.keep, self.views, self.replays)
        files = [p.expanduser().resolve() for p in filter(None, named)]
        require(len(set(files)) == len(files), "--out", "give each output a file of its own")

    def finish(self, work: Callable[[], "Evaluation"]) -> NoReturn:
        """Files are written before anything is printed, since a pipe may close."""
        from pm_agents.arena import Interrupted, UnfinishedError
        from pm_env.render import printable

        began, status, remarks = time.monotonic(), 0, list[str]()
        try:
            result = work()
        except UnfinishedError as error:
            result, status = error.result, 1
            remarks = [f"pm-env: {line}" for line in str(error).splitlines()]
        except Interrupted as interruption:
            result, status = interruption.result, 130
            remarks = self._how_to_go_on(result, time.monotonic() - began)
        try:
            remarks += self._save(result)
        finally:
            print(result.to_json() if self.as_json else result, flush=True)
            for remark in remarks:
                print(printable(remark), file=sys.stderr)
        raise typer.Exit(status)

    def _save(self, result: "Evaluation") -> list[str]:
        for path in self.out:
            result.save(path)
        if self.matches:
            result.save_matches(self.matches)
        remarks = []
        if self.views:
            remarks.append(f"Views written to {self.views}: {result.save_views(self.views):,}")
        if self.replays:
            count = result.save_replays(self.replays, losses=self.losses)
            remarks.append(f"Replays written to {self.replays}: {count:,}")
        return remarks

    def _how_to_go_on(self, result: "Evaluation", seconds: float) -> list[str]:
        from pm_agents.arena import MATCHES_SUFFIX

        if self.keep:
            return ["Stopped. To go on, run the same command again."]
        if not self.resumable or seconds < WORTH_KEEPING_SECONDS:
            return []
        path = time.strftime(f"evaluation-%Y%m%d-%H%M%S{MATCHES_SUFFIX}")
        try:
            result.save(path)
        except (OSError, ValueError) as error:
            return [f"Stopped. The matches could not be kept: {error}"]
        return [f"Stopped. To go on, add: --keep {quoted(path)}"]
