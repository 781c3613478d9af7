"""Reading Plus & Minus views and positions, and refusing impossible ones by field."""

import json
from typing import Annotated

from pydantic import Field

from pm_env.core import ONLY_ROW, Game, States, states
from pm_env.games.plus_minus.records import NO_CARD, NO_SQUARE, State
from pm_env.games.plus_minus.retrace import last_impossible_turn
from pm_env.games.plus_minus.rules import (
    MAX_GAMES,
    MAX_PACK,
    MAX_PIECES,
    MAX_SEATS,
    MAX_TOTAL,
    START,
    Rules,
)
from pm_env.io import InputError, Json, Schema, Turn, Whole, one_of, require

Cards = Annotated[list[Whole], Field(max_length=MAX_PACK)]
Board = Annotated[list[Whole], Field(max_length=MAX_PIECES)]
Total = Annotated[Whole, Field(ge=-MAX_TOTAL, le=MAX_TOTAL)]


class Move(Schema):
    card: Whole
    origin: Whole | None = Field(None, alias="from")
    to: Whole | None = None


class _PastMove(Schema):
    card: Whole
    origin: Whole | None = Field(alias="from")
    to: Whole | None


class _Table(Turn):
    """What everyone can see."""

    game: Annotated[str, one_of("game", ["plus_minus"])] = "plus_minus"
    played: Cards | None = None
    top_card: Whole | None = None
    moves: Annotated[list[_PastMove], Field(max_length=MAX_PACK)] | None = None
    totals: Annotated[list[Total], Field(max_length=MAX_SEATS)] | None = None
    game_number: Whole = 1
    games: Annotated[Whole, Field(ge=1, le=MAX_GAMES)] | None = None
    rules: Json | None = None


class View(_Table):
    seat: Whole
    hand: Cards
    pieces: list[Board] = Field(max_length=MAX_SEATS)


class Position(_Table):
    hands: list[Cards] = Field(max_length=MAX_SEATS)
    pieces: Annotated[list[Board], Field(max_length=MAX_SEATS)] | None = None


def read_view(game: Game, rules: Rules, data: object) -> tuple[States, int]:
    view, players = View.parse(data), game.players
    require(0 <= view.seat < players, "seat", f"seats run from 0 to {players - 1}")
    state = _read_table(game, rules, view, view.pieces, {view.seat: view.hand}, view.seat)
    return state, view.seat


def read_position(game: Game, rules: Rules, data: object) -> States:
    position, players = Position.parse(data), game.players
    require(len(position.hands) == players, "hands", f"give {players} hands, one a seat")
    pieces = [[START] * rules.pieces] * players if position.pieces is None else position.pieces
    return _read_table(game, rules, position, pieces, dict(enumerate(position.hands)), 0)


def _read_table(
    game: Game,
    rules: Rules,
    table: _Table,
    pieces: list[list[int]],
    hands: dict[int, list[int]],
    default_mover: int,
) -> States:
    array, players = states.blank(game), game.players
    state = State(array)
    mover, over = table.turn(players, default_mover)
    state.to_move, state.over = mover, over

    games = table.games or rules.games
    require(1 <= table.game_number <= games, "game_number", f"it runs from 1 to {games}")
    state.games_left = games - table.game_number
    if table.totals is not None:
        require(len(table.totals) == players, "totals", f"give {players} totals, one a seat")
        state.totals[:players] = table.totals

    _read_pieces(rules, players, state, pieces)
    played = _read_played(table)
    _read_cards(rules, state, played, hands)
    if not over:
        complete = table.played is not None or table.moves is not None
        _count_plays(rules, players, state, played, complete, hands)
    state.untracked = state.plays
    if table.moves:
        _read_moves(game, rules, array, played, table.moves)
    return array


def _read_moves(
    game: Game, rules: Rules, array: States, played: list[int], moves: list[_PastMove]
) -> None:
    """`moves` are the last of the plays, and must lead to the board."""
    state, first = State(array), len(played) - len(moves)
    state.untracked = first
    for turn, move in enumerate(moves, first):
        field = f"moves[{turn - first}]"
        on_track = move.origin is None or START <= move.origin < rules.target
        require(on_track, field, f"`from` runs from 0 to {rules.target - 1}, or is null")
        reached = rules.landing(move.origin, sum(played[max(turn - 1, 0) : turn + 1]))
        if move.to != reached:
            raise InputError(f"{field}: that card makes `to` {json.dumps(reached)}")
        state.origins[turn] = NO_SQUARE if move.origin is None else move.origin
    # Once the match is over, nothing else says who led.
    for leader in range(game.players) if state.over else [state.leader]:
        state.leader = leader
        before = states.take(array, ONLY_ROW)
        turn = last_impossible_turn(game.constants, before)
        if turn < 0 and (first > 0 or not State(before).pieces.any()):
            return
    field = f"moves[{turn - first}]" if turn >= 0 else "moves"
    raise InputError(f"{field}: these moves are not legal, or do not lead to `pieces`")


