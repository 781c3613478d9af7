"""`pm-env bot`."""

import os
import sys
from typing import Annotated

import typer

from pm_app.commands.bots import BOT_HELP, TrustZipOption, load_bot
from pm_app.commands.options import GameOption, PlayersOption, RulesOption, SeedOption


def bot(
    spec: Annotated[str, typer.Argument(metavar="BOT", help=f"This is {BOT_HELP}.")],
    seed: SeedOption = None,
    rank: Annotated[
        bool, typer.Option("--rank", help="Answer with every legal move and its probability.")
    ] = False,
    trust_zip: TrustZipOption = False,
    game: GameOption = None,
    players: PlayersOption = None,
    rules: RulesOption = None,
) -> None:
    """Serve a bot over JSON lines: a view in, a move out.

    A bad line is answered with {"error": ...}. Each view names its own game, so --game, --players
    and --rules are only needed to say what a .zip was trained on.
    """
    from pm_agents.bots import serve
    from pm_env.core import check_seed
    from pm_env.registry import make_game

    # The arena gives each program that it starts a seed this way.
    if seed is None and "PM_ENV_SEED" in os.environ:
        seed = check_seed(os.environ["PM_ENV_SEED"])
    settled = make_game(game, 2 if players is None else players, rules) if trust_zip else None
    player = load_bot(spec, settled, seed=seed, trust_zip=trust_zip)
    serve(player, sys.stdin.buffer, sys.stdout.buffer, rank)
