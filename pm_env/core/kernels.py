"""Compiled loops over arrays of states, written once for every game."""

from collections.abc import Callable
from functools import cache
from typing import TypeVar

from pm_env.core.engine import Modules
from pm_env.core.game import Game
from pm_env.core.records import Constants, States
from pm_env.jit import (
    ActionList,
    ActionLists,
    Actions,
    Counts,
    Flags,
    Points,
    Rows,
    Seats,
    Vectors,
    each,
    kernel,
)

NO_ACTION = -1


class Kernels:
    """One game's loops. `constants` is `game.constants`, and `rows` picks the states to work on.

    Each `out` starts zeroed, and has a row for each of `rows`.
    """

    def __init__(self, modules: Modules) -> None:
        engine, encoder, move_encoder = modules.engine, modules.encoder, modules.move_encoder

        @kernel
        def start(constants: Constants, states: States) -> None:
            for row in range(len(states)):
                engine.start_match(constants[0], states[row])

        @kernel
        def next_game(constants: Constants, states: States, rows: Rows) -> None:
            """After a game's end, deal the match's next game, or else start a new match."""
            for row in rows:
                if states[row].over:
                    engine.start_match(constants[0], states[row])
                else:
                    engine.next_game(constants[0], states[row])

        @kernel
        def legal_actions(constants: Constants, state: States, out: ActionList) -> int:
            return 0 if state[0].over else engine.legal_actions(constants[0], state[0], out)

        @kernel
        def play(constants: Constants, state: States, action: int) -> bool:
            return engine.play(constants[0], state[0], action)

        @kernel
        def scores(constants: Constants, states: States, out: Points) -> None:
            for row in each(len(states)):
                for seat in range(out.shape[1]):
                    out[row, seat] = engine.score(constants[0], states[row], seat)

        @kernel
        def lengths(constants: Constants, states: States, moves: Counts, at_limit: Flags) -> None:
            for row in range(len(states)):
                moves[row] = engine.moves_made(constants[0], states[row])
                at_limit[row] = engine.reached_limit(constants[0], states[row])

        @kernel
        def redeal(constants: Constants, states: States, rows: Rows, seats: Seats) -> None:
            for place in each(len(rows)):
                engine.redeal(constants[0], states[rows[place]], seats[place])

        @kernel
        def conceal(
            constants: Constants,
            states: States,
            rows: Rows,
            finished: Flags,
            out: States,
            legal: ActionLists,
        ) -> None:
            """Copy each mover's information state, and list its actions."""
            rules = constants[0]
            for place in each(len(rows)):
                row = rows[place]
                out[place] = states[row]
                state, listed = out[place], legal[place, 1:]
                state.rng[0] = 0
                engine.conceal(rules, state, state.to_move)
                legal[place, 0] = 0 if finished[row] else engine.legal_actions(rules, state, listed)

        @kernel
        def observe(
            constants: Constants, states: States, rows: Rows, seats: Seats, out: Vectors
        ) -> None:
            for place in each(len(rows)):
                encoder.observe(constants[0], states[rows[place]], seats[place], out[place])

        @kernel
        def reveal(
            constants: Constants, states: States, rows: Rows, first: int, out: Vectors
        ) -> None:
            """What is hidden from each mover, from column `first` on."""
            for place in each(len(rows)):
                state = states[rows[place]]
                encoder.reveal(constants[0], state, state.to_move, out[place, first:])

        @kernel
        def recall(constants: Constants, states: States, out: Vectors) -> None:
            for row in each(len(states)):
                encoder.recall(constants[0], states[row], states[row].to_move, out[row])

        @kernel
        def describe_moves(
            constants: Constants,
            states: States,
            legal: ActionLists,
            starts: Counts,
            rows: Rows,
            actions: Actions,
            out: Vectors,
        ) -> None:
            """One flat list of every state's legal moves: its row, its action and its features."""
            for row in each(len(states)):
                listed, first = legal[row, 1 : 1 + legal[row, 0]], starts[row]
                if first + len(listed) > len(rows):
                    continue
                for index, action in enumerate(listed):
                    rows[first + index], actions[first + index] = row, action
                move_encoder.describe_moves(constants[0], states[row], listed, out[first:])

        self.start, self.next_game, self.legal_actions = start, next_game, legal_actions
        self.play, self.scores, self.lengths = play, scores, lengths
        self.redeal, self.conceal, self.describe_moves = redeal, conceal, describe_moves
        self.observe, self.reveal, self.recall = observe, reveal, recall


Loops = TypeVar("Loops")


def per_game(make: Callable[[Modules], Loops]) -> Callable[[Game], Loops]:
    """A function that gives a game's kernels, which are made once."""
    made = cache(make)
    return lambda game: made(game.modules)


kernels_of = per_game(Kernels)


@kernel
def read_movers(states: States, rows: Rows, out: Seats) -> None:
    for place in each(len(rows)):
        out[place] = states[rows[place]].to_move
