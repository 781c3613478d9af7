"""TensorBoard logs."""

import contextlib
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from stable_baselines3.common.logger import KVWriter, Logger
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter


class _EventWriter(KVWriter):
    """Unlike torch's writer this has no thread, so a full disk is an ordinary error."""

    def __init__(self, records: RecordWriter) -> None:
        self._records = records
        self._add(file_version="brain.Event:2")

    def write(
        self, key_values: dict[str, Any], key_excluded: dict[str, tuple[str, ...]], step: int = 0
    ) -> None:
        values = [
            Summary.Value(tag=tag, simple_value=float(value))
            for tag, value in key_values.items()
            if "tensorboard" not in key_excluded[tag]
        ]
        self._add(step=step, summary=Summary(value=values))

    def _add(self, **fields: Any) -> None:
        self._records.write(Event(wall_time=time.time(), **fields).SerializeToString())


@contextlib.contextmanager
def tensorboard_logger(folder: Path) -> Iterator[Logger]:
    folder.mkdir(exist_ok=True)
    with (folder / f"events.out.tfevents.{time.time_ns()}").open("xb", buffering=0) as file:
        yield Logger(str(folder), [_EventWriter(RecordWriter(file))])
