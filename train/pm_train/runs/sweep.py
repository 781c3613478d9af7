"""Training every mix of some settings and seeds through Ray Tune, and ranking them in the arena."""

import re
import sys
import tempfile
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pm_agents import Evaluation, evaluate, ray_session
from pm_agents.arena import MAX_BOTS, MAX_DEALS, RETRIES, Estimate, available_cores, mean_interval
from pm_agents.network import FILE_NAME
from pm_env import InputError
from pm_env.envs import require_choices
from pm_env.io import Json, bounded, brief, check_writable, plain_name, require, write_atomic
from pm_train.config import Config, read_settings
from pm_train.runs.run_folder import RunFolder
from pm_train.runs.training import train

# The ranking's yardstick takes one place.
MAX_TRIALS = MAX_BOTS - 1


class Trial(NamedTuple):
    # The swept values, as in "entropy=0.1,gamma=1".
    setting: str
    config: Config

    @property
    def name(self) -> str:
        """The name of its run folder, and of its bot in the ranking."""
        name = ",".join(filter(None, [self.setting, f"seed={self.config.seed}"]))
        return re.sub(r"[^\w.,=+\[\]-]", "_", name)


class Outcome(NamedTuple):
    ranking: Evaluation
    # Each setting's mean rating, with an interval over its seeds. Best first.
    settings: dict[str, Estimate]
    # Why each trial that has no bot failed.
    failures: dict[str, str]


def read_grid(flags: Sequence[str]) -> dict[str, list[Any]]:
    """The values to try for each key, from `KEY=VALUE,VALUE` flags."""
    grid: dict[str, list[Any]] = {}
    for flag in flags:
        key, _, written = flag.partition("=")
        key = plain_name(key)
        require(written.strip(), "--try", f"write KEY=VALUE,VALUE, not {brief(flag)}")
        require(key not in grid, "--try", f"{key} is given twice: list its values once")
        values = read_settings([f"{key}=[{written}]"])[key]
        if isinstance(values, str):
            values = [read_settings([f"{key}={value}"])[key] for value in written.split(",")]
        grid[key] = values
    return grid


def plan(base: Config, grid: Mapping[str, Sequence[Any]], seeds: int) -> list[Trial]:
    """Every trial, checked before any is started. Seeds count up from the config's."""
    for key in grid.keys() & {"game", "players", "rules"}:
        raise InputError(f"--try {key}: the trials play each other, so they share one game")
    require("seed" not in grid, "--try seed", "use --seeds")
    count = bounded("seeds", seeds, 1, MAX_TRIALS) * int(np.prod([len(v) for v in grid.values()]))
    require(count <= MAX_TRIALS, "--try", f"that is {count} trials, and the limit is {MAX_TRIALS}")
    require_choices(base.make_game())
    trials = []
    for values in product(*grid.values()):
        changes = dict(zip(grid, values, strict=True))
        setting = ",".join(f"{key}={value}".replace(" ", "") for key, value in changes.items())
        for seed in range(base.seed, base.seed + seeds):
            config = base.changed(**{"threads": base.threads or 1} | changes, seed=seed)
            # Ray's workers start in other folders.
            trials.append(Trial(setting, config.settled().relocated(Path.cwd())))
    require(len({trial.name for trial in trials}) == count, "--try", "a value is listed twice")
    return trials


def sweep(
    trials: Sequence[Trial],
    out: Path,
    deals: int,
    address: str | None = None,
    resume: bool = False,
    progress: bool = False,
) -> Outcome:
    """Leave a run folder in `out` for each trial, with the ranking as JSON and as a report."""
    deals, out = bounded("deals", deals, 1, MAX_DEALS), out.expanduser().resolve()
    check_writable(out, folder=None)
    if out.exists() and not (out.is_dir() and (resume or not any(out.iterdir()))):
        raise InputError(f"{out} is in use: add --resume to finish its sweep, or change --out")
    waiting = [trial for trial in trials if not _is_finished(trial, out)]
    failures = _train_all(waiting, out, address, progress) if waiting else {}
    finished = [trial for trial in trials if trial.name not in failures]
    if not finished:
        raise InputError(f"every trial failed; the first with: {next(iter(failures.values()))}")

    bots: dict[str, Any] = {trial.name: out / trial.name for trial in finished}
    ranking = evaluate(bots | {"greedy": "greedy"}, deals=deals, ray=address, progress=progress)
    ranking.save(out / "ranking.json")
    ranking.save(out / "ranking.html")
    ratings = {entry.bot: entry.rating.value for entry in ranking.standings if entry.rating}
    settings = {
        setting: mean_interval(
            np.array([ratings[t.name] for t in finished if t.setting == setting])
        )
        for setting in dict.fromkeys(trial.setting for trial in finished)
    }
    best_first = dict(sorted(settings.items(), key=lambda entry: -entry[1].value))
    return Outcome(ranking, best_first, failures)


