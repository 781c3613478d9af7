"""The speed of what someone's own model uses, each beside its peer in the same run.

Needs the peers: pip install -r benchmarks/requirements.txt
"""

import argparse
import random
from functools import partial

import numpy as np
import pyspiel
import torch
from torch import nn
from trees import checked_out, compare, timer
from workloads import mid_match, rate

import pm_agents
import pm_env


def torch_classic():
    """`classic`'s own weights, as a user would write its network."""
    tensors = pm_agents.load("classic").network(pm_env.make().game).tensors
    layers = {name.removesuffix(".weight"): None for name in tensors if name.endswith("weight")}
    for name in layers:
        layers[name] = layer = nn.Linear(*tensors[f"{name}.weight"].shape[::-1])
        layer.load_state_dict({k: torch.tensor(tensors[f"{name}.{k}"]) for k in ("weight", "bias")})

    def run(part, values, first=0):
        for index in range(first, sum(name.startswith(part) for name in layers)):
            values = layers[f"{part}.{index}"](values.relu() if index else values)
        return values

    def policy(x):
        rows, actions, features = map(torch.from_numpy, x.legal_moves())
        joined = layers["scorer.0"](features) + run("trunk", torch.from_numpy(x.observation))[rows]
        return torch.zeros(len(x), 75).index_put((rows, actions), run("scorer", joined, 1)[:, 0])

    return pm_agents.from_policy(policy, name="torch")


def arena(bot):
    return lambda: pm_agents.evaluate([bot, "greedy"], deals=2000).deals


def classic_steps(batched):
    """The same loop on the same batch, with `actions` or with `act` on each view."""
    batch, bot = pm_env.make_batch(size=1024 if batched else 64, seed=0), pm_agents.load("classic")
    batch.reset()

    def by_views():
        return [batch.action_of(row, bot.act(batch.view(row))) for row in range(batch.size)]

    return lambda: len(batch.step(bot.actions(batch) if batched else by_views()).done)


def our_playouts():
    """From a game's first move, so that every playout is a whole game."""
    view, batch = mid_match()[1][0], pm_env.make_batch(size=1024, seed=0, stop="game")

    def work():
        batch.reset(view=view)
        while not batch.finished.all():
            batch.play(batch.random_actions())
        return len(batch.scores())

    return work


def open_spiel_playouts():
    """From the first move too. Its games have more moves than ours, so they are counted."""
    start = pyspiel.load_game("crazy_eights", {"players": 2}).new_initial_state()
    while start.is_chance_node():
        start.apply_action(random.choice(start.legal_actions()))
    lengths = []

    def work():
        state = start.clone()
        while not state.is_terminal():
            state.apply_action(random.choice(state.legal_actions()))
        lengths.append(state.move_number() - start.move_number())
        return 1

    return work, lengths


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    rounds = parser.parse_args().rounds
    theirs, lengths = open_spiel_playouts()
    print("| work, and the target | peer | ours | ratio |\n|---|---|---|---|")
    for label, *pair in [
        (
            "deals: a torch copy, then the built-in classic; at most 3×",
            arena(torch_classic()),
            arena("classic"),
        ),
        ("steps: `act` by views, then `actions`; 50×", classic_steps(False), classic_steps(True)),
        ("playouts: `crazy_eights`, then a batch; 50×", theirs, our_playouts()),
    ]:
        for work in pair:
            work()
        compare(label, *(partial(rate, work, 0.5) for work in pair), rounds)
    with checked_out() as then, timer(then) as old, timer() as new:
        for label, peer, ours in [
            ("copies: the release's `deepcopy`, then `clone`; 10×", "deepcopy", "clone"),
            (
                "steps: the release's `SyncVectorEnv`, then ours; 100×",
                "SyncVectorEnv",
                "native vector",
            ),
        ]:
            compare(label, partial(old, peer), partial(new, ours), rounds)
    print(f"A playout of `crazy_eights` had {np.mean(lengths):.0f} moves, and ours at most 22.")


if __name__ == "__main__":
    main()
