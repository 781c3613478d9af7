"""Records: structs that are declared once, for NumPy, for compiled code and for mypy.

A subclass lists its fields as annotations, and an array's shape follows its type:

    class State(Record):
        leader: Int8
        hands: Annotated[Int8s, 4, "kinds"]

`State.dtype(kinds=15)` is then its NumPy dtype. Compiled code reads an element of such an array as
`state.leader`, and so does Python, through `State(array)`.
"""

from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, ClassVar, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

Int8 = Annotated[int, np.int8]
Int8s = Annotated[NDArray[np.int8], np.int8]
Int16s = Annotated[NDArray[np.int16], np.int16]
Int32s = Annotated[NDArray[np.int32], np.int32]
UInt32s = Annotated[NDArray[np.uint32], np.uint32]
Float32s = Annotated[NDArray[np.float32], np.float32]
Float64s = Annotated[NDArray[np.float64], np.float64]

_DEFAULT_TYPES: dict[object, type[np.generic]] = {int: np.int32, bool: np.bool_}


class Record:
    """Python's way into the first record of an array. Setting a field changes the array."""

    _fields: ClassVar[dict[str, tuple[Any, tuple[int | str, ...]]]]

    def __init__(self, array: Any) -> None:
        self._record = array[0]

    def __init_subclass__(cls) -> None:
        cls._fields = {}
        for name, hint in get_type_hints(cls, include_extras=True).items():
            python_type, *notes = get_args(hint) if get_origin(hint) is Annotated else [hint]
            stated = [note for note in notes if isinstance(note, type)]
            if stated:
                shape = tuple(notes[notes.index(stated[0]) + 1 :])
                cls._fields[name] = stated[0], shape
            elif python_type in _DEFAULT_TYPES:
                cls._fields[name] = _DEFAULT_TYPES[python_type], ()
            else:
                continue
            setattr(cls, name, _accessor(name, python_type if python_type in (int, bool) else None))

    @classmethod
    @cache
    def dtype(cls, **parts: int | np.dtype[np.void]) -> np.dtype[np.void]:
        """`parts` gives each size that a shape names, and the dtype of each `np.void` field."""
        fields: list[Any] = [
            (name, parts[name] if kind is np.void else kind, [parts.get(str(n), n) for n in shape])
            for name, (kind, shape) in cls._fields.items()
        ]
        return np.dtype([(name, kind, tuple(shape)) for name, kind, shape in fields], align=True)


def _accessor(name: str, convert: Callable[[Any], Any] | None) -> property:
    def read(self: Record) -> Any:
        return convert(self._record[name]) if convert else self._record[name]

    def write(self: Record, value: Any) -> None:
        self._record[name] = value

    return property(read, write)
