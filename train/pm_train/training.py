"""A training run, from its config to its bot file."""

from importlib.util import find_spec
from pathlib import Path

from pm_agents import load
from pm_agents.matches import require_choices
from pm_agents.network import Architecture, Network, NetworkBot
from pm_env.errors import InputError
from pm_env.files import PathLike
from pm_env.game import AnyGame
from pm_train.calibration import softened
from pm_train.config import Config
from pm_train.run_folder import RunFolder

# What a resumed run may change.
_RESUMABLE = {"minutes", "steps", "device", "threads", "bfloat16", "checkpoint_seconds"}


def train(
    config: Config | None,
    out: PathLike,
    *,
    resume: bool = False,
    overwrite: bool = False,
    progress_bar: bool = False,
) -> Path:
    """Train a bot by self-play in the run folder `out`, and return the path of its bot file.

    Args:
        config: the recipe; None for the defaults. On resuming, the run's own recipe holds, and only
            a new budget or machine setting is taken from this one.
        resume: go on from the folder's last checkpoint.
        overwrite: replace the run that the folder holds.
        progress_bar: show progress and strength so far on standard error.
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
        run.check_unused(overwrite)
        config = config.settled()
    game = config.make_game()
    require_choices(game)
    opponents = [load(name) for name in config.opponents]
    for opponent in opponents:
        opponent._check(game)
    start = None
    if config.start_from is not None:
        # The run's own bot has the same widths, and the checkpoint will replace its weights.
        source = str(run.bot) if resume and run.bot.exists() else config.start_from
        start = _starting_network(source, config.start_temperature, game)
    architecture = start.architecture if start else _architecture(config, game)

    # Imported last, so that a mistake above is reported without waiting for torch.
    from pm_train.session import run_session

    run_session(config, run, architecture, start, opponents, resume, progress_bar)
    return run.bot


def _resumed(stored: Config, given: Config) -> Config:
    changes = given.model_dump(exclude_unset=True)
    wanted = stored.changed(**changes).settled()
    for key in changes.keys() - _RESUMABLE:
        if getattr(wanted, key) != getattr(stored, key):
            raise InputError(
                f"{key}: a resumed run keeps its own ({getattr(stored, key)}); "
                "to change it, start a new run"
            )
    return wanted


def _architecture(config: Config, game: AnyGame) -> Architecture:
    return Architecture(
        trunk=[game.summary_size, *config.trunk, config.scorer[0]],
        scorer=[game.move_features.size, *config.scorer, 1],
    )


def _starting_network(name: str, temperature: float, game: AnyGame) -> Network:
    bot = load(name)
    if not isinstance(bot, NetworkBot) or not bot._network_for(game).architecture.scorer:
        raise InputError(f"start_from: {name} has no network that `pm-env train` made")
    bot._check(game)
    return softened(bot._network_for(game), temperature)
