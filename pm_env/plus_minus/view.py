"""Plus & Minus views, positions and moves as JSON."""

from collections import Counter
from typing import Annotated

import numpy as np
from pydantic import Field

from pm_env.compiler import Array, Record
from pm_env.errors import InputError
from pm_env.plus_minus.records import MAX_PACK, MAX_PIECES, MAX_SEATS, NO_CARD, START, STATE
from pm_env.plus_minus.rules import Rules
from pm_env.schema import Json, Schema, Turn, Whole, one_of, require

Cards = Annotated[list[Whole], Field(max_length=MAX_PACK)]
Board = Annotated[list[Whole], Field(max_length=MAX_PIECES)]
Total = Annotated[Whole, Field(ge=-(10**8), le=10**8)]


class _Table(Turn):
    """What everyone can see."""

    game: Annotated[str, one_of("game", ["plus_minus"])] = "plus_minus"
    played: Cards | None = None
    top_card: Whole | None = None
    totals: Annotated[list[Total], Field(max_length=MAX_SEATS)] | None = None
    game_number: Whole = 1
    games: Annotated[Whole, Field(ge=1, le=1000)] | None = None
    rules: Json | None = None


class View(_Table):
    seat: Whole
    hand: Cards
    pieces: list[Board] = Field(max_length=MAX_SEATS)


class Position(_Table):
    hands: list[Cards] = Field(max_length=MAX_SEATS)
    pieces: Annotated[list[Board], Field(max_length=MAX_SEATS)] | None = None


class Move(Schema):
    card: Whole
    origin: Whole | None = Field(None, alias="from")
    to: Whole | None = None


def write_hand(rules: Rules, state: Record, seat: int) -> list[int]:
    counts = state["hands"][seat].tolist()
    return [card for card, count in zip(rules.pack, counts, strict=False) for _ in range(count)]


def write_table(rules: Rules, players: int, state: Record) -> Json:
    """The keys that follow the hand in a view, and the hands in a position."""
    values = list(rules.pack)
    known = state["played"][: state["plays"] - state["forgotten"]].tolist()
    played = [values[kind] for kind in known]
    games_left = int(state["games_left"])
    games = max(rules.games, games_left + 1)
    return {
        "pieces": state["pieces"][:players, : rules.pieces].tolist(),
        **({"top_card": played[-1]} if state["forgotten"] else {"played": played}),
        "totals": state["totals"][:players].tolist(),
        "game_number": games - games_left,
        "games": games,
    }


def read_view(rules: Rules, players: int, data: object) -> tuple[Array, int]:
    view = View.parse(data)
    require(0 <= view.seat < players, "seat", f"seats run from 0 to {players - 1}")
    state = _read_table(rules, players, view, view.pieces, {view.seat: view.hand}, view.seat)
    return state, view.seat


def read_position(rules: Rules, players: int, data: object) -> Array:
    position = Position.parse(data)
    require(len(position.hands) == players, "hands", f"give {players} hands, one a seat")
    pieces = [[START] * rules.pieces] * players if position.pieces is None else position.pieces
    return _read_table(rules, players, position, pieces, dict(enumerate(position.hands)), 0)


def _read_table(
    rules: Rules,
    players: int,
    table: _Table,
    pieces: list[list[int]],
    hands: dict[int, list[int]],
    default_mover: int,
) -> Array:
    states = np.zeros(1, STATE)
    state = states[0]
    mover, over = table.turn(players, default_mover)
    state["to_move"], state["over"] = mover, over

    games = table.games or rules.games
    require(1 <= table.game_number <= games, "game_number", f"it runs from 1 to {games}")
    state["games_left"] = games - table.game_number
    if table.totals is not None:
        require(len(table.totals) == players, "totals", f"give {players} totals, one a seat")
        state["totals"][:players] = table.totals

    _read_pieces(rules, players, state, pieces)
    played = _read_played(table)
    _read_cards(rules, state, played, hands)
    if not over:
        _count_plays(rules, players, state, played, table.played is not None, hands)
    return states


def _read_pieces(rules: Rules, players: int, state: Record, pieces: list[list[int]]) -> None:
    require(len(pieces) == players, "pieces", f"give {players} lists of squares, one a seat")
    for seat, squares in enumerate(pieces):
        field, board = f"pieces[{seat}]", sorted(squares)
        require(len(board) == rules.pieces, field, f"give {rules.pieces} squares")
        on_board = board[0] >= START and board[-1] <= rules.target
        require(on_board, field, f"squares run from 0 to {rules.target}")
        track = [square for square in board if START < square < rules.target]
        require(len(set(track)) == len(track), field, "two pieces cannot share a square")
        playing = board[0] < rules.target or state["over"]
        require(playing, field, "every piece is home, so this game is over")
        state["pieces"][seat, : rules.pieces] = board


def _read_played(table: _Table) -> list[int]:
    """The played cards that are known."""
    if table.played is None:
        return [] if table.top_card is None else [table.top_card]
    if table.top_card is not None:
        require(table.played[-1:] == [table.top_card], "top_card", "it is not the last of `played`")
    require(not table.played or table.played[0] > 0, "played", "the first card must be positive")
    return table.played


def _read_cards(
    rules: Rules, state: Record, played: list[int], hands: dict[int, list[int]]
) -> None:
    kind_of = {card: kind for kind, card in enumerate(rules.pack)}
    seen: Counter[int] = Counter()
    groups = {_hand_field(hands, seat): hand for seat, hand in hands.items()}
    for field, cards in (groups | {"played or top_card": played}).items():
        seen.update(cards)
        for card in cards:
            if seen[card] > rules.pack.get(card, 0):
                copies = rules.pack.get(card, "no")
                raise InputError(f"{field}: too many of {card:+}; the pack has {copies}")

    state["unplayed"][: len(kind_of)] = [n - played.count(card) for card, n in rules.pack.items()]
    state["played"][: len(played)] = [kind_of[card] for card in played]
    state["plays"] = len(played)
    state["top_kind"] = kind_of[played[-1]] if played else NO_CARD
    state["top_value"] = played[-1] if played else 0
    for seat, hand in hands.items():
        state["hands"][seat, : len(kind_of)] = [hand.count(card) for card in rules.pack]
        state["kinds_held"][seat] = sum(1 << kind_of[card] for card in set(hand))


def _count_plays(
    rules: Rules,
    players: int,
    state: Record,
    played: list[int],
    complete: bool,
    hands: dict[int, list[int]],
) -> None:
    """Work out who led and how many cards each seat holds, and check the hands against that."""
    mover, plays = int(state["to_move"]), len(played)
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
    require(
        cards_left[mover] > 0, _hand_field(hands, mover), "no card is left, so the game is over"
    )
    state["leader"], state["plays"], state["forgotten"] = leader, plays, plays - len(played)
    state["cards_left"][:players] = cards_left


def _hand_field(hands: dict[int, list[int]], seat: int) -> str:
    return "hand" if len(hands) == 1 else f"hands[{seat}]"
