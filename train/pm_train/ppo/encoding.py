"""A batch's inputs as the tensors that the policy and the critic read."""

from typing import Annotated, NamedTuple

import numpy as np
import torch

from pm_env import Inputs
from pm_env.jit import Floats, Ints

# Torch prepares a matrix routine for each new shape, so the moves come in round numbers.
_MOVES_PER_BLOCK = 512


class Encoded(NamedTuple):
    """Positions, and a flat list of all their legal moves."""

    observations: Annotated[torch.Tensor, "(positions, features)"]
    features: Annotated[torch.Tensor, "(moves, features)"]
    owners: Annotated[torch.Tensor, "(moves,): each move's position"]
    cells: Annotated[torch.Tensor, "(moves,): its place among (positions + 1) × actions logits"]
    beliefs: Annotated[torch.Tensor, "(positions, beliefs), of which there may be none"]


class Evidence(NamedTuple):
    """Positions, and a flat list of all the moves that their opponents have made."""

    observations: Annotated[torch.Tensor, "(positions, features)"]
    prior: Annotated[torch.Tensor, "(positions, beliefs), as log odds"]
    remembers_cards: Annotated[torch.Tensor, "(positions,): if not, the prior stands"]
    features: Annotated[torch.Tensor, "(clues, features)"]
    owners: Annotated[torch.Tensor, "(clues,): its place among (positions + 1) × opponents"]


def encode(inputs: Inputs, device: torch.device, beliefs: Floats | None = None) -> Encoded:
    if beliefs is None or not beliefs.size:
        moves, beliefs = inputs.legal_moves(_MOVES_PER_BLOCK), np.zeros((len(inputs), 0), "f4")
    else:
        shaped = beliefs.reshape(len(inputs), *inputs.game.belief_shape)
        moves = inputs.believed_moves(shaped, _MOVES_PER_BLOCK)
    # Padding is scored as a move of the last position, and then lands in a spare row of logits.
    owners = np.minimum(moves.rows, len(inputs) - 1)
    cells = moves.rows * inputs.game.action_count + moves.actions
    arrays = (inputs.observation, moves.features, owners, cells, beliefs)
    return Encoded(*(torch.from_numpy(array).to(device) for array in arrays))


def gather_evidence(inputs: Inputs, device: torch.device) -> Evidence:
    clues = inputs.clues(_MOVES_PER_BLOCK)
    owners = clues.rows * (inputs.game.players - 1) + clues.opponents
    prior = inputs.prior.reshape(len(inputs), -1)
    # Torch's own `logit` is very slow on zeros.
    with np.errstate(divide="ignore"):
        log_odds = np.log(prior / (1 - prior))
    arrays = (inputs.observation, log_odds, inputs.remembers_cards, clues.features, owners)
    return Evidence(*(torch.from_numpy(array).to(device) for array in arrays))


def selection(columns: Ints) -> slice | list[int]:
    """Columns as an index, which copies nothing if they are the first ones."""
    first_ones = np.array_equal(columns, np.arange(len(columns)))
    return slice(len(columns)) if first_ones else columns.tolist()
