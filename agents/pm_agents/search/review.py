"""Finding a recorded match's costliest moves, by trying the others on redeals of the unseen cards.

The best of many noisy estimates flatters itself. So one set of deals only picks the suspects and a
rival for each, and fresh deals then measure what was lost.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

from pm_agents.policies import Evaluator
from pm_agents.search.playouts import play_out, try_actions
from pm_env import Batch, Replay
from pm_env.core import Game, States, generators, margins, states
from pm_env.envs import Player
from pm_env.jit import Floats, Generators

SUSPECTS = 12
# A suspect is measured on this many times the deals that picked it.
CLOSER_LOOK = 8

_TAIL = 0.025


class Decision(NamedTuple):
    """A move that was chosen from several. `step` counts the replay's moves from 0."""

    step: int
    state: States
    action: int


class Mistake(NamedTuple):
    """`lost` is in points of margin for that game. All `error`s hold at once, 95% of the time."""

    decision: Decision
    better: int
    lost: float
    error: float


def decisions_of(replay: Replay, seat: int | None = None) -> list[Decision]:
    moves = ((state, action) for state, action in replay.frames() if action is not None)
    return [
        Decision(step, state, action)
        for step, (state, action) in enumerate(moves)
        if seat in (None, state["to_move"][0]) and len(states.legal_actions(replay.game, state)) > 1
    ]


def find_mistakes(
    game: Game,
    decisions: Sequence[Decision],
    judge: Evaluator | Player,
    deals: int,
    seed: int,
    track: Callable[[Sequence[Any]], Iterable[Any]] = iter,
) -> list[Mistake]:
    """The losses that stand clear of the noise, largest first, with `judge` playing on."""
    suspects = []
    for decision in track(decisions):
        actions = states.legal_actions(game, decision.state)
        rngs = generators(seed, "review", deals, decision.step)
        worth = _margins(game, judge, decision.state, actions, rngs).mean(axis=0)
        lost = worth.max() - worth[actions.index(decision.action)]
        if lost > 0:
            suspects.append(Mistake(decision, actions[worth.argmax()], lost, np.inf))
    suspects = _largest_first(suspects)[:SUSPECTS]

    mistakes, deals = [], deals * CLOSER_LOOK
    for decision, better, _, _ in track(suspects):
        rngs = generators(seed, "closer look", deals, decision.step)
        rival, played = _margins(game, judge, decision.state, [better, decision.action], rngs).T
        losses = rival - played
        # Bonferroni's correction, because many suspects give chance many tries.
        error = stdtrit(deals - 1, 1 - _TAIL / len(suspects)) * losses.std(ddof=1) / np.sqrt(deals)
        if losses.mean() > error:
            mistakes.append(Mistake(decision, better, float(losses.mean()), float(error)))
    return _largest_first(mistakes)


def _largest_first(mistakes: list[Mistake]) -> list[Mistake]:
    return sorted(mistakes, key=lambda mistake: -mistake.lost)


def _margins(
    game: Game, judge: Evaluator | Player, state: States, actions: list[int], rngs: Generators
) -> Floats:
    """The mover's margin at the end of this game, as (deals, actions)."""
    seat = int(state["to_move"][0])
    batch = try_actions(Batch.holding(game, states.redeals(game, state, seat, rngs)), actions)
    if isinstance(judge, Evaluator):
        play_out(batch, judge)
    else:
        choices = batch.states["rng"].copy()
        while len(rows := batch.playing()):
            batch.play(judge.choose(batch, rows, choices), rows)
    return margins(batch.scores())[:, seat].reshape(len(rngs), -1)
