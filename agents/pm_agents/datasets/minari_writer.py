"""Writing a dataset into Minari's local store, through its own library."""

import contextlib
import dataclasses
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import gymnasium
import h5py
import minari
import numpy as np
from gymnasium.envs.registration import EnvSpec
from minari.data_collector import EpisodeBuffer
from minari.dataset.minari_dataset import parse_dataset_id
from minari.dataset.minari_storage import MinariStorage
from minari.namespace import create_namespace, list_local_namespaces
from minari.storage import get_dataset_path

from pm_agents.bots import Bot, load, relocated
from pm_agents.datasets.contents import FORMAT, Metadata
from pm_agents.datasets.plan import Plan
from pm_agents.datasets.wave import Episodes
from pm_agents.datasets.writer import Writer
from pm_env import InputError
from pm_env.io import PathLike, brief, read_json

_METADATA_KEY = "pm_env"
_INFOS = ("action_mask", "probabilities", "returns", "game", "step", "history", "state")
_EPISODES_FILE = "data/main_data.hdf5"
_OUR_FILES = {"data", "data/metadata.json", _EPISODES_FILE}


class MinariWriter(Writer):
    """Minari's `create_dataset_from_buffers` writes in place, so we use the storage beneath it."""

    def __init__(self, out: PathLike, plan: Plan) -> None:
        self._id, self._plan = os.fspath(out), plan
        try:
            self._namespace = parse_dataset_id(self._id)[0]
        except (TypeError, ValueError):
            raise InputError(
                f"{brief(self._id)} is not a Minari id: give one such as pm-env/champion-v0, "
                "and set MINARI_DATASETS_PATH to choose its folder"
            ) from None
        super().__init__(get_dataset_path(self._id).absolute())

    def add(self, episodes: Episodes) -> None:
        arrays, first = episodes.arrays, self._storage.total_episodes
        self._storage.update_episodes(_buffers(episodes))
        names, ends = self._plan.metadata.bots, np.flatnonzero(arrays["done"])
        labels = [
            {"match": match, "seat": seat, "bot": names[bot]}
            for match, seat, bot in zip(
                *(arrays[name][ends] for name in ("match", "seat", "bot")), strict=True
            )
        ]
        self._storage.update_episode_metadata(labels, range(first, first + len(labels)))

    def _is_taken(self) -> bool:
        target = self.target
        if target.is_symlink() or not target.is_dir():
            return os.path.lexists(target)
        if any(path.relative_to(target).as_posix() not in _OUR_FILES for path in target.rglob("*")):
            return True
        with contextlib.suppress(InputError, LookupError, TypeError):
            return bool(read_json(target / "data/metadata.json")[_METADATA_KEY]["format"] != FORMAT)
        return any(target.iterdir())

    def _start(self) -> None:
        game, spec = self._plan.game, _environment(self._plan)
        self._draft.mkdir()
        spaces = game.observation.space(), gymnasium.spaces.Discrete(game.action_count)
        self._storage = MinariStorage.new(self._draft / "data", *spaces, spec, data_format="hdf5")
        # Minari counts the episodes before adding each. In the empty file that it leaves, HDF5
        # would walk through them all to do so; with their order tracked, it keeps a count.
        h5py.File(self._draft / _EPISODES_FILE, "w", track_order=True).close()

    def _complete_draft(self, metadata: Metadata) -> None:
        bots = ", ".join(metadata.bots)
        self._storage.update_metadata(
            {
                "dataset_id": self._id,
                "minari_version": minari.__version__,
                "algorithm_name": bots,
                "description": f"{self._plan.game}, played by {bots}",
                "requirements": ["pm-env"],
                _METADATA_KEY: metadata.model_dump(),
            }
        )

    def _publish(self) -> None:
        if self._namespace is not None and self._namespace not in list_local_namespaces():
            create_namespace(self._namespace)
        replaced = self._draft.with_suffix(".old")
        if self.target.exists():
            self.target.rename(replaced)
        self._draft.rename(self.target)
        shutil.rmtree(replaced, ignore_errors=True)

    def _discard(self) -> None:
        shutil.rmtree(self._draft, ignore_errors=True)


def _buffers(episodes: Episodes) -> Iterator[EpisodeBuffer]:
    arrays = episodes.arrays
    ends = np.flatnonzero(arrays["done"]) + 1
    legal_before = np.append(0, arrays["action_mask"].sum(axis=1).cumsum())
    for start, end, last in zip([0, *ends[:-1]], ends, episodes.last_observations, strict=True):
        rows = slice(start, end)
        # Minari has an info for each observation, and so one after the last move.
        infos = {
            name: np.concatenate([arrays[name][rows], np.zeros_like(arrays[name][:1])])
            for name in _INFOS
            if name in arrays
        }
        if "move_features" in arrays:
            infos["move_features"] = arrays["move_features"][
                legal_before[start] : legal_before[end]
            ]
        yield EpisodeBuffer(
            observations=np.vstack([arrays["observation"][rows], last]),
            actions=arrays["action"][rows],
            rewards=arrays["reward"][rows],
            terminations=arrays["done"][rows],
            truncations=np.zeros(end - start, np.bool_),
            infos=infos,
        )


def _environment(plan: Plan) -> EnvSpec:
    """The first bot's seat, with the bots that follow it in the other seats."""
    game, names = plan.game, [_loadable_name(bot) for bot in plan.bots]
    spec = gymnasium.spec(f"pm_env/{game.name}-v{game.version}")
    options = {
        "players": game.players,
        "rules": game.rules_json,
        "reward": plan.metadata.reward,
        "opponents": [names[seat % len(names)] for seat in range(1, game.players)],
    }
    return dataclasses.replace(spec, kwargs=spec.kwargs | options)


def _loadable_name(bot: Bot) -> str | None:
    """What brings this bot back in another process and folder, if anything does."""
    with contextlib.suppress(InputError):
        if type(load(bot.name)) is type(bot):
            return relocated(bot.name, Path.cwd())
    return None
