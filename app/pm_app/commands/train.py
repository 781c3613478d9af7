"""`pm-env train`."""

import shlex
import sys
import time
from pathlib import Path
from typing import Annotated

import typer

from pm_app.commands.options import GameOption, PlayersOption, RulesOption, SeedOption

RUNS = Path("runs")

MinutesOption = Annotated[float | None, typer.Option(help="Train for this long.")]
StepsOption = Annotated[
    int | None, typer.Option(help="Train for this many steps instead, which is repeatable.")
]
OutOption = Annotated[
    Path | None, typer.Option(help="The run folder. By default, a new one in runs/.")
]


def new_run_folder() -> Path:
    return RUNS / time.strftime("%Y%m%d-%H%M%S")


def train(
    config: Annotated[Path | None, typer.Argument(help="A TOML recipe. Flags override it.")] = None,
    game: GameOption = None,
    players: PlayersOption = None,
    rules: RulesOption = None,
    minutes: MinutesOption = None,
    steps: StepsOption = None,
    seed: SeedOption = None,
    device: Annotated[str | None, typer.Option(help="A torch device, such as cuda.")] = None,
    start_from: Annotated[
        str | None, typer.Option(help="A bot whose weights to start from.")
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Any key of a recipe, as in TOML."),
    ] = None,
    out: OutOption = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on with the run in --out, or the latest in runs/.")
    ] = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the run in --out.")
    ] = False,
) -> None:
    """Train a bot by self-play, for five minutes unless told otherwise."""
    import pm_train
    from pm_train.config import read_settings

    flags = {"game": game, "players": players, "rules": rules, "minutes": minutes, "steps": steps}
    flags |= {"seed": seed, "device": device, "start_from": start_from}
    given = {key: value for key, value in flags.items() if value is not None}
    recipe = pm_train.Config.load(config) if config else pm_train.Config()
    recipe = recipe.changed(**read_settings(settings or []) | given)
    folder = out or (_latest_run() if resume else new_run_folder())
    quoted = shlex.quote(str(folder))
    try:
        bot = pm_train.train(recipe, folder, resume=resume, overwrite=overwrite, progress_bar=True)
    except KeyboardInterrupt:
        print(f"Stopped. To go on: pm-env train --resume --out {quoted}", file=sys.stderr)
        raise typer.Exit(130) from None
    print(f"Wrote {bot}\nJudge it: pm-env evaluate {quoted} greedy\nPlay it:  pm-env play {quoted}")


def _latest_run() -> Path:
    records = sorted(RUNS.glob("*/run.json"), key=lambda record: record.stat().st_mtime)
    return records[-1].parent if records else RUNS
