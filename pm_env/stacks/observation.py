"""Encoding a Number Stacks position. `records.py` says what each field means."""

import numpy as np

from pm_env.compiler import Array, Record, compiled
from pm_env.layout import squash
from pm_env.stacks.engine import card_in_question, cards_held, clockwise, top
from pm_env.stacks.records import BLANK, FACE_DOWN, FACE_UP
from pm_env.vectors import copy_bytes, scale_counts, scratch

# Few stacks are longer than this, and a copy of a fixed length has no branch to miss.
_RUN = 60


@compiled
def lay_out_stacks(rules: Record, state: Record, seat: int, out: Array, show_all: bool) -> None:
    # A copy may pass its stack's end. The next stack is then written over the excess.
    line, filled = scratch(), 0
    for place in range(rules.players):
        player = clockwise(rules, seat, place)
        for stack in range(2):
            cards, size = state.stacks[player, stack], state.sizes[player, stack]
            copy_bytes(cards, line, filled, _RUN)
            if size > _RUN:
                copy_bytes(cards, line, filled, size)
            filled += size
    per_value, blank = np.float32(1 / rules.highest), np.int8(BLANK)
    for index in range(rules.highest * rules.sets):
        card = abs(line[index]) if show_all else max(line[index], blank)
        out[index] = np.float32(card if np.int16(index) < np.int16(filled) else blank) * per_value


@compiled
def observe(rules: Record, state: Record, seat: int, out: Array) -> None:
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
def reveal(rules: Record, state: Record, seat: int, out: Array) -> None:
    lay_out_stacks(rules, state, seat, out[rules.at.true_stacks :], True)
