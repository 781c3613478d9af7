"""Turning whatever a user calls a bot into one, and settling the game that the bots will play."""

import os
import re
import shlex
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from pm_agents.arena.outside import DEFAULT_TIMEOUT, HostedFunction, OutsideBot, ProgramBot
from pm_agents.bot import Bot
from pm_agents.botfile import FILE_NAME, BotFile
from pm_agents.catalogue import load
from pm_agents.network import Network
from pm_env.errors import InputError, brief
from pm_env.files import PathLike
from pm_env.game import AnyGame
from pm_env.registry import RulesSource, make_game
from pm_env.schema import Json, plain_name

Entrant = PathLike | Bot | Callable[[Json], Any]

PROGRAM_PREFIX = "cmd:"
MAX_CHECKPOINTS = 8

_CHECKPOINT = re.compile(r"step-([0-9]+)\.safetensors")
_FUNCTION = re.compile(r"(?P<module>.+\.py|[^\W\d][\w.]*):[^\W\d][\w.]*")


def load_entrant(
    entrant: Entrant, seed: int | None = None, timeout: float = DEFAULT_TIMEOUT
) -> Bot:
    """A bot from all that `load` takes, "module:function", "cmd:PROGRAM ARGS" or a function."""
    if not 0 < timeout < float("inf"):
        raise InputError(f"timeout must be a positive number of seconds, not {timeout}")
    if isinstance(entrant, Bot):
        return entrant
    if callable(entrant):
        return OutsideBot(getattr(entrant, "__name__", type(entrant).__name__), entrant, timeout)
    if isinstance(entrant, str) and _is_program(entrant):
        command = _split_command(entrant[len(PROGRAM_PREFIX) :])
        return ProgramBot(entrant, command, Path.cwd(), seed, timeout)
    if isinstance(entrant, str) and _is_function(entrant):
        return HostedFunction(entrant, [entrant], Path.cwd(), seed, timeout)
    if is_zip(entrant):
        raise InputError(
            f"{entrant}: opening a .zip unpickles it, which can run any code. If you trust it, "
            "give the pm-env command --trust-zip"
        )
    return load(entrant, seed)


def is_zip(entrant: object) -> bool:
    is_path = isinstance(entrant, str | os.PathLike)
    return is_path and str(entrant).lower().endswith(".zip") and not _is_program(str(entrant))


def _is_program(spec: str) -> bool:
    return spec.lower().startswith(PROGRAM_PREFIX)


def _is_function(spec: str) -> bool:
    if spec.endswith(".py"):
        raise InputError(f"{spec}: give {spec}:FUNCTION, or 'cmd:python {spec}' for a program")
    function = _FUNCTION.fullmatch(spec)
    if function is None or plain_name(re.split("[:@]", spec)[0]) == "master":
        return False
    module = function["module"]
    if module.endswith(".py") and not Path(module).expanduser().is_file():
        raise InputError(f"cannot read {module}: there is no such file")
    return True


def _split_command(line: str) -> list[str]:
    try:
        words = shlex.split(line.replace("\\", "\\\\") if os.name == "nt" else line)
    except ValueError as error:
        raise InputError(f"cannot read the command {brief(line)}: {error}") from None
    if not words:
        raise InputError("give a program after cmd:, as in 'cmd:node bot.js'")
    if shutil.which(words[0]) is None:
        raise InputError(f"there is no program {brief(words[0])} to run: check its name or path")
    return words


def settle_game(
    bots: Sequence[Bot],
    game: str | None = None,
    players: int | None = None,
    rules: RulesSource = None,
    **changes: Any,
) -> AnyGame:
    """The game asked for, with what is left out taken from the first bot that came from a file."""
    trained = next(filter(None, map(trained_game, bots)), None)
    if trained and (game is None or plain_name(game) == trained.name):
        game = trained.name
        if rules is None and "variant" not in changes:
            rules = trained.rules_json
    if players is None:
        players = trained.players if trained else 2
    settled = make_game(game, players, rules, **changes)
    for bot in bots:
        bot._check(settled)
    return settled


def trained_game(bot: Bot) -> AnyGame | None:
    """The one game that a bot from a file was trained on."""
    network: Network | None = getattr(getattr(bot, "_guide", bot), "_network", None)
    return network.game if network else None


def checkpoints_of(run: str) -> dict[str, Path]:
    """A run's bots by name: its checkpoints, oldest first and evenly thinned, and then "final"."""
    folder = Path(run).expanduser()
    bots = {
        f"step {int(step[1]):,}": file
        for file in sorted(folder.glob("checkpoints/*"))
        if (step := _CHECKPOINT.fullmatch(file.name))
    }
    if not bots:
        raise InputError(f"{run} has no checkpoints: give a folder made by `pm-env train`")
    final, last = folder / FILE_NAME, next(reversed(bots.values()))
    if final.exists() and not _same_step(final, last):
        bots["final"] = final
    kept = np.linspace(0, len(bots) - 1, MAX_CHECKPOINTS).round()
    return {name: file for index, (name, file) in enumerate(bots.items()) if index in kept}


def _same_step(final: Path, checkpoint: Path) -> bool:
    steps = BotFile.load(final).recipe.get("steps")
    return steps is not None and steps == BotFile.load(checkpoint).recipe.get("steps")
