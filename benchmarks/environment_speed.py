"""Steps a second of the AEC and batched environments, each beside its peer in the same run.

Needs the peers: pip install -r benchmarks/requirements.txt
"""

import argparse
import random
import statistics
import time
from collections.abc import Callable
from typing import Any

import jax
import numpy as np
import pettingzoo
import pgx

import pm_env

SIZE = 1024
SETTINGS = [("plus_minus", 2), ("stacks", 2), ("stacks", 4)]

# Runs a few steps, and says how many.
Stepper = Callable[[], int]


def aec(env: Any) -> Stepper:
    """`last()` and a random legal action. Resets and final steps are timed, but not counted."""
    env.reset(seed=0)

    def play_match() -> int:
        env.reset()
        steps = 0
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
            else:
                env.step(random.choice(observation["action_mask"].nonzero()[0]))
                steps += 1
        return steps

    return play_match


def batch(game: str, players: int) -> Stepper:
    games = pm_env.make_batch(game, SIZE, players, seed=0)
    games.reset()

    def step() -> int:
        return len(games.step(games.random_actions()).done)

    return step


def pgx_batch(size: int = SIZE) -> Stepper:
    """One compiled call a step, which also draws the actions and restarts finished games."""
    from pgx.experimental import act_randomly, auto_reset

    env = pgx.make("tic_tac_toe")
    step_all = jax.vmap(auto_reset(env.step, env.init))

    @jax.jit
    def advance(state: Any, key: Any) -> tuple[Any, Any]:
        key, for_actions, for_resets = jax.random.split(key, 3)
        actions = act_randomly(for_actions, state.legal_action_mask)
        return step_all(state, actions, jax.random.split(for_resets, size)), key

    key = jax.random.PRNGKey(0)
    carried = (jax.jit(jax.vmap(env.init))(jax.random.split(key, size)), key)

    def steps() -> int:
        nonlocal carried
        for _ in range(50):
            carried = advance(*carried)
        jax.block_until_ready(carried)
        return 50 * size

    return steps


def rate(stepper: Stepper, seconds: float) -> float:
    started, steps = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - started) < seconds:
        steps += stepper()
    return steps / elapsed


def compare(steppers: dict[str, Stepper], rounds: int, seconds: float) -> None:
    """The first is the peer. All take turns, so that a slow spell touches each alike."""
    for stepper in steppers.values():
        stepper()
    rates = np.array([[rate(s, seconds) for s in steppers.values()] for _ in range(rounds)])
    for name, own, ratios in zip(steppers, rates.T, rates.T / rates[:, 0], strict=True):
        print(
            f"{name:32} {statistics.median(own):>12,.0f} steps/s  {statistics.median(ratios):5.1f}×"
            f"  ({ratios.min():.1f} to {ratios.max():.1f})"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=0.5)
    options = parser.parse_args()
    ours = {f"AEC {game}, {players}": aec(pm_env.make(game, players)) for game, players in SETTINGS}
    peer = aec(pettingzoo.make("aec", "classic/connect_four-v3"))
    compare({"PettingZoo connect_four": peer, **ours}, options.rounds, options.seconds)
    ours = {f"batch {game}, {players}": batch(game, players) for game, players in SETTINGS}
    compare({"Pgx tic_tac_toe": pgx_batch(), **ours}, options.rounds, options.seconds)


if __name__ == "__main__":
    main()
