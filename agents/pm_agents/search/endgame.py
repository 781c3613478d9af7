"""Solving the last moves of a game exactly, by max-n search with every card known."""

import numpy as np

from pm_env import Batch
from pm_env.core import (
    Constants,
    Game,
    MatchState,
    Modules,
    States,
    per_game,
    states,
    win_share,
)
from pm_env.jit import Actions, Counts, Floats, Ints, Rows, compiled, kernel

# Winning the match outweighs any margin.
_WIN = 1e9


def horizon(game: Game) -> int:
    """The most moves that are cheaper to solve than to play with a policy."""
    return game.players + 2


class Solver:
    """The room to solve one batch's rows in."""

    def __init__(self, batch: Batch) -> None:
        game, depth = batch.game, horizon(batch.game) + 1
        self._solve_rows = _kernels(game).solve_rows
        self._arguments = (
            game.constants, batch.states, states.blank(game, depth),
            np.empty((depth, game.action_count), np.int16), np.empty(depth, np.int64),
            np.empty((depth, game.players)),
        )  # fmt: skip

    def solve(self, rows: Rows) -> tuple[Actions, int]:
        """The best action in each row, if every later mover also does what is best for itself.

        A row with more than `horizon` moves left gets -1. The others are counted.
        """
        actions = np.empty(len(rows), np.int64)
        return actions, self._solve_rows(*self._arguments, rows, actions)


@compiled
def _rate_ending(state: MatchState, points: Floats) -> None:
    """Turn each seat's points into what the ending is worth to it, in place."""
    players, total = len(points), 0.0
    for seat in range(players):
        total += points[seat]
    for seat in range(players):
        won = win_share(state.totals, players, seat) * state.over
        points[seat] += _WIN * won - total / players


class _Kernels:
    def __init__(self, modules: Modules) -> None:
        engine = modules.engine

        @kernel
        def solve_rows(
            constants: Constants,
            states: States,
            line: States,
            legal: Ints,
            untried: Counts,
            worth: Floats,
            rows: Rows,
            out: Actions,
        ) -> int:
            """Depth first, with its own stack: Numba cannot cache a recursive function."""
            rules, solved = constants[0], 0
            for place, row in enumerate(rows):
                out[place] = -1
                if engine.moves_left(rules, states[row]) >= len(line):
                    continue
                line[0], depth, solved = states[row], 0, solved + 1
                untried[0] = engine.legal_actions(rules, line[0], legal[0])
                worth[0] = -np.inf
                while depth > 0 or untried[0] > 0:
                    if untried[depth] > 0:
                        untried[depth] -= 1
                        line[depth + 1] = line[depth]
                        depth += 1
                        state = line[depth]
                        if not engine.play(rules, state, legal[depth - 1, untried[depth - 1]]):
                            untried[depth] = engine.legal_actions(rules, state, legal[depth])
                            worth[depth] = -np.inf
                            continue
                        for seat in range(rules.players):
                            worth[depth, seat] = engine.score(rules, state, seat)
                        _rate_ending(state, worth[depth])
                    depth -= 1
                    mover = line[depth].to_move
                    if worth[depth + 1, mover] >= worth[depth, mover]:
                        for seat in range(rules.players):
                            worth[depth, seat] = worth[depth + 1, seat]
                        if depth == 0:
                            out[place] = legal[0, untried[0]]
            return solved

        self.solve_rows = solve_rows


_kernels = per_game(_Kernels)
