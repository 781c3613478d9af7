"""Search on top of any policy: beliefs, playouts, endgames and reviews."""

from pm_agents.search import tuning
from pm_agents.search.appraisal import appraise
from pm_agents.search.racing import SearchResult, race, reading_network
from pm_agents.search.review import (
    CLOSER_LOOK,
    SUSPECTS,
    Decision,
    Mistake,
    confirm,
    decisions_of,
    find_mistakes,
    weigh,
)
from pm_agents.search.utility import utilities

__all__ = [
    "CLOSER_LOOK",
    "SUSPECTS",
    "Decision",
    "Mistake",
    "SearchResult",
    "appraise",
    "confirm",
    "decisions_of",
    "find_mistakes",
    "race",
    "reading_network",
    "tuning",
    "utilities",
    "weigh",
]
