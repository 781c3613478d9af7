"""A batch's bookkeeping on a device: what NumPy does for it on the processor."""

import numpy as np

from pm_env.core import (
    GAME_OVER,
    MATCH_OVER,
    SCORES,
    TOTALS,
    Constants,
    Endings,
    Modules,
    Results,
    States,
    per_game,
    random_below,
    skip_draws,
)
from pm_env.jit import (
    ActionLists,
    Actions,
    Counts,
    Flags,
    Generator,
    Generators,
    Points,
    Rows,
    each,
    kernel,
)

FINISHED_ROWS, FINISHED_GAMES, ALL_ROWS = range(3)


@kernel
def clear_endings(endings: Endings) -> None:
    for row in each(endings.shape[1]):
        endings[GAME_OVER, row] = endings[MATCH_OVER, row] = False


@kernel
def copy_rows(
    states: States,
    finished: Flags,
    endings: Endings,
    results: Results,
    legal: ActionLists,
    rows: Rows,
    first: int,
    states_out: States,
    finished_out: Flags,
    endings_out: Endings,
    results_out: Results,
    legal_out: ActionLists,
) -> None:
    for place in each(len(rows)):
        row, to = rows[place], first + place
        states_out[to], finished_out[to] = states[row], finished[row]
        endings_out[GAME_OVER, to], endings_out[MATCH_OVER, to] = endings[GAME_OVER, row], False
        for seat in range(results.shape[2]):
            results_out[to, SCORES, seat] = results[row, SCORES, seat]
            results_out[to, TOTALS, seat] = results[row, TOTALS, seat]
        for index in range(1 + legal[row, 0]):
            legal_out[to, index] = legal[row, index]


@kernel
def read_counts(states: States, moves: Counts, steps: int, games_left: Counts, out: Counts) -> None:
    for row in each(len(states)):
        games_left[row], out[row] = states[row].games_left, moves[row] + steps


@kernel
def read_points(
    states: States, results: Results, totals: Points, final_scores: Points, final_totals: Points
) -> None:
    for row in each(len(states)):
        for seat in range(totals.shape[1]):
            totals[row, seat] = states[row].totals[seat]
            final_scores[row, seat] = results[row, SCORES, seat]
            final_totals[row, seat] = results[row, TOTALS, seat]


@kernel
def read_endings(endings: Endings, which: int, out: Flags) -> None:
    for row in each(len(out)):
        out[row] = endings[which, row]


@kernel
def reseed(states: States, rows: Rows, rngs: Generators) -> None:
    for place in each(len(rows)):
        states[rows[place]].rng[0] = rngs[place, 0]


@kernel
def pick_random(
    legal: ActionLists, seed: np.uint64, earlier_draws: Counts, rngs: Generators, out: Actions
) -> None:
    """What one generator would draw for the rows in turn."""
    for row in each(len(out)):
        rngs[row, 0], count = seed, legal[row, 0]
        skip_draws(rngs[row], earlier_draws[row])
        out[row] = legal[row, 1 + random_below(rngs[row], count)] if count else 0


@kernel
def skip(rng: Generator, draws: int) -> None:
    """For the processor, which keeps that generator."""
    skip_draws(rng, draws)


class _Dealing:
    def __init__(self, modules: Modules) -> None:
        engine = modules.engine

        @kernel
        def deal(
            constants: Constants, states: States, rows: Rows, finished: Flags, which: int
        ) -> None:
            """Deal on. FINISHED_GAMES leaves ended matches, and ALL_ROWS starts new ones."""
            for place in each(len(rows)):
                row = rows[place]
                state = states[row]
                if which == ALL_ROWS or (finished[row] and state.over and which == FINISHED_ROWS):
                    engine.start_match(constants[0], state)
                    finished[row] = False
                elif finished[row] and not state.over:
                    engine.next_game(constants[0], state)
                    finished[row] = False

        self.deal = deal


dealing = per_game(_Dealing)
