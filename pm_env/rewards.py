"""The three rewards."""

from pm_env.compiler import Array, Record, compiled
from pm_env.schema import choice

REWARDS = ("win", "margin", "score")
WIN, MARGIN, SCORE = range(3)


def reward_kind(name: str) -> int:
    return REWARDS.index(choice("reward", name, REWARDS))


@compiled
def win_share(totals: Array, players: int, seat: int) -> float:
    """1/k for each of the k highest totals, and 0 for the rest."""
    winners = 0
    for other in range(players):
        if totals[other] > totals[seat]:
            return 0.0
        winners += totals[other] == totals[seat]
    return 1.0 / winners


@compiled
def pay(kind: int, state: Record, points: Array) -> None:
    """Turn each seat's points for the game that just ended into its reward, in place."""
    players = len(points)
    total = 0.0
    for seat in range(players):
        total += points[seat]
    for seat in range(players):
        if kind == MARGIN:
            points[seat] -= (total - points[seat]) / (players - 1)
        elif kind == WIN:
            share = win_share(state.totals, players, seat)
            points[seat] = (players * share - 1) / (players - 1) if state.over else 0.0
