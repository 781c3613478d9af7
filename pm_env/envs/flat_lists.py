"""Laying rows with different numbers of items end to end, as the lists of moves and clues are."""

import math
from typing import Any, NamedTuple

import numpy as np

from pm_env.envs.slices import sliced
from pm_env.jit import Counts, Device, Floats, Ints, each, kernel

# The rows that one thread adds up.
_CHUNK = 256
_HEADROOM = 1.15
# Small batches stray further from the mean. This allows that many items times the rows' root.
_SPREAD = 16
# Matrix routines like round numbers.
_BLOCK = 64


@kernel
def _add_chunks(counts: Ints, most: int, out: Counts) -> None:
    for chunk in each(len(out)):
        total = 0
        for row in range(chunk * _CHUNK, min(len(counts), (chunk + 1) * _CHUNK)):
            total += min(counts[row, 0], most)
        out[chunk] = total


@kernel
def _add_up(counts: Ints, most: int, chunks: Counts, out: Counts) -> None:
    for chunk in each(len(chunks)):
        total = 0
        for earlier in range(chunk):
            total += chunks[earlier]
        for row in range(chunk * _CHUNK, min(len(counts), (chunk + 1) * _CHUNK)):
            out[row] = total
            total += min(counts[row, 0], most)
        if chunk == len(chunks) - 1:
            out[len(counts)] = total


def starts_of(counts: Ints, device: Device, most: int = 1 << 30) -> Counts:
    """Where each row's items start, and then their total. Column 0 counts them, up to `most`."""
    size = len(counts) // _CHUNK + 1
    chunks, starts = device.empty((size,), np.int64), device.empty((len(counts) + 1,), np.int64)
    device.run(_add_chunks, size, counts, most, chunks)
    device.run(_add_up, size, counts, most, chunks, starts)
    found: Counts = starts
    return found


def total_of(starts: Counts, device: Device) -> int:
    return int(device.get(sliced(device, starts, len(starts) - 1, 1, np.int64))[0])


@kernel
def _note_need(starts: Counts, length: int, need: Floats) -> None:
    for _ in each(1):
        rows = len(starts) - 1
        if starts[rows] > length:
            need[0] = max(need[0], starts[rows] / rows)


class Capacity:
    """A length for flat lists that is known beforehand, so that nothing waits for a GPU's count.

    The rows that do not fit are left out, until `grow` makes room for them.
    """

    def __init__(self, device: Device, per_row: float) -> None:
        self._device, self.per_row = device, per_row
        self._need: Any = device.full((1,), 0, np.float64)

    def length(self, starts: Counts) -> int:
        rows = len(starts) - 1
        length = _BLOCK * math.ceil((self.per_row * rows + _SPREAD * math.sqrt(rows)) / _BLOCK)
        self._device.run(_note_need, 1, starts, length, self._need)
        return length

    def grow(self) -> bool:
        """Make room for the longest list that has not fitted, and say if there was one."""
        need = float(self._device.get(self._need)[0])
        overflowed = need > self.per_row
        self.per_row = _HEADROOM * need if overflowed else self.per_row
        return overflowed


class Capacities(NamedTuple):
    moves: Capacity
    clues: Capacity
