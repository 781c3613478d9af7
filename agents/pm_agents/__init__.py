"""Bots for Plus & Minus and Number Stacks, and the arena that judges them. No torch is needed.

The names in `__all__` are public. Modules and their contents are not.
"""

from pm_agents.arena import Evaluation, UnfinishedError, evaluate, ray_session
from pm_agents.bots import NAMES, Bot, from_policy, load
from pm_agents.datasets import Dataset, load_dataset, record
from pm_agents.network import save_perceptron

__all__ = [
    "NAMES",
    "Bot",
    "Dataset",
    "Evaluation",
    "UnfinishedError",
    "evaluate",
    "from_policy",
    "load",
    "load_dataset",
    "ray_session",
    "record",
    "save_perceptron",
]
