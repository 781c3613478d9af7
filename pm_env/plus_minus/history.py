"""Working out the moves of a Plus & Minus game so far. A view has its cards, but not its moves."""

from pm_env.chance import random_below
from pm_env.compiler import Array, Record, compiled
from pm_env.plus_minus.engine import cards_that_move, move_piece
from pm_env.plus_minus.records import MAX_PACK, NO_CARD, START

MOST_MOVES = MAX_PACK

# Players avoid busts, so paths without one are tried first.
_TRIES_WITHOUT_BUSTS = 200
_TRIES = 3000
_NO_SQUARE = -1


@compiled
def find_piece(rules: Record, board: Array, square: int) -> int:
    """The first piece on the square, or `rules.pieces` if there is none."""
    for piece in range(rules.pieces):
        if board[piece] == square:
            return piece
    return int(rules.pieces)


@compiled
def origin(rules: Record, board: Array, piece: int, amount: int, busts: bool, rng: Array) -> int:
    """A square from which the amount would have brought this piece to where it is."""
    square = board[piece] - amount
    if board[piece] == START:
        # Any of the `abs(amount)` squares at one end of the track.
        depth = random_below(rng, min(abs(amount), rules.target - 1))
        square = rules.target - 1 - depth if amount > 0 else 1 + depth
        if not busts or random_below(rng, 3) > 0:
            return _NO_SQUARE
    free = square == START or find_piece(rules, board, square) == rules.pieces
    return square if amount != 0 and START <= square < rules.target and free else _NO_SQUARE


@compiled
def undo_moves(rules: Record, state: Record, seat: int, busts: bool, out: Array) -> bool:
    """Take back the seat's moves in random ways, and say if that left every piece at start."""
    board = state.pieces[seat]
    for turn in range(state.plays - 1, -1, -1):
        if (state.leader + turn) % rules.players != seat:
            continue
        kind = state.played[turn]
        top = rules.values[state.played[turn - 1]] if turn > 0 else 0
        ways, moved, came_from, could_move = 0, 0, _NO_SQUARE, 0
        for piece in range(rules.pieces):
            could_move |= (cards_that_move(rules, board, piece, top) >> kind) & 1
            if piece == 0 or board[piece] != board[piece - 1]:
                square = origin(rules, board, piece, rules.values[kind] + top, busts, state.rng)
                ways += square != _NO_SQUARE
                if square != _NO_SQUARE and random_below(state.rng, ways) == 0:
                    moved, came_from = piece, square
        if not could_move and random_below(state.rng, ways + 1) == 0:
            came_from = _NO_SQUARE
        elif ways == 0:
            return False
        else:
            move_piece(rules, board, moved, came_from)
        out[turn] = find_piece(rules, board, came_from) * rules.kinds + kind
    return bool(board[rules.pieces - 1] == START)


@compiled
def retrace(rules: Record, state: Record, scratch: Record, out: Array) -> int:
    if state.forgotten:
        return 0
    for seat in range(rules.players):
        for attempt in range(_TRIES):
            for piece in range(rules.pieces):
                scratch.pieces[seat, piece] = state.pieces[seat, piece]
            if undo_moves(rules, scratch, seat, attempt >= _TRIES_WITHOUT_BUSTS, out):
                break
        else:
            return 0
    return int(state.plays)


@compiled
def rewind(rules: Record, state: Record) -> None:
    for turn in range(state.plays):
        seat, kind = (state.leader + turn) % rules.players, state.played[turn]
        state.hands[seat, kind] += 1
        state.kinds_held[seat] |= 1 << kind
        state.cards_left[seat] += 1
        state.unplayed[kind] += 1
    state.pieces[:] = START
    state.plays, state.to_move = 0, state.leader
    state.top_kind, state.top_value = NO_CARD, 0
