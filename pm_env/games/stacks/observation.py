"""Encoding a Number Stacks position. `records.py` says what each field means."""

import numpy as np

from pm_env.core import squash
from pm_env.games.stacks.engine import card_in_question, cards_held, clockwise, top
from pm_env.games.stacks.records import BLANK, FACE_DOWN, FACE_UP, PackedRules, State
from pm_env.jit import Vector, compiled, join_stacks, scale_counts


@compiled
def lay_out_stacks(
    rules: PackedRules, state: State, seat: int, out: Vector, show_all: bool
) -> None:
    cards, per_value = rules.highest * rules.sets, np.float32(1 / rules.highest)
    join_stacks(out[:cards], state.stacks[: rules.players], state.sizes, seat, per_value, show_all)


@compiled
def observe(rules: PackedRules, state: State, seat: int, out: Vector) -> None:
    at = rules.at
    if not state.over:
        out[at.card + card_in_question(state) - 1] = 1
        out[at.from_face_down] = state.source == FACE_DOWN
    per_set, per_card = np.float32(1 / rules.sets), 1 / (rules.sets * rules.highest)
    scale_counts(out[at.centre :], rules.highest, state.placed[1:], 0, per_set)
    scale_counts(out[at.unseen :], rules.highest, state.unseen[1:], 0, per_set)
    # `fits_centre` for all cards at once: fewer of it are in the centre than of the card below.
    placed, step, whole = state.placed[1:], rules.step, np.float32(1)
    scale_counts(out[at.fits :], step, rules.sets, placed, whole)
    scale_counts(out[at.fits + step :], rules.highest - step, placed, placed[step:], whole)
    for place in range(rules.players):
        player = clockwise(rules, seat, place)
        card = top(state, player, FACE_UP)
        if card != BLANK:
            out[at.tops + place * rules.highest + card - 1] = 1
        out[at.face_up_size + place] = state.sizes[player, FACE_UP] * per_card
        out[at.face_down_size + place] = state.sizes[player, FACE_DOWN] * per_card
        out[at.to_move + place] = (player == state.to_move) & (not state.over)
        if place > 0:
            lead = cards_held(state, player) - cards_held(state, seat)
            out[at.lead + place - 1] = squash(lead, 10)
    out[at.moves_left] = state.moves_left / rules.max_moves
    lay_out_stacks(rules, state, seat, out[at.stacks :], False)


@compiled
def reveal(rules: PackedRules, state: State, seat: int, out: Vector) -> None:
    lay_out_stacks(rules, state, seat, out[rules.at.true_stacks :], True)


@compiled
def recall(rules: PackedRules, state: State, seat: int, out: Vector) -> None:
    """There are no rows: the observation holds every card shown, and no player has a secret."""
