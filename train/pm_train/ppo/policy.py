"""The learner: an actor with a critic beside it."""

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
from pm_train.ppo.actor import Actor, Perceptron
from pm_train.ppo.encoding import Columns, encode, gather_evidence
from pm_train.ppo.optimizer import MuonAdam


class MoveScoringPolicy(BasePolicy):
    """An actor that sees a view, and a critic that may see everything."""

    optimizer: MuonAdam

    def __init__(
        self, game: Game, architecture: Architecture, config: Config, device: torch.device
    ) -> None:
        super().__init__(game.observation.space(), Discrete(game.action_count))
        self._reveal, self._config = config.critic_sees_hidden, config
        self._bfloat16 = _has_bfloat16(device) if config.bfloat16 is None else config.bfloat16
        everything = np.arange(game.observation.size + game.hidden.size)
        columns = everything if self._reveal else game.observation.columns(trunk_fields(game))
        self._judged = Columns(columns)
        self.actor = Actor(game, architecture)
        self.critic = Perceptron([len(columns), *config.critic, game.players], last_gain=0.1)
        self.to(device)
        self.optimizer = MuonAdam(self.parameters(), config.learning_rate, self._bfloat16)

    def forward(
        self, batch: Batch, rows: Rows | None = None, beliefs: torch.Tensor | None = None
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Logits as (rows, actions), and values as (rows, players) from the mover on."""
        beliefs = self.beliefs(batch, rows) if beliefs is None else beliefs
        encoded = encode(batch.inputs(rows, game=self.actor.game), self.device, beliefs)
        with self.precision():
            return self.actor(encoded), self.values(batch, rows, encoded.observations)

    def values(
        self, batch: Batch, rows: Rows | None = None, observations: torch.Tensor | None = None
    ) -> torch.Tensor:
        if self._reveal or observations is None:
            observations = torch.as_tensor(batch.state(rows), device=self.device)
        with self.precision():
            values: torch.Tensor = self.critic(self._judged(observations))
        return values.float()

    @property
    def reads_hands(self) -> bool:
        return bool(self.actor.architecture.hand_reader)

    def beliefs(self, batch: Batch, rows: Rows | None = None) -> torch.Tensor:
        if not self.reads_hands:
            return torch.zeros(len(batch.rows(rows)), 0, device=self.device)
        with self.precision():
            return self.actor.beliefs(batch.inputs(rows, game=self.actor.game))

    def belief_loss(self, batch: Batch, rows: Rows) -> torch.Tensor:
        """The cross-entropy of a belief with the true hands. A certain one counts as 0."""
        evidence = gather_evidence(batch.inputs(rows, game=self.actor.game), self.device)
        with self.precision():
            log_odds = self.actor.log_odds(evidence)
        truth = torch.as_tensor(batch.holdings(rows), device=self.device).flatten(1)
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

    def precision(self) -> torch.autocast:
        # A CUDA graph must record the casts of the weights, so they cannot be cached.
        return torch.autocast(self.device.type, torch.bfloat16, self._bfloat16, cache_enabled=False)

    def _predict(self, observation: Any, deterministic: bool = False) -> torch.Tensor:
        raise InputError("this policy reads a batch, and not an observation alone")


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
