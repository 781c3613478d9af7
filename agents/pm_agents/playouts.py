"""Trying moves: dealing the unseen cards afresh, and playing the game out with a network."""

from collections.abc import Sequence

import numpy as np

from pm_agents import endgame
from pm_agents.matches import Tables
from pm_agents.network import NetworkBot
from pm_env.compiler import Array
from pm_env.game import AnyGame
from pm_env.states import redeals, take


def play_out(
    game: AnyGame, guide: NetworkBot, state: Array, actions: Sequence[int] | Array, rngs: Array
) -> Tables:
    """Play each action, and then the rest of the game, on one redeal for each generator.

    The finished games come deal by deal. The guide's best move is played in every seat, until the
    game is near enough to its end to solve.
    """
    dealt = redeals(game, state, int(state["to_move"][0]), rngs)
    tables = Tables(game, take(dealt, np.arange(len(rngs)).repeat(len(actions))), whole_match=False)
    rows = np.arange(len(tables.states))
    tables.play(rows, np.tile(np.asarray(actions, np.int64), len(rngs)))
    network, seen = guide._network_for(game), guide._seen_as(game)
    while len(rows := np.flatnonzero(~tables.ended)):
        moves = endgame.solve(game, tables.states, rows)
        unsolved = moves < 0
        moves[unsolved] = network.run(seen, tables.states, rows[unsolved], rngs, 0.0)[0]
        tables.play(rows, moves)
    return tables
