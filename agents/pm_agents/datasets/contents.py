"""What a dataset holds: its arrays, and the metadata that describes them."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from pm_env.core import Game, Layout
from pm_env.io import Json, Schema, one_of, readable_up_to

FORMAT = "pm-env dataset"
FORMAT_VERSION = 1
OPTIONAL_INPUTS = ("move_features", "history", "state")

Arrays = dict[str, NDArray[Any]]
_Count = Annotated[int, Field(ge=0)]


class Metadata(Schema):
    format: Literal["pm-env dataset"]
    format_version: Annotated[int, readable_up_to(FORMAT_VERSION)]
    game: str
    players: int
    rules: Json
    version: int
    bots: list[str]
    reward: str
    seed: int
    skip_forced: bool
    inputs: list[Annotated[str, one_of("input", OPTIONAL_INPUTS)]]
    complete: bool
    matches: _Count
    episodes: _Count
    moves: _Count
    legal_moves: _Count
    fields: dict[str, list[Json]]


class Column(NamedTuple):
    """The type of an array, and the shape of one of its rows."""

    dtype: np.dtype[Any]
    row: tuple[int, ...] = ()

    def shape(self, name: str, metadata: Metadata) -> tuple[int, ...]:
        return (metadata.legal_moves if name == "move_features" else metadata.moves, *self.row)


def columns_of(game: Game, inputs: Sequence[str]) -> dict[str, Column]:
    # Little-endian, so that a file is the same on any machine.
    real, whole, flag = np.dtype("<f4"), np.dtype("<i8"), np.dtype(np.bool_)
    optional = {
        "move_features": Column(real, (game.move_features.size,)),
        "history": Column(real, (game.sizes["turns"], game.history.size)),
        "state": Column(real, (game.observation.size + game.hidden.size,)),
    }
    return {
        "observation": Column(real, (game.observation.size,)),
        "action_mask": Column(flag, (game.action_count,)),
        "action": Column(whole),
        "probabilities": Column(real, (game.action_count,)),
        "reward": Column(real),
        "returns": Column(real),
        "done": Column(flag),
        **dict.fromkeys(("bot", "seat", "match", "game", "step"), Column(whole)),
        **{name: optional[name] for name in inputs},
    }


def fields_of(game: Game, inputs: Sequence[str]) -> dict[str, list[Json]]:
    """Where each named field lies along the last axis of each input."""
    layouts = {
        "observation": _places(game.observation),
        "move_features": _places(game.move_features),
        "history": _places(game.history),
        "state": _places(game.observation) + _places(game.hidden, game.observation.size),
    }
    return {name: layouts[name] for name in ("observation", *inputs)}


def _places(layout: Layout, offset: int = 0) -> list[Json]:
    return [
        {
            "name": name,
            "start": offset + where.start,
            "stop": offset + where.stop,
            "shape": list(layout.shapes[name]),
        }
        for name, where in layout.slices.items()
    ]
