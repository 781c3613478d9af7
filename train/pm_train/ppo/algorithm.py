"""Proximal policy optimisation (Schulman et al., 2017) that learns from every seat's moves.

It is a Stable-Baselines3 algorithm, with that library's callbacks and logger.
"""

import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any, Self

import numpy as np
import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.type_aliases import MaybeCallback

from pm_agents import Bot, load
from pm_agents.bots import NetworkBot
from pm_agents.network import Architecture
from pm_env import InputError
from pm_env.jit import Rows
from pm_train.config import Config
from pm_train.ppo.actor import ILLEGAL
from pm_train.ppo.policy import MoveScoringPolicy
from pm_train.ppo.rollout import Rollout, Step, finish_rollout
from pm_train.ppo.self_play import SelfPlayVecEnv

_VALUE_WEIGHT = 0.5
# Nothing else holds the logits' common level near zero. Left to drift it reaches the hundreds,
# where bfloat16 cannot tell one move from another.
_DRIFT_WEIGHT = 1e-4
_MAX_GRADIENT_NORM = 0.5
# Beliefs learn from far fewer samples than the policy needs, so they get one in this many.
_SAMPLES_PER_BELIEF = 4


class SelfPlayPPO(BaseAlgorithm):
    """A callback's `self.model`. `bot()` gives the policy so far."""

    policy: MoveScoringPolicy

    def __init__(self, env: SelfPlayVecEnv, config: Config, architecture: Architecture) -> None:
        super().__init__(
            MoveScoringPolicy, env, lambda remaining: config.learning_rate * remaining,
            device=config.device, support_multi_env=True,
        )  # fmt: skip
        self.self_play, self.config, self._architecture = env, config, architecture
        # Asked between updates. From 0 to 1, it lowers the rate and the entropy bonus.
        self.budget_used: Callable[[], float] = self._share_of_steps
        self._setup_model()

    def _setup_model(self) -> None:
        self._setup_lr_schedule()
        game, config = self.self_play.game, self.config
        self.policy = MoveScoringPolicy(game, self._architecture, config, self.device)
        # As a tensor, it can change under a CUDA graph.
        self._entropy_bonus = torch.tensor(config.entropy, device=self.device)

    def warm_up(self) -> None:
        """Load or compile the kernels now, so that a budget in minutes is spent on learning."""
        self.self_play.reset()
        batch = self.self_play.batch.take([0, 1])
        with torch.no_grad():
            self.policy(batch)
        for bot in (self.bot(), load("greedy")):
            bot.actions(batch)

    def bot(self, name: str = "learner") -> Bot:
        """A copy of the policy as it is now, to evaluate or to keep."""
        return NetworkBot(name, self.policy.to_network())

    def learn(
        self,
        total_timesteps: int,
        callback: MaybeCallback = None,
        log_interval: int = 4,
        tb_log_name: str = "PPO",
        reset_num_timesteps: bool = True,
        progress_bar: bool = False,
    ) -> Self:
        total_timesteps, callback = self._setup_learn(
            total_timesteps, callback, reset_num_timesteps, tb_log_name, progress_bar
        )
        callback.on_training_start(locals(), globals())
        iterations = 0
        while (used := self.budget_used()) < 1 and (rollout := self.collect_rollout(callback)):
            self._current_progress_remaining, iterations = 1 - used, iterations + 1
            self.train(rollout)
            if iterations % log_interval == 0:
                self.logger.record("time/iterations", iterations, exclude="tensorboard")
                self.dump_logs()
        callback.on_training_end()
        return self

    @torch.no_grad()
    def collect_rollout(self, callback: BaseCallback) -> Rollout | None:
        """Play `rollout_steps` moves in every row. None if a callback stopped the run."""
        callback.on_rollout_start()
        batch, steps, chosen = self.self_play.batch, [], np.ones(self.n_envs, np.bool_)
        for _ in range(self.config.rollout_steps):
            positions = self.self_play.positions(blurred=self.policy.reads_hands)
            beliefs = self.policy.beliefs(positions)
            logits, values = self.policy(positions, beliefs=beliefs)
            log_probs = logits.log_softmax(dim=1)
            if not (log_probs.isfinite().all() and values.isfinite().all()):
                raise FloatingPointError
            sampled = _sample(log_probs)
            actions = sampled.flatten().cpu().numpy()
            rewards, dones = self.self_play.advance(actions)
            taken = log_probs.gather(1, sampled).flatten().cpu().numpy()
            guessed = values.cpu().numpy()
            steps.append(Step(positions, actions, taken, guessed, rewards, dones, beliefs, chosen))
            self.num_timesteps += self.n_envs
            callback.update_locals(locals())
            if not callback.on_step():
                return None
        rollout = finish_rollout(steps, self.policy.values(batch), batch.to_move, self.config)
        callback.update_locals(locals())
        callback.on_rollout_end()
        return rollout

    def train(self, rollout: Rollout) -> None:
        config, remaining = self.config, self._current_progress_remaining
        self._update_learning_rate(self.policy.optimizer)
        self.policy.optimizer.adopt_rate()
        falls = config.entropy - config.final_entropy
        self._entropy_bonus.fill_(config.final_entropy + falls * remaining)
        gauges = self._update(rollout)
        self._n_updates += config.epochs
        for name, value in zip(gauges, torch.stack([*gauges.values()]).tolist(), strict=True):
            self.logger.record(f"train/{name}", value)
        self.logger.record("train/clip_range", config.clip_range)
        self.logger.record("train/n_updates", self._n_updates, exclude="tensorboard")

    def _shuffled(self, samples: int) -> torch.Tensor:
        return torch.randperm(samples)

    def _update(self, rollout: Rollout) -> dict[str, torch.Tensor]:
        """Learn from the rollout, and give the means of the loss's terms."""
        config, optimizer, samples = self.config, self.policy.optimizer, len(rollout.actions)
        logged = defaultdict(list)
        for _ in range(config.epochs):
            for rows in self._shuffled(samples).tensor_split(-(-samples // config.minibatch)):
                terms = self.loss_terms(rollout, rows)
                optimizer.zero_grad()
                terms["loss"].backward()  # type: ignore[no-untyped-call]
                torch.nn.utils.clip_grad_norm_(self.policy.parameters(), _MAX_GRADIENT_NORM)
                optimizer.step()
                for name, term in terms.items():
                    logged[name].append(term.detach())
        means = {name: torch.stack(values).mean() for name, values in logged.items()}
        unexplained = (rollout.returns - rollout.values).var() / rollout.returns.var()
        return means | {"explained_variance": 1 - unexplained}

    def loss_terms(self, rollout: Rollout, rows: torch.Tensor) -> dict[str, torch.Tensor]:
        """The whole loss for one minibatch, with its parts and two gauges of the step's size."""
        clip, put = self.config.clip_range, rollout.positions.device.put
        picked: Rows = put(rows)
        logits, values = self.policy(rollout.positions, picked, rollout.beliefs[rows])
        counted = rollout.chosen[rows] & has_moves(logits)
        logits, weights = logits * counted[:, None], counted / counted.sum().clamp(min=1)
        log_probs, returns = logits.log_softmax(dim=1), rollout.returns[rows]

        def mean(of_rows: torch.Tensor) -> torch.Tensor:
            return (weights * of_rows).sum()

        advantages = returns[:, 0] - rollout.values[rows, 0]
        advantages = advantages - mean(advantages)
        advantages = advantages / (mean(advantages.square()).sqrt() + 1e-8)
        taken = log_probs.gather(1, rollout.actions[rows, None]).flatten()
        log_ratio = (taken - rollout.log_probs[rows]) * counted
        ratio = log_ratio.exp()
        clipped = ratio.clamp(1 - clip, 1 + clip)
        policy_loss = -mean(torch.min(advantages * ratio, advantages * clipped))

        entropy = -mean((log_probs.softmax(dim=1) * log_probs).sum(dim=1))
        value_loss = (values - returns).square().mean()
        drift = mean(logits.amax(dim=1).square())

        loss = policy_loss - self._entropy_bonus * entropy
        loss = loss + _VALUE_WEIGHT * value_loss + _DRIFT_WEIGHT * drift
        reading = {}
        if self.policy.reads_hands:
            some = put(rows[::_SAMPLES_PER_BELIEF])
            reading["belief_loss"] = self.policy.belief_loss(rollout.positions, some)
        return reading | {
            "loss": loss + sum(reading.values()),
            "policy_gradient_loss": policy_loss,
            "entropy_loss": -entropy,
            "value_loss": value_loss,
            "drift_loss": drift,
            "approx_kl": mean(ratio - 1 - log_ratio),
            "clip_fraction": mean(ratio != clipped),
        }

    def dump_logs(self) -> None:
        seconds = max((time.time_ns() - self.start_time) / 1e9, 1e-9)
        self.logger.record(
            "time/fps", int((self.num_timesteps - self._num_timesteps_at_start) / seconds)
        )
        self.logger.record("time/total_timesteps", self.num_timesteps, exclude="tensorboard")
        self.logger.dump(self.num_timesteps)

    def predict(self, *arguments: Any, **options: Any) -> Any:
        raise InputError(
            "this policy reads move features, so it cannot predict from an observation, as "
            "EvalCallback needs: in a callback, give self.model.bot() to pm_agents.evaluate"
        )

    def _share_of_steps(self) -> float:
        return self.num_timesteps / self._total_timesteps

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "self_play", "config", "budget_used"]

    def _get_torch_save_params(self) -> tuple[list[str], list[str]]:
        return ["policy", "policy.optimizer"], []


def has_moves(logits: torch.Tensor) -> torch.Tensor:
    """False for a finished row, and for one whose moves did not fit a device's list."""
    return logits.amax(dim=1) != ILLEGAL


def _sample(log_probs: torch.Tensor) -> torch.Tensor:
    """One action a row, as a column. An action of probability zero is never drawn."""
    cumulative = log_probs.softmax(dim=1).cumsum(dim=1)
    fraction = 1 - torch.rand(len(cumulative), 1, device=cumulative.device)
    return torch.searchsorted(cumulative, fraction * cumulative[:, -1:])
