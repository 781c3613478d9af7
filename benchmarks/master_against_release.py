"""Today's `master` against the release's at two-player Plus & Minus, with the time that each took.

Choose `--budget` so that the times are equal.
"""

import argparse
import json
import subprocess
import sys
import time

from trees import checked_out, variables_for

import pm_agents

# Answers each line's view with the release's move and the processor time that it took.
RELEASED = """
import json, sys, time, pm_agents
bot = pm_agents.load("master", seed=0)
for line in sys.stdin:
    view, started = json.loads(line), time.process_time()
    print(json.dumps([bot.act(view), time.process_time() - started]), flush=True)
"""
# The first moves load compiled code.
WARM_UP = 50


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--budget", type=int)
    parser.add_argument("--deals", type=int, default=500)
    parser.add_argument("--seed", type=int, default=2026)
    options = parser.parse_args()
    master = pm_agents.load("master", seed=0, budget=options.budget)
    seconds = {"today": [], "release": []}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}

    def today(view):
        started = time.process_time()
        move = master.act(view)
        seconds["today"].append(time.process_time() - started)
        return move

    def release(view):
        del view["moves"]
        print(json.dumps(view), file=process.stdin, flush=True)
        move, took = json.loads(process.stdout.readline())
        seconds["release"].append(took)
        return move

    with checked_out() as tree:
        command, variables = [sys.executable, "-c", RELEASED], variables_for(tree)
        with subprocess.Popen(command, env=variables, cwd=tree, **pipes) as process:
            [result] = pm_agents.evaluate(
                [today, release],
                version=1, deals=options.deals, seed=options.seed, workers=1, timeout=600,
            ).pairings  # fmt: skip
    print(f"wins {result.win_share.text('.1%')} by {result.margin.text('+.1f')}")
    for name, times in seconds.items():
        print(f"{name}: {1000 * sum(times[WARM_UP:]) / len(times[WARM_UP:]):.1f} ms a move")


if __name__ == "__main__":
    main()
