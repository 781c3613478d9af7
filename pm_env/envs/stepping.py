"""The compiled step of the AEC and batched environments."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pm_env.core import (
    GAME_OVER,
    MATCH_OVER,
    NO_ACTION,
    SCORES,
    Constants,
    Endings,
    Game,
    Modules,
    Results,
    States,
    settle,
)
from pm_env.jit import (
    ActionLists,
    Actions,
    Counts,
    Rewards,
    Seats,
    Vectors,
    attempts,
    begin,
    busy_offsets,
    claim,
    compiled,
    finish,
    kernel,
    prefetch,
)

# From this many rows, a step is worth compiling for one set of rules. With the rules as constants,
# its loops unroll.
_MANY_ROWS = 512
# From this many, the states are no longer in the cache when their turn comes.
_UNCACHED_ROWS = 8192


def step_kernel(game: Game, rows: int) -> "Stepper":
    fixed = game.constants_bytes if rows >= _MANY_ROWS else b""
    busy = busy_offsets(game.state_dtype, game.players) if rows >= _UNCACHED_ROWS else ()
    return _steppers(game.modules, game.constants.dtype, fixed, busy)


@compiled
def clear(array: NDArray[Any], first: int, last: int) -> None:
    """Zero these rows of a contiguous array, in one sweep."""
    cells = array[first:last].flat
    for index in range((last - first) * array.shape[1]):
        cells[index] = 0


class Stepper:
    def __init__(
        self, modules: Modules, dtype: np.dtype[np.void], fixed_rules: bytes, busy: tuple[int, ...]
    ) -> None:
        engine, encoder = modules.engine, modules.encoder
        fixed, offsets = np.frombuffer(fixed_rules, dtype), np.array(busy, np.int64)

        @kernel
        def step(
            calls: Counts,
            claims: Counts,
            worker: int,
            workers: int,
            constants: Constants,
            states: States,
            actions: Actions,
            reward: int,
            restart: bool,
            observations: Vectors,
            masks: NDArray[np.int8],
            legal: ActionLists,
            rewards: Rewards,
            endings: Endings,
            results: Results,
            to_move: Seats,
        ) -> None:
            """An environment's whole step: play, pay, deal on, and show the next mover.

            The first four arguments are those of `threads.share`.
            """
            rules, blocks_done = fixed[0] if len(fixed) else constants[0], 0

            def step_row(row: int) -> None:
                state = states[row]
                for seat in range(rules.players):
                    rewards[row, seat] = 0
                endings[GAME_OVER, row] = endings[MATCH_OVER, row] = False
                if actions[row] != NO_ACTION and engine.play(rules, state, actions[row]):
                    for seat in range(rules.players):
                        results[row, SCORES, seat] = engine.score(rules, state, seat)
                    settle(reward, state, row, rewards, endings, results)
                    if not state.over:
                        engine.next_game(rules, state)
                    elif restart:
                        engine.start_match(rules, state)
                to_move[row] = state.to_move
                encoder.observe(rules, state, state.to_move, observations[row])
                mask, listed = masks[row], legal[row, 1:]
                count = 0 if state.over else engine.legal_actions(rules, state, listed)
                legal[row, 0] = count
                for index in range(count):
                    mask[np.uint16(listed[index])] = 1

            begin(calls, claims, worker)
            for attempt in attempts(len(states)):
                first, last = claim(claims, worker, workers, attempt, len(states))
                blocks_done += last > first
                clear(observations, first, last)
                clear(masks, first, last)
                for row in range(first, last):
                    for offset in offsets:
                        prefetch(states, row + 2, offset)
                    step_row(row)
            finish(calls, claims, worker, blocks_done)

        self.step = step


_steppers = lru_cache(maxsize=64)(Stepper)
