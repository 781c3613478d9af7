"""Plus & Minus."""

from pm_env.games.plus_minus import rules
from pm_env.games.plus_minus.game import PlusMinus
from pm_env.games.plus_minus.records import PackedRules, State
from pm_env.games.plus_minus.rules import MAX_CARD, START
from pm_env.games.plus_minus.view import Total

__all__ = ["MAX_CARD", "START", "PackedRules", "PlusMinus", "State", "Total", "rules"]
