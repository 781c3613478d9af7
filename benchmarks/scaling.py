"""Time and memory at ten times the batch, the deals and the replay length, as ratios."""

import argparse
import statistics
import sys
import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path

import pm_agents
import pm_env

FACTOR = 10
# Room for noise, and for outgrowing a cache. Quadratic growth would show as 100.
MOST_RATIO = 12


def batch_steps(game, size):
    def work():
        batch = pm_env.make_batch(game, size, seed=0)
        batch.reset()
        for _ in range(50):
            batch.step(batch.random_actions())

    return work


def evaluation(game, deals):
    return lambda: pm_agents.evaluate(["greedy", "random"], game=game, deals=deals, workers=1)


def replay_round_trip(games):
    env, bot = pm_env.make("plus_minus", games=games), pm_agents.load("random", seed=0)
    env.reset(seed=0)
    while not env.terminations["player_0"]:
        env.step(env.action_of(bot.act(env.view())))

    def work():
        with tempfile.TemporaryDirectory() as folder:
            env.replay().save(Path(folder, "match.json"))
            for _ in pm_env.Replay.load(Path(folder, "match.json")).steps():
                pass

    return work


CASES = {
    "Plus & Minus batch, matches": (partial(batch_steps, "plus_minus"), 8192),
    "Number Stacks batch, matches": (partial(batch_steps, "stacks"), 4096),
    "the same, larger": (partial(batch_steps, "stacks"), 32_768),
    "Plus & Minus evaluation, deals": (partial(evaluation, "plus_minus"), 5000),
    "Number Stacks evaluation, deals": (partial(evaluation, "stacks"), 2000),
    "replay saved, loaded and stepped, games": (replay_round_trip, 100),
}


def seconds(work):
    started = time.process_time()
    work()
    return time.process_time() - started


def peak_bytes(work):
    """Compiled code allocates nothing, so Python's and NumPy's allocations are all there is."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--shrink", type=int, default=1, help="divides every size, for a quick try")
    options, linear = parser.parse_args(), True
    print("| work | sizes | CPU time, median (range) | peak memory |\n|---|---|---|---|")
    for name, (prepare, size) in CASES.items():
        size = max(2, size // options.shrink)
        small, large = prepare(size), prepare(FACTOR * size)
        small()
        times = [seconds(large) / seconds(small) for _ in range(options.rounds)]
        median, memory = statistics.median(times), peak_bytes(large) / peak_bytes(small)
        linear &= max(median, memory) <= MOST_RATIO
        spread = f"{median:.1f}× ({min(times):.1f} to {max(times):.1f})"
        print(f"| {name} | {size:,} to {FACTOR * size:,} | {spread} | {memory:.1f}× |", flush=True)
    sys.exit(None if linear else f"something grew more than {MOST_RATIO}×")


if __name__ == "__main__":
    main()
