"""A run folder: its record, its checkpoint and its bots. Every file is replaced atomically."""

import contextlib
import json
import os
import platform
import sys
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Literal

import safetensors
import safetensors.numpy
from pydantic import Field

from pm_agents.network import FILE_NAME, METADATA_KEY, read_metadata
from pm_env import InputError
from pm_env.io import PathLike, Schema, Whole, read_bytes, read_json, readable_up_to, write_atomic
from pm_env.jit import Floats
from pm_train.config import Config

FORMAT_VERSION = 2
MAX_CHECKPOINT_BYTES = 1 << 30

_LIBRARIES = ("pm-env", "numba", "numpy", "sb3-contrib", "stable-baselines3", "torch")


class Point(Schema):
    """The bot's win share against `greedy`, and against a stronger yardstick, at one moment."""

    steps: Whole
    seconds: float
    win_share: float
    stronger_share: float | None = None


class Progress(Schema):
    """How far a run has come. It is stored in the checkpoint, beside the weights."""

    format: Literal["pm-env checkpoint"] = "pm-env checkpoint"
    format_version: Annotated[int, readable_up_to(FORMAT_VERSION)] = FORMAT_VERSION
    steps: Whole = Field(default=0, ge=0)
    seconds: float = Field(default=0.0, ge=0)
    curve: list[Point] = Field(default_factory=list)


class _Record(Schema):
    format: Literal["pm-env run"] = "pm-env run"
    format_version: Annotated[int, readable_up_to(FORMAT_VERSION)] = FORMAT_VERSION
    config: Config
    # The way from the run to the folder from which the recipe's bots were named.
    started_in: str | None = None
    command: list[str]
    versions: dict[str, str]


class RunFolder:
    def __init__(self, path: PathLike) -> None:
        self.path = Path(path).expanduser()
        self.record = self.path / "run.json"
        self.checkpoint = self.path / "checkpoint.safetensors"
        self.bot = self.path / FILE_NAME
        self.past_bots = self.path / "checkpoints"
        self.curve = self.path / "curve.png"
        self.tensorboard = self.path / "tensorboard"
        self.lock = self.path / ".lock"
        # While an earlier run is still here: the new recipe, and the old run's files.
        self._replacing: tuple[Config, list[Path]] | None = None

    def check_unused(self, overwrite: bool) -> None:
        """Refuse a folder that holds anything, unless it is a run that may be overwritten."""
        if self._holds_a_run():
            if not overwrite:
                raise InputError(
                    f"{self.path} already holds a run: go on with it with --resume, or choose "
                    "another --out (`pm-env train --overwrite` replaces it)"
                )
        elif self.path.exists() and (not self.path.is_dir() or any(self.path.glob("[!.]*"))):
            raise InputError(f"{self.path} is in use, and is not a run: choose another --out")

    def _holds_a_run(self) -> bool:
        try:
            record = read_json(self.record)
        except InputError:
            return False
        return isinstance(record, dict) and record.get("format") == "pm-env run"

    @contextlib.contextmanager
    def begun(self, config: Config, resume: bool) -> Iterator[None]:
        """Record the recipe. An earlier run that it replaces stays whole until `take_over`."""
        self._remove_drafts()
        if resume or not self._holds_a_run():
            self._write_config(config, self._read_record().started_in if resume else None)
            yield
            return
        logs = self._logs()
        past_bots = self.past_bots.glob("step-*.safetensors")
        self._replacing = config, [self.checkpoint, self.curve, *past_bots, *logs]
        try:
            yield
        finally:
            for log in self._logs() - logs if self._replacing else ():
                log.unlink()
            self._replacing = None

    @property
    def is_replacing(self) -> bool:
        return self._replacing is not None

    def take_over(self) -> None:
        """Once the new bot is written, remove what the earlier run wrote, and nothing else."""
        if self._replacing:
            (config, old_files), self._replacing = self._replacing, None
            for file in old_files:
                file.unlink(missing_ok=True)
            self._write_config(config)

    def _logs(self) -> set[Path]:
        return set(self.tensorboard.glob("events.out.tfevents.*"))

    def _remove_drafts(self) -> None:
        """Remove the half-written files that a kill leaves."""
        for folder in (self.path, self.past_bots):
            for draft in folder.glob(".*.tmp"):
                draft.unlink()

    def past_bot(self, steps: int) -> Path:
        return self.past_bots / f"step-{steps:012}.safetensors"

    def _write_config(self, config: Config, started_in: str | None = None) -> None:
        versions = {"python": platform.python_version(), **{n: version(n) for n in _LIBRARIES}}
        command = [Path(sys.argv[0]).name, *sys.argv[1:]]
        # Windows has no way from one drive to another.
        with contextlib.suppress(ValueError):
            started_in = started_in or os.path.relpath(Path.cwd(), self.path.resolve())
        record = _Record(config=config, started_in=started_in, command=command, versions=versions)
        write_atomic(self.record, json.dumps(record.model_dump(mode="json"), indent=2) + "\n")

    def read_config(self) -> Config:
        return self._read_record().config

    def home(self) -> Path:
        """The folder in which the run was started, if that is known and still there."""
        started_in = self._read_record().started_in
        folder = Path(os.path.normpath(self.path.resolve() / (started_in or "")))
        return folder if started_in and os.path.isdir(folder) else Path.cwd()  # noqa: PTH112

    def _read_record(self) -> _Record:
        if not self.record.exists():
            raise InputError(f"{self.path} holds no run to resume: give its folder with --out")
        return _Record.parse(read_json(self.record), self.record)

    def write_checkpoint(self, progress: Progress, tensors: dict[str, Floats]) -> None:
        metadata = {METADATA_KEY: progress.model_dump_json()}
        write_atomic(self.checkpoint, safetensors.numpy.save(tensors, metadata))

    def read_checkpoint(self) -> tuple[Progress, dict[str, Floats]]:
        data = read_bytes(self.checkpoint, MAX_CHECKPOINT_BYTES)
        try:
            metadata, tensors = read_metadata(data), safetensors.numpy.load(data)
        except (InputError, KeyError, safetensors.SafetensorError):
            raise self.damaged() from None
        return Progress.parse(metadata, self.checkpoint), tensors

    def damaged(self) -> InputError:
        return InputError(
            f"{self.checkpoint} is missing or damaged: go on in a new run, with "
            f"`pm-env train --start-from {self.bot}`"
        )
