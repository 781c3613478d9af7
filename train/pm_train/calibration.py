"""Giving every finished bot's logits the same scale.

They grow for as long as a run lasts. Scaling them changes no best move, and lets one temperature
mean the same for every bot: in the difficulty levels, in `master`, and in a best response's start.
"""

import numpy as np
from scipy.optimize import brentq
from scipy.special import entr, softmax

from pm_agents.matches import Tables
from pm_agents.network import Network
from pm_env.chance import generators
from pm_env.compiler import Array
from pm_env.states import new_matches

# The policy's entropy over its own positions, as a share of a random player's.
_ENTROPY_SHARE = 0.2
_TABLES, _MOVES = 32, 100
# Hot enough that no legal move's probability rounds to zero.
_PROBE = 1000.0
_MOST_CHANGE = 100.0


def softened(network: Network, temperature: float) -> Network:
    """The network with its logits divided by `temperature`."""
    last = f"scorer.{len(network.architecture.scorer) - 2}"
    scaled = {n: t / temperature for n, t in network.tensors.items() if n.startswith(f"{last}.")}
    return Network(network.game, network.architecture, network.tensors | scaled)


def calibrated(network: Network) -> Network:
    """The network softened, if it is surer of its moves than the common scale allows."""
    game, rngs = network.game, generators(0, "calibration", _TABLES)
    tables = Tables(game, new_matches(game, rngs), whole_match=True)
    seen: list[Array] = []
    tables.play(np.arange(_TABLES))
    while len(seen) < _MOVES and len(rows := np.flatnonzero(~tables.ended)):
        seen.append(network.probabilities(game, tables.states, rows, _PROBE))
        tables.play(rows, seen[-1].argmax(axis=1))
    if not seen:
        return network
    with np.errstate(divide="ignore"):
        logits = _PROBE * np.log(np.concatenate(seen))
    wanted = _ENTROPY_SHARE * np.log(np.isfinite(logits).sum(axis=1)).sum()

    def excess(temperature: float) -> float:
        return float(entr(softmax(logits / temperature, axis=1)).sum() - wanted)

    if excess(1) >= 0:
        return network
    reachable = excess(_MOST_CHANGE) > 0
    return softened(network, brentq(excess, 1, _MOST_CHANGE) if reachable else _MOST_CHANGE)
