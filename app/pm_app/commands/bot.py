"""`pm-env bot`."""

import contextlib
import os
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from pm_app.commands.bots import BOT_HELP, TrustZipOption, load_bot
from pm_app.commands.options import GameOption, PlayersOption, RulesOption, SeedOption

if TYPE_CHECKING:
    from pm_agents import Bot

DEFAULT_PORT = 8001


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
    http: Annotated[
        bool, typer.Option("--http", help="Serve over HTTP instead, on 127.0.0.1 alone.")
    ] = False,
    port: Annotated[
        int | None,
        typer.Option(
            min=0, max=65535, help=f"With --http: {DEFAULT_PORT} by default; 0 takes any."
        ),
    ] = None,
    allow_origin: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ORIGIN",
            help="With --http: let pages from here call it, as in http://localhost:5173. "
            "Repeat it for each.",
        ),
    ] = None,
) -> None:
    """Serve a bot over JSON lines or HTTP: a view in, a move out.

    With --http, POST a view to /act or /rank. A bad line or request is answered with
    {"error": ...}. Each view names its own game, so --game, --players and --rules are only needed
    to say what a .zip was trained on.
    """
    from pm_agents.bots import serve
    from pm_env import InputError
    from pm_env.core import check_seed
    from pm_env.registry import make_game

    if not http and (port is not None or allow_origin):
        raise InputError(f"{'--allow-origin' if allow_origin else '--port'} needs --http")
    # The arena gives each program that it starts a seed this way.
    if seed is None and "PM_ENV_SEED" in os.environ:
        seed = check_seed(os.environ["PM_ENV_SEED"])
    settled = make_game(game, 2 if players is None else players, rules) if trust_zip else None
    player = load_bot(spec, settled, seed=seed, trust_zip=trust_zip)
    if http:
        _serve_http(player, rank, DEFAULT_PORT if port is None else port, allow_origin or [])
    else:
        replies = sys.stdout.buffer
        # What a user's policy prints must not be taken for a move.
        with contextlib.redirect_stdout(sys.stderr):
            serve(player, sys.stdin.buffer, replies, rank)


def _serve_http(player: "Bot", rank: bool, port: int, typed_origins: list[str]) -> None:
    from pm_app.web.serving.origins import read_origin
    from pm_app.web.serving.served_bot import ServedBot
    from pm_app.web.serving.server import Server

    origins = sorted(set(map(read_origin, typed_origins)))
    server = Server({}, port, {"": ServedBot(player, rank)}, origins)
    callers = f" to programs, and to pages from {', '.join(origins)}" if origins else ""
    server.run(f"Serving {player.name} at {server.url}{callers}")
