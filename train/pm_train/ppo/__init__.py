"""Self-play PPO: the environment, the networks, the rollout and the update."""

from pm_train.ppo.algorithm import SelfPlayPPO
from pm_train.ppo.calibration import calibrated, softened
from pm_train.ppo.self_play import SelfPlayVecEnv

__all__ = ["SelfPlayPPO", "SelfPlayVecEnv", "calibrated", "softened"]
