"""Calling a game's compiled move encoder from a test."""

from functools import cache

import numpy as np

from pm_env.core import states
from pm_env.jit.compiler import kernel


@cache
def _describer(move_encoder):
    @kernel
    def describe(table, state, actions, out):
        move_encoder.describe_moves(table[0], state[0], actions, out)

    return describe


def move_rows(game, state):
    """The features of each legal move. Compiled code checks no bounds, so that is done here."""
    actions = np.array(states.legal_actions(game, state), np.int16)
    out = np.zeros((len(actions) + 1, game.move_features.size + 64), np.float32)
    if len(actions):
        _describer(game.modules.move_encoder)(game.constants, state, actions, out)
    assert not out[-1].any() and not out[:, game.move_features.size :].any()
    return out[:-1, : game.move_features.size]
