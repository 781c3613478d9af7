"""Our bots against OpenSpiel's ISMCTS, in two-player matches. Needs the open-spiel extra."""

import argparse
import os
from pathlib import Path

import pm_agents

ISMCTS = f"{Path(__file__).resolve().parents[1]}/examples/ecosystem/openspiel_ismcts.py:act"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bots", nargs="*", default=["classic", "master:classic"])
    parser.add_argument("--deals", type=int, default=50, help="each is played from both seats")
    parser.add_argument("--simulations", type=int, default=400, help="ISMCTS's, for each move")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    os.environ["ISMCTS_SIMULATIONS"] = str(options.simulations)
    print(f"| against ISMCTS, {options.simulations} simulations | deals | matches won | margin |")
    print("|---|---|---|---|")
    for bot in options.bots:
        [pairing] = pm_agents.evaluate(
            [bot, ISMCTS], deals=options.deals, seed=options.seed, workers=options.workers
        ).pairings
        won, margin = pairing.win_share.text(".0%"), pairing.margin.text("+.1f")
        print(f"| `{bot}` | {options.deals} | {won} | {margin} |", flush=True)


if __name__ == "__main__":
    main()
