"""Giving every finished bot's logits the same scale.

They grow for as long as a run lasts. Scaling them changes no best move, and lets one temperature
mean the same for every bot: in the difficulty levels, in `master`, and in a best response's start.
"""

import numpy as np
from scipy.optimize import brentq
from scipy.special import entr, softmax

from pm_agents.network import Network
from pm_agents.policies import Evaluator
from pm_env import Batch
from pm_env.core import generators, new_matches
from pm_env.jit import Chances

# The policy's entropy over its own positions, as a share of a random player's.
_ENTROPY_SHARE = 0.2
_MATCHES, _MOVES = 32, 100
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
    game, rngs = network.game, generators(0, "calibration", _MATCHES)
    batch = Batch.holding(game, new_matches(game, rngs), stop="match", skip_forced=True)
    evaluator, seen = Evaluator("learner", network, game), list[Chances]()
    while len(seen) < _MOVES and len(rows := batch.playing()):
        seen.append(evaluator.ask(batch, rows).chances(_PROBE))
        batch.play(seen[-1].argmax(axis=1), rows)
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
