"""The torch twin of `pm_agents.network`."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import nn

from pm_agents.network import MOST_EVIDENCE, Architecture, Network
from pm_env import Inputs
from pm_env.core import Game
from pm_env.jit import PROCESSOR
from pm_train.ppo.encoding import Columns, Encoded, Evidence, encode, gather_evidence

# Finite, so that an illegal action's zero probability times its logarithm is zero.
ILLEGAL = -1e30


class Perceptron(nn.ModuleList):
    def __init__(self, widths: Sequence[int], last_gain: float, tanh: bool = False) -> None:
        layers = [nn.Linear(inputs, outputs) for inputs, outputs in pairwise(widths)]
        for layer in layers:
            nn.init.orthogonal_(layer.weight, last_gain if layer is layers[-1] else 2**0.5)
            nn.init.zeros_(layer.bias)
        super().__init__(layers)
        self.activated = torch.tanh if tanh else torch.relu_

    def forward(self, values: torch.Tensor, context: torch.Tensor | None = None) -> torch.Tensor:
        for depth, layer in enumerate(self):
            values = layer(self.activated(values) if depth else values)
            if depth == 0 and context is not None:
                values = values.add_(context)
        return values


class Actor(nn.Module):
    def __init__(self, game: Game, architecture: Architecture) -> None:
        super().__init__()
        self.game, self.architecture = architecture.fitted(game), architecture
        self._observed = Columns(self.game.observation.columns(architecture.observation))
        moves, believed = self.game.move_features, self.game.believed.columns(architecture.believed)
        self._described = Columns(
            np.concatenate([moves.columns(architecture.move_features), moves.size + believed])
        )
        self._noticed = Columns(self.game.clues.columns(architecture.clues))
        tanh = architecture.activation == "tanh"
        self.trunk = Perceptron(architecture.trunk, 0.5, tanh)
        self.scorer = Perceptron(architecture.scorer, 0.01, tanh)
        self.clue_reader = Perceptron(architecture.clue_reader, 0.5, tanh)
        self.hand_reader = Perceptron(architecture.hand_reader, 0.01, tanh)

    def forward(self, encoded: Encoded) -> torch.Tensor:
        """Logits as (positions, actions), which are hugely negative for illegal actions."""
        seen = torch.cat([self._observed(encoded.observations), encoded.beliefs], dim=1)
        context = self.trunk(seen)
        features = self._described(encoded.features)
        scores = self.scorer(features, context.index_select(0, encoded.owners))
        rows, actions = len(context), self.game.action_count
        logits = torch.full(((rows + 1) * actions,), ILLEGAL, device=context.device)
        return logits.scatter(0, encoded.cells, scores.flatten().float()).view(-1, actions)[:rows]

    def log_odds(self, evidence: Evidence) -> torch.Tensor:
        """Of each belief. They are infinite where the prior is certain."""
        read = self.clue_reader.activated(
            self.clue_reader(self._noticed(evidence.features))
        ).float()
        rows, opponents = len(evidence.prior), self.game.players - 1
        sums = read.new_zeros((rows + 1) * opponents, read.shape[1])
        sums = sums.index_add_(0, evidence.owners, read).view(rows + 1, -1)[:rows]
        seen = torch.cat([self._observed(evidence.observations), sums], dim=1)
        found: torch.Tensor = self.hand_reader(seen).float().clamp(-MOST_EVIDENCE, MOST_EVIDENCE)
        return found * evidence.remembers_cards[:, None] + evidence.prior

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    @torch.no_grad()
    def beliefs(self, inputs: Inputs) -> torch.Tensor:
        """As (rows, beliefs). They stop the policy's gradient."""
        if not self.architecture.hand_reader:
            return torch.zeros(len(inputs), 0, device=self.device)
        beliefs = self.log_odds(gather_evidence(inputs, self.device)).sigmoid()
        # A GPU is not stopped to ask: its trainer checks each rollout.
        if inputs.device is PROCESSOR and not beliefs.isfinite().all():
            raise FloatingPointError
        return beliefs

    @torch.no_grad()
    def logits(self, inputs: Inputs) -> torch.Tensor:
        """The network as a policy."""
        logits: torch.Tensor = (
            self(encode(inputs, self.device, self.beliefs(inputs)))
            if self.architecture.scorer
            else self.trunk(self._observed(torch.as_tensor(inputs.observation))).float()
        )
        return logits

    def to_network(self) -> Network:
        tensors = {name: weight.detach().cpu().numpy() for name, weight in self.named_parameters()}
        return Network(self.game, self.architecture, tensors)

    def load_network(self, network: Network) -> None:
        self.load_state_dict(
            {name: torch.tensor(network.tensors[name]) for name in self.state_dict()}
        )
