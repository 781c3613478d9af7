"""What self-play gathers between updates, and the returns that follow from it.

A row's consecutive steps belong to different seats, so rewards, values and returns have an entry
for each seat, and a move's advantage is its mover's.
"""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np
import torch

from pm_env import Batch
from pm_env.jit import Actions, Bools, Flags, Floats, Ints, Seats
from pm_train.config import Config


class Step(NamedTuple):
    """One move in every row."""

    # Kept as a batch, which is far smaller than its encoding.
    positions: Batch
    actions: Actions
    log_probs: Annotated[Floats, "(rows,)"]
    values: Annotated[Floats, "(rows, players), from the mover on"]
    rewards: Annotated[Floats, "(rows, players), by seat"]
    dones: Flags
    beliefs: Annotated[Floats, "(rows, beliefs)"]


class Rollout(NamedTuple):
    """Every step's rows, end to end. Values and returns start with the mover."""

    positions: Batch
    actions: Annotated[torch.Tensor, "(samples,)"]
    log_probs: Annotated[torch.Tensor, "(samples,)"]
    values: Annotated[torch.Tensor, "(samples, players)"]
    returns: Annotated[torch.Tensor, "(samples, players)"]
    beliefs: Annotated[Floats, "(samples, beliefs), as they were when the move was chosen"]


def finish_rollout(
    steps: Sequence[Step],
    last_values: Floats,
    last_movers: Seats,
    config: Config,
    device: torch.device,
) -> Rollout:
    positions, actions, log_probs, values, rewards, dones, beliefs = zip(*steps, strict=True)
    movers = np.stack([*(batch.to_move for batch in positions), last_movers])
    returns = seat_returns(
        np.stack(rewards), np.stack([*values, last_values]), movers, np.stack(dones),
        config.gamma, config.gae_lambda,
    )  # fmt: skip
    columns = (np.concatenate(column) for column in (actions, log_probs, values, returns))
    taken, chances, guessed, actual = (torch.from_numpy(column).to(device) for column in columns)
    return Rollout(Batch.join(*positions), taken, chances, guessed, actual, np.concatenate(beliefs))


def seat_returns(
    rewards: Floats, values: Floats, movers: Ints, dones: Bools, gamma: float, gae_lambda: float
) -> Floats:
    """Generalised advantage estimation, for all seats at once.

    The first axis is the step. `values` and `movers` have one more, for where the rollout ended.
    """
    by_seat = _from_seat(values, -movers)
    advantages = np.zeros_like(by_seat)
    for step in reversed(range(len(rewards))):
        discount = gamma * ~dones[step, :, None]
        future = by_seat[step + 1] + gae_lambda * advantages[step + 1]
        advantages[step] = rewards[step] + discount * future - by_seat[step]
    return _from_seat(advantages + by_seat, movers)[:-1]


def _from_seat(by_seat: Floats, first: Ints) -> Floats:
    players = by_seat.shape[-1]
    return np.take_along_axis(by_seat, (np.arange(players) + first[..., None]) % players, axis=-1)
