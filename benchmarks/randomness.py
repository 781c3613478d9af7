"""What a little randomness costs the two-player `champion`, and how much safer it makes it.

The cost is measured against `classic`. The exploiter is `master`, whose model of its opponent is
`champion` itself.
"""

import argparse

import pm_agents
from pm_agents.bots import NetworkBot
from pm_env.registry import make_game

SEED = 2026


def wins(hero, opponent, deals):
    [result] = pm_agents.evaluate([hero, opponent], deals=deals, seed=SEED).pairings
    return result.win_share.text(".1%")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("temperatures", type=float, nargs="*", default=[0, 0.5, 1])
    parser.add_argument("--deals", type=int, default=4000, help="against classic")
    parser.add_argument("--search-deals", type=int, default=500, help="for master")
    options = parser.parse_args()
    network = pm_agents.load("champion").network(make_game())
    print("| temperature | wins against `classic` | `master` wins against it |\n|---|---|---|")
    for temperature in options.temperatures:
        bot = NetworkBot("sampling", network, temperature)
        cells = wins(bot, "classic", options.deals), wins("master", bot, options.search_deals)
        print(f"| {temperature:g} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
