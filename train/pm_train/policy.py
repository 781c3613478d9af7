"""The torch twin of `pm_agents.network`, with a critic beside it."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import nn

from pm_agents.network import Architecture, Network
from pm_env.game import AnyGame
from pm_train.encoding import Encoded
from pm_train.optimizer import MuonAdam

# Finite, so that an illegal action's zero probability times its logarithm is zero.
_ILLEGAL = -1e30
# Nothing else holds the logits' common level near zero. Left to drift it reaches the hundreds,
# where bfloat16 cannot tell one move from another.
_DRIFT_PENALTY = 1e-4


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
    def __init__(self, game: AnyGame, architecture: Architecture) -> None:
        super().__init__()
        self.game, self.architecture = game, architecture
        self.trunk = Perceptron(architecture.trunk, last_gain=0.5)
        self.scorer = Perceptron(architecture.scorer, last_gain=0.01)

    def forward(self, encoded: Encoded) -> torch.Tensor:
        """Log-probabilities as (positions, actions)."""
        context = self.trunk(encoded.positions[:, : self.architecture.trunk[0]])
        scores = self.scorer(encoded.features, context.index_select(0, encoded.owners))
        rows, actions = len(context), self.game.action_count
        table = torch.full(((rows + 1) * actions,), _ILLEGAL, device=context.device)
        logits = table.scatter(0, encoded.cells, scores.flatten().float())
        logits = logits.view(-1, actions)[:rows]
        level = logits.amax(dim=1, keepdim=True)
        if level.requires_grad:
            # The gradient of a penalty on its square, for which the inherited update has no place.
            pull = 2 * _DRIFT_PENALTY * level.detach() / rows
            level.register_hook(lambda gradient: gradient + pull)  # type: ignore[no-untyped-call]
        return (logits - level).log_softmax(dim=1)

    def to_network(self) -> Network:
        tensors = {name: weight.detach().cpu().numpy() for name, weight in self.named_parameters()}
        return Network(self.game, self.architecture, tensors)

    def load_network(self, network: Network) -> None:
        self.load_state_dict({name: torch.tensor(array) for name, array in network.tensors.items()})


class MoveScoringPolicy(MaskableActorCriticPolicy):
    """An actor that sees a view, and a critic that may see everything.

    The critic values the position for every seat, starting with the mover.
    """

    def __init__(
        self,
        *spaces_and_schedule: Any,
        game: AnyGame,
        architecture: Architecture,
        critic: Sequence[int],
        bfloat16: bool,
    ) -> None:
        self._recipe = (game, architecture, critic)
        self._bfloat16 = bfloat16
        super().__init__(*spaces_and_schedule)

    def _build(self, lr_schedule: Schedule) -> None:
        game, architecture, critic = self._recipe
        self.actor = Actor(game, architecture)
        self.critic = Perceptron(critic, last_gain=0.1)
        self._critic_inputs = critic[0]
        self.optimizer = MuonAdam(self.parameters(), lr_schedule(1), self._bfloat16)

    def judge(self, encoded: Encoded) -> tuple[torch.Tensor, torch.Tensor]:
        """Log-probabilities as (positions, actions), and values as (positions, seats)."""
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self._bfloat16):
            values = self.critic(encoded.positions[:, : self._critic_inputs])
            return self.actor(encoded), values.float()

    def evaluate_actions(
        self, obs: Any, actions: torch.Tensor, action_masks: torch.Tensor | None = None
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        # No torch distribution is built: its probability check trips on extreme logits.
        log_probs, values = self.judge(obs)
        entropy = -(log_probs.softmax(dim=1) * log_probs).sum(dim=1)
        return values, log_probs.gather(1, actions[:, None]).flatten(), entropy
