"""100 million batched steps of each game, with invariants checked and memory watched (Linux)."""

import argparse
import resource
import sys
import time
from pathlib import Path

import numpy as np

import pm_env

SIZE = 2048
# What the allocator may keep back without anything having leaked.
MOST_GROWTH_MB = 8

SETTINGS = {
    "plus_minus": [{"players": 2}, {"players": 3}, {"players": 4}],
    "stacks": [
        {"players": 4, "variant": "factors"},
        {"players": 2, "variant": "twenty"},
        {"players": 5, "variant": "odds_evens"},
        {"players": 6, "variant": "neighbours"},
        {"players": 3, "variant": "basic", "mistakes": True},
    ],
}


def check_plus_minus(game, states):
    rules, hands = game.rules, states["hands"][:, : game.players, : len(game.rules.pack)]
    cards_left = states["cards_left"][:, : game.players]
    assert hands.min() >= 0 and (hands.sum(axis=2) == cards_left).all()
    assert (cards_left.sum(axis=1) + states["plays"] == game.players * rules.hand_size).all()
    assert (hands.sum(axis=1) <= states["unplayed"][:, : len(rules.pack)]).all()
    assert (states["unplayed"].sum(axis=1) + states["plays"] == sum(rules.pack.values())).all()
    boards = states["pieces"][:, : game.players, : rules.pieces]
    behind, ahead = boards[..., :-1], boards[..., 1:]
    assert boards.min() >= 0 and boards.max() <= rules.target
    assert ((behind < ahead) | (ahead == 0) | (behind == rules.target)).all()


def check_stacks(game, states):
    sizes = states["sizes"][:, : game.players]
    assert sizes.min() >= 0 and sizes.sum(axis=2).min() > 0
    assert (sizes.sum(axis=(1, 2)) + states["placed"].sum(axis=1) == game.rules.cards).all()
    assert states["unseen"].min() >= 0 and states["moves_left"].min() > 0


CHECKS = {"plus_minus": check_plus_minus, "stacks": check_stacks}


def check(batch, step, row):
    """Every match is checked for the cheap invariants, and one in turn down to each card."""
    game, states, space = batch.game, batch.states, batch.observation_space
    assert step.action_mask.any(axis=1).all()
    assert step.to_move.min() >= 0 and step.to_move.max() < game.players
    assert step.observation.max() <= 1 and (step.observation.min(axis=0) >= space.low).all()
    assert np.abs(step.rewards.sum(axis=1)).max() < 1e-5 and not step.rewards[~step.done].any()
    CHECKS[game.name](game, states)
    position = game.notation.position(states[row : row + 1])
    assert game.notation.position(game.notation.read_position(position)) == position


def resident_mb():
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 2**20


def soak(name, setting, rounds):
    batch = pm_env.make_batch(name, SIZE, seed=0, **setting)
    batch.reset()
    matches, started = 0, time.perf_counter()
    for done in range(rounds):
        step = batch.step(batch.random_actions())
        check(batch, step, done % SIZE)
        matches += int(step.done.sum())
        if done == rounds // 10:
            early = resident_mb()
    growth, seconds = resident_mb() - early, time.perf_counter() - started
    cells = f"{rounds * SIZE:,} | {matches:,} | {early:.0f} MB | {growth:+.1f} MB | {seconds:.0f}"
    print(f"| {batch.game}{', WRONG' * ('mistakes' in setting)} | {cells} |", flush=True)
    return growth <= MOST_GROWTH_MB


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=100_000_000, help="for each game")
    steps = parser.parse_args().steps
    print("| rules | steps | matches | memory after a tenth | growth to the end | seconds |")
    print("|---|---|---|---|---|---|")
    flat = [
        soak(name, setting, -(-steps // (SIZE * len(settings))))
        for name, settings in SETTINGS.items()
        for setting in settings
    ]
    sys.exit(None if all(flat) else f"memory grew by more than {MOST_GROWTH_MB} MB")


if __name__ == "__main__":
    main()
