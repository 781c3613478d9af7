"""Large arrays whose memory is used again once their owner has dropped them.

The allocator gives such memory back to the system, which must then map and clear it at every step.
"""

import weakref
from typing import Any

import numpy as np

from pm_env.jit import Vector, Vectors

_LARGE_BYTES = 16 << 20
# A loop holds its last result while it asks for the next.
_KEPT = 2


class Recycler:
    def __init__(self, rows: int, columns: int) -> None:
        self._shape = rows, columns
        self._lent: list[tuple[Vector, weakref.ref[Vector]]] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return Recycler, self._shape

    def empty(self) -> Vectors:
        rows, columns = self._shape
        if 4 * rows * columns < _LARGE_BYTES:
            return np.empty(self._shape, np.float32)
        free = (index for index, (_, loan) in enumerate(self._lent) if loan() is None)
        index = next(free, None)
        memory = np.empty(rows * columns, np.float32) if index is None else self._lent.pop(index)[0]
        # Every view of this array keeps it alive, since its own base is not an array.
        lent = np.frombuffer(memory.data, np.float32)
        self._lent = [*self._lent, (memory, weakref.ref(lent))][-_KEPT:]
        return lent.reshape(self._shape)
