"""OpenSpiel's ISMCTS as an outside opponent in the arena.

pm-env evaluate greedy examples/ecosystem/openspiel_ismcts.py:act --deals 5
"""

import os

import numpy as np
from open_spiel.python.algorithms.ismcts import ISMCTSBot
from open_spiel.python.algorithms.mcts import RandomRolloutEvaluator

from pm_env.open_spiel import state_from_view

SIMULATIONS = int(os.environ.get("ISMCTS_SIMULATIONS", "400"))
# About a quarter of the range of one game's margins.
EXPLORATION = 50.0


def act(view):
    """Search the rest of this game for the best margin."""
    state = state_from_view(view, reward="margin")
    # The arena seeds NumPy's global generator. OpenSpiel's own resampler takes no seed.
    rng = np.random.RandomState(np.random.randint(2**31))
    evaluator = RandomRolloutEvaluator(n_rollouts=1, random_state=rng)
    bot = ISMCTSBot(state.get_game(), evaluator, EXPLORATION, SIMULATIONS, random_state=rng)
    bot.set_resampler(lambda root, player: root.resample_from_infostate(player, rng.uniform))
    return state.move_of(bot.step(state))
