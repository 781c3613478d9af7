"""Tables of named fields: the one source of a vector's space, offsets, docs and exporters."""

from collections.abc import Iterable, Mapping, Sequence
from math import prod
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from gymnasium.spaces import Box

from pm_env.jit import Floats, Ints, compiled


class Field(NamedTuple):
    """A run of numbers from `low` to 1. Its shape names sizes that the rules decide.

    A name keeps its meaning for good, because bot files refer to it. Environments have the field
    from version `since` on.
    """

    name: str
    shape: tuple[str, ...]
    meaning: str
    low: float = 0.0
    since: int = 0


class Offsets:
    """Where each field starts, as compiled code finds it: `out[at.hand + kind]`."""

    if TYPE_CHECKING:

        def __getattr__(self, field: str) -> int: ...

    @staticmethod
    def dtype(fields: Iterable[Field]) -> np.dtype[np.void]:
        return np.dtype([(field.name, np.uint16) for field in fields], align=True)


@compiled
def squash(value: float, scale: float) -> float:
    """Map any number into -1 to 1, finest near zero."""
    return value / (abs(value) + scale)


class Layout:
    """The fields of one version, laid end to end for one set of rules."""

    def __init__(self, fields: Sequence[Field], sizes: Mapping[str, int], version: int = 0) -> None:
        self.fields = tuple(field for field in fields if field.since <= version)
        self.shapes = {f.name: tuple(sizes[axis] for axis in f.shape) for f in self.fields}
        self.slices: dict[str, slice] = {}
        self.size = 0
        for name, shape in self.shapes.items():
            self.slices[name] = slice(self.size, self.size + prod(shape))
            self.size += prod(shape)

    def space(self) -> "Box[np.float32]":
        low = np.zeros(self.size, np.float32)
        for field in self.fields:
            low[self.slices[field.name]] = field.low
        return Box(low, np.ones_like(low), dtype=np.float32)

    def split(self, vector: Floats) -> dict[str, Floats]:
        """The fields of a vector, or of a batch of them, by name and in shape."""
        return {
            name: vector[..., where].reshape(vector.shape[:-1] + self.shapes[name])
            for name, where in self.slices.items()
        }

    def columns(self, names: Iterable[str]) -> Ints:
        """The place of every number of these fields, in their order."""
        places = np.arange(self.size)
        return np.concatenate([places[:0], *(places[self.slices[name]] for name in names)])
