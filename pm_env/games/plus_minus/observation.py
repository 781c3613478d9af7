"""Encoding a Plus & Minus position. `records.py` says what each field means."""

import numpy as np

from pm_env.core import squash
from pm_env.games.plus_minus.engine import amount_of, card_worth, landing, seat_after
from pm_env.games.plus_minus.records import NO_CARD, NO_SQUARE, PackedRules, State
from pm_env.games.plus_minus.rules import START
from pm_env.jit import Vector, compiled, lowest_bit, scale_counts


@compiled
def recall(rules: PackedRules, state: State, seat: int, out: Vector) -> None:
    at, per_square = rules.turn_at, 1 / rules.target
    place = state.leader - seat + rules.players * (state.leader < seat)
    for turn in range(state.plays):
        row = out[turn * rules.turn_size :]
        row[at.mover + place] = 1
        place = seat_after(rules, place)
        if turn >= state.forgotten:
            row[at.card + state.played[turn - state.forgotten]] = 1
        if turn >= state.untracked:
            row[at.known] = 1
            square = state.origins[turn]
            if square != NO_SQUARE:
                row[at.moved], row[at.origin] = 1, square * per_square
                row[at.landing] = landing(rules, square, amount_of(rules, state, turn)) * per_square


@compiled
def observe(rules: PackedRules, state: State, seat: int, out: Vector) -> None:
    at, hand = rules.at, state.hands[seat]
    scale_counts(out[at.hand :], rules.kinds, hand, 0, rules.per_copy)
    scale_counts(out[at.unseen :], rules.kinds, state.unplayed, hand, rules.per_copy)
    if state.forgotten:
        # Each unseen card is that much less likely to be live.
        pool = rules.pack_size - state.plays + state.forgotten - state.cards_left[seat]
        for kind in range(rules.kinds):
            out[at.unseen + kind] *= np.float32(1 - state.forgotten / pool)
    if state.top_kind != NO_CARD:
        out[at.top_card + state.top_kind] = 1

    per_piece, per_square = 1 / rules.pieces, 1 / rules.target
    player = seat
    for place in range(rules.players):
        board = out[at.board + place * (rules.target + 1) :]
        at_start = at_home = 0
        for piece in range(rules.pieces):
            square = state.pieces[player, piece]
            board[np.uint8(square)] = 1
            out[at.pieces + place * rules.pieces + piece] = square * per_square
            at_start += square == START
            at_home += square == rules.target
        board[START], board[rules.target] = at_start * per_piece, at_home * per_piece
        out[at.cards_left + place] = state.cards_left[player] / rules.hand_size
        out[at.to_move + place] = (player == state.to_move) & (not state.over)
        out[at.leader + place] = player == state.leader
        if place > 0:
            out[at.lead + place - 1] = squash(state.totals[seat] - state.totals[player], 100)
        player = seat_after(rules, player)
    out[at.games_left] = squash(state.games_left, 2)
    out[at.last_game] = state.games_left == 0


@compiled
def cards_that_let_home(rules: PackedRules, square: int, held: int) -> int:
    """The set of top cards on which one of the `held` kinds takes this piece home."""
    tops = 0
    while held and square != rules.target:
        tops |= card_worth(rules, rules.target - square - rules.values[lowest_bit(held)])
        held &= held - 1
    return tops


@compiled
def reveal(rules: PackedRules, state: State, seat: int, out: Vector) -> None:
    at = rules.at
    player = seat
    for place in range(rules.players):
        held = int(np.int64(state.kinds_held[player]))
        tops = 0
        for piece in range(rules.pieces):
            tops |= cards_that_let_home(rules, state.pieces[player, piece], held)
        for kind in range(rules.kinds):
            out[at.ways_home + place * rules.kinds + kind] = (tops >> kind) & 1
            if place > 0:
                share = state.hands[player, kind] * rules.per_copy[kind]
                out[at.other_hands + (place - 1) * rules.kinds + kind] = share
        if place == 0 and state.top_kind != NO_CARD:
            out[at.home_now] = (tops >> state.top_kind) & 1
        if place == 1:
            safe = kinds = 0
            for kind in range(rules.kinds):
                kinds += state.hands[seat, kind] > 0
                safe += (state.hands[seat, kind] > 0) & ~(tops >> kind) & 1
            out[at.safe_lead] = safe / max(kinds, 1)
        player = seat_after(rules, player)
