"""What every bot is: something that answers a view with a move."""

from abc import ABC, abstractmethod

import numpy as np

from pm_env.chance import generators
from pm_env.compiler import Array
from pm_env.errors import InputError
from pm_env.game import AnyGame
from pm_env.registry import game_of
from pm_env.schema import Json
from pm_env.states import ONLY_ROW, legal_actions


class Bot(ABC):
    """A player. `name`, `act`, `rank` and calling it are public; the rest serves the arena.

    `_choose` and `_probabilities` are handed whole states, for speed. They must give the same
    answer however the unseen cards lie, and the tests hold every built-in bot to that.
    """

    def __init__(self, name: str, seed: int | None = None) -> None:
        self.name = name
        self._rng = generators(seed, "bot", 1)

    def __repr__(self) -> str:
        return f"<bot {self.name}>"

    def __call__(self, view: Json) -> Json:
        return self.act(view)

    def act(self, view: Json) -> Json:
        """The bot's move, for a view whose seat is to move."""
        game, state = read_turn(view)
        return game.move_of(state, int(self._choose(game, state, ONLY_ROW, self._rng)[0]))

    def rank(self, view: Json) -> list[Json]:
        """Every legal move, best first, as `{"move": ..., "probability": ...}`.

        Asking does not change what `act` does next.
        """
        game, state = read_turn(view)
        actions = legal_actions(game, state)
        chances = self._probabilities(game, state, self._rng.copy())
        return [
            {"move": game.move_of(state, actions[index]), "probability": float(chances[index])}
            for index in np.argsort(-chances, kind="stable")
        ]

    def _check(self, game: AnyGame) -> None:  # noqa: B027
        """Raise `InputError` if the bot cannot play this game."""

    @abstractmethod
    def _choose(self, game: AnyGame, states: Array, rows: Array, rngs: Array) -> Array:
        """An action for the mover in each of `states[rows]`, drawing on `rngs[row]` alone."""

    @abstractmethod
    def _probabilities(self, game: AnyGame, state: Array, rng: Array) -> Array:
        """How much the bot favours each legal action, in ascending order of action."""


def read_turn(view: Json) -> tuple[AnyGame, Array]:
    """The game and state of a view in which there is a move to make."""
    game = game_of(view)
    state, seat = game.read_view(view)
    if state["over"][0]:
        raise InputError("to_move: the match is over, so there is no move to make")
    if state["to_move"][0] != seat:
        raise InputError(f"to_move: it is not seat {seat}'s turn; give the mover's view")
    return game, state
