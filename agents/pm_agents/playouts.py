"""Trying moves, by playing the game out with a network."""

from collections.abc import Sequence

import numpy as np

from pm_agents import endgame
from pm_agents.matches import Tables
from pm_agents.network import NetworkBot
from pm_env.compiler import Array
from pm_env.game import AnyGame
from pm_env.states import take


def play_out(
    game: AnyGame, guide: NetworkBot, dealt: Array, actions: Sequence[int] | Array
) -> Tables:
    """Play each action, and then the rest of the game, on each of the `dealt` states.

    The finished games come deal by deal. The guide's best move is played in every seat, until the
    game is near enough to its end to solve.
    """
    copies = take(dealt, np.arange(len(dealt)).repeat(len(actions)))
    tables = Tables(game, copies, whole_match=False)
    tables.play(np.arange(len(copies)), np.tile(np.asarray(actions, np.int64), len(dealt)))
    unused_rngs = np.zeros((len(copies), 1), np.uint64)
    network, seen = guide._network_for(game), guide._seen_as(game)
    while len(rows := np.flatnonzero(~tables.ended)):
        moves = endgame.solve(game, copies, rows)
        unsolved = moves < 0
        moves[unsolved] = network.choose(seen, copies, rows[unsolved], unused_rngs, 0.0)
        tables.play(rows, moves)
    return tables