def _is_finished(trial: Trial, out: Path) -> bool:
    run = RunFolder(out / trial.name)
    if run.bot.exists() and run.read_config().model_dump() != trial.config.model_dump():
        raise InputError(
            f"{run.path} has another recipe: repeat the first options, or change --out"
        )
    return run.bot.exists()


def _train_all(
    trials: Sequence[Trial], out: Path, address: str | None, progress: bool
) -> dict[str, str]:
    """Run the trials, and say why any failed."""
    configs = {trial.name: trial.config for trial in trials}
    cpus = max(config.threads or 1 for config in configs.values())
    gpus = int(any(config.device.startswith("cuda") for config in configs.values()))
    own_gpus = _count_gpus() if gpus and address is None else 0
    with ray_session(address, max(cpus, available_cores()), own_gpus):
        import ray
        from ray import tune

        # Tune would wait for ever.
        has_gpus = ray.cluster_resources().get("GPU", 0) >= gpus
        require(has_gpus, "device", "the cluster has no GPU: add a node with one, or use cpu")
        home = ray.get_runtime_context().get_node_id()
        trainable = tune.with_parameters(_run_trial, configs=configs, out=out, home=home)
        results = tune.Tuner(
            tune.with_resources(trainable, {"cpu": cpus, "gpu": gpus}),
            param_space={"name": tune.grid_search(list(configs))},
            tune_config=tune.TuneConfig(
                trial_dirname_creator=lambda trial: trial.trial_id, reuse_actors=True
            ),
            run_config=tune.RunConfig(
                name="tune",
                storage_path=str(out),
                failure_config=tune.FailureConfig(max_failures=RETRIES),
                verbose=0,
                callbacks=[_announcer(len(trials))] if progress else [],
            ),
        ).fit()
        reasons = {
            result.config["name"]: (result.metrics or {}).get("failure") or result.error
            for result in results
            if result.config
        }
    missing = [name for name in configs if not (out / name / FILE_NAME).exists()]
    # Tune takes Ctrl-C itself, and returns with its trials neither finished nor failed.
    if not all(reasons.get(name) for name in missing):
        raise KeyboardInterrupt
    return {name: str(reasons[name]).strip().splitlines()[-1] for name in missing}


def _count_gpus() -> int:
    import torch

    require(torch.cuda.is_available(), "device", "this machine has no CUDA device: use cpu")
    return torch.cuda.device_count()


def _announcer(total: int) -> Any:
    from ray import tune

    class Announcer(tune.Callback):  # type: ignore[misc]
        def on_trial_complete(self, iteration: int, trials: Any, trial: Any, **_: Any) -> None:
            done = sum(other.is_finished() for other in trials if other is not trial) + 1
            print(f"{done} of {total} trials done: {trial.config['name']}", file=sys.stderr)

    return Announcer()


def _run_trial(choice: Json, configs: Mapping[str, Config], out: Path, home: str) -> Json:
    """Train on this node, and send the run folder to the `home` node: no shared disk is needed."""
    import ray
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

    with tempfile.TemporaryDirectory() as scratch:
        try:
            train(configs[choice["name"]], scratch)
        except InputError as error:
            # Trying again would only fail again.
            return {"failure": str(error)}
        paths = (path for path in Path(scratch).rglob("[!.]*") if path.is_file())
        files = {path.relative_to(scratch).as_posix(): path.read_bytes() for path in paths}
        last = RunFolder(scratch).read_checkpoint()[0].curve[-1]
    at_home = NodeAffinitySchedulingStrategy(home, soft=False)
    store = ray.remote(num_cpus=0, scheduling_strategy=at_home)(_store)
    ray.get(store.remote(out / choice["name"], files))
    return {"steps": last.steps, "win_share_against_greedy": last.win_share}


def _store(folder: Path, files: Mapping[str, bytes]) -> None:
    # The bot goes last, because it marks the trial as finished.
    for name in sorted(files, key=FILE_NAME.__eq__):
        write_atomic(folder / name, files[name])
