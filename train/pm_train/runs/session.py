"""One sitting of a run: holding the folder, building the model, and learning until it must stop."""

import contextlib
import sys
from collections.abc import Iterator, Sequence
from importlib.util import find_spec

import filelock
import torch
from rich import progress as bars
from rich.console import Console
from stable_baselines3.common.callbacks import BaseCallback, ConvertCallback
from stable_baselines3.common.type_aliases import MaybeCallback

from pm_agents import Bot
from pm_agents.network import Architecture, Network
from pm_env import InputError
from pm_env.core import generators
from pm_train.config import Config
from pm_train.device import (
    DevicePPO,
    DeviceSelfPlay,
    TorchDevice,
    check_device,
    plays_in_a_graph,
    within_memory,
)
from pm_train.ppo import SelfPlayPPO, SelfPlayVecEnv
from pm_train.runs import checkpoint
from pm_train.runs.logs import tensorboard_logger
from pm_train.runs.memory import require_room_to_train
from pm_train.runs.run_folder import Progress, RunFolder
from pm_train.runs.supervisor import Supervisor, Watcher, stronger_yardstick

# Past this many threads, matrices of our size gain nothing.
_MOST_THREADS = 4


def run_session(
    config: Config,
    run: RunFolder,
    architecture: Architecture,
    start: Network | None,
    opponents: Sequence[Bot],
    resume: bool,
    progress_bar: bool,
    callback: MaybeCallback,
) -> None:
    check_device(config.device)
    device = _device_of_games(config, opponents)
    if device is None:
        require_room_to_train(config, architecture)
    with (
        _holding(run),
        _torch_threads(config.threads),
        torch.random.fork_rng(devices=[]),
        within_memory("start a run with a lower envs, rollout_steps or minibatch"),
        run.begun(config, resume),
    ):
        goes_on = resume and run.checkpoint.exists()
        progress, arrays = run.read_checkpoint() if goes_on else (Progress(), {})
        torch.manual_seed(int(generators(config.seed, "torch", 1, progress.steps)[0, 0]))

        game = config.make_game()
        model = (
            DevicePPO(DeviceSelfPlay(game, config, opponents, device), config, architecture)
            if device
            else SelfPlayPPO(SelfPlayVecEnv(game, config, opponents), config, architecture)
        )
        model.self_play.steps_before = model.num_timesteps = progress.steps
        if arrays:
            try:
                checkpoint.restore(model, arrays)
            except torch.OutOfMemoryError:
                raise
            except (KeyError, RuntimeError, ValueError):
                raise run.damaged() from None
        elif start:
            model.policy.start_from(start)
        model.warm_up()

        with (
            tensorboard_logger(run.tensorboard) as logger,
            _watcher(progress_bar, stronger_yardstick(game)) as watch,
        ):
            model.set_logger(logger)
            supervisor = Supervisor(config, run, progress, watch)
            model.budget_used = supervisor.review
            try:
                model.learn(
                    sys.maxsize, [supervisor, *_listed(callback)], reset_num_timesteps=False
                )
                supervisor.save(finished=True)
            except FloatingPointError:
                kept = (
                    f"The last good bot is {run.bot}. "
                    if run.bot.exists() and not run.is_replacing
                    else ""
                )
                raise InputError(
                    f"the loss stopped being finite after {model.num_timesteps:,} steps. {kept}"
                    "Try a lower learning_rate"
                ) from None
            finally:
                if supervisor.progress.curve and not run.is_replacing:
                    supervisor.save_curve()


def _listed(callback: MaybeCallback) -> list[BaseCallback]:
    given = callback if isinstance(callback, list) else [] if callback is None else [callback]
    return [each if isinstance(each, BaseCallback) else ConvertCallback(each) for each in given]


def _device_of_games(config: Config, opponents: Sequence[Bot]) -> TorchDevice | None:
    """None keeps the games on the processor, and copies their encodings to torch's device."""
    if not (config.on_gpu if config.games_on_device is None else config.games_on_device):
        return None
    game, hindrances = config.make_game(), []
    if config.device not in ("cpu", "cuda", "cuda:0"):
        hindrances.append("they can move only to cuda; choose a GPU with CUDA_VISIBLE_DEVICES")
    if config.on_gpu and find_spec("numba_cuda") is None:
        hindrances.append('they need the cuda extra: pip install ".[cuda]"')
    hindrances += [
        f"{bot.name} plays only there" for bot in opponents if not plays_in_a_graph(bot, game)
    ]
    if not hindrances:
        return TorchDevice(config.device)
    if config.games_on_device:
        raise InputError(
            f"games_on_device: the games must stay on the processor, as {hindrances[0]}"
        )
    print(f"The games stay on the processor, which is slower, as {hindrances[0]}", file=sys.stderr)
    return None


@contextlib.contextmanager
def _holding(run: RunFolder) -> Iterator[None]:
    run.path.mkdir(parents=True, exist_ok=True)
    try:
        held = filelock.FileLock(run.lock).acquire(timeout=0)
    except filelock.Timeout:
        raise InputError(f"another process is training in {run.path}: stop it first") from None
    with held:
        yield


@contextlib.contextmanager
def _torch_threads(wanted: int | None) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(wanted or min(before, _MOST_THREADS))
    try:
        yield
    finally:
        torch.set_num_threads(before)


@contextlib.contextmanager
def _watcher(show: bool, stronger: str | None) -> Iterator[Watcher]:
    """A progress bar on a terminal, and otherwise a line for each point of the curve."""
    console = Console(stderr=True, quiet=not show)
    columns = (
        bars.BarColumn(20),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(),
        "{task.description}",
    )
    printed = 0

    with bars.Progress(*columns, console=console, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=1)

        def watch(used: float, progress: Progress) -> None:
            nonlocal printed
            point = progress.curve[-1]
            text = f"{progress.steps:>11,} steps, wins {point.win_share:.0%} against greedy"
            if shares := [p.stronger_share for p in progress.curve if p.stronger_share is not None]:
                text += f", lately {shares[-1]:.0%} against {stronger}"
            bar.update(task, completed=used, description=text)
            if not console.is_terminal and len(progress.curve) > printed:
                printed = len(progress.curve)
                console.print(f"{used:4.0%} {text}")

        yield watch
