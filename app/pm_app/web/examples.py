"""Positions with their legal moves, against which other people can test their own game."""

from collections.abc import Iterator, Sequence

import numpy as np

from pm_env.core import Game, States, generators, states
from pm_env.io import Json

EXAMPLES = 300


def example_positions(games: Sequence[Game]) -> Iterator[Json]:
    """An equal number from each game, and the same ones every time."""
    for game in games:
        for state in real_positions(game, max(EXAMPLES // len(games), 1)):
            view = game.notation.view(state, int(state["to_move"][0]))
            yield {"view": view, "legal_moves": states.legal_moves(game, state)}


def real_positions(game: Game, count: int, seed: int = 0) -> Iterator[States]:
    """States from random play, a few moves apart, starting with a match's first."""
    rng, first_row = np.random.default_rng(seed), np.zeros(1, np.int64)
    deals = iter(generators(seed, "examples", count * 8))
    state = states.new_matches(game, next(deals)[None])
    for _ in range(count):
        yield states.take(state, first_row)
        for _ in range(rng.integers(1, 8)):
            ended = states.play(game, state, int(rng.choice(states.legal_actions(game, state))))
            if state["over"][0]:
                state = states.new_matches(game, next(deals)[None])
            elif ended:
                states.next_game(game, state)
