"""The same PPO, with a whole rollout and a whole update each run before anything is read back."""

from typing import Any, NamedTuple

import torch
from stable_baselines3.common.callbacks import BaseCallback
from torch import Tensor

from pm_agents.network import Architecture
from pm_agents.policies import Answer
from pm_train.config import Config
from pm_train.device.graphs import Replayed
from pm_train.device.self_play import DeviceSelfPlay
from pm_train.ppo import Rollout, SelfPlayPPO, Step, finish_rollout, has_moves


class _Gathered(NamedTuple):
    rollout: Rollout
    rewards: Tensor
    dones: Tensor
    finite: Tensor


class DevicePPO(SelfPlayPPO):
    self_play: DeviceSelfPlay

    def __init__(self, env: DeviceSelfPlay, config: Config, architecture: Architecture) -> None:
        super().__init__(env, config, architecture)
        self._forget_graphs()

    def warm_up(self) -> None:
        super().warm_up()
        rollout = self._gather().rollout
        self.loss_terms(rollout, self._shuffled(len(rollout.actions))[: self.config.minibatch])

    def collect_rollout(self, callback: BaseCallback) -> Rollout | None:
        """Callbacks hear of each step after the last has been played."""
        callback.on_rollout_start()
        if self.self_play.make_room() | self.self_play.draw_snapshot():
            self._forget_graphs()
        rollout, *outcomes, finite = self._replay_rollout()
        if not finite:
            raise FloatingPointError
        by_step = (each.view(-1, self.n_envs) for each in (rollout.chosen, rollout.actions))
        columns = (column.cpu().numpy() for column in (*by_step, *outcomes))
        for chosen, actions, rewards, dones in zip(*columns, strict=True):
            self.num_timesteps += int(chosen.sum())
            callback.update_locals({"actions": actions, "rewards": rewards, "dones": dones})
            if not callback.on_step():
                return None
        callback.update_locals({"rollout": rollout})
        callback.on_rollout_end()
        return rollout

    def _forget_graphs(self) -> None:
        """The update's graph reads the memory that the rollout's fills, so they go together."""
        enabled, update = self.config.cuda_graphs and self.device.type == "cuda", super()._update
        self._replay_rollout = Replayed(self._gather, enabled)
        self._replay_update = Replayed(lambda: update(self._rollout), enabled)

    def _update(self, rollout: Rollout) -> dict[str, Tensor]:
        self._rollout = rollout
        return self._replay_update()

    def _shuffled(self, samples: int) -> Tensor:
        return torch.rand(samples, device=self.device).argsort()

    @torch.no_grad()
    def _gather(self) -> _Gathered:
        steps, batch = (
            [self._step() for _ in range(self.config.rollout_steps)],
            self.self_play.batch,
        )
        rollout = finish_rollout(steps, self.policy.values(batch), batch.to_move, self.config)
        rewards = torch.stack([torch.as_tensor(step.rewards) for step in steps])
        dones = torch.stack([torch.as_tensor(step.dones) for step in steps])
        finite = rollout.log_probs.isfinite().all() & rollout.returns.isfinite().all()
        return _Gathered(rollout, rewards, dones, finite)

    def _step(self) -> Step:
        env, policy = self.self_play, self.policy
        positions, due = env.positions(blurred=policy.reads_hands), env.learner_is_due()
        beliefs = policy.beliefs(positions)
        logits, values = policy(positions, beliefs=beliefs)
        # A kernel draws from the legal actions alone, whatever the logits are.
        answer = Answer(positions.rows(None), positions.action_lists, logits, env.device)
        actions: Any = answer.actions(env.rngs, temperature=1.0)
        taken = logits.log_softmax(dim=1).gather(1, actions[:, None]).flatten()
        with policy.precision():
            rewards, dones = env.move(actions, due)
        chosen = due & has_moves(logits)
        return Step(positions, actions, taken, values, rewards, dones, beliefs, chosen)

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "_replay_rollout", "_replay_update", "_rollout"]
