"""The compiled step of the AEC and batched environments."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from pm_env.compiler import Array, compiled, kernel
from pm_env.game import AnyGame, Encoder, Engine
from pm_env.kernels import NO_ACTION
from pm_env.prefetch import busy_offsets, prefetch
from pm_env.rewards import pay
from pm_env.threads import BLOCK, begin, claim, finish

# From this many rows, a step is worth compiling for one set of rules. With the rules as constants,
# its loops unroll.
_MANY_ROWS = 512
# From this many, the states are no longer in the cache when their turn comes.
_UNCACHED_ROWS = 8192


def step_kernel(game: AnyGame, rows: int) -> Callable[..., None]:
    fixed = game.table_bytes if rows >= _MANY_ROWS else b""
    busy = busy_offsets(game.state_dtype, game.players) if rows >= _UNCACHED_ROWS else ()
    return _step_kernel(game.engine, game.encoder, game.rules_dtype, fixed, busy)


@compiled
def clear(table: Array, first: int, last: int) -> None:
    """Zero these rows of a contiguous table, in one sweep."""
    cells = table[first:last].flat
    for index in range((last - first) * table.shape[1]):
        cells[index] = 0


@lru_cache(maxsize=64)
def _step_kernel(
    engine: Engine,
    encoder: Encoder,
    dtype: np.dtype[np.void],
    fixed_rules: bytes,
    busy: tuple[int, ...],
) -> Callable[..., None]:
    fixed, offsets = np.frombuffer(fixed_rules, dtype), np.array(busy, np.int64)

    @kernel
    def step(
        calls: Array,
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
        to_move: Array,
    ) -> None:
        """An environment's whole step: play, pay, deal on, and show the next mover.

        Each row of `legal` gets the number of legal actions, and then the actions. The first
        four arguments are those of `threads.share`.
        """
        rules, blocks_done = fixed[0] if len(fixed) else table[0], 0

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
            to_move[row] = state.to_move
            encoder.observe(rules, state, state.to_move, observations[row])
            mask, listed = masks[row], legal[row, 1:]
            count = 0 if state.over else engine.legal_actions(rules, state, listed)
            legal[row, 0] = count
            for index in range(count):
                mask[np.uint16(listed[index])] = 1

        begin(calls, claims, worker)
        for attempt in range(-(-len(states) // BLOCK)):
            first, last = claim(claims, worker, workers, attempt, len(states))
            blocks_done += last > first
            clear(observations, first, last)
            clear(masks, first, last)
            for row in range(first, last):
                for offset in offsets:
                    prefetch(states, row + 2, offset)
                step_row(row)
        finish(calls, claims, worker, blocks_done)

    return step
