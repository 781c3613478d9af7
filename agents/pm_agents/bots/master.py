"""`master`: a policy with search on top."""

from collections.abc import Iterator

import numpy as np

from pm_agents.bots.bot import Bot, Decisions
from pm_agents.search import SearchResult, race
from pm_env import Batch
from pm_env.core import Game, generators, states
from pm_env.jit import Actions, Generators, Rows

DEFAULT_BUDGET = 20_000
MAX_BUDGET = 10**9


class Master(Bot):
    """The budget counts simulated moves, not time, so a seed gives the same play on any machine."""

    def __init__(self, name: str, guide: Bot, budget: int, seed: int | None) -> None:
        super().__init__(name, seed)
        self._guide, self._budget, self.trained_game = guide, budget, guide.trained_game

    def check(self, game: Game) -> None:
        self._guide.check(game)

    def choose(self, batch: Batch, rows: Rows, rngs: Generators) -> Actions:
        return np.array([found.best for found in self.searches(batch, rows, rngs)], np.int64)

    def decide(self, batch: Batch, rows: Rows, rngs: Generators) -> Decisions:
        actions, chances = (
            np.empty(len(rows), np.int64),
            np.zeros((len(rows), batch.game.action_count)),
        )
        for place, found in enumerate(self.searches(batch, rows, rngs)):
            actions[place], chances[place, found.actions] = (
                found.best,
                found.chances_of_being_best(),
            )
        return Decisions(actions, chances)

    def searches(self, batch: Batch, rows: Rows, rngs: Generators) -> Iterator[SearchResult]:
        evaluator = self._guide.evaluator(batch.game)
        assert evaluator is not None
        for row in rows.tolist():
            seed = int(rngs[row, 0])
            rngs[row] = generators(seed, "next search", 1)[0]
            root = Batch.holding(batch.game, states.take(batch.states, np.array([row])))
            yield race(root, evaluator, self._budget, seed)
