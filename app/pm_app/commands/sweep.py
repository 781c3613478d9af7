"""`pm-env sweep`."""

import contextlib
import sys
from pathlib import Path
from typing import Annotated

import typer

from pm_app.commands.options import GameOption, JsonOption, PlayersOption, RulesOption
from pm_app.commands.output import quoted
from pm_app.commands.train import MinutesOption, StepsOption, new_run_folder


def sweep(
    config: Annotated[Path | None, typer.Argument(help="A TOML recipe to start from.")] = None,
    tries: Annotated[
        list[str] | None,
        typer.Option(
            "--try", metavar="KEY=A,B", help="Values for a key of the recipe. May be given again."
        ),
    ] = None,
    seeds: Annotated[int, typer.Option(help="How many seeds to train each setting with.")] = 3,
    game: GameOption = None,
    players: PlayersOption = None,
    rules: RulesOption = None,
    minutes: MinutesOption = None,
    steps: StepsOption = None,
    deals: Annotated[int, typer.Option(help="For each pairing in the ranking.")] = 500,
    out: Annotated[
        Path | None, typer.Option(help="The sweep's folder. By default, a new one in runs/.")
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Keep the trials that have finished in --out.")
    ] = False,
    as_json: JsonOption = False,
    ray: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="A Ray cluster. By default, Ray starts on loopback."),
    ] = None,
) -> None:
    """Train settings and seeds through Ray Tune, and rank the bots in the arena."""
    from pm_agents.arena import columns, rating_rows
    from pm_env import InputError
    from pm_env.render import printable
    from pm_train import Config
    from pm_train.runs import sweep as sweeping

    if resume and out is None:
        raise InputError("--resume needs the sweep's folder: give it with --out")
    flags = {"game": game, "players": players, "rules": rules, "minutes": minutes, "steps": steps}
    given = {key: value for key, value in flags.items() if value is not None}
    base = (Config.load(config) if config else Config.parse({})).changed(**given)
    trials = sweeping.plan(base, sweeping.read_grid(tries or []), seeds)
    folder = out or new_run_folder()
    try:
        # Tune prints as it goes, and standard output is for the result.
        with contextlib.redirect_stdout(sys.stderr):
            outcome = sweeping.sweep(trials, folder, deals, ray, resume, progress=True)
    except KeyboardInterrupt:
        print(f"Stopped. To go on, add: --resume --out {quoted(folder)}", file=sys.stderr)
        raise typer.Exit(130) from None

    if as_json:
        print(outcome.ranking.to_json())
    else:
        means = [[name or "as given", mean.text("+.0f")] for name, mean in outcome.settings.items()]
        print(
            columns(rating_rows(outcome.ranking)),
            columns([["setting", "mean rating, with a 95% interval over seeds"], *means]),
            printable(outcome.ranking.verdict),
            f"The report is {folder / 'ranking.html'}",
            sep="\n\n",
        )
    for name, reason in outcome.failures.items():
        print(f"pm-env: {name} failed: {printable(reason)}", file=sys.stderr)
    raise typer.Exit(1 if outcome.failures else 0)
