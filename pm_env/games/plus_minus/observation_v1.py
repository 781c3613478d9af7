"""Version 1 of the Plus & Minus observation: version 0, and then this game's moves."""

from pm_env.games.plus_minus import observation
from pm_env.games.plus_minus.records import PackedRules, State
from pm_env.jit import Vector, compiled

reveal, recall = observation.reveal, observation.recall


@compiled
def observe(rules: PackedRules, state: State, seat: int, out: Vector) -> None:
    observation.observe(rules, state, seat, out)
    recall(rules, state, seat, out[rules.at.moves :])
