"""A search that knows its opponent: in its playouts, the other seats play that very policy."""

import numpy as np

from pm_agents.bots.baselines import Baseline
from pm_agents.bots.bot import Bot
from pm_agents.bots.master import Master
from pm_agents.policies import Answer, Evaluator
from pm_env import Batch
from pm_env.core import Game, generators
from pm_env.jit import Rows

# What is believed of a move that the target never makes.
_LEAST_CHANCE = 1e-9


def can_be_modelled(bot: Bot, game: Game) -> bool:
    """Whether it is quick enough to play in playouts."""
    return bot.evaluator(game) is not None or (isinstance(bot, Baseline) and bot.name == "greedy")


class _Table(Evaluator):
    """Our policy in one seat, and the target's in the others."""

    def __init__(self, own: Evaluator, seat: int, target: Bot) -> None:
        # Not the network itself, which the compiled search would play in every seat.
        super().__init__(own.name, lambda inputs: own.policy(inputs), own.game)
        self._seat, self._target = seat, target

    def ask(self, batch: Batch, rows: Rows) -> Answer:
        ours, width = batch.to_move[rows] == self._seat, batch.game.action_count
        legal = np.empty((len(rows), 1 + width), np.int16)
        logits = np.empty((len(rows), width), np.float32)
        for part, ask in ((ours, super().ask), (~ours, self._ask_target)):
            if part.any():
                _, legal[part], logits[part], _ = ask(batch, rows[part])
        return Answer(rows, legal, logits)

    def _ask_target(self, batch: Batch, rows: Rows) -> Answer:
        if evaluator := self._target.evaluator(batch.game):
            return evaluator.ask(batch, rows)
        chances = self._target.decide(batch, rows, generators(0, "any", batch.size)).chances
        logits = np.log(chances + _LEAST_CHANCE, dtype=np.float32)
        return Answer(rows, batch.action_lists[rows], logits)


class Stalker(Master):
    """It also weighs each redeal by how well that explains the target's moves so far."""

    def __init__(self, name: str, guide: Bot, target: Bot, budget: int) -> None:
        super().__init__(name, guide, budget, None)
        self._target = target

    def _guidance(self, game: Game, seat: int) -> tuple[Evaluator, int]:
        own, budget = super()._guidance(game, seat)
        return _Table(own, seat, self._target), budget
