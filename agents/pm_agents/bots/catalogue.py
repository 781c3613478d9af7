"""Turning whatever a user calls a bot into one. The same names work everywhere."""

import os
import re
import shlex
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pm_agents.bots.baselines import Baseline
from pm_agents.bots.bot import Bot
from pm_agents.bots.champions import LEVELS, Champion
from pm_agents.bots.imported import ImportedBot, import_named
from pm_agents.bots.master import Master
from pm_agents.bots.onnx_bot import OnnxBot
from pm_agents.bots.outside import (
    DEFAULT_TIMEOUT,
    HostedFunction,
    OutsideBot,
    ProgramBot,
    holds_a_bot,
)
from pm_agents.bots.policy_bot import NetworkBot, PolicyBot
from pm_agents.network import BotFile
from pm_agents.search import tuning
from pm_env import InputError
from pm_env.io import Json, PathLike, bounded, brief, plain_name, require, unknown

BASELINES = ("random", "greedy", "rollout")
NAMES = (*BASELINES, *LEVELS, "master")
PROGRAM_PREFIX = "cmd:"

Entrant = PathLike | Bot | Callable[[Json], Any]

_FUNCTION = re.compile(r"(?P<module>.+\.py|[^\W\d][\w.]*):[^\W\d][\w.]*")


def load(
    bot: Entrant,
    seed: int | None = None,
    *,
    budget: int | None = None,
    guide: Entrant | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Bot:
    """A bot, from any way of naming one.

    Args:
        bot: one of `NAMES`; a bot file, run folder or .onnx file; "module:name" or "file.py:name",
            for a bot or a function from a view to a move; "cmd:PROGRAM ARGS"; or such a bot or
            function itself. "master:BOT" searches on top of that bot's policy, and "master@5000"
            or "master@5000:BOT" sets the budget.
        seed: makes the bot's random choices repeatable. A bot that is given as one keeps its own.
        budget: for `master`, about how many moves it may simulate for one of its own.
        guide: for `master`, the bot whose policy it searches on top of.
        timeout: the seconds that a function of views or a program may take over a move.
    """
    if not 0 < timeout < float("inf"):
        raise InputError(f"timeout must be a positive number of seconds, not {timeout}")
    if isinstance(bot, str) and is_master(bot):
        return _master(bot, seed, budget, guide, timeout)
    if budget is not None or guide is not None:
        option = "guide" if budget is None else "budget"
        raise InputError(f"only master has a {option}: use master:{getattr(bot, 'name', bot)}")
    if isinstance(bot, Bot):
        return bot
    if callable(bot):
        return OutsideBot(getattr(bot, "__name__", type(bot).__name__), bot, timeout)
    if not isinstance(bot, str | os.PathLike):
        raise InputError(f"a bot is a name, a bot file or a run folder, not {brief(bot)}")
    if isinstance(bot, str) and plain_name(bot) in NAMES:
        name = plain_name(bot)
        return Baseline(name, seed) if name in BASELINES else Champion(name, seed)
    if isinstance(bot, str) and _is_program(bot):
        return ProgramBot(
            bot, _split_command(bot[len(PROGRAM_PREFIX) :]), Path.cwd(), seed, timeout
        )
    if isinstance(bot, str) and _is_function(bot):
        if holds_a_bot(bot, timeout):
            return ImportedBot(bot, Path.cwd(), seed)
        return HostedFunction(bot, [bot], Path.cwd(), seed, timeout)
    return _from_file(os.fspath(bot), seed)


def relocated(spec: str, folder: Path) -> str:
    """A bot's name, with its path taken from `folder` if it is there. A built-in name wins."""
    head, colon, rest = spec.partition(":")
    if is_master(spec):
        return head + colon + (rest and relocated(rest, folder))
    if not spec or plain_name(spec) in NAMES or _is_program(spec):
        return spec
    function = _FUNCTION.fullmatch(spec)
    path = function["module"] if function and function["module"].endswith(".py") else spec
    return str(folder / path) + spec[len(path) :] if (folder / path).exists() else spec


def is_master(spec: str) -> bool:
    return plain_name(re.split("[:@]", spec)[0]) == "master"


def _master(
    spec: str, seed: int | None, budget: int | None, guide: Entrant | None, timeout: float
) -> Bot:
    head, _, base = spec.partition(":")
    _, at, written_budget = head.partition("@")
    wanted = budget if budget is not None else written_budget if at else None
    require(guide is None or not base, "guide", f"{spec} already names one")
    loaded = load(base or "champion" if guide is None else guide, seed, timeout=timeout)
    if not isinstance(getattr(loaded, "bot", loaded), PolicyBot):
        if isinstance(loaded, HostedFunction):
            # A bot whose module fails is taken for a function, and that failure is the cause.
            import_named(loaded.name, Path.cwd())
        raise InputError(
            f"master searches on top of a policy, and {loaded.name} has none: give a bot file, or "
            "a bot from pm_agents.from_policy"
        )
    name = spec if at or base else "master"
    name += "" if guide is None else f":{loaded.name}"
    checked = None if wanted is None else bounded("budget", wanted, 1, tuning.MAX_BUDGET)
    return Master(name, loaded, checked, seed)


def _from_file(spec: str, seed: int | None) -> Bot:
    if is_zip(spec):
        raise InputError(
            f"{spec}: opening a .zip unpickles it, which can run any code. If you trust it, "
            "give the pm-env command --trust-zip"
        )
    if spec.replace("-", "_").isidentifier() and not Path(spec).exists():
        raise unknown("bot", spec, NAMES)
    if spec.lower().endswith(".onnx"):
        return OnnxBot.load(spec, seed)
    path = os.path.expanduser(spec)  # noqa: PTH111
    return NetworkBot(spec, BotFile.load(path).network, seed=seed)


def is_zip(entrant: object) -> bool:
    is_path = isinstance(entrant, str | os.PathLike)
    return is_path and str(entrant).lower().endswith(".zip") and not _is_program(str(entrant))


def _is_program(spec: str) -> bool:
    return spec.lower().startswith(PROGRAM_PREFIX)


def _is_function(spec: str) -> bool:
    if spec.endswith(".py"):
        raise InputError(f"{spec}: give {spec}:FUNCTION, or 'cmd:python {spec}' for a program")
    function = _FUNCTION.fullmatch(spec)
    if function is None or os.path.exists(spec):  # noqa: PTH110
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
