"""Turning states into the tensors that the policy and the critic read."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
import torch

from pm_env.compiler import Array, kernel
from pm_env.game import AnyGame, Encoder, Engine, MoveEncoder

# Torch prepares a matrix routine for each new shape, so the moves come in round numbers.
_MOVES_A_BLOCK = 512


class Encoded(NamedTuple):
    """Positions, and a flat list of all their legal moves."""

    # The observation, followed by what is hidden.
    positions: torch.Tensor
    features: torch.Tensor
    # Each move's position, and its place in a (positions + 1, actions) table whose last row is
    # for padding.
    owners: torch.Tensor
    cells: torch.Tensor


class StateEncoder:
    """Each result shares its memory with the next one."""

    def __init__(self, game: AnyGame, most_rows: int, reveal: bool, device: torch.device) -> None:
        self._game, self._reveal, self._device = game, reveal, device
        most_moves = most_rows * game.action_count + _MOVES_A_BLOCK
        width = game.observation.size + game.hidden.size * reveal
        self._positions = np.empty((most_rows, width), np.float32)
        self._features = np.empty((most_moves, game.move_features.size), np.float32)
        self._cells = np.empty(most_moves, np.int64)

    def __call__(self, states: Array, rows: Array) -> Encoded:
        game, positions = self._game, self._positions[: len(rows)]
        moves = _encoder(game.engine, game.encoder, game.move_encoder)(
            game.table, states, rows, game.observation.size, np.empty(game.action_count, np.int16),
            positions, self._features, self._cells,
        )  # fmt: skip
        padded = -(-moves // _MOVES_A_BLOCK) * _MOVES_A_BLOCK
        self._features[moves:padded] = 0
        self._cells[moves:padded] = len(rows) * game.action_count
        cells = self._cells[:padded]
        owners = np.minimum(cells // game.action_count, len(rows) - 1)
        arrays = (positions, self._features[:padded], owners, cells)
        return Encoded(*(torch.from_numpy(array).to(self._device) for array in arrays))


@cache
def _encoder(engine: Engine, encoder: Encoder, move_encoder: MoveEncoder) -> Any:
    @kernel
    def encode(
        table: Array,
        states: Array,
        rows: Array,
        observed: int,
        legal: Array,
        positions: Array,
        features: Array,
        cells: Array,
    ) -> int:
        rules, moves = table[0], 0
        for place, row in enumerate(rows):
            state, position = states[row], positions[place]
            for index in range(len(position)):
                position[index] = 0
            encoder.observe(rules, state, state.to_move, position)
            if len(position) > observed:
                encoder.reveal(rules, state, state.to_move, position[observed:])
            count = engine.legal_actions(rules, state, legal)
            for move in range(count):
                cells[moves + move] = place * len(legal) + legal[move]
                described = features[moves + move]
                for index in range(len(described)):
                    described[index] = 0
            move_encoder.describe_moves(rules, state, legal[:count], features[moves:])
            moves += count
        return moves

    return encode
