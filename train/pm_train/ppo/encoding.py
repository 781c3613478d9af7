"""A batch's inputs as the tensors that the policy and the critic read."""

from typing import Annotated, NamedTuple

import numpy as np
import torch

from pm_env import Inputs
from pm_env.jit import Ints

# Torch prepares a matrix routine for each new shape, so the moves come in round numbers.
_MOVES_PER_BLOCK = 512


class Encoded(NamedTuple):
    """Positions, and a flat list of all their legal moves."""

    observations: Annotated[torch.Tensor, "(positions, features)"]
    features: Annotated[torch.Tensor, "(moves, features)"]
    owners: Annotated[torch.Tensor, "(moves,): each move's position"]
    cells: Annotated[torch.Tensor, "(moves,): its place among (positions + 1) × actions logits"]


def encode(inputs: Inputs, device: torch.device) -> Encoded:
    moves = inputs.legal_moves(_MOVES_PER_BLOCK)
    # Padding is scored as a move of the last position, and then lands in a spare row of logits.
    owners = np.minimum(moves.rows, len(inputs) - 1)
    cells = moves.rows * inputs.game.action_count + moves.actions
    arrays = (inputs.observation, moves.features, owners, cells)
    return Encoded(*(torch.from_numpy(array).to(device) for array in arrays))


def selection(columns: Ints) -> slice | list[int]:
    """Columns as an index, which copies nothing if they are the first ones."""
    first_ones = np.array_equal(columns, np.arange(len(columns)))
    return slice(len(columns)) if first_ones else columns.tolist()
