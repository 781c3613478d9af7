"""A training run, from its config to its bot file."""

import contextlib
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from pm_agents import Bot, load
from pm_agents.network import HEADS, Network
from pm_env import InputError
from pm_env.core import Game
from pm_env.envs import require_choices
from pm_env.io import PathLike, check_writable
from pm_train.config import Config
from pm_train.ppo import softened
from pm_train.runs.run_folder import RunFolder

if TYPE_CHECKING:
    from stable_baselines3.common.type_aliases import MaybeCallback

# What a resumed run may change.
_RESUMABLE = {"minutes", "steps", "device", "threads", "bfloat16", "checkpoint_seconds"}
_RESUMABLE |= {"games_on_device", "cuda_graphs"}


def train(
    config: Config | None,
    out: PathLike,
    *,
    resume: bool = False,
    overwrite: bool = False,
    progress_bar: bool = False,
    callback: "MaybeCallback" = None,
) -> Path:
    """Train a bot by self-play in the run folder `out`, and return the path of its bot file.

    Args:
        config: the recipe; None for the defaults. On resuming, the run's own recipe holds, and only
            a new budget or machine setting is taken from this one.
        resume: go on from the folder's last checkpoint.
        overwrite: replace the run that the folder holds.
        progress_bar: show progress and strength so far on standard error.
        callback: a Stable-Baselines3 callback, or a list of them. If one stops the run, the bot so
            far is saved, and the run can be resumed.
    """
    if find_spec("sb3_contrib") is None:
        raise ModuleNotFoundError("training needs pm-env's train extra", name="sb3_contrib")
    run, config = RunFolder(out), config or Config()
    if resume and overwrite:
        raise InputError("give --resume or --overwrite, not both")
    if resume:
        config = _resumed(run.read_config(), config)
        if run.bot.exists() and not run.checkpoint.exists():
            raise run.damaged()
    else:
        check_writable(run.path, folder=None)
        run.check_unused(overwrite)
        config = config.settled()
    game = config.make_game()
    require_choices(game)
    home = run.home() if resume else None
    opponents = [_loaded(bot, home) for bot in config.opponents]
    for opponent in opponents:
        opponent.check(game)
    # The run's own bot says which fields it reads, and the checkpoint will replace its weights.
    source = load(run.bot) if resume and run.bot.exists() else config.start_from
    first = None if source is None else _loaded(source, home)
    start = _starting_network(first, config.start_temperature, game) if first else None
    architecture = start.architecture.without("critic") if start else config.architecture()

    # Imported last, so that a mistake above is reported without waiting for torch.
    from pm_train.runs.session import run_session

    run_session(config, run, architecture, start, opponents, resume, progress_bar, callback)
    return run.bot


def _resumed(stored: Config, given: Config) -> Config:
    changes = given.model_dump(exclude_unset=True)
    wanted = stored.changed(**changes).settled()
    now, then = (config.model_dump(mode="json") for config in (wanted, stored))
    for key in changes.keys() - _RESUMABLE:
        if now[key] != then[key]:
            raise InputError(
                f"{key}: a resumed run keeps its own ({getattr(stored, key)}); "
                "to change it, start a new run"
            )
    return wanted


def _loaded(bot: str | Bot, home: Path | None) -> Bot:
    """As named from `home`, where the run began, or failing that from here."""
    if isinstance(bot, str) and bot.startswith("<") and bot.endswith(">"):
        raise InputError(
            f"{bot} was given as a Python object: to resume, give it in the Config again"
        )
    if home and isinstance(bot, str):
        with contextlib.suppress(InputError), contextlib.chdir(home):
            return load(bot)
    return load(bot)


def _starting_network(bot: Bot, temperature: float, game: Game) -> Network:
    network = bot.network(game)
    if network is None or not network.architecture.scorer:
        raise InputError(f"start_from: {bot.name} has no network that `pm-env train` made")
    bot.check(game)
    # Self-play would leave any other head behind the policy.
    return softened(network.without(*HEADS), temperature)
