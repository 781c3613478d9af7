"""Judging bots: who plays whom, on which deals, and how sure the result is."""

from pm_agents.arena import analysis, analysis_output
from pm_agents.arena.cluster import RETRIES, ray_session
from pm_agents.arena.entrants import checkpoints_of, settle_game
from pm_agents.arena.evaluation import SUFFIXES, Evaluation, Interrupted, UnfinishedError
from pm_agents.arena.intervals import mean_interval
from pm_agents.arena.matches import play_rotated
from pm_agents.arena.results import Estimate, Measurement, strength_of, suffix_of
from pm_agents.arena.scheduler import available_cores
from pm_agents.arena.text import columns, rating_rows
from pm_agents.arena.tournament import MAX_BOTS, MAX_DEALS, evaluate, progress_bar

__all__ = [
    "MAX_BOTS",
    "MAX_DEALS",
    "RETRIES",
    "SUFFIXES",
    "Estimate",
    "Evaluation",
    "Interrupted",
    "Measurement",
    "UnfinishedError",
    "analysis",
    "analysis_output",
    "available_cores",
    "checkpoints_of",
    "columns",
    "evaluate",
    "mean_interval",
    "play_rotated",
    "progress_bar",
    "rating_rows",
    "ray_session",
    "settle_game",
    "strength_of",
    "suffix_of",
]
