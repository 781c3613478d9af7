"""Compiled loops over arrays of states, written once for every game."""

from functools import cache
from typing import Any

from pm_env.compiler import Array, kernel
from pm_env.game import AnyGame, Encoder, Engine

NO_ACTION = -1


class Kernels:
    """One game's loops. `table` is `game.table`, and `rows` picks the states to work on."""

    def __init__(self, engine: Engine, encoder: Encoder) -> None:
        @kernel
        def start(table: Array, states: Array) -> None:
            for row in range(len(states)):
                engine.start_match(table[0], states[row])

        @kernel
        def next_game(table: Array, states: Array, rows: Array) -> None:
            """After a game's end, deal the match's next game, or else start a new match."""
            for row in rows:
                if states[row].over:
                    engine.start_match(table[0], states[row])
                else:
                    engine.next_game(table[0], states[row])

        @kernel
        def legal_actions(table: Array, state: Array, out: Array) -> int:
            return 0 if state[0].over else engine.legal_actions(table[0], state[0], out)

        @kernel
        def masks(table: Array, states: Array, listed: Array, out: Array) -> None:
            for row in range(len(states)):
                for index in range(engine.legal_actions(table[0], states[row], listed)):
                    out[row, listed[index]] = not states[row].over

        @kernel
        def play(table: Array, states: Array, rows: Array, actions: Array, ended: Array) -> None:
            """Play one action in each row. A game that ends stays on the table."""
            for index, row in enumerate(rows):
                ended[row] = engine.play(table[0], states[row], actions[index])

        @kernel
        def scores(table: Array, states: Array, out: Array) -> None:
            for row in range(len(states)):
                for seat in range(out.shape[1]):
                    out[row, seat] = engine.score(table[0], states[row], seat)

        @kernel
        def redeal(table: Array, states: Array, seat: int) -> None:
            for row in range(len(states)):
                engine.redeal(table[0], states[row], seat)

        @kernel
        def observe(table: Array, states: Array, seats: Array, out: Array) -> None:
            for row in range(len(states)):
                encoder.observe(table[0], states[row], seats[row], out[row])

        @kernel
        def reveal(table: Array, states: Array, seats: Array, out: Array) -> None:
            for row in range(len(states)):
                encoder.reveal(table[0], states[row], seats[row], out[row])

        self.start, self.next_game, self.legal_actions = start, next_game, legal_actions
        self.play, self.scores, self.redeal = play, scores, redeal
        self.observe, self.reveal, self.masks = observe, reveal, masks


@cache
def _kernels(game_type: Any) -> Kernels:
    return Kernels(game_type.engine, game_type.encoder)


def kernels_of(game: AnyGame) -> Kernels:
    return _kernels(type(game))
