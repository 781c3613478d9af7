"""What a game's module here provides: its inputs, its rules and its encoders, as tensors."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from importlib.util import find_spec
from math import prod
from typing import NamedTuple

import numpy as np

from pm_env import InputError
from pm_env.core import Game, Layout
from pm_env.io import Json
from pm_train.onnx_export.tensor import Tensor, concatenate, given, inputs_read


class Input(NamedTuple):
    """One int32 input. Its shape leaves out the batch."""

    name: str
    shape: tuple[int, ...]
    meaning: str
    # What fills a list that is shorter than the last axis.
    padding: int | None = None
    # The first format that has it.
    since: int = 1

    def described(self) -> Json:
        return {key: value for key, value in self._asdict().items() if key != "since"}


SEAT = Input("seat", (), "The seat to move, counted from 0")


class Encoding(NamedTuple):
    """A position as a graph sees it. Fields have the names that the game's `Field` tables give."""

    inputs: list[Input]
    # What each action does, in words.
    actions: list[str]
    # (batch): 1 if the position could arise, and has a move to make.
    possible: Tensor
    # (batch, actions): 1 for a legal action.
    legal: Tensor
    # Each number that describes a move, as (batch, actions), by its meaning.
    moves: Mapping[str, Tensor]
    # (batch, *shape) for each field of the observation.
    observation: Mapping[str, Tensor]
    # (batch, actions or 1, *shape) for each field of a move's features.
    move_features: Mapping[str, Tensor]
    # (batch, turns, features)
    history: Tensor
    # The inputs that a file has only if its policy needs them, each with its own `possible`.
    optional: Sequence[tuple[Input, Tensor]] = ()

    def for_reading(self, tensors: Sequence[Tensor]) -> "Encoding":
        """With the optional inputs on which these tensors depend."""
        read, inputs, possible = inputs_read(tensors), list(self.inputs), self.possible
        for each, fits in self.optional:
            if each.name in read:
                inputs.append(each)
                possible &= fits
        return self._replace(inputs=inputs, possible=possible, optional=())

    def playable(self) -> Tensor:
        """(batch, actions): 1 for a legal action of a possible position."""
        return self.legal & self.possible[:, None]


def encoding_of(game: Game) -> Encoding:
    module = f"{__package__}.{game.name}"
    if find_spec(module) is None:
        raise InputError(f"{game.title} has no ONNX encoder: serve the bot with `pm-env bot`")
    encoding: Encoding = import_module(module).encode(game)
    return encoding


def seats_from_mover(players: int) -> Tensor:
    """(batch, players): the seats clockwise from the one to move."""
    return (given(SEAT.name)[:, None] + np.arange(players)) % players


def from_mover(by_seat: Tensor, players: int) -> Tensor:
    """Turn (batch, players, n) so that the seat to move comes first."""
    return seats_from_mover(players).one_hot(np.arange(players)) @ by_seat


def observation_vector(encoding: Encoding, layout: Layout, names: Sequence[str]) -> Tensor:
    """(batch, size): these fields of the observation."""
    return concatenate(
        [encoding.observation[name].reshape(prod(layout.shapes[name])) for name in names]
    )


def move_vectors(encoding: Encoding, layout: Layout, names: Sequence[str]) -> Tensor:
    """(batch, actions, size): these features of every action."""
    parts = []
    for name in names:
        zeros = encoding.legal * 0
        for _ in layout.shapes[name]:
            zeros = zeros[..., None]
        field = encoding.move_features[name] + zeros
        parts.append(field.reshape(len(encoding.actions), prod(layout.shapes[name])))
    return concatenate(parts)
