"""The torch twin of `pm_agents.network`, with a critic beside it."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from gymnasium.spaces import Discrete
from stable_baselines3.common.policies import BasePolicy
from torch import nn

from pm_agents.network import Architecture, Network
from pm_env import Batch, InputError
from pm_env.core import Game
from pm_env.jit import Rows
from pm_train.config import Config, trunk_fields
from pm_train.ppo.encoding import Encoded, encode, selection
from pm_train.ppo.optimizer import MuonAdam

# Finite, so that an illegal action's zero probability times its logarithm is zero.
_ILLEGAL = -1e30


class Perceptron(nn.ModuleList):
    def __init__(self, widths: Sequence[int], last_gain: float) -> None:
        layers = [nn.Linear(inputs, outputs) for inputs, outputs in pairwise(widths)]
        for layer in layers:
            nn.init.orthogonal_(layer.weight, last_gain if layer is layers[-1] else 2**0.5)
            nn.init.zeros_(layer.bias)
        super().__init__(layers)

    def forward(self, values: torch.Tensor, context: torch.Tensor | None = None) -> torch.Tensor:
        for depth, layer in enumerate(self):
            values = layer(values.relu_() if depth else values)
            if depth == 0 and context is not None:
                values = values.add_(context)
        return values


class Actor(nn.Module):
    def __init__(self, game: Game, architecture: Architecture) -> None:
        super().__init__()
        self.game, self.architecture = architecture.fitted(game), architecture
        self._observed = selection(self.game.observation.columns(architecture.observation))
        self._described = selection(self.game.move_features.columns(architecture.move_features))
        self.trunk = Perceptron(architecture.trunk, last_gain=0.5)
        self.scorer = Perceptron(architecture.scorer, last_gain=0.01)

    def forward(self, encoded: Encoded) -> torch.Tensor:
        """Logits as (positions, actions), which are hugely negative for illegal actions."""
        context = self.trunk(encoded.observations[:, self._observed])
        features = encoded.features[:, self._described]
        scores = self.scorer(features, context.index_select(0, encoded.owners))
        rows, actions = len(context), self.game.action_count
        logits = torch.full(((rows + 1) * actions,), _ILLEGAL, device=context.device)
        return logits.scatter(0, encoded.cells, scores.flatten().float()).view(-1, actions)[:rows]

    def to_network(self) -> Network:
        tensors = {name: weight.detach().cpu().numpy() for name, weight in self.named_parameters()}
        return Network(self.game, self.architecture, tensors)

    def load_network(self, network: Network) -> None:
        self.load_state_dict(
            {name: torch.tensor(network.tensors[name]) for name in self.state_dict()}
        )


class MoveScoringPolicy(BasePolicy):
    """An actor that sees a view, and a critic that may see everything."""

    def __init__(
        self, game: Game, architecture: Architecture, config: Config, device: torch.device
    ) -> None:
        super().__init__(game.observation.space(), Discrete(game.action_count))
        self._reveal = config.critic_sees_hidden
        self._bfloat16 = _has_bfloat16(device) if config.bfloat16 is None else config.bfloat16
        everything = np.arange(game.observation.size + game.hidden.size)
        columns = everything if self._reveal else game.observation.columns(trunk_fields(game))
        self._judged = selection(columns)
        self.actor = Actor(game, architecture)
        self.critic = Perceptron([len(columns), *config.critic, game.players], last_gain=0.1)
        self.optimizer = MuonAdam(self.parameters(), config.learning_rate, self._bfloat16)

    def forward(self, batch: Batch, rows: Rows | None = None) -> tuple[torch.Tensor, torch.Tensor]:
        """Logits as (rows, actions), and values as (rows, players) from the mover on."""
        encoded = encode(batch.inputs(rows, game=self.actor.game), self.device)
        seen = torch.from_numpy(batch.state(rows)) if self._reveal else encoded.observations
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self._bfloat16):
            return self.actor(encoded), self.critic(seen.to(self.device)[:, self._judged]).float()

    def _predict(self, observation: Any, deterministic: bool = False) -> torch.Tensor:
        raise InputError("this policy reads a batch, and not an observation alone")


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
