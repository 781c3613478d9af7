"""Which face-up cards are safest in `factors`, with `champion` in every seat.

A card is followed from the moment that it is kept until its owner's next turn.
"""

import argparse

import numpy as np

import pm_agents
from pm_agents.arena.playing import retold
from pm_agents.arena.statistics.intervals import Ratio
from pm_env.games.stacks.records import FACE_DOWN, GIVE, KEEP


def cards_received(players, deals):
    """For each card, the cards that were given onto it and the times that it was kept, by deal."""
    options = {"rules": "factors", "players": players, "deals": deals, "seed": 2026}
    result = pm_agents.evaluate(["champion", "champion"], **options)
    tally = np.zeros((2, result.rules["highest"] + 1, deals))
    showing = np.zeros((deals * players, players), np.int64)
    for batch, rows, actions in retold(result.listing.ledger, 0, deals):
        states, movers = batch.states[rows], batch.to_move[rows]
        top = states["sizes"][np.arange(len(rows)), movers, FACE_DOWN] - 1
        turned = states["stacks"][np.arange(len(rows)), movers, FACE_DOWN, top]
        kept = (actions == KEEP) & (states["source"] == FACE_DOWN)
        showing[rows, movers] = turned * kept
        np.add.at(tally[1], (showing[rows, movers], rows // players), kept)
        takers = (movers + actions - GIVE + 1) % players
        np.add.at(tally[0], (showing[rows, takers], rows // players), actions >= GIVE)
    return [Ratio(*tally[:, card]).interval() for card in range(1, tally.shape[1])]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deals", type=int, default=500)
    options = parser.parse_args()
    by_players = [cards_received(players, options.deals) for players in (2, 4)]
    print("| card | 2 players | 4 players |\n|---|---|---|")
    for card, found in enumerate(zip(*by_players, strict=True), 1):
        print(f"| {card} | " + " | ".join(e.text(".3f") if e else "" for e in found) + " |")


if __name__ == "__main__":
    main()
