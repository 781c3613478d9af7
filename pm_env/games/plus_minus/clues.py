"""What a past Plus & Minus move says about its player's hand. `records.py` lists the fields."""

from pm_env.core import squash
from pm_env.games.plus_minus.engine import (
    NOBODY,
    card_worth,
    cards_that_move,
    landing,
    seat_after,
)
from pm_env.games.plus_minus.features import chance_of_none, home_and_forward
from pm_env.games.plus_minus.records import NO_SQUARE, PackedRules, State
from pm_env.games.plus_minus.retrace import find_piece, undo_known_move
from pm_env.games.plus_minus.rules import START
from pm_env.jit import Int8s, Vector, compiled, lowest_bit

_NO_GAIN = -(1 << 20)


@compiled
def take_back(rules: PackedRules, state: State) -> int:
    if state.plays == 0 or state.forgotten:
        return NOBODY
    turn = state.plays - 1
    if turn >= state.untracked:
        undo_known_move(rules, state, turn)
    state.plays, state.to_move = turn, (state.leader + turn) % rules.players
    state.unplayed[state.played[turn]] += 1
    state.cards_left[state.to_move] += 1
    return int(state.to_move)


@compiled
def forget_moves(rules: PackedRules, state: State) -> None:
    state.untracked = state.plays


@compiled
def forget_cards(rules: PackedRules, state: State) -> None:
    if state.plays == 0:
        return
    for kind in range(rules.kinds):
        state.unplayed[kind] = rules.copies[kind] - (kind == state.top_kind)
    # As with such a view, the seat before the mover is taken to have led.
    held = state.cards_left[state.to_move]
    state.leader = (state.to_move + rules.players - 1) % rules.players
    for seat in range(rules.players):
        state.cards_left[seat] = held - (seat == state.leader)
    state.plays = state.untracked = rules.players * (rules.hand_size - held) + 1
    state.forgotten, state.played[0] = state.plays - 1, state.top_kind


@compiled
def _count_unplayed(state: State, kinds: int) -> int:
    count = 0
    while kinds:
        count += state.unplayed[lowest_bit(kinds)]
        kinds &= kinds - 1
    return count


@compiled
def _draw_board(rules: PackedRules, board: Int8s, out: Vector) -> None:
    for piece in range(rules.pieces):
        shared = board[piece] == START or board[piece] == rules.target
        out[board[piece]] += 1 / rules.pieces if shared else 1


@compiled
def _gain(rules: PackedRules, square: int, amount: int) -> int:
    return int(rules.square_points[landing(rules, square, amount)] - rules.square_points[square])


@compiled
def describe_clue(rules: PackedRules, state: State, out: Vector) -> None:
    at, turn, seat = rules.clue_at, state.plays, state.to_move
    card, top = state.played[turn], 0
    if turn > 0:
        out[at.top_card + state.played[turn - 1]] = 1
        top = rules.values[state.played[turn - 1]]
    out[at.card + card] = 1
    out[at.cards_left] = state.cards_left[seat] / rules.hand_size
    if turn < state.untracked:
        return

    follower = seat_after(rules, seat)
    board, next_board = state.pieces[seat], state.pieces[follower]
    out[at.known] = 1
    _draw_board(rules, board, out[at.board :])
    _draw_board(rules, next_board, out[at.next_board :])
    origin, moved, reached, gained = state.origins[turn], int(rules.pieces), 0, 0
    if origin != NO_SQUARE:
        amount = top + rules.values[card]
        moved, reached = find_piece(rules, board, origin), landing(rules, origin, amount)
        gained = _gain(rules, origin, amount)
        out[at.origin + origin] = out[at.landing + reached] = 1

    # Until the last loop, `regret` holds each kind's best gain.
    best = out[at.regret :]
    for kind in range(rules.kinds):
        best[kind] = _NO_GAIN
    for piece in range(rules.pieces):
        movers = cards_that_move(rules, board, piece, top) & ((1 << rules.kinds) - 1)
        while movers:
            kind = lowest_bit(movers)
            best[kind] = max(best[kind], _gain(rules, board[piece], top + rules.values[kind]))
            movers &= movers - 1

    pool, home = rules.pack_size - turn, home_and_forward(rules, board, top)[0]
    for kind in range(rules.kinds):
        gain, best[kind] = 0 if best[kind] == _NO_GAIN else best[kind], 0
        if state.unplayed[kind] == 0:
            continue
        value, tops = rules.values[kind], 0
        for piece in range(rules.pieces):
            square = reached if piece == moved else board[piece]
            if square != rules.target:
                tops |= card_worth(rules, rules.target - square - value)
        answers = _count_unplayed(state, home_and_forward(rules, next_board, value)[0])
        out[at.home + kind] = (home >> kind) & 1
        out[at.regret + kind] = squash(gain - gained, 25)
        out[at.risk + kind] = 1 - chance_of_none(rules, pool, answers, state.cards_left[follower])
        out[at.promise + kind] = _count_unplayed(state, tops) / pool
    out[at.risk_taken] = out[at.risk + card]
