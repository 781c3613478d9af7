"""Information-set search on the batch: many redeals of one view, played out side by side.

It is flat Monte Carlo with sequential halving (Karnin, Koren and Somekh, 2013), for either game.

python examples/batched_search.py
pm-env evaluate examples/batched_search.py:act greedy --deals 10
"""

import argparse
import math

import numpy as np

import pm_agents
import pm_env

PLAYOUTS = 1024

playout_bot = pm_agents.load("greedy", seed=0)


def margins(root, actions, deals):
    """The mover's mean margin at the end of this game, after each action."""
    seat = root.to_move[0]
    dealt = root.take(np.zeros(deals, int))
    dealt.redeal()
    # Every action meets the same deals, so luck does not tell them apart.
    trials = dealt.take(np.arange(deals).repeat(len(actions)))
    trials.play(np.tile(actions, deals))
    while not trials.finished.all():
        trials.play(playout_bot.actions(trials))
    points = trials.scores()
    others = (points.sum(axis=1) - points[:, seat]) / (points.shape[1] - 1)
    return (points[:, seat] - others).reshape(deals, -1).mean(axis=0)


def act(view):
    """A move for a view. The search never has the real hidden cards."""
    players = len(view.get("pieces") or view["face_up"])
    root = pm_env.make_batch(view["game"], 1, players, rules=view.get("rules"), stop="game")
    actions = np.flatnonzero(root.reset(seed=0, view=view).action_mask[0])
    rounds, sums = math.ceil(math.log2(len(actions))), np.zeros(len(actions))
    while len(actions) > 1:
        deals = max(1, PLAYOUTS // rounds // len(actions))
        sums += deals * margins(root, actions, deals)
        better_half = np.argsort(-sums)[: (len(actions) + 1) // 2]
        actions, sums = actions[better_half], sums[better_half]
    return root.move_of(0, actions[0])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deals", type=int, default=20)
    print(pm_agents.evaluate({"search": act, "greedy": "greedy"}, deals=parser.parse_args().deals))
