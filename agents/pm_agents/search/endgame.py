"""Solving the last moves of a game exactly, by max-n search with every card known."""

from typing import NamedTuple, Protocol, cast

import numpy as np

from pm_agents.search.tuning import HORIZON, MOST_NODES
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
from pm_env.jit import ActionLists, Actions, Counts, Floats, Rows, as_module, compiled, kernel

# Winning the match outweighs any margin.
_WIN = 1e9


def horizon(game: Game) -> int:
    """The most moves that are cheaper to solve than to play with a policy."""
    return game.players + HORIZON


class Stack(NamedTuple):
    """A row for each depth. Numba cannot cache a recursive function."""

    line: States
    legal: ActionLists
    untried: Counts
    worth: Floats

    @classmethod
    def of(cls, game: Game) -> "Stack":
        depth = horizon(game) + 1
        return cls(
            states.blank(game, depth), np.empty((depth, game.action_count), np.int16),
            np.empty(depth, np.int64), np.empty((depth, game.players)),
        )  # fmt: skip


def solve(batch: Batch, rows: Rows, stack: Stack) -> Actions:
    """`Solving.solve` for each row."""
    actions, game = np.empty(len(rows), np.int64), batch.game
    _kernels(game).solve_rows(game.constants, batch.states, rows, *stack, actions)
    return actions


class Solving(Protocol):
    def solve(self, constants: Constants, states: States, stack: Stack) -> int:
        """The best action in `states[0]`, if every later mover also does what is best for itself.

        It is -1 if more than `horizon` moves are left, or more than MOST_NODES positions.
        """


@compiled
def _rate_ending(state: MatchState, points: Floats) -> None:
    """Turn each seat's points into what the ending is worth to it, in place."""
    players, total = len(points), 0.0
    for seat in range(players):
        total += points[seat]
    for seat in range(players):
        won = win_share(state.totals, players, seat) * state.over
        points[seat] += _WIN * won - total / players


def solving(modules: Modules) -> Solving:
    engine = modules.engine

    def solve(constants: Constants, states: States, stack: Stack) -> int:
        rules, (line, legal, untried, worth) = constants[0], stack
        if engine.moves_left(rules, states[0]) >= len(line):
            return -1
        line[0], depth, nodes, best = states[0], 0, 0, -1
        untried[0] = engine.legal_actions(rules, line[0], legal[0])
        worth[0] = -np.inf
        while depth > 0 or untried[0] > 0:
            if untried[depth] > 0:
                if nodes == MOST_NODES:
                    return -1
                untried[depth] -= 1
                line[depth + 1] = line[depth]
                depth, nodes = depth + 1, nodes + 1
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
                    best = legal[0, untried[0]]
        return best

    return cast(Solving, as_module(solve))


class _Kernels:
    def __init__(self, modules: Modules) -> None:
        solver = solving(modules)

        @kernel
        def solve_rows(
            constants: Constants,
            states: States,
            rows: Rows,
            line: States,
            legal: ActionLists,
            untried: Counts,
            worth: Floats,
            out: Actions,
        ) -> None:
            stack = Stack(line, legal, untried, worth)
            for place, row in enumerate(rows):
                out[place] = solver.solve(constants, states[row:], stack)

        self.solve_rows = solve_rows


_kernels = per_game(_Kernels)
