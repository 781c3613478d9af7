"""Self-play whose every step has the same shapes, so that a CUDA graph can record it.

Each row makes one move a step, whoever is to make it, and keeps its opponent for the whole run.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from pm_agents import Bot, load
from pm_agents.network import Network
from pm_agents.search import utilities
from pm_env import Batch
from pm_env.core import NO_ACTION, Game, generators, states
from pm_env.envs import Capacities, Capacity, DeviceBatch, Player
from pm_env.jit import Vectors
from pm_train.config import Config
from pm_train.device.players import NetworkPlayer, player_on
from pm_train.device.tensors import TorchDevice
from pm_train.ppo import SelfPlayVecEnv

# Rows start up to this many moves apart. In step, they would all have their longest lists at once.
_MOST_STAGGER = 64


class DeviceSelfPlay(SelfPlayVecEnv):
    """The first rows are the fixed opponents', and the next the pool's."""

    batch: Any

    def __init__(
        self, game: Game, config: Config, opponents: Sequence[Bot], device: TorchDevice
    ) -> None:
        super().__init__(game, config, opponents)
        self.device, size = device, self.num_envs
        rows = self._every_row = device.count_to(size)
        self._learner_seats = rows % game.players
        self._taken = round(size * config.opponent_share) if opponents else 0
        self._pooled = rows[self._taken :][: round((size - self._taken) * config.pool_share)]
        shares = rows[: self._taken].tensor_split(len(opponents)) if opponents else ()
        self._tables: list[tuple[Player, Any]] = [
            (player, share)
            for bot, share in zip(opponents, shares, strict=True)
            if len(share) and (player := player_on(device, bot, game))
        ]
        self._snapshot: NetworkPlayer | None = None

    def reset(self) -> Vectors:
        device, game, size = self.device, self.game, self.num_envs

        def rngs(purpose: str) -> Any:
            return generators(self._seed, purpose, size, self.steps_before)

        dealt = states.new_matches(game, rngs("training"))
        self.batch = DeviceBatch(Batch.holding(game, dealt, skip_forced=True), device)
        self.rngs = device.put(rngs("training choices"))
        self._random = np.random.default_rng(rngs("seating")[0])
        stagger, anyone = min(game.sizes["turns"], _MOST_STAGGER), load("random")
        for move in range(stagger):
            actions: Any = anyone.choose(self.batch, self._every_row, self.rngs)
            self.batch.play(actions.where(self._every_row % stagger > move, NO_ACTION))
            self.batch.deal()
        self.batch.capacities = Capacities(Capacity(device, 0), Capacity(device, 0))
        inputs = self.batch.inputs()
        inputs.legal_moves()
        if game.clues.size:
            inputs.clues()
        self.make_room()
        self._utility = self._utility_now()
        return device.get(inputs.observation)

    def make_room(self) -> bool:
        """Lengthen the lists of moves and clues that have overflowed, and say if any had."""
        grown = [capacity.grow() for capacity in self.batch.capacities]
        return any(grown)

    def draw_snapshot(self) -> bool:
        """Seat a past self in all of the pool's rows, and say if they had none before."""
        if not (self.pool and len(self._pooled)):
            return False
        past: Network = self.pool[self._random.integers(len(self.pool))]
        if self._snapshot:
            self._snapshot.actor.load_network(past)
            return False
        self._snapshot = NetworkPlayer(past, self.game.as_played_by(past.game), 1.0, self.device)
        self._tables.append((self._snapshot, self._pooled))
        self._taken += len(self._pooled)
        return True

    def learner_is_due(self) -> Tensor:
        due: Tensor = (self._every_row >= self._taken) | (self.batch.to_move == self._learner_seats)
        return due

    def move(self, proposed: Tensor, due: Tensor) -> tuple[Tensor, Tensor]:
        """Play the learner's actions where it is due, and else the opponents'. See `advance`."""
        batch, replies = self.batch, proposed.clone()
        for player, rows in self._tables:
            replies[rows] = torch.as_tensor(player.choose(batch, rows, self.rngs))
        batch.play(proposed.where(due, replies))
        rewards, dones = (self._utility_now() - self._utility).float(), batch.finished
        batch.deal()
        self._utility.copy_(self._utility_now())
        return rewards, dones

    def _utility_now(self) -> Tensor:
        return torch.as_tensor(utilities(self.batch, self._config.win_weight))
