"""Trying moves, by playing the game out."""

from collections.abc import Sequence

import numpy as np

from pm_agents.policies import Evaluator
from pm_agents.search import endgame
from pm_env import Batch
from pm_env.jit import Ints, Rows


def try_actions(dealt: Batch, actions: Sequence[int] | Ints, rows: Rows | None = None) -> Batch:
    """A copy of each row for each action, row by row, with that action played. None is forced."""
    rows = np.arange(dealt.size) if rows is None else rows
    copies = dealt.take(rows.repeat(len(actions)), stop="game", skip_forced=True)
    copies.play(np.tile(np.asarray(actions, np.int64), len(rows)))
    return copies


def play_out(batch: Batch, evaluator: Evaluator, longest: float = np.inf) -> Batch:
    """Finish every game, with the policy's best move until the end is near enough to solve.

    A row that has played `longest` moves is left unfinished.
    """
    stack = endgame.Stack.of(batch.game)
    while len(rows := np.flatnonzero(~batch.finished & (batch.moves_played < longest))):
        actions = endgame.solve(batch, rows, stack)
        if (unsolved := actions < 0).any():
            actions[unsolved] = evaluator.ask(batch, rows[unsolved]).actions()
        batch.play(actions, rows)
    return batch
