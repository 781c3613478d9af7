"""Encoding a Number Stacks position. `records.py` says what each field means."""

import numpy as np

from pm_env.compiler import Array, Record, compiled
from pm_env.layout import squash
from pm_env.stacks.engine import card_in_question, cards_held, clockwise, fits_centre, top
from pm_env.stacks.records import BLANK, FACE_DOWN, FACE_UP

# Cards are copied in runs of one length, which compile to masked vector instructions.
_STRIDE = 64


@compiled
def lay_out_stacks(rules: Record, state: Record, seat: int, out: Array, show_all: bool) -> None:
    per_value = np.float32(1 / rules.highest)
    filled = 0
    for place in range(rules.players):
        player = clockwise(rules, seat, place)
        for stack in range(2):
            size = state.sizes[player, stack]
            for first in range(0, size, _STRIDE):
                cards, rest = state.stacks[player, stack, first:], out[filled + first :]
                left = np.int32(size - first)
                for index in range(_STRIDE):
                    if np.int32(index) < left:
                        card = abs(cards[index]) if show_all else max(cards[index], np.int8(BLANK))
                        rest[index] = np.float32(card) * per_value
            filled += size


@compiled
def observe(rules: Record, state: Record, seat: int, out: Array) -> None:
    at = rules.at
    if not state.over:
        out[at.card + card_in_question(state) - 1] = 1
        out[at.from_face_down] = state.source == FACE_DOWN
    per_set, per_card = np.float32(1 / rules.sets), 1 / (rules.sets * rules.highest)
    centre, fits, unseen = out[at.centre :], out[at.fits :], out[at.unseen :]
    for index in range(rules.highest):
        centre[index] = np.float32(state.placed[index + 1]) * per_set
        unseen[index] = np.float32(state.unseen[index + 1]) * per_set
        fits[index] = fits_centre(rules, state, index + 1)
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
