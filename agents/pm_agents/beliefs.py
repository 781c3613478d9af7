"""Redeals of the unseen cards, weighted by how well they explain what the others chose to play."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from pm_agents.network import Network
from pm_env.chance import generators
from pm_env.compiler import Array, kernel
from pm_env.game import AnyGame, History
from pm_env.kernels import kernels_of
from pm_env.states import redeals, take

# The ways in which the game might have gone that are tried.
_PATHS = 24
# Only the others' latest moves are weighed: more would leave too few deals standing.
_MOST_CLUES = 12
# Other players are not the network, so its opinion of their moves is softened.
_TEMPERATURE = 1.5
_LEAST_CHANCE = 0.02


class Belief(NamedTuple):
    """Deals in order of priority: the first n are a fair sample, under `weights(n)`."""

    states: Array
    likelihoods: Array
    priorities: Array
    # The moves that the network was asked about.
    cost: int

    def weights(self, count: int) -> Array:
        threshold = self.priorities[count] if count < len(self.states) else 0.0
        weights: Array = np.maximum(self.likelihoods[:count], threshold)
        return weights


def infer(game: AnyGame, network: Network, state: Array, count: int, seed: int) -> Belief:
    """Up to `count` redeals for the seat to move."""
    seat, random = int(state["to_move"][0]), np.random.default_rng(seed)
    dealt = redeals(game, state, seat, generators(seed, "redeals", count))
    likelihoods, cost = np.ones(count), 0
    past, paths = _rewound(game, dealt)
    # Turns go round the table, so a turn's distance from now says whose it was.
    clues = [turn for turn in range(paths.shape[1]) if (paths.shape[1] - turn) % game.players]
    rows, ended = np.arange(count), np.zeros(count, np.bool_)
    for turn in range(paths.shape[1]):
        if turn in clues[-_MOST_CLUES:]:
            chances = network.probabilities(game, past, rows, _TEMPERATURE)
            explained = chances[np.arange(len(rows)), paths[rows % len(paths), turn]]
            likelihoods[rows] *= explained + _LEAST_CHANCE
            cost += len(rows)
            # Unlikely deals are mostly dropped, and the few that stay stand in for the rest.
            typical = likelihoods[rows].mean() / 2
            rows = rows[likelihoods[rows] > typical * random.random(len(rows))]
            likelihoods[rows] = np.maximum(likelihoods[rows], typical)
        kernels_of(game).play(game.table, past, rows, paths[rows % len(paths), turn], ended)
    priorities = likelihoods[rows] / (1 - random.random(len(rows)))
    order = np.argsort(-priorities)
    return Belief(take(dealt, rows[order]), likelihoods[rows[order]], priorities[order], cost)


def _rewound(game: AnyGame, dealt: Array) -> tuple[Array, Array]:
    """The deals as the game began, and lists of actions that lead from there to the present."""
    if game.history is None:
        return dealt, np.empty((1, 0), np.int64)
    past = take(dealt, np.arange(len(dealt)))
    paths = np.empty((min(_PATHS, len(past)), game.history.MOST_MOVES), np.int64)
    found, length = _rewinder(game.history)(game.table, past, np.zeros(1, past.dtype), paths)
    return past, paths[:found, :length]


@cache
def _rewinder(history: History) -> Any:
    @kernel
    def rewind(table: Array, states: Array, scratch: Array, paths: Array) -> tuple[int, int]:
        found = length = 0
        for path in range(len(paths)):
            scratch[0] = states[path]
            moves = history.retrace(table[0], states[path], scratch[0], paths[path])
            if moves == 0:
                break
            found, length = found + 1, moves
        for row in range(len(states)):
            history.rewind(table[0], states[row])
        return found, length

    return rewind
