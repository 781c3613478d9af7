"""A batch's general move, which encodes nothing. It can play some rows, stop, and skip ahead."""

from pm_env.core import (
    NO_ACTION,
    SCORES,
    Constants,
    Endings,
    Modules,
    Results,
    States,
    per_game,
    settle,
)
from pm_env.jit import (
    ActionLists,
    Actions,
    Counts,
    Flags,
    Rewards,
    Rows,
    attempts,
    begin,
    claim,
    finish,
    kernel,
)

STOPS = (None, "match", "game")
NEVER, AFTER_MATCH, AFTER_GAME = range(3)


class _Kernels:
    def __init__(self, modules: Modules) -> None:
        engine = modules.engine

        @kernel
        def advance(
            calls: Counts,
            claims: Counts,
            worker: int,
            workers: int,
            constants: Constants,
            states: States,
            rows: Rows,
            actions: Actions,
            reward: int,
            stop: int,
            skip_forced: bool,
            legal: ActionLists,
            finished: Flags,
            moves_played: Counts,
            rewards: Rewards,
            endings: Endings,
            results: Results,
        ) -> None:
            """Play each row's action, if it has one, and list the next legal ones.

            `rewards` and `endings` start zeroed. The first four arguments are those of `share`.
            """
            rules = constants[0]
            begin(calls, claims, worker)
            blocks_done = 0
            for attempt in attempts(len(rows)):
                first, last = claim(claims, worker, workers, attempt, len(rows))
                blocks_done += last > first
                for place in range(first, last):
                    row = rows[place]
                    state, listed = states[row], legal[row, 1:]
                    action = actions[place] if len(actions) else NO_ACTION
                    while not finished[row]:
                        moves_played[row] += action != NO_ACTION
                        if action != NO_ACTION and engine.play(rules, state, action):
                            scores = results[row, SCORES]
                            for seat in range(rules.players):
                                scores[seat] = engine.score(rules, state, seat)
                            settle(reward, state, row, rewards, endings, results)
                            if stop == AFTER_GAME or (stop == AFTER_MATCH and state.over):
                                finished[row], legal[row, 0] = True, 0
                                break
                            if state.over:
                                engine.start_match(rules, state)
                            else:
                                engine.next_game(rules, state)
                        legal[row, 0] = engine.legal_actions(rules, state, listed)
                        if legal[row, 0] > 1 or not skip_forced:
                            break
                        action = listed[0]
            finish(calls, claims, worker, blocks_done)

        self.advance = advance


advancing = per_game(_Kernels)
