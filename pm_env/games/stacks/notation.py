"""Number Stacks views, positions and moves as JSON."""

from collections.abc import Mapping

import numpy as np

from pm_env.core import Game, Notation, States, listed
from pm_env.games.stacks import view
from pm_env.games.stacks.records import BLANK, CENTRE, FACE_DOWN, FACE_UP, GIVE, KEEP, State
from pm_env.games.stacks.rules import Rules
from pm_env.io import Json
from pm_env.jit import Ints


class StacksNotation(Notation):
    def __init__(self, game: Game, rules: Rules) -> None:
        self._game, self._rules = game, rules

    def view(self, state: States, seat: int) -> Json:
        record = State(state)
        stacks = [self._stacks(record, stack) for stack in (FACE_UP, FACE_DOWN)]
        over, mover, source = record.over, record.to_move, record.source
        return {
            "game": self._game.name,
            "seat": seat,
            "to_move": None if over else mover,
            "card": None if over else stacks[source][mover][-1],
            "source": None if over else view.SOURCES[source],
            "centre": self._centre(record),
            "face_up": stacks[FACE_UP],
            "face_down": [[c if c > 0 else None for c in stack] for stack in stacks[FACE_DOWN]],
            "moves_left": record.moves_left,
            "rules": self._rules.model_dump(mode="json"),
        }

    def read_view(self, data: object) -> tuple[States, int]:
        return view.read_view(self._game, self._rules, data)

    def position(self, state: States) -> Json:
        seen, face_down = self.view(state, 0), self._stacks(State(state), FACE_DOWN)
        return {
            **{key: seen[key] for key in ("to_move", "source", "centre", "face_up", "moves_left")},
            "face_down": [[abs(card) for card in stack] for stack in face_down],
            "shown": [[i for i, card in enumerate(stack) if card > 0] for stack in face_down],
        }

    def read_position(self, position: object) -> States:
        return view.read_position(self._game, self._rules, position)

    def arrays(self, known: States, trained: Json, paddings: Mapping[str, int]) -> dict[str, Ints]:
        fields, rules = np.asarray(known), self._rules
        placed = np.pad(fields["placed"][:, 1 : rules.highest + 1], [(0, 0), (0, rules.step)])
        on_top = placed[:, : rules.highest] - placed[:, rules.step :]
        stacks = fields["stacks"][:, : self._game.players, :, : rules.cards]
        # A policy sees the share of the limit that is left, and the file has a limit of its own.
        moves_left = fields["moves_left"] / rules.max_moves * trained["max_moves"]
        return {
            "seat": known["to_move"],
            "source": fields["source"],
            "centre": listed(
                on_top, np.arange(1, rules.highest + 1), rules.sets * rules.step, BLANK
            ),
            "face_up": stacks[:, :, FACE_UP],
            "face_down": stacks[:, :, FACE_DOWN],
            "moves_left": np.maximum(moves_left.round(), 1).astype(np.int64),
        }

    def move_of(self, state: States, action: int) -> Json:
        if action in (KEEP, CENTRE):
            return {"to": "keep" if action == KEEP else "centre"}
        seat = (State(state).to_move + action - GIVE + 1) % self._game.players
        return {"to": "player", "seat": seat}

    def read_move(self, move: object) -> Json:
        return view.Move.parse(move).model_dump(exclude_none=True)

    def _stacks(self, state: State, stack: int) -> list[list[int]]:
        cards, sizes = state.stacks[:, stack], state.sizes[:, stack].tolist()
        return [cards[seat, : sizes[seat]].tolist() for seat in range(self._game.players)]

    def _centre(self, state: State) -> list[int]:
        """The top card of each centre stack, ascending. A finished stack stays."""
        highest, step = self._rules.highest, self._rules.step
        placed = state.placed[: highest + 1].tolist() + [0] * step
        values = range(1, highest + 1)
        return [card for card in values for _ in range(placed[card] - placed[card + step])]
