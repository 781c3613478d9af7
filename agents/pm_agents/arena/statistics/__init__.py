"""From kept matches to figures, intervals and verdicts."""

from pm_agents.arena.statistics.intervals import mean_interval, median_interval, share_interval
from pm_agents.arena.statistics.profiles import Study, default_decisions
from pm_agents.arena.statistics.questions import Referee, as_hero, paired
from pm_agents.arena.statistics.results import (
    Blunder,
    Comparison,
    Estimate,
    Findings,
    HabitFigures,
    Measurement,
    Pairing,
    Profile,
    strength_of,
    suffix_of,
)
from pm_agents.arena.statistics.summary import compared, games_a_match, summarise

__all__ = [
    "Blunder",
    "Comparison",
    "Estimate",
    "Findings",
    "HabitFigures",
    "Measurement",
    "Pairing",
    "Profile",
    "Referee",
    "Study",
    "as_hero",
    "compared",
    "default_decisions",
    "games_a_match",
    "mean_interval",
    "median_interval",
    "paired",
    "share_interval",
    "strength_of",
    "suffix_of",
    "summarise",
]
