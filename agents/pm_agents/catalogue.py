"""Finding a bot by name or path."""

import os
from pathlib import Path

from pm_agents.baselines import Baseline
from pm_agents.bot import Bot
from pm_agents.botfile import BotFile
from pm_agents.champions import LEVELS, Champion
from pm_agents.master import DEFAULT_BUDGET, MAX_BUDGET, Master
from pm_agents.network import NetworkBot
from pm_env.errors import InputError, brief, unknown
from pm_env.files import PathLike
from pm_env.schema import bounded, plain_name

BASELINES = ("random", "greedy", "rollout")
NAMES = (*BASELINES, *LEVELS, "master")


def load(bot: PathLike, seed: int | None = None, *, budget: int | None = None) -> Bot:
    """A bot, by name or from a bot file or run folder.

    Args:
        bot: one of `NAMES`, or a path. "master:PATH" searches on top of that file's network, and
            "master@5000" or "master@5000:PATH" sets the budget.
        seed: makes the bot's random choices repeatable.
        budget: for `master`, about how many moves it may simulate for one of its own. A search
            that starts at all tries 16 deals, whatever the budget.
    """
    if not isinstance(bot, str | os.PathLike):
        raise InputError(f"a bot is a name, a bot file or a run folder, not {brief(bot)}")
    spec = os.fspath(bot)
    head, _, base = spec.partition(":")
    name, at, written_budget = head.partition("@")
    if isinstance(bot, str) and plain_name(name) == "master":
        wanted = budget if budget is not None else written_budget if at else DEFAULT_BUDGET
        guide = load(base or "champion", seed)
        if not isinstance(guide, NetworkBot):
            raise InputError(f"master searches on top of a network, and {base} has none")
        return Master(
            spec if at or base else "master", guide, bounded("budget", wanted, 1, MAX_BUDGET), seed
        )
    if budget is not None:
        raise InputError(f"only master has a budget: use master:{spec}")
    if isinstance(bot, str) and plain_name(spec) in NAMES:
        name = plain_name(spec)
        return Baseline(name, seed) if name in BASELINES else Champion(name, seed)
    if spec.replace("-", "_").isidentifier() and not Path(spec).exists():
        raise unknown("bot", spec, NAMES)
    return NetworkBot(spec, BotFile.load(os.path.expanduser(spec)).network, seed=seed)  # noqa: PTH111
