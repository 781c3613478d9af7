"""The habits of a Plus & Minus player."""

from typing import Any

import numpy as np

from pm_env.core import Habit, Habits
from pm_env.games.plus_minus.rules import START, Rules
from pm_env.jit import Actions, Masks

# A card is big if it is worth more than this share of the track.
_BIG = 0.4


def habits(rules: Rules, players: int, states: Any, actions: Actions, legal: Masks) -> Habits:
    rows, seats, values = np.arange(len(states)), states["to_move"], np.array(list(rules.pack))
    pieces, kinds = np.divmod(np.arange(legal.shape[1]), len(values))
    every, kind = np.ones(len(rows), np.bool_), kinds[actions]

    # As (rows, actions), whether legal or not.
    moving = np.broadcast_to(pieces < rules.pieces, legal.shape)
    squares = states["pieces"][rows, seats][:, pieces.clip(max=rules.pieces - 1)].astype(int)
    sums = squares + values[kinds] + states["top_value"][:, None]
    reached = np.where((sums > START) & (sums <= rules.target), sums, START)
    points = np.array([rules.score([square]) for square in range(rules.target + 1)])
    gains = (points[reached] - points[squares]) * moving
    homing, forward = moving & (sums == rules.target), moving & (reached > squares)
    entering = forward & (squares == START)

    # As (rows, the card played, the card in reply).
    follower = (seats + 1) % players
    needs = rules.target - states["pieces"][rows, follower, : rules.pieces].astype(int)
    home = (
        (needs[..., None, None] == values[:, None] + values) & (needs > 0)[..., None, None]
    ).any(1)
    unseen = (states["unplayed"] - states["hands"][rows, seats])[:, None, : len(values)]
    held = states["hands"][rows, follower][:, None, : len(values)] > 0
    dangers = (home * unseen).sum(axis=2)[:, kinds]
    least = dangers.min(axis=1, where=legal, initial=dangers.max())
    replied = states["cards_left"][rows, follower] > 0

    def made(moves: Masks) -> Any:
        return moves[rows, actions]

    def offered(moves: Masks) -> Any:
        return (moves & legal).any(axis=1)

    best_gain = gains.max(axis=1, where=legal, initial=gains.min())
    turn, card = rules.hand_size + 1 - states["cards_left"][rows, seats], values[kind]
    big = card > _BIG * rules.target
    found = [
        Habit("busts", made(moving & (sums > rules.target)), every),
        Habit("sends a piece home", made(homing), every),
        Habit("sends a piece home when it can", made(homing), offered(homing)),
        Habit("takes the largest gain", made(gains) == best_gain, legal.sum(axis=1) > 1),
        Habit("passes up a forward move", ~made(forward), offered(forward)),
        Habit(
            "starts a piece rather than advance one",
            made(entering),
            made(forward) & offered(entering) & offered(forward & ~entering) & ~offered(homing),
        ),
        Habit("lets the next player home", (home & held).any(axis=2)[rows, kind], replied),
        Habit(
            "plays its safest card",
            made(dangers) == least,
            replied & offered(dangers > least[:, None]),
        ),
        Habit("turn on which it spends a big card", turn, big, is_share=False),
        Habit("turn on which it spends a small card", turn, ~big & (card >= 0), is_share=False),
        Habit("turn on which it spends a negative card", turn, card < 0, is_share=False),
    ]
    return Habits(states["plays"] / (players * rules.hand_size), found)
