"""Milliseconds for `bot.act(view)`, reading the view included, over a champion's own matches."""

import time

import numpy as np

import pm_agents
import pm_env
from pm_env.io.schema import Json

SETTINGS = [("plus_minus", 2), ("plus_minus", 4), ("stacks", 4)]


def views(game: str, players: int, count: int) -> list[Json]:
    """Views with a choice in them."""
    env, bot, found = pm_env.make(game, players), pm_agents.load("champion"), []
    env.reset(seed=0)
    while len(found) < count:
        if env.terminations[env.agent_selection]:
            env.reset()
        if len(env.legal_moves()) > 1:
            found.append(env.view())
        env.step(env.action_of(bot.act(env.view())))
    return found


def main() -> None:
    for game, players in SETTINGS:
        positions = views(game, players, 100)
        for name in ("greedy", "rollout", "champion", "master"):
            bot, times = pm_agents.load(name, seed=0), []
            for view in [*positions[:5], *positions]:
                started = time.perf_counter()
                bot.act(view)
                times.append(1000 * (time.perf_counter() - started))
            warm = np.array(times[5:])
            error = 1.96 * warm.std() / len(warm) ** 0.5
            print(
                f"{game}, {players} {name:9} mean {warm.mean():7.2f} ± {error:.2f} ms, "
                f"95% under {np.quantile(warm, 0.95):.2f} ms"
            )


if __name__ == "__main__":
    main()
