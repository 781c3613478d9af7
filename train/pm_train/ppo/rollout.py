"""What self-play gathers between updates, and the returns that follow from it.

A row's consecutive steps belong to different seats, so rewards, values and returns have an entry
for each seat, and a move's advantage is its mover's.
"""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import torch
from torch import Tensor

from pm_env import Batch
from pm_env.jit import Actions, Flags, Floats, Seats
from pm_train.config import Config


class Step(NamedTuple):
    """One move in every row."""

    # Kept as a batch, which is far smaller than its encoding.
    positions: Batch
    actions: Actions | Tensor
    log_probs: Annotated[Floats | Tensor, "(rows,)"]
    values: Annotated[Floats | Tensor, "(rows, players), from the mover on"]
    rewards: Annotated[Floats | Tensor, "(rows, players), by seat"]
    dones: Flags | Tensor
    beliefs: Annotated[Tensor, "(rows, beliefs)"]
    # Where the learner chose the move. On a device, the opponents' moves are steps too.
    chosen: Flags | Tensor


class Rollout(NamedTuple):
    """Every step's rows, end to end. Values and returns start with the mover."""

    positions: Batch
    actions: Annotated[Tensor, "(samples,)"]
    log_probs: Annotated[Tensor, "(samples,)"]
    values: Annotated[Tensor, "(samples, players)"]
    returns: Annotated[Tensor, "(samples, players)"]
    beliefs: Annotated[Tensor, "(samples, beliefs), as they were when the move was chosen"]
    chosen: Annotated[Tensor, "(samples,)"]


def finish_rollout(
    steps: Sequence[Step], last_values: Tensor, last_movers: Seats, config: Config
) -> Rollout:
    def stacked(column: Sequence[object]) -> Tensor:
        return torch.stack([torch.as_tensor(each, device=last_values.device) for each in column])

    positions, *columns = zip(*steps, strict=True)
    actions, log_probs, values, rewards, dones, beliefs, chosen = map(stacked, columns)
    movers = stacked([*(batch.to_move for batch in positions), last_movers])
    every_value = torch.cat([values, last_values[None]])
    returns = seat_returns(rewards, every_value, movers, dones, config.gamma, config.gae_lambda)
    kept = (actions, log_probs, values, returns, beliefs, chosen)
    return Rollout(positions[0].join(*positions[1:]), *(each.flatten(0, 1) for each in kept))


def seat_returns(
    rewards: Tensor, values: Tensor, movers: Tensor, dones: Tensor, gamma: float, gae_lambda: float
) -> Tensor:
    """Generalised advantage estimation, for all seats at once.

    The first axis is the step. `values` and `movers` have one more, for where the rollout ended.
    """
    by_seat, discounts = _from_seat(values, -movers), gamma * ~dones[..., None]
    advantages = torch.zeros_like(by_seat)
    for step in reversed(range(len(rewards))):
        future = by_seat[step + 1] + gae_lambda * advantages[step + 1]
        advantages[step] = rewards[step] + discounts[step] * future - by_seat[step]
    return _from_seat(advantages + by_seat, movers)[:-1]


def _from_seat(by_seat: Tensor, first: Tensor) -> Tensor:
    players = by_seat.shape[-1]
    seats = torch.arange(players, device=first.device)
    return by_seat.gather(-1, (seats + first[..., None]) % players)
