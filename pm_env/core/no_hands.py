"""The `Reader` of a game without hands. It does nothing, so shared code needs no special case."""

from pm_env.core.records import MatchRules, MatchState
from pm_env.jit import ActionList, Vector, Vectors, compiled


@compiled
def remembers_cards(rules: MatchRules, state: MatchState) -> bool:
    return False


@compiled
def take_back(rules: MatchRules, state: MatchState) -> int:
    return -1


@compiled
def forget_moves(rules: MatchRules, state: MatchState) -> None:
    pass


forget_cards = forget_moves


@compiled
def _leave_empty(rules: MatchRules, state: MatchState, out: Vector) -> None:
    pass


describe_clue = prior = holdings = _leave_empty


@compiled
def exchange(rules: MatchRules, state: MatchState, odds: Vector) -> None:
    pass


@compiled
def describe_believed(
    rules: MatchRules,
    state: MatchState,
    actions: ActionList,
    beliefs: Vector,
    room: Vector,
    out: Vectors,
) -> None:
    pass
