"""Self-play PPO: the environment, the networks, the rollout and the update."""

from pm_train.ppo.actor import Actor
from pm_train.ppo.algorithm import SelfPlayPPO, has_moves
from pm_train.ppo.calibration import calibrated, softened
from pm_train.ppo.rollout import Rollout, Step, finish_rollout
from pm_train.ppo.self_play import SelfPlayVecEnv

__all__ = [
    "Actor",
    "Rollout",
    "SelfPlayPPO",
    "SelfPlayVecEnv",
    "Step",
    "calibrated",
    "finish_rollout",
    "has_moves",
    "softened",
]
