"""MaskablePPO, taught to learn from every seat's moves.

Its learning loop and its update are inherited. What changes is the rollout: a slot's consecutive
steps belong to different seats, so rewards, values and returns have one entry a seat, and a move's
advantage is its mover's entry.
"""

from collections.abc import Iterator
from typing import Any, cast

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBufferSamples
from stable_baselines3.common.callbacks import BaseCallback

from pm_agents import load
from pm_agents.network import Architecture
from pm_env.compiler import Array
from pm_env.game import AnyGame
from pm_train.config import Config
from pm_train.encoding import StateEncoder
from pm_train.policy import MoveScoringPolicy
from pm_train.self_play import SelfPlayVecEnv


class SeatRolloutBuffer:
    """A rollout kept as raw states, which are far smaller than their encodings."""

    def __init__(
        self, steps: int, _observations: Any, _actions: Any, device: torch.device, *,
        gamma: float, gae_lambda: float, n_envs: int, game: AnyGame, encode: StateEncoder,
    ) -> None:  # fmt: skip
        self._device, self._encode, self._gamma, self._lambda = device, encode, gamma, gae_lambda
        self._players = game.players
        self.states = np.zeros((steps, n_envs), game.state_dtype)
        self.actions = np.zeros((steps, n_envs), np.int64)
        self.log_probs = np.zeros((steps, n_envs), np.float32)
        self.dones = np.zeros((steps, n_envs), np.bool_)
        # In seat order. `values` is the critic's, which starts with the mover.
        self.rewards = np.zeros((steps, n_envs, game.players), np.float32)
        self.values = np.zeros_like(self.rewards)
        self.returns = np.zeros_like(self.rewards)

    def compute_returns(self, last_values: Array, last_movers: Array) -> None:
        """Generalised advantage estimation, for all seats at once."""
        movers = np.concatenate([self.states["to_move"], last_movers[None]])
        values = self._rotate(np.concatenate([self.values, last_values[None]]), -movers)
        advantages = np.zeros_like(values)
        for step in reversed(range(len(self.rewards))):
            discount = self._gamma * ~self.dones[step, :, None]
            future = values[step + 1] + self._lambda * advantages[step + 1]
            advantages[step] = self.rewards[step] + discount * future - values[step]
        self.returns = self._rotate(advantages + values, movers)[:-1]

    def _rotate(self, by_seat: Array, first: Array) -> Array:
        seats = (np.arange(self._players) + first[..., None]) % self._players
        return np.take_along_axis(by_seat, seats, axis=-1)

    def get(self, batch_size: int) -> Iterator[MaskableRolloutBufferSamples]:
        values, returns = (a.reshape(-1, self._players) for a in (self.values, self.returns))
        order = torch.randperm(len(values)).numpy()
        for rows in np.array_split(order, -(-len(order) // batch_size)):
            columns = (
                self.actions.ravel()[rows],
                values[rows].ravel(),
                self.log_probs.ravel()[rows],
                returns[rows, 0] - values[rows, 0],
                returns[rows].ravel(),
            )
            encoded: Any = self._encode(self.states.reshape(-1), rows)
            tensors = [torch.from_numpy(column).to(self._device) for column in columns]
            yield MaskableRolloutBufferSamples._make([encoded, *tensors, None])


class SelfPlayPPO(MaskablePPO):
    """A callback sets `progress`, from 0 to 1, which lowers the rate and the entropy bonus."""

    policy: MoveScoringPolicy

    def __init__(self, env: SelfPlayVecEnv, config: Config, architecture: Architecture) -> None:
        game, device = env.game, torch.device(config.device)
        reveal = config.critic_sees_hidden
        critic_inputs = game.observation.size + game.hidden.size if reveal else game.summary_size
        self.tables, self.progress, self._config = env, 0.0, config
        self._encode = StateEncoder(game, max(config.envs, config.minibatch), reveal, device)
        super().__init__(
            MoveScoringPolicy,
            env,
            learning_rate=lambda remaining: config.learning_rate * remaining,
            n_steps=config.rollout_steps,
            batch_size=config.minibatch,
            n_epochs=config.epochs,
            gamma=config.gamma,
            gae_lambda=config.gae_lambda,
            clip_range=config.clip_range,
            rollout_buffer_class=cast(Any, SeatRolloutBuffer),
            rollout_buffer_kwargs={"game": game, "encode": self._encode},
            policy_kwargs={
                "game": game,
                "architecture": architecture,
                "critic": [critic_inputs, *config.critic, game.players],
                "bfloat16": _has_bfloat16(device) if config.bfloat16 is None else config.bfloat16,
            },
            device=device,
        )

    def warm_up(self) -> None:
        """Load or compile the kernels now, so that a budget in minutes is spent on learning."""
        self.tables.reset()
        states, rows = self.tables.tables.states, np.arange(2)
        self._encode(states, rows)
        rngs = np.zeros((2, 1), np.uint64)
        self.policy.actor.to_network().choose(self.tables.game, states, rows, rngs, 0.0)
        load("greedy")._choose(self.tables.game, states, rows, rngs)

    def _update_current_progress_remaining(self, num_timesteps: int, total_timesteps: int) -> None:
        start, end = self._config.entropy, self._config.final_entropy
        self._current_progress_remaining = 1 - self.progress
        self.ent_coef = start + (end - start) * self.progress

    @torch.no_grad()
    def collect_rollouts(
        self,
        env: Any,
        callback: BaseCallback,
        rollout_buffer: Any,
        n_rollout_steps: int,
        use_masking: bool = True,
    ) -> bool:
        callback.on_rollout_start()
        if not callback.on_step():
            return False
        buffer: SeatRolloutBuffer = rollout_buffer
        states, rows = self.tables.tables.states, np.arange(self.n_envs)
        for step in range(n_rollout_steps):
            log_probs, values = self.policy.judge(self._encode(states, rows))
            if not (log_probs.isfinite().all() and values.isfinite().all()):
                raise FloatingPointError
            actions = _sample(log_probs)
            buffer.states[step].view(np.uint8)[:] = states.view(np.uint8)
            buffer.actions[step] = actions.flatten().cpu().numpy()
            buffer.log_probs[step] = log_probs.gather(1, actions).flatten().cpu().numpy()
            buffer.values[step] = values.cpu().numpy()
            buffer.rewards[step], buffer.dones[step] = self.tables.advance(buffer.actions[step])
        self.num_timesteps += n_rollout_steps * self.n_envs
        last_values = self.policy.judge(self._encode(states, rows))[1]
        buffer.compute_returns(last_values.cpu().numpy(), states["to_move"])
        callback.on_rollout_end()
        return True


def _sample(log_probs: torch.Tensor) -> torch.Tensor:
    """One action a row, as a column. An action of probability zero is never drawn."""
    cumulative = log_probs.softmax(dim=1).cumsum(dim=1)
    fraction = 1 - torch.rand(len(cumulative), 1, device=cumulative.device)
    return torch.searchsorted(cumulative, fraction * cumulative[:, -1:])


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported())
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
