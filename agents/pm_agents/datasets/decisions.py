"""A bot's action together with its probabilities, from one look at the position."""

import contextlib
import threading
from collections.abc import Iterator, Sequence
from functools import singledispatch
from typing import Any

import numpy as np

from pm_agents.bots import Baseline, Bot, ImportedBot, Master, OutsideBot, PolicyBot
from pm_env import Batch, Inputs
from pm_env.core import generators, random_fraction
from pm_env.jit import Actions, Chances, Generators, Rows, kernel

Decisions = tuple[Actions, Chances]


@contextlib.contextmanager
def seated(bots: Sequence[Bot], seed: int) -> Iterator[list[Bot]]:
    """The bots as `decide` takes them. Programs start from the seed, and are ended afterwards."""
    seeds = generators(seed, "recorded programs", len(bots))[:, 0].tolist()
    with contextlib.ExitStack() as stack:
        ready = []
        for bot, its_seed in zip(bots, seeds, strict=True):
            bot = bot.bot if isinstance(bot, ImportedBot) else bot
            if isinstance(bot, OutsideBot):
                bot = bot.restarted(its_seed, threading.Event())
                stack.callback(bot.close)
            ready.append(bot)
        yield ready


def is_slow(bot: Bot) -> bool:
    """Whether it takes positions one at a time, and so gains nothing from a batch."""
    searches = isinstance(bot, Master) or (isinstance(bot, Baseline) and bot.name == "rollout")
    return searches or isinstance(bot, OutsideBot)


def certain(actions: Actions, action_count: int) -> Decisions:
    chances = np.zeros((len(actions), action_count))
    chances[np.arange(len(actions)), actions] = 1
    return actions, chances


@singledispatch
def decide(bot: Bot, batch: Batch, rows: Rows, rngs: Generators) -> Decisions:
    """For a kind of bot that we do not know, both answers at least share their random draws."""
    chances = bot.weigh(batch, rows, rngs.copy())
    return bot.choose(batch, rows, rngs), chances


@decide.register
def _by_asking(bot: OutsideBot, batch: Batch, rows: Rows, rngs: Generators) -> Decisions:
    return certain(bot.choose(batch, rows, rngs), batch.game.action_count)


@decide.register
def _by_search(bot: Master, batch: Batch, rows: Rows, rngs: Generators) -> Decisions:
    actions, chances = np.zeros(len(rows), np.int64), np.zeros((len(rows), batch.game.action_count))
    for place, found in enumerate(bot.searches(batch, rows, rngs)):
        actions[place], chances[place, found.actions] = found.best, found.chances_of_being_best()
    return actions, chances


@decide.register
def _by_lot(bot: Baseline, batch: Batch, rows: Rows, rngs: Generators) -> Decisions:
    chances, actions = bot.weigh(batch, rows, rngs), np.empty(len(rows), np.int64)
    _draw(chances, rows, rngs, actions)
    return actions, chances


@decide.register
def _by_policy(bot: PolicyBot, batch: Batch, rows: Rows, rngs: Generators) -> Decisions:
    # A user's policy may be noisy or keep state, so both answers must come from the same logits.
    evaluator = bot.evaluator(batch.game)
    policy = evaluator.policy
    logits: list[Any] = []

    def asked_once(inputs: Inputs) -> Any:
        if not logits:
            logits.append(policy(inputs))
        return logits[0]

    try:
        evaluator.policy = asked_once
        return bot.choose(batch, rows, rngs), bot.weigh(batch, rows, rngs)
    finally:
        evaluator.policy = policy


@kernel
def _draw(chances: Chances, rows: Rows, rngs: Generators, out: Actions) -> None:
    for place, row in enumerate(rows):
        left = random_fraction(rngs[row])
        for action in range(chances.shape[1]):
            if chances[place, action] > 0 and left >= 0:
                out[place] = action
                left -= chances[place, action]
