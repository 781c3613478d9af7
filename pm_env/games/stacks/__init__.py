"""Number Stacks."""

from pm_env.games.stacks import rules
from pm_env.games.stacks.game import Stacks
from pm_env.games.stacks.records import (
    BLANK,
    CENTRE,
    FACE_DOWN,
    GIVE,
    KEEP,
    UPCOMING,
    UPCOMING_FACE_UP,
    PackedRules,
)

__all__ = [
    "BLANK",
    "CENTRE",
    "FACE_DOWN",
    "GIVE",
    "KEEP",
    "UPCOMING",
    "UPCOMING_FACE_UP",
    "PackedRules",
    "Stacks",
    "rules",
]
