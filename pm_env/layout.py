"""Tables of named fields: the one source of a vector's space, offsets, docs and exporters."""

from collections.abc import Mapping, Sequence
from math import prod
from typing import NamedTuple

import numpy as np
from gymnasium.spaces import Box

from pm_env.compiler import Array, compiled


class Field(NamedTuple):
    """A run of numbers from `low` to 1. Its shape names sizes that the rules decide."""

    name: str
    shape: tuple[str, ...]
    meaning: str
    low: float = 0.0


def offsets_dtype(*tables: Sequence[Field]) -> np.dtype[np.void]:
    """The record through which compiled code finds each field: `out[at.hand + kind]`."""
    return np.dtype([(field.name, np.uint16) for table in tables for field in table], align=True)


@compiled
def squash(value: float, scale: float) -> float:
    """Map any number into -1 to 1, finest near zero."""
    return value / (abs(value) + scale)


class Layout:
    """A table of fields, laid end to end for one set of rules."""

    def __init__(self, fields: Sequence[Field], sizes: Mapping[str, int]) -> None:
        self.fields = tuple(fields)
        self.shapes = {field.name: tuple(sizes[axis] for axis in field.shape) for field in fields}
        self.slices: dict[str, slice] = {}
        self.size = 0
        for name, shape in self.shapes.items():
            self.slices[name] = slice(self.size, self.size + prod(shape))
            self.size += prod(shape)

    def space(self) -> Box:
        low = np.zeros(self.size, np.float32)
        for field in self.fields:
            low[self.slices[field.name]] = field.low
        return Box(low, np.ones_like(low), dtype=np.float32)

    def split(self, vector: Array) -> dict[str, Array]:
        """The fields of a vector, or of a batch of them, by name and in shape."""
        return {
            name: vector[..., where].reshape(vector.shape[:-1] + self.shapes[name])
            for name, where in self.slices.items()
        }
