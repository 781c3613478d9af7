"""Compiled loops over arrays of states, written once for every game."""

from functools import cache
from typing import Any

import numpy as np

from pm_env.compiler import Array, compiled, kernel
from pm_env.game import AnyGame, Encoder, Engine
from pm_env.rewards import pay
from pm_env.threads import BLOCK, claim, finish

NO_ACTION = -1


@compiled
def clear(table: Array, first: int, last: int) -> None:
    """Zero these rows of a contiguous table, in one sweep."""
    cells = table[first:last].flat
    for index in range((last - first) * table.shape[1]):
        cells[index] = 0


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

        @kernel
        def step(
            claims: Array,
            worker: int,
            workers: int,
            table: Array,
            states: Array,
            actions: Array,
            reward: int,
            restart: bool,
            observations: Array,
            masks: Array,
            legal: Array,
            rewards: Array,
            ended: Array,
            done: Array,
        ) -> None:
            """An environment's whole step: play, pay, deal on, and show the next mover.

            Each row of `legal` gets the number of legal actions, and then the actions. The first
            three arguments are those of `threads.share`.
            """
            rules, blocks_done = table[0], 0

            def step_row(row: int) -> None:
                state = states[row]
                for seat in range(rules.players):
                    rewards[row, seat] = 0
                ended[row] = actions[row] != NO_ACTION and engine.play(rules, state, actions[row])
                done[row] = state.over
                if ended[row]:
                    for seat in range(rules.players):
                        rewards[row, seat] = engine.score(rules, state, seat)
                    pay(reward, state, rewards[row])
                    if not state.over:
                        engine.next_game(rules, state)
                    elif restart:
                        engine.start_match(rules, state)
                encoder.observe(rules, state, state.to_move, observations[row])
                mask, listed = masks[row], legal[row, 1:]
                count = 0 if state.over else engine.legal_actions(rules, state, listed)
                legal[row, 0] = count
                for index in range(count):
                    mask[np.uint16(listed[index])] = 1

            for attempt in range(-(-len(states) // BLOCK)):
                first, last = claim(claims, worker, workers, attempt, len(states))
                blocks_done += last > first
                clear(observations, first, last)
                clear(masks, first, last)
                for row in range(first, last):
                    step_row(row)
            finish(claims, worker, blocks_done)

        self.start, self.next_game, self.legal_actions = start, next_game, legal_actions
        self.play, self.scores, self.redeal = play, scores, redeal
        self.observe, self.reveal, self.masks, self.step = observe, reveal, masks, step


@cache
def _kernels(game_type: Any) -> Kernels:
    return Kernels(game_type.engine, game_type.encoder)


def kernels_of(game: AnyGame) -> Kernels:
    return _kernels(type(game))
