"""Positions for the tests of bots and training."""

import numpy as np

import pm_agents
from pm_agents.matches import Tables
from pm_env import states
from pm_env.chance import generators


def positions(game, count, most_moves=100, bot="random"):
    """`count` states with a choice to make, each some way into its own match."""
    tables = Tables(game, states.new_matches(game, generators(0, "test", 3 * count)), True)
    rngs, player = generators(1, "test", 3 * count), pm_agents.load(bot)
    lengths = np.random.default_rng(0).integers(most_moves, size=3 * count)
    tables.play(np.arange(3 * count))
    for move in range(most_moves):
        rows = np.flatnonzero((lengths > move) & ~tables.ended)
        tables.play(rows, player._choose(game, tables.states, rows, rngs))
    rows = np.flatnonzero(~tables.ended)[:count]
    assert len(rows) == count
    return states.take(tables.states, rows)
