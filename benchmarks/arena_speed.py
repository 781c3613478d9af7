"""Matches a second in the arena, beside the same pairing in an AEC loop. The target is 20×."""

import argparse
import statistics
import time

import pm_agents
import pm_env

TARGET = 20


def aec_loop(hero: str, opponent: str, matches: int) -> float:
    """The loop that a user would write, with the hero's seat alternating."""
    env = pm_env.make("plus_minus", players=2)
    bots = [pm_agents.load(hero, seed=0), pm_agents.load(opponent, seed=1)]
    started = time.perf_counter()
    for match in range(matches):
        env.reset(seed=match // 2)
        for agent in env.agent_iter():
            _, _, terminated, truncated, _ = env.last()
            bot = bots[(env.possible_agents.index(agent) + match) % 2]
            env.step(None if terminated or truncated else env.action_of(bot.act(env.view(agent))))
    return matches / (time.perf_counter() - started)


def arena(hero: str, opponent: str, matches: int, workers: int | None) -> float:
    started = time.perf_counter()
    result = pm_agents.evaluate([hero, opponent], deals=matches // 2, workers=workers)
    return result.pairings[0].matches / (time.perf_counter() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hero", default="classic")
    parser.add_argument("--opponent", default="greedy")
    parser.add_argument("--matches", type=int, default=6000, help="in the arena, for each round")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    pair, matches = (options.hero, options.opponent), options.matches

    # Compiling and importing are not timed.
    aec_loop(*pair, 2)
    arena(*pair, 2, None)
    loop, arenas = [], {"one worker": [], "all cores": []}
    for _ in range(options.rounds):
        loop.append(aec_loop(*pair, max(2, matches // 60)))
        arenas["one worker"].append(arena(*pair, matches, 1))
        arenas["all cores"].append(arena(*pair, matches, None))

    print(f"{pair[0]} against {pair[1]}: five-game matches a second, median of {len(loop)} rounds")
    print(f"{'AEC loop':<20}{statistics.median(loop):>8,.0f}")
    for name, speeds in arenas.items():
        ratios = [speed / peer for speed, peer in zip(speeds, loop, strict=True)]
        print(
            f"{'arena, ' + name:<20}{statistics.median(speeds):>8,.0f}  "
            f"{statistics.median(ratios):.1f}× the loop ({min(ratios):.1f} to {max(ratios):.1f})"
        )
    print(f"The target is {TARGET}× on all cores.")


if __name__ == "__main__":
    main()
