"""Describing each Plus & Minus move by what it leaves. `records.py` says what each field means."""

import numpy as np

from pm_env.core import squash
from pm_env.games.plus_minus.engine import (
    card_worth,
    cards_between,
    landing,
    moves_left,
    piece_and_kind,
    score,
    seat_after,
)
from pm_env.games.plus_minus.observation import cards_that_let_home
from pm_env.games.plus_minus.records import PackedRules, State
from pm_env.jit import ActionList, Int8s, Vectors, compiled, count_bits, lowest_bit

# The sets of kinds whose unseen copies have the bit worth 1, 2 and 4, and then those with over 7.
Copies = tuple[int, int, int, int]


@compiled
def unseen_copies(rules: PackedRules, state: State) -> Copies:
    ones = twos = fours = many = 0
    for kind in range(rules.kinds):
        copies = int(np.int64(state.unplayed[kind] - state.hands[state.to_move, kind]))
        ones |= (copies & 1) << kind
        twos |= (copies >> 1 & 1) << kind
        fours |= (copies >> 2 & 1) << kind
        many |= int(copies > 7) << kind
    return ones, twos, fours, many


@compiled
def count_unseen(state: State, copies: Copies, kinds: int) -> int:
    """How many cards of these kinds the mover has not seen."""
    ones, twos, fours, many = copies
    count = count_bits(kinds & ones) + 2 * count_bits(kinds & twos) + 4 * count_bits(kinds & fours)
    kinds &= many
    while kinds:
        kind = lowest_bit(kinds)
        count += (state.unplayed[kind] - state.hands[state.to_move, kind]) & ~7
        kinds &= kinds - 1
    return count


@compiled
def chance_of_none(rules: PackedRules, pool: int, wanted: int, hand_size: int) -> float:
    """The chance that a hand dealt from `pool` cards has none of `wanted` among them."""
    if pool - wanted < hand_size:
        return 0.0
    return float(rules.ways[pool - wanted, hand_size] / rules.ways[pool, hand_size])


@compiled
def home_and_forward(rules: PackedRules, board: Int8s, value: int) -> tuple[int, int]:
    """The sets of kinds that take one of the pieces home, and forward, on a card worth `value`."""
    home = 0
    for piece in range(rules.pieces):
        if board[piece] != rules.target:
            home |= card_worth(rules, rules.target - board[piece] - value)
    return home, cards_between(rules, 1 - value, rules.target - board[0] - value)


@compiled
def describe_moves(rules: PackedRules, state: State, actions: ActionList, out: Vectors) -> None:
    at, seat = rules.move_at, state.to_move
    board, follower = state.pieces[seat], seat_after(rules, seat)
    follower_cards = state.cards_left[follower]
    previous_cards = state.cards_left[seat - 1 if seat > 0 else rules.players - 1]
    follower_on_last = rules.pieces == 1 or state.pieces[follower, 1] == rules.target
    copies = unseen_copies(rules, state)
    unseen = copies[0] | copies[1] | copies[2] | copies[3]
    pool = count_unseen(state, copies, unseen)
    best_other = -(1 << 40)
    for other in range(rules.players):
        if other != seat:
            best_other = max(best_other, state.totals[other] + score(rules, state, other))
    standing = state.totals[seat] + score(rules, state, seat) - best_other

    for index in range(len(actions)):
        row = out[index]
        piece, kind = piece_and_kind(rules, actions[index])
        row[at.card + kind] = 1
        gain = reached = 0
        if piece < rules.pieces:
            reached = landing(rules, board[piece], rules.values[kind] + state.top_value)
            gain = rules.square_points[reached] - rules.square_points[board[piece]]
            row[at.origin + board[piece]] = row[at.landing + reached] = 1

        held = int(np.int64(state.kinds_held[seat])) & ~(int(state.hands[seat, kind] == 1) << kind)
        lets_home, rearmost = 0, rules.target
        for other in range(rules.pieces):
            square = reached if other == piece else board[other]
            lets_home |= cards_that_let_home(rules, square, held) & unseen
            rearmost = min(rearmost, square)
        finishes = rearmost == rules.target
        row[at.gain] = squash(gain, 25)
        row[at.finishes] = finishes
        row[at.standing] = squash(standing + gain, 50)
        if finishes or moves_left(rules, state) == 1:
            row[at.final_standing] = max(-1, min(standing + gain, 1)) * (state.games_left == 0)
            continue

        home, forward = home_and_forward(rules, state.pieces[follower], rules.values[kind])
        next_home = 1 - chance_of_none(
            rules, pool, count_unseen(state, copies, home), follower_cards
        )
        row[at.next_home] = next_home
        row[at.next_finishes] = next_home * follower_on_last
        row[at.next_stuck] = chance_of_none(
            rules, pool, count_unseen(state, copies, forward), follower_cards
        )
        if not held:
            continue

        lets_forward = 0
        while held:
            value = rules.values[lowest_bit(held)]
            lets_forward |= cards_between(rules, 1 - value, rules.target - rearmost - value)
            held &= held - 1
        helpful, replies = (
            count_unseen(state, copies, lets_home),
            count_unseen(state, copies, home & lets_home),
        )
        row[at.home_share] = helpful / pool
        row[at.home_forced] = chance_of_none(rules, pool, pool - helpful, previous_cards)
        row[at.home_reply] = 1 - chance_of_none(rules, pool, replies, follower_cards)
        row[at.forward_share] = count_unseen(state, copies, lets_forward) / pool
        while lets_home:
            row[at.home_after + lowest_bit(lets_home)] = 1
            lets_home &= lets_home - 1
