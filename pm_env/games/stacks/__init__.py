"""Number Stacks."""

from pm_env.games.stacks.game import Stacks
from pm_env.games.stacks.records import (
    BLANK,
    CENTRE,
    FACE_DOWN,
    FACE_UP,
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
    "FACE_UP",
    "GIVE",
    "KEEP",
    "UPCOMING",
    "UPCOMING_FACE_UP",
    "PackedRules",
    "Stacks",
]
