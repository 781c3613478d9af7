"""The habits of a Number Stacks player."""

from typing import Any

import numpy as np

from pm_env.core import Habit, Habits
from pm_env.games.stacks.records import BLANK, CENTRE, FACE_DOWN, FACE_UP, GIVE, KEEP, PackedRules
from pm_env.jit import Actions


def habits(rules: PackedRules, states: Any, actions: Actions) -> Habits:
    rows, source = np.arange(len(states)), states["source"]
    # As (rows, seats from the mover on), and for these two, the stack.
    seats = (states["to_move"][:, None] + np.arange(rules.players)) % rules.players
    sizes = states["sizes"][rows[:, None], seats]
    on_top = states["stacks"][
        rows[:, None, None], seats[..., None], [FACE_UP, FACE_DOWN], sizes - 1
    ]
    tops = np.where(sizes > 0, on_top, BLANK)

    card, placed = tops[rows, 0, source], states["placed"]
    below = np.where(card <= rules.step, rules.sets, placed[rows, (card - rules.step).clip(min=0)])
    fits, takers = (
        below > placed[rows, card],
        rules.goes_on[card[:, None], tops[:, 1:, FACE_UP]] > 0,
    )
    can_give, taker = takers.any(axis=1), (actions - GIVE).clip(min=0)
    gives, keeps = (actions >= GIVE) & takers[rows, taker], actions == KEEP
    right = gives | (fits & (actions == CENTRE)) | (keeps & ~fits & ~(can_give & rules.must_give))
    held = sizes[:, 1:].sum(axis=2)
    fewest = held.min(axis=1, where=takers, initial=held.max())

    every = np.ones(len(rows), np.bool_)
    found = [
        Habit("gives a card away", gives, every),
        Habit("gives rather than keep", gives, can_give & ~fits),
        Habit("gives rather than build the centre", gives, can_give & fits),
        Habit(
            "gives to the player with the fewest cards",
            held[rows, taker] == fewest,
            gives & (takers & (held > fewest[:, None])).any(axis=1),
        ),
        Habit(
            "keeps a card that the next player's top card goes on",
            rules.goes_on[tops[:, 1, FACE_UP], card] > 0,
            keeps & (source == FACE_DOWN) & rules.goes_on.any(),
        ),
        Habit("breaks a rule", ~right, every & rules.mistakes),
    ]
    in_centre = placed.sum(axis=1) / (rules.highest * rules.sets)
    return Habits(np.maximum(in_centre, 1 - states["moves_left"] / rules.max_moves), found)
