"""Tianshou's DQN in self-play on the AEC environment, with masks."""

import logging

import numpy as np
import torch
from judge import GAME, report
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.multiagent.marl import MultiAgentOffPolicyAlgorithm
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Batch, Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv, PettingZooEnv
from tianshou.trainer import OffPolicyTrainerParams
from tianshou.utils.net.common import Net

import pm_env

# Tianshou warns, on every collection, that returns come one a seat.
logging.getLogger("tianshou.data.stats").setLevel(logging.ERROR)
np.random.seed(0)
torch.manual_seed(0)
envs = DummyVectorEnv([lambda: PettingZooEnv(pm_env.make(**GAME))] * 32)
envs.seed(0)
env = PettingZooEnv(pm_env.make(**GAME))

net = Net(
    state_shape=env.observation_space["observation"].shape,
    action_shape=env.action_space.n,
    hidden_sizes=[128, 128],
)
policy = DiscreteQLearningPolicy(model=net, action_space=env.action_space, eps_training=0.3)
dqn = DQN(
    policy=policy,
    optim=AdamOptimizerFactory(lr=2e-3),
    gamma=1.0,
    # Tianshou counts every seat's steps, so one step on is the opponent's position.
    n_step_return_horizon=len(env.agents),
    target_update_freq=50,
)
self_play = MultiAgentOffPolicyAlgorithm(algorithms=[dqn] * len(env.agents), env=env)
collector = Collector(self_play, envs, VectorReplayBuffer(15_000, 32), exploration_noise=True)
self_play.run_training(
    OffPolicyTrainerParams(
        training_collector=collector,
        max_epochs=1,
        epoch_num_steps=15_000,
        collection_step_num_env_steps=512,
        batch_size=256,
        update_step_num_gradient_steps_per_sample=0.02,
        multi_agent_return_reduction=lambda returns: returns[:, 0],
        show_progress=False,
    )
)


def act(observation, mask):
    return policy(Batch(obs=Batch(obs=[observation], mask=[mask]), info={})).act[0]


report(act)
