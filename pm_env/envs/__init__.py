"""The environments, what policies are given, the seam to players, and replays."""

from pm_env.envs import replay
from pm_env.envs.action_lists import masks_of
from pm_env.envs.aec import RENDER_MODES, CardEnv
from pm_env.envs.batch import MAX_SIZE, Batch, Timestep, has_choices, require_choices, require_room
from pm_env.envs.device_batch import DeviceBatch
from pm_env.envs.flat_lists import Capacities, Capacity
from pm_env.envs.inputs import INPUT_NAMES, Clues, Inputs, LegalMoves, Policy
from pm_env.envs.players import LEARNER, Opponent, Player, Seating
from pm_env.envs.replay import Replay
from pm_env.envs.single_seat import SingleSeatEnv
from pm_env.envs.vector import SingleSeatVectorEnv

__all__ = [
    "INPUT_NAMES",
    "LEARNER",
    "MAX_SIZE",
    "RENDER_MODES",
    "Batch",
    "Capacities",
    "Capacity",
    "CardEnv",
    "Clues",
    "DeviceBatch",
    "Inputs",
    "LegalMoves",
    "Opponent",
    "Player",
    "Policy",
    "Replay",
    "Seating",
    "SingleSeatEnv",
    "SingleSeatVectorEnv",
    "Timestep",
    "has_choices",
    "masks_of",
    "replay",
    "require_choices",
    "require_room",
]
