"""`pm-env evaluate`."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from pm_app.commands.bots import BOT_HELP, DEFAULT_TIMEOUT, TrustZipOption, load_bots
from pm_app.commands.options import GameOption, JsonOption, PlayersOption, RulesOption

DealsSeedOption = Annotated[int, typer.Option(help="Settles the deals and the bots' choices.")]
WorkersOption = Annotated[
    int | None, typer.Option(help="By default, one a core. The result is the same for any number.")
]


def evaluate(
    bots: Annotated[list[str], typer.Argument(metavar="BOT BOT...", help=f"Each is {BOT_HELP}.")],
    game: GameOption = None,
    players: PlayersOption = None,
    rules: RulesOption = None,
    deals: Annotated[
        int, typer.Option(help="For each pairing. A deal is played once from each seat.")
    ] = 1000,
    seed: DealsSeedOption = 0,
    gauntlet: Annotated[
        bool, typer.Option("--gauntlet", help="Play only the first bot against each other one.")
    ] = False,
    checkpoints: Annotated[
        bool, typer.Option("--checkpoints", help="Enter up to 8 checkpoints of each run folder.")
    ] = False,
    out: Annotated[
        list[Path] | None,
        typer.Option(help="Also write a .json, .csv or .html file. May be given again."),
    ] = None,
    as_json: JsonOption = False,
    workers: WorkersOption = None,
    timeout: Annotated[
        float, typer.Option(help="Seconds that a function or program may take over a move.")
    ] = DEFAULT_TIMEOUT,
    trust_zip: TrustZipOption = False,
    env_version: Annotated[
        int, typer.Option(help="1 gives functions and programs Plus & Minus views with `moves`.")
    ] = 0,
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Play on this Ray cluster.")
    ] = None,
    device: Annotated[str, typer.Option(help="cuda plays networks on the GPU.")] = "cpu",
) -> None:
    """Find out which bot is stronger.

    The first of two bots plays copies of the second, and more than two play a round robin. Seats
    rotate over shared deals. Ctrl-C reports on what has finished.
    """
    import pm_agents
    from pm_agents.arena import SUFFIXES, Interrupted
    from pm_env.render import printable

    check_outputs(out or [], SUFFIXES)
    named = _checkpoints_among(bots) if checkpoints else {}
    specs = list(named.values()) or bots
    settled, loaded = load_bots(specs, game, players, rules, trust_zip=trust_zip, timeout=timeout)
    status, complaints = 0, ""
    try:
        result = pm_agents.evaluate(
            dict(zip(named, loaded, strict=True)) if named else loaded,
            game=settled.changed(env_version), deals=deals,
            seed=seed, gauntlet=gauntlet, workers=workers, ray=ray, device=device, progress=True,
        )  # fmt: skip
    except pm_agents.UnfinishedError as error:
        result, status, complaints = error.result, 1, str(error)
    except Interrupted as interruption:
        result, status = interruption.result, 130
    print(result.to_json() if as_json else result)
    for line in complaints.splitlines():
        print(f"pm-env: {printable(line)}", file=sys.stderr)
    for path in out or []:
        result.save(path)
    raise typer.Exit(status)


def check_outputs(paths: Sequence[Path], suffixes: tuple[str, ...]) -> None:
    """Refuse a file that cannot be written before the work, not after it."""
    from pm_agents.arena import suffix_of
    from pm_env import InputError

    for path in paths:
        suffix_of(path, suffixes)
        folder = next(parent for parent in path.expanduser().absolute().parents if parent.exists())
        if path.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
            raise InputError(f"cannot write {path}: choose a file in a folder that you may write")


def _checkpoints_among(specs: Sequence[str]) -> dict[str, str]:
    """The bots by name, with each run folder replaced by its checkpoints."""
    from pm_agents.arena import checkpoints_of
    from pm_env import InputError

    runs = {spec: checkpoints_of(spec) for spec in specs if Path(spec).expanduser().is_dir()}
    if not runs:
        raise InputError("--checkpoints needs a run folder among the bots")
    named: dict[str, str] = {}
    for spec in specs:
        prefix = f"{spec} " if spec in runs and len(runs) > 1 else ""
        named |= {prefix + name: str(bot) for name, bot in runs.get(spec, {spec: spec}).items()}
    return named
