"""The torch twin of `pm_agents.network`, with a critic beside it."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from gymnasium.spaces import Discrete
from stable_baselines3.common.policies import BasePolicy
from torch import nn

from pm_agents.network import MOST_EVIDENCE, Architecture, Network
from pm_env import Batch, InputError
from pm_env.core import Game
from pm_env.jit import Floats, Rows
from pm_train.config import Config, trunk_fields
from pm_train.ppo.encoding import Encoded, Evidence, encode, gather_evidence, selection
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
        moves, believed = self.game.move_features, self.game.believed.columns(architecture.believed)
        self._described = selection(
            np.concatenate([moves.columns(architecture.move_features), moves.size + believed])
        )
        self._noticed = selection(self.game.clues.columns(architecture.clues))
        self.trunk = Perceptron(architecture.trunk, last_gain=0.5)
        self.scorer = Perceptron(architecture.scorer, last_gain=0.01)
        self.clue_reader = Perceptron(architecture.clue_reader, last_gain=0.5)
        self.hand_reader = Perceptron(architecture.hand_reader, last_gain=0.01)

    def forward(self, encoded: Encoded) -> torch.Tensor:
        """Logits as (positions, actions), which are hugely negative for illegal actions."""
        seen = torch.cat([encoded.observations[:, self._observed], encoded.beliefs], dim=1)
        context = self.trunk(seen)
        features = encoded.features[:, self._described]
        scores = self.scorer(features, context.index_select(0, encoded.owners))
        rows, actions = len(context), self.game.action_count
        logits = torch.full(((rows + 1) * actions,), _ILLEGAL, device=context.device)
        return logits.scatter(0, encoded.cells, scores.flatten().float()).view(-1, actions)[:rows]

    def log_odds(self, evidence: Evidence) -> torch.Tensor:
        """Of each belief. They are infinite where the prior is certain."""
        read = self.clue_reader(evidence.features[:, self._noticed]).relu_().float()
        rows, opponents = len(evidence.prior), self.game.players - 1
        sums = read.new_zeros((rows + 1) * opponents, read.shape[1])
        sums = sums.index_add_(0, evidence.owners, read).view(rows + 1, -1)[:rows]
        seen = torch.cat([evidence.observations[:, self._observed], sums], dim=1)
        found: torch.Tensor = self.hand_reader(seen).float().clamp(-MOST_EVIDENCE, MOST_EVIDENCE)
        return found * evidence.remembers_cards[:, None] + evidence.prior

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
        self._reveal, self._config = config.critic_sees_hidden, config
        self._bfloat16 = _has_bfloat16(device) if config.bfloat16 is None else config.bfloat16
        everything = np.arange(game.observation.size + game.hidden.size)
        columns = everything if self._reveal else game.observation.columns(trunk_fields(game))
        self._judged = selection(columns)
        self.actor = Actor(game, architecture)
        self.critic = Perceptron([len(columns), *config.critic, game.players], last_gain=0.1)
        self.optimizer = MuonAdam(self.parameters(), config.learning_rate, self._bfloat16)

    def forward(
        self, batch: Batch, rows: Rows | None = None, beliefs: Floats | None = None
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Logits as (rows, actions), and values as (rows, players) from the mover on."""
        beliefs = self.beliefs(batch, rows) if beliefs is None else beliefs
        encoded = encode(batch.inputs(rows, game=self.actor.game), self.device, beliefs)
        with self._precision():
            return self.actor(encoded), self.values(batch, rows, encoded.observations)

    def values(
        self, batch: Batch, rows: Rows | None = None, observations: torch.Tensor | None = None
    ) -> torch.Tensor:
        if self._reveal or observations is None:
            observations = torch.from_numpy(batch.state(rows)).to(self.device)
        with self._precision():
            values: torch.Tensor = self.critic(observations[:, self._judged])
        return values.float()

    @property
    def reads_hands(self) -> bool:
        return bool(self.actor.architecture.hand_reader)

    @torch.no_grad()
    def beliefs(self, batch: Batch, rows: Rows | None = None) -> Floats:
        """As (rows, beliefs). Being plain numbers, they stop the policy's gradient."""
        if not self.reads_hands:
            return np.zeros((len(batch.rows(rows)), 0), np.float32)
        beliefs: Floats = self._log_odds(batch, rows).sigmoid().cpu().numpy()
        if not np.isfinite(beliefs).all():
            raise FloatingPointError
        return beliefs

    def belief_loss(self, batch: Batch, rows: Rows) -> torch.Tensor:
        """The cross-entropy of a belief with the true hands. A certain one counts as 0."""
        log_odds = self._log_odds(batch, rows)
        truth = torch.from_numpy(batch.holdings(rows)).flatten(1).to(self.device)
        # Binary cross-entropy, in the form that stays finite for infinite log odds.
        return nn.functional.softplus(log_odds * (1 - 2 * truth)).mean()

    def start_from(self, network: Network) -> None:
        """Take the network's weights, and its critic's if that one judges as ours is to."""
        self.actor.load_network(network)
        ours, theirs = self.to_network().architecture, network.architecture
        if ours.critic and ours == theirs:
            names = self.critic.state_dict()
            self.critic.load_state_dict(
                {name: torch.tensor(network.tensors[f"critic.{name}"]) for name in names}
            )

    def to_network(self) -> Network:
        """The actor, with the critic if a bot file can say what that reads."""
        network, game = self.actor.to_network(), self.actor.game
        architecture, config = network.architecture, self._config
        if not self._reveal or architecture.observation != list(game.changed(0).observation.slices):
            return network
        critic = {
            "revealed": list(game.hidden.slices),
            "critic": [game.observation.size + game.hidden.size, *config.critic, game.players],
            "win_weight": config.win_weight,
        }
        tensors = {
            name: weight.detach().cpu().numpy()
            for name, weight in self.critic.named_parameters("critic")
        }
        return Network(game, architecture.model_copy(update=critic), network.tensors | tensors)

    def _log_odds(self, batch: Batch, rows: Rows | None) -> torch.Tensor:
        evidence = gather_evidence(batch.inputs(rows, game=self.actor.game), self.device)
        with self._precision():
            return self.actor.log_odds(evidence)

    def _precision(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self._bfloat16)

    def _predict(self, observation: Any, deterministic: bool = False) -> torch.Tensor:
        raise InputError("this policy reads a batch, and not an observation alone")


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
