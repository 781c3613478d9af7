"""The types of arrays. Each gives a dtype and a number of axes, and its note names the axes."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

# For arithmetic that works on any shape.
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

_One = tuple[int]
_Two = tuple[int, int]
_Three = tuple[int, int, int]

Rows = Annotated[np.ndarray[_One, np.dtype[np.int64]], "(rows,): places in a batch"]
Actions = Annotated[np.ndarray[_One, np.dtype[np.int64]], "(rows,)"]
Seats = Annotated[np.ndarray[_One, np.dtype[np.int64]], "(rows,)"]
Counts = Annotated[np.ndarray[_One, np.dtype[np.int64]], "(rows,)"]
Flags = Annotated[np.ndarray[_One, np.dtype[np.bool_]], "(rows,)"]
Masks = Annotated[np.ndarray[_Two, np.dtype[np.bool_]], "(rows, actions)"]
Logits = Annotated[np.ndarray[_Two, np.dtype[np.float32]], "(rows, actions)"]
Chances = Annotated[np.ndarray[_Two, np.dtype[np.float64]], "(rows, actions)"]
Points = Annotated[np.ndarray[_Two, np.dtype[np.int32]], "(rows, players)"]
Rewards = Annotated[np.ndarray[_Two, np.dtype[np.float32]], "(rows, players)"]
Vector = Annotated[np.ndarray[_One, np.dtype[np.float32]], "(features,)"]
Vectors = Annotated[np.ndarray[_Two, np.dtype[np.float32]], "(rows, features)"]
Sequences = Annotated[np.ndarray[_Three, np.dtype[np.float32]], "(rows, items, features)"]
Pixels = Annotated[np.ndarray[_Three, np.dtype[np.uint8]], "(height, width, RGB)"]

Generator = Annotated[np.ndarray[_One, np.dtype[np.uint64]], "(1,): a random generator's state"]
Generators = Annotated[np.ndarray[_Two, np.dtype[np.uint64]], "(rows, 1)"]
ActionList = Annotated[np.ndarray[_One, np.dtype[np.int16]], "(actions,): room for legal actions"]
ActionLists = Annotated[
    np.ndarray[_Two, np.dtype[np.int16]],
    "(rows, 1 + actions): the number of legal actions, and then those actions, ascending",
]
