"""`replay --review` of five-game matches, beside the release's: its time, and what it finds."""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from trees import ROOT, checked_out, variables_for

import pm_agents
from pm_agents.search import decisions_of, review
from pm_env.core import action_of, generators

LONG_LOOK = 2048


def reviewed(tree, file):
    """The command's processor seconds, and its findings."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [sys.executable, "-m", "pm_app", "replay", file, "--review", "--json"]
    out = subprocess.check_output(command, env=variables_for(tree), cwd=file.parent)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, json.loads(out)


def long_looks(replay, mistakes, judge):
    """What each listed move lost, on many more deals."""
    game, decisions = replay.game, {each.step + 1: each for each in decisions_of(replay)}
    judge = pm_agents.load(judge).evaluator(game)
    for mistake in mistakes:
        decision, rngs = decisions[mistake["move_number"]], generators(1, "long", LONG_LOOK)
        better = action_of(game, decision.state, mistake["better"])
        yield review._losses(game, judge, decision, better, rngs).mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=6)
    options = parser.parse_args()
    result = pm_agents.evaluate(["medium", "classic"], deals=options.matches, seed=2026)
    rows = {"release": [], "now": []}
    with checked_out() as then, tempfile.TemporaryDirectory() as folder:
        for deal in range(options.matches):
            replay, file = result.replay(2 * deal), Path(folder, "match.json")
            replay.save(file)
            # The release's champion is today's classic.
            for name, tree, judge in (("release", then, "classic"), ("now", ROOT, "champion")):
                if deal == 0:
                    reviewed(tree, file)
                seconds, found = reviewed(tree, file)
                listed = found["mistakes"]
                truths = list(long_looks(replay, listed, judge))
                held = sum(
                    abs(truth - each["lost"]) <= each["error"] + 1e-9
                    for truth, each in zip(truths, listed, strict=True)
                )
                errors = sum(each["error"] for each in listed)
                rows[name].append((seconds, len(listed), sum(truths), errors, held))
    print("| | seconds | moves listed | points that they lost | mean ± | intervals that held |")
    print("|---|---|---|---|---|---|")
    for name, figures in rows.items():
        (seconds, listed, lost, errors, held), count = np.sum(figures, axis=0), len(figures)
        print(
            f"| {name} | {seconds / count:.1f} | {listed / count:.1f} | {lost / count:.0f} | "
            f"{errors / listed:.1f} | {held:.0f} of {listed:.0f} |"
        )
    ratios = np.array(rows["release"])[:, 0] / np.array(rows["now"])[:, 0]
    print(f"{np.median(ratios):.1f}× as fast ({ratios.min():.1f} to {ratios.max():.1f})")


if __name__ == "__main__":
    main()
