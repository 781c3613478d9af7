"""The games and rules that the generic tests run over, and quick ways to play them."""

from pathlib import Path

import numpy as np
import pytest

import pm_env
from pm_env.registry import GAMES

ROOT = Path(__file__).parents[2]
SAMPLES = ROOT / "tests" / "samples"

# Every preset of every game, at a changing number of seats. A new game joins by being registered.
SETTINGS = {
    f"{game.name}-{preset}": {"game": game.name, "players": 2, "variant": preset}
    for game in GAMES.values()
    for preset in game.presets
}
SETTINGS["stacks-twenty"] |= {"players": 3, "faces": "words"}
SETTINGS["stacks-odds_evens"] |= {"players": 6, "faces": "dots"}
SETTINGS["stacks-neighbours"] |= {"players": 5, "faces": "mixed"}
SETTINGS["stacks-factors"] |= {"players": 4, "max_moves": 300}
SETTINGS |= {
    path.stem: {"players": 3, "rules": path} for path in sorted(ROOT.glob("configs/rules/*.toml"))
}
SETTINGS["plus_minus-4p"] = {"game": "plus_minus", "players": 4, "games": 2}
SETTINGS["plus_minus-v1"] = {"game": "plus_minus", "players": 3, "games": 2, "version": 1}
SETTINGS["stacks-wrong"] = {"variant": "basic", "players": 4, "mistakes": True, "max_moves": 200}
SETTINGS["plus_minus-limits"] = {
    "game": "plus_minus",
    "players": 4,
    "pack": {-50: 4, -1: 4, 0: 4, 50: 4}
    | dict.fromkeys(range(1, 21), 4)
    | dict.fromkeys(range(42, 50), 3),
    "hand_size": 30,
    "pieces": 8,
    "target": 100,
    "home_points": 1000,
    "start_points": -1000,
    "games": 2,
}
SETTINGS["stacks-limits"] = {
    "game": "stacks",
    "players": 6,
    "highest": 100,
    "step": 30,
    "faces": "mixed",
    "max_moves": 150,
}

every_setting = pytest.mark.parametrize("setting", SETTINGS.values(), ids=SETTINGS)
every_game = pytest.mark.parametrize("game", GAMES)


def started(setting, seed=0, **options):
    env = pm_env.make(**setting | options)
    env.reset(seed=seed)
    return env


def is_over(env):
    return env.terminations[env.agent_selection]


def legal(env):
    return np.flatnonzero(env.observe(env.agent_selection)["action_mask"])


def random_play(env, seed=0, every=1):
    """Play the match at random. Yields before every so many moves, and once more at the end."""
    rng, moves = np.random.default_rng(seed), 0
    while not is_over(env):
        if moves % every == 0:
            yield moves
        actions = legal(env)
        env.step(actions[rng.integers(len(actions))])
        moves += 1
    yield moves


def advanced(setting, moves, seed=0, **options):
    """An environment after so many random moves, or at the end of the match if that is sooner."""
    env = started(setting, seed, **options)
    for played in random_play(env, seed):
        if played == moves:
            break
    return env


def finished(setting, seed=0, **options):
    return advanced(setting, None, seed, **options)
