"""The yardsticks: `random`, `greedy` and `rollout`. Their definitions never change."""

from functools import cache
from typing import Any

import numpy as np

from pm_agents.bot import Bot
from pm_env.chance import random_below, random_bits
from pm_env.compiler import Array, compiled, kernel
from pm_env.game import AnyGame, Engine
from pm_env.states import ONLY_ROW, legal_actions


@compiled
def pick_best(values: Array, count: int, rng: Array) -> int:
    """The index of the largest of `values[:count]`, with ties broken at random."""
    best, first, ties = values[0], 0, 0
    for index in range(1, count):
        first = index if values[index] > best else first
        best = max(best, values[index])
    for index in range(count):
        ties += values[index] == best
    if ties > 1:
        skip = random_below(rng, ties)
        while skip > 0:
            first += 1
            skip -= values[first] == best
    return first


class _Kernels:
    """Each leaves the last row's legal actions in `legal`, and their worth in `values`."""

    def __init__(self, engine: Engine) -> None:
        @kernel
        def glance(
            table: Array,
            states: Array,
            rows: Array,
            rngs: Array,
            greedy: bool,
            legal: Array,
            values: Array,
            out: Array,
        ) -> None:
            rules = table[0]
            for place, row in enumerate(rows):
                state = states[row]
                count = engine.legal_actions(rules, state, legal)
                for index in range(count):
                    values[index] = engine.greedy_value(rules, state, legal[index]) if greedy else 0
                out[place] = legal[pick_best(values, count, rngs[row])]

        @kernel
        def roll_out(
            table: Array,
            states: Array,
            rows: Array,
            rngs: Array,
            deals: int,
            spare: Array,
            listed: Array,
            worth: Array,
            out: Array,
        ) -> None:
            rules, dealt, trial = table[0], spare[0], spare[1]
            legal, replies, values, gains = listed[0], listed[1], worth[0], worth[1]
            for place, row in enumerate(rows):
                seat = states[row].to_move
                count = engine.legal_actions(rules, states[row], legal)
                values[:] = 0
                spare[0] = states[row]
                dealt.rng[0] = random_bits(rngs[row])
                for _ in range(deals if count > 1 else 0):
                    engine.redeal(rules, dealt, seat)
                    for index in range(count):
                        spare[1] = dealt
                        action = legal[index]
                        while not engine.play(rules, trial, action):
                            options = engine.legal_actions(rules, trial, replies)
                            for reply in range(options):
                                gains[reply] = engine.greedy_value(rules, trial, replies[reply])
                            action = replies[pick_best(gains, options, trial.rng)]
                        # The margin, times the number of opponents to keep it whole.
                        values[index] += rules.players * engine.score(rules, trial, seat)
                        for player in range(rules.players):
                            values[index] -= engine.score(rules, trial, player)
                out[place] = legal[pick_best(values, count, rngs[row])]

        self.glance, self.roll_out = glance, roll_out


@cache
def _kernels(engine: Any) -> _Kernels:
    return _Kernels(engine)


class Baseline(Bot):
    """`random`, `greedy` or `rollout`: uniform over the moves that it values most."""

    def _choose(self, game: AnyGame, states: Array, rows: Array, rngs: Array) -> Array:
        return self._evaluate(game, states, rows, rngs)[0]

    def _probabilities(self, game: AnyGame, state: Array, rng: Array) -> Array:
        values = self._evaluate(game, state, ONLY_ROW, rng)[1]
        values = values[: len(legal_actions(game, state))]
        best = values == values.max()
        shares: Array = best / best.sum()
        return shares

    def _evaluate(
        self, game: AnyGame, states: Array, rows: Array, rngs: Array
    ) -> tuple[Array, Array]:
        kernels, actions = _kernels(game.engine), np.empty(len(rows), np.int64)
        legal = np.empty((2, game.action_count), np.int16)
        values = np.empty((2, game.action_count), np.int32)
        if self.name == "rollout":
            deals, spare = game.rollout_deals, np.zeros(2, game.state_dtype)
            kernels.roll_out(game.table, states, rows, rngs, deals, spare, legal, values, actions)
        else:
            greedy = self.name == "greedy"
            kernels.glance(game.table, states, rows, rngs, greedy, legal[0], values[0], actions)
        return actions, values[0]
