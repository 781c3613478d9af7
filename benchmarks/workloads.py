"""Work to time, on public names only, so that it runs on the release and on today's code alike.

`trees.py` starts this, sends it a name a line, and gets the units of work done a second.
"""

import copy
import json
import random
import sys
import tempfile
import time
from functools import cache, partial
from pathlib import Path

import gymnasium
import numpy as np

import pm_agents
import pm_env

SECONDS = 0.25
# The release has the same networks under another name.
CLASSIC = "classic" if "classic" in pm_agents.NAMES else "champion"
SETTINGS = {
    "Plus & Minus, 2": ("plus_minus", 2),
    "Plus & Minus, 4": ("plus_minus", 4),
    "Number Stacks, 2": ("stacks", 2),
    "Number Stacks, 4": ("stacks", 4),
}


def aec(game, players):
    env = pm_env.make(game, players)
    env.reset(seed=0)

    def work():
        for _ in range(500):
            observation, _, terminated, _, _ = env.last()
            if terminated:
                env.reset()
            else:
                env.step(random.choice(observation["action_mask"].nonzero()[0]))
        return 500

    return work


def batch(game, players, size=1024):
    games = pm_env.make_batch(game, size, players, seed=0)
    games.reset()
    return lambda: len(games.step(games.random_actions()).done)


def arena(bots, game, deals, workers):
    return lambda: pm_agents.evaluate(bots, game=game, deals=deals, workers=workers).deals


def mid_match(game="plus_minus", players=2, moves=50):
    env, bot = pm_env.make(game, players), pm_agents.load(CLASSIC)
    env.reset(seed=0)
    views = []
    while len(views) < moves:
        if env.terminations[env.agent_selection]:
            env.reset()
        if len(env.legal_moves()) > 1:
            views.append(env.view())
        env.step(env.action_of(bot.act(env.view())))
    return env, views


def moves(name, game, players):
    views = mid_match(game, players)[1][:: 4 if name == "master" else 1]

    def work():
        bot = pm_agents.load({"classic": CLASSIC, "master": f"master:{CLASSIC}"}.get(name, name), 0)
        return len([bot.act(view) for view in views])

    return work


def copies(method):
    env = mid_match()[0]
    return lambda: len([method(env) for _ in range(200)])


def vector(name, size):
    envs = gymnasium.make_vec(name, size, opponents=pm_agents.load("greedy", seed=0))
    info, rng = envs.reset(seed=0)[1], np.random.default_rng(0)

    def work():
        nonlocal info
        masks = (
            info["action_mask"] if "action_mask" in info else np.array(envs.call("action_masks"))
        )
        info = envs.step((rng.random(masks.shape, np.float32) + masks).argmax(axis=1))[-1]
        return size

    return work


def replay():
    env, bot = pm_env.make(games=20), pm_agents.load("random", seed=0)
    env.reset(seed=0)
    while not env.terminations["player_0"]:
        env.step(env.action_of(bot.act(env.view())))
    return lambda: len(list(pm_env.Replay.from_json(env.replay().to_json()).steps()))


def training(game):
    """Steps a second by the run's own clock, which leaves out starting and the last evaluation."""
    import safetensors

    import pm_train

    with tempfile.TemporaryDirectory() as folder:
        # The release's networks have no beliefs.
        alike = {"clue_reader": []} if CLASSIC == "classic" else {}
        pm_train.train(pm_train.Config(game=game, steps=163_840, **alike), folder)
        with safetensors.safe_open(Path(folder, "checkpoint.safetensors"), "np") as file:
            progress = json.loads(file.metadata()["pm_env"])
    return progress["steps"] / progress["seconds"]


WORK = {
    **{f"AEC: {name}": partial(aec, *setting) for name, setting in SETTINGS.items()},
    **{f"batch: {name}": partial(batch, *setting) for name, setting in SETTINGS.items()},
    "large batch: Plus & Minus, 2": partial(batch, "plus_minus", 2, 81_920),
    "large batch: Number Stacks, 2": partial(batch, "stacks", 2, 40_960),
    "arena: classic, one worker": partial(arena, [CLASSIC, "greedy"], "plus_minus", 1000, 1),
    "arena: classic, all cores": partial(arena, [CLASSIC, "greedy"], "plus_minus", 2000, None),
    "arena: greedy": partial(arena, ["greedy", "random"], "plus_minus", 5000, 1),
    "arena: Number Stacks": partial(arena, [CLASSIC, "greedy"], "stacks", 200, 1),
    **{
        f"a move of {bot}: {name}": partial(moves, bot, *SETTINGS[name])
        for bot in ("greedy", "rollout", "classic", "master")
        for name in ("Plus & Minus, 2", "Plus & Minus, 4", "Number Stacks, 4")
    },
    "a replay saved, loaded and stepped": replay,
    "deepcopy": partial(copies, copy.deepcopy),
}
COMPARED = [*WORK, "training: plus_minus", "training: stacks"]
WORK |= {
    "clone": partial(copies, lambda env: env.clone()),
    "SyncVectorEnv": partial(vector, "pm_env/plus_minus-v0", 1024),
    "native vector": partial(vector, "pm_env/plus_minus_vector-v0", 1024),
}


def rate(work, seconds=SECONDS):
    started, units = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - started) < seconds:
        units += work()
    return units / elapsed


@cache
def warmed_up(name):
    work = WORK[name]()
    work()
    # Some kernels are first needed when a game ends.
    rate(work)
    return work


if __name__ == "__main__":
    for line in sys.stdin:
        name = line.strip()
        kind, _, game = name.partition(": ")
        print(training(game) if kind == "training" else rate(warmed_up(name)), flush=True)
