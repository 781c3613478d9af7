"""Reading Number Stacks views and positions, and refusing impossible ones by field."""

from collections.abc import Sequence
from typing import Annotated, Self

from pydantic import Field, model_validator

from pm_env.core import MAX_PLAYERS, Game, States, states
from pm_env.games.stacks.records import FACE_DOWN, FACE_UP, State
from pm_env.games.stacks.rules import MAX_CARDS, Rules
from pm_env.io import InputError, Json, Schema, Turn, Whole, one_of, require

SOURCES = ("face_up", "face_down")

Stack = Annotated[list[Whole], Field(max_length=MAX_CARDS)]
Stacks = Annotated[list[Stack], Field(max_length=MAX_PLAYERS)]
PartlyKnown = Annotated[list[Whole | None], Field(max_length=MAX_CARDS)]
Source = Annotated[str, one_of("source", SOURCES)]


class _Table(Turn):
    game: Annotated[str, one_of("game", ["stacks"])] = "stacks"
    centre: Stack = Field(default_factory=list)
    moves_left: Whole | None = None
    rules: Json | None = None


class View(_Table):
    seat: Whole
    card: Whole | None
    source: Source | None
    face_up: Stacks
    face_down: list[PartlyKnown] = Field(max_length=MAX_PLAYERS)


class Position(_Table):
    face_down: Stacks
    face_up: Stacks | None = None
    # For each seat, the places in its face-down stack, from the bottom, of the cards once shown.
    shown: Stacks | None = None
    source: Source | None = "face_down"


class Move(Schema):
    to: Annotated[str, one_of("place", ["centre", "keep", "player"])]
    seat: Whole | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        require(self.seat is None or self.to == "player", "seat", 'it goes with "to": "player"')
        return self


def read_view(game: Game, rules: Rules, data: object) -> tuple[States, int]:
    view, players = View.parse(data), game.players
    require(0 <= view.seat < players, "seat", f"seats run from 0 to {players - 1}")
    array = _read_table(game, rules, view, view.face_up, view.face_down, view.seat)
    state = State(array)
    if not state.over:
        require(view.source, "source", 'give "face_up" or "face_down"')
        state.source = SOURCES.index(str(view.source))
        mover = state.to_move
        stack = (view.face_up, view.face_down)[state.source][mover]
        require(
            view.card is not None and stack[-1:] == [view.card],
            "card",
            f"it must also be the last card of {view.source}[{mover}]",
        )
    return array, view.seat


def read_position(game: Game, rules: Rules, data: object) -> States:
    position, players = Position.parse(data), game.players
    face_up = [[]] * players if position.face_up is None else position.face_up
    array = _read_table(game, rules, position, face_up, position.face_down, 0)
    state = State(array)
    shown = [[]] * players if position.shown is None else position.shown
    require(len(shown) == players, "shown", f"give {players} lists, one a seat")
    known = [set(places) for places in shown]
    if not state.over:
        source, mover = position.source or "face_down", state.to_move
        state.source = SOURCES.index(source)
        size = state.sizes[mover, state.source]
        require(size > 0, "source", f"{source}[{mover}] is empty")
        if state.source == FACE_DOWN:
            known[mover].add(size - 1)
    for seat, stack in enumerate(position.face_down):
        places = set(range(len(stack)))
        require(known[seat] <= places, f"shown[{seat}]", f"places run from 0 to {len(stack) - 1}")
        for place in places - known[seat]:
            state.stacks[seat, FACE_DOWN, place] *= -1
            state.unseen[stack[place]] += 1
    return array


def _read_table(
    game: Game,
    rules: Rules,
    table: _Table,
    face_up: Sequence[Sequence[int]],
    face_down: Sequence[Sequence[int | None]],
    default_mover: int,
) -> States:
    array, players = states.blank(game), game.players
    state = State(array)
    mover, over = table.turn(players, default_mover)
    moves_left = rules.max_moves if table.moves_left is None else table.moves_left
    in_time = (not over) <= moves_left <= rules.max_moves
    require(in_time, "moves_left", f"it runs from 1 to {rules.max_moves}")
    state.to_move, state.over, state.moves_left = mover, over, moves_left

    seen, highest, sets = [0] * (rules.highest + 1), rules.highest, rules.sets

    def count(field: str, cards: Sequence[int | None]) -> None:
        for card in cards:
            if card is None:
                continue
            if not 1 <= card <= highest:
                raise InputError(f"{field}: cards run from 1 to {highest}")
            seen[card] += 1
            if seen[card] > sets:
                raise InputError(f"{field}: there are only {sets} of card {card}")

    in_pack = all(1 <= card <= rules.highest for card in table.centre)
    require(in_pack, "centre", f"cards run from 1 to {rules.highest}")
    count("centre", [card for top in table.centre for card in range(top, 0, -rules.step)])
    state.placed[: highest + 1], total = seen, sum(seen)
    for name, stacks in zip(SOURCES, (face_up, face_down), strict=True):
        require(len(stacks) == players, name, f"give {players} stacks, one a seat")
        for seat, stack in enumerate(stacks):
            count(f"{name}[{seat}]", stack)
            total += len(stack)
    require(
        total == rules.cards,
        "face_down",
        f"the stacks and the centre hold {total} cards, but the pack has {rules.cards}",
    )

    unseen = [card for card in range(1, highest + 1) for _ in range(sets - seen[card])]
    state.unseen[1 : highest + 1] = [sets - copies for copies in seen[1:]]
    for seat, (up, down) in enumerate(zip(face_up, face_down, strict=True)):
        require(up or down or over, f"face_down[{seat}]", "this seat has no cards, so it has won")
        state.sizes[seat] = len(up), len(down)
        state.stacks[seat, FACE_UP, : len(up)] = up
        state.stacks[seat, FACE_DOWN, : len(down)] = [card or -unseen.pop() for card in down]
    return array