def _read_pieces(rules: Rules, players: int, state: State, pieces: list[list[int]]) -> None:
    require(len(pieces) == players, "pieces", f"give {players} lists of squares, one a seat")
    boards, target = list(map(sorted, pieces)), rules.target
    for seat, board in enumerate(boards):
        if len(board) != rules.pieces:
            fault = f"give {rules.pieces} squares"
        elif board[0] < START or board[-1] > target:
            fault = f"squares run from 0 to {target}"
        elif len(set(board) - {START, target}) < len(board) - board.count(START) - board.count(
            target
        ):
            fault = "two pieces cannot share a square"
        elif board[0] == target and not state.over:
            fault = "every piece is home, so this game is over"
        else:
            continue
        raise InputError(f"pieces[{seat}]: {fault}")
    state.pieces[:players, : rules.pieces] = boards


def _read_played(table: _Table) -> list[int]:
    """The played cards that are known."""
    moved = None if table.moves is None else [move.card for move in table.moves]
    played, field = (moved, "moves") if table.played is None else (table.played, "played")
    if played is None:
        return [] if table.top_card is None else [table.top_card]
    if moved:
        require(played[-len(moved) :] == moved, "moves", "their cards are not the last of `played`")
    if table.top_card is not None:
        require(played[-1:] == [table.top_card], "top_card", f"it is not the last of `{field}`")
    require(not played or played[0] > 0, field, "the first card must be positive")
    return played


def _read_cards(rules: Rules, state: State, played: list[int], hands: dict[int, list[int]]) -> None:
    kind_of, unseen = {card: kind for kind, card in enumerate(rules.pack)}, dict(rules.pack)
    for seat, cards in (*hands.items(), (None, played)):
        for card in cards:
            if not unseen.get(card):
                field = "played or top_card" if seat is None else _hand_field(hands, seat)
                copies = rules.pack.get(card, "no")
                raise InputError(f"{field}: too many of {card:+}; the pack has {copies}")
            unseen[card] -= 1

    unplayed, kinds = list(rules.pack.values()), [kind_of[card] for card in played]
    for kind in kinds:
        unplayed[kind] -= 1
    state.unplayed[: len(unplayed)], state.played[: len(kinds)] = unplayed, kinds
    state.plays = len(played)
    state.top_kind, state.top_value = (kinds[-1], played[-1]) if played else (NO_CARD, 0)
    for seat, hand in hands.items():
        counts, held = [0] * len(kind_of), 0
        for card in hand:
            counts[kind_of[card]] += 1
            held |= 1 << kind_of[card]
        state.hands[seat, : len(counts)], state.kinds_held[seat] = counts, held


def _count_plays(
    rules: Rules,
    players: int,
    state: State,
    played: list[int],
    complete: bool,
    hands: dict[int, list[int]],
) -> None:
    """Work out who led and how many cards each seat holds, and check the hands against that."""
    mover, plays = state.to_move, len(played)
    if played and not complete:
        spent = {seat: rules.hand_size - len(hand) for seat, hand in hands.items()}
        if len(hands) == players:
            plays = sum(spent.values())
        else:
            # The view does not say who led. The seat before the mover could have, unless the
            # viewer is waiting with no cards left, and then the viewer could have.
            [(seat, count)] = spent.items()
            if hands[seat] or seat == mover:
                plays = players * (count - ((seat + 1) % players == mover)) + 1
            else:
                plays = players * (count - 1) + (mover - seat) % players
        plays = max(plays, 1)
    leader = (mover - plays) % players
    cards_left = [
        rules.hand_size - len(range((seat - leader) % players, plays, players))
        for seat in range(players)
    ]
    for seat, hand in hands.items():
        if len(hand) != cards_left[seat]:
            raise InputError(
                f"{_hand_field(hands, seat)}: it has {len(hand)} cards, but with {plays} played "
                f"seat {seat} holds {cards_left[seat]}; check `played` or `top_card`, and `to_move`"
            )
    if cards_left[mover] <= 0:
        raise InputError(f"{_hand_field(hands, mover)}: no card is left, so the game is over")
    state.leader, state.plays, state.forgotten = leader, plays, plays - len(played)
    state.cards_left[:players] = cards_left


def _hand_field(hands: dict[int, list[int]], seat: int) -> str:
    return "hand" if len(hands) == 1 else f"hands[{seat}]"
