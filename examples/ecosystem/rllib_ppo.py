"""RLlib's PPO in self-play on the AEC environment, with masks."""

import torch
from judge import GAME, report
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core import Columns
from ray.rllib.core.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from ray.tune import register_env
from torch import nn

import pm_agents
import pm_env


class Masked(TorchRLModule, ValueFunctionAPI):
    """RLlib's default networks take no mask."""

    def setup(self):
        inputs = self.observation_space["observation"].shape[0]
        self.trunk = nn.Sequential(
            nn.Linear(inputs, 128), nn.ReLU(), nn.Linear(128, 128), nn.ReLU()
        )
        self.logits, self.value = nn.Linear(128, self.action_space.n), nn.Linear(128, 1)

    def _forward(self, batch, **kwargs):
        seen = batch[Columns.OBS]
        logits = self.logits(self.trunk(seen["observation"]))
        return {Columns.ACTION_DIST_INPUTS: logits.masked_fill(seen["action_mask"] == 0, -1e9)}

    def compute_values(self, batch, embeddings=None):
        return self.value(self.trunk(batch[Columns.OBS]["observation"])).squeeze(-1)


register_env("pm", lambda _: PettingZooEnv(pm_env.make(**GAME)))
config = (
    PPOConfig()
    # The check plays an action without looking at the mask.
    .environment("pm", disable_env_checking=True)
    .env_runners(num_env_runners=0, num_envs_per_env_runner=16)
    .multi_agent(policies={"shared"}, policy_mapping_fn=lambda *_, **__: "shared")
    .rl_module(rl_module_spec=RLModuleSpec(module_class=Masked))
    .training(gamma=1.0, lr=2e-3, entropy_coeff=0.02, num_epochs=4, minibatch_size=256)
    .training(train_batch_size_per_learner=1000)
    .debugging(seed=0)
)
# Unlike a bare ray.init(), this keeps to loopback and asks no cloud where it is.
with pm_agents.ray_session(cpus=1):
    algorithm = config.build_algo()
    for _ in range(8):
        algorithm.train()
    module = algorithm.get_module("shared")
    algorithm.stop()


def act(observation, mask):
    seen = {"observation": torch.tensor(observation), "action_mask": torch.tensor(mask)}
    return int(module.forward_inference({Columns.OBS: seen})[Columns.ACTION_DIST_INPUTS].argmax())


report(act)
