"""Bots for Plus & Minus and Number Stacks, and the arena that judges them. No torch is needed.

The names in `__all__` are public. Modules and their contents are not.
"""

from pm_agents.arena.cluster import ray_session
from pm_agents.arena.results import Evaluation, UnfinishedError
from pm_agents.arena.tournament import evaluate
from pm_agents.bot import Bot
from pm_agents.catalogue import NAMES, load

__all__ = ["NAMES", "Bot", "Evaluation", "UnfinishedError", "evaluate", "load", "ray_session"]
