"""The ladder of bots: one hero against copies of the other, on deals that no tuning has used.

Results are kept in a folder, so a stopped run goes on. `--stamp` writes the champions' results into
their own metadata.
"""

import argparse
import dataclasses
from collections import defaultdict
from pathlib import Path

import pm_agents
from pm_agents.arena.statistics.results import strength_of
from pm_agents.bots.champions import champion_path
from pm_agents.network.botfile import BotFile
from pm_env.registry import make_game

SEED = 2026

# Rules, players, hero, opponent, and deals.
RUNGS = [
    *[("standard", n, "champion", "greedy", 2000) for n in (2, 3, 4)],
    *[("standard", n, "champion", "classic", 2000) for n in (2, 3, 4)],
    *[("standard", n, "classic", "greedy", 2000) for n in (2, 3, 4)],
    *[("standard", n, level, "greedy", 2000) for n in (2, 4) for level in ("easy", "medium")],
    *[("standard", n, level, "classic", 2000) for n in (2, 4) for level in ("easy", "medium")],
    ("standard", 2, "rollout", "greedy", 120),
    ("standard", 2, "champion", "rollout", 420),
    ("standard", 2, "classic", "rollout", 420),
    ("standard", 3, "classic", "rollout", 360),
    ("standard", 4, "classic", "rollout", 270),
    ("standard", 2, "master", "classic", 260),
    ("standard", 2, "master@18000", "classic", 330),
    ("standard", 2, "master", "champion", 130),
    *[("factors", n, "champion", "greedy", 1000) for n in range(2, 7)],
    *[("neighbours", n, "champion", "greedy", 10_000) for n in range(2, 7)],
    *[("factors", 4, level, "greedy", 1000) for level in ("easy", "medium")],
    ("neighbours", 2, "champion", "rollout", 1000),
    ("neighbours", 2, "master", "rollout", 600),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="parts of rungs' names, such as 2p-champion")
    parser.add_argument("--out", type=Path, default=Path("runs/ladder"))
    parser.add_argument("--workers", type=int)
    parser.add_argument("--stamp", action="store_true")
    options = parser.parse_args()
    champions = defaultdict(list)
    for rules, players, hero, opponent, deals in RUNGS:
        name, game = f"{rules}-{players}p-{hero}-{opponent}", make_game(None, players, rules)
        if options.only and not any(part in name for part in options.only):
            continue
        saved = options.out / f"{name}.json"
        if not saved.exists():
            pm_agents.evaluate(
                [hero, opponent], game=game, deals=deals, seed=SEED, workers=options.workers
            ).save(saved)
        result = pm_agents.Evaluation.load(saved)
        [pairing] = result.pairings
        print(
            f"{name:34} {pairing.matches:6,} matches  wins {pairing.win_share.text('.1%')}  "
            f"by {pairing.margin.text('+.1f')}",
            flush=True,
        )
        if hero == "champion":
            champions[champion_path(game)] += strength_of(result)["results"]
    for path, results in champions.items() if options.stamp else ():
        strength = {"seed": SEED, "results": results}
        dataclasses.replace(BotFile.load(path), strength=strength).save(path)


if __name__ == "__main__":
    main()
