"""Networks with seeded random weights, large enough that each input shows."""

from math import prod

import numpy as np

from pm_agents.network.architecture import Architecture
from pm_agents.network.inference import Network


def with_random_weights(game, shape, seed):
    rng, sizes = np.random.default_rng(seed), shape.shapes().items()
    return Network(game, shape, {k: rng.normal(size=s) * 2 / s[-1] ** 0.5 for k, s in sizes})


def network_with_every_part(game, seed):
    """It has a critic, and reads hands if the game has them. Its fields come in any order.

    With an odd seed it skips some fields, and has deeper readers and tanh.
    """
    rng, odd, names, sizes = np.random.default_rng(seed), seed % 2, {}, {}
    for key in ("observation", "move_features", "revealed", "clues", "believed"):
        layout = getattr(game, "hidden" if key == "revealed" else key)
        fields = rng.permutation(list(layout.slices)).tolist()
        names[key] = fields[odd * (len(fields) // 4) :]
        sizes[key] = len(layout.columns(names[key]))
    observed, beliefs, summed = sizes["observation"], prod(game.belief_shape), 7
    widths = {
        "trunk": [observed + beliefs, 21, 18],
        "scorer": [sizes["move_features"] + sizes["believed"], 18, 9, 1],
        "critic": [observed + sizes["revealed"], 13, game.players],
    }
    if beliefs:
        widths["clue_reader"] = [sizes["clues"], *[10] * odd, summed]
        widths["hand_reader"] = [observed + (game.players - 1) * summed, *[12] * odd, beliefs]
    shape = Architecture(**names, **widths, activation=("relu", "tanh")[odd], win_weight=0.25)
    network = with_random_weights(game, shape, seed)
    if not beliefs or odd:
        return network
    # Sums of many clues would leave every belief at 0 or 1.
    gentler = {
        "hand_reader.0.weight": network.tensors["hand_reader.0.weight"] / game.sizes["turns"]
    }
    return Network(game, shape, network.tensors | gentler)
