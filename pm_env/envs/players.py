"""Whatever fills a seat: the seam between environments and bots."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from importlib.metadata import entry_points

import numpy as np

from pm_env.core import Game, States
from pm_env.envs.batch import Batch
from pm_env.io import InputError, Json, PathLike, brief
from pm_env.jit import ActionLists, Actions, Generators, Ints, Rows, kernel

# In a seating, a seat whose moves are the caller's. Player k sits as k + 1.
LEARNER = 0


class Player(ABC):
    """Chooses actions for many matches at once. Every bot is one."""

    # The generator that it starts with, if it was given a seed.
    first_rng: Generators | None = None

    def check(self, game: Game) -> None:  # noqa: B027
        """Raise `InputError` if it cannot play this game."""

    @abstractmethod
    def choose(self, batch: Batch, rows: Rows, rngs: Generators) -> Actions:
        """An action for the mover in each of these unfinished rows, drawn on `rngs[row]` alone."""


# A bot, its name or path, a function from a view to a move, or None for random moves.
Opponent = Player | PathLike | Callable[[Json], Json] | None


class ViewPlayer(Player):
    def __init__(self, function: Callable[[Json], Json]) -> None:
        self._function = function

    def choose(self, batch: Batch, rows: Rows, rngs: Generators) -> Actions:
        actions = [batch.action_of(row, self._function(batch.view(row))) for row in rows.tolist()]
        return np.array(actions, np.int64)


def player_of(opponent: object, game: Game) -> Player:
    if isinstance(opponent, str | os.PathLike):
        # Bots are built on environments, so their package names its loader in an entry point.
        opponent = entry_points(group="pm_env")["load_bot"].load()(opponent)
    if isinstance(opponent, Player):
        opponent.check(game)
        return opponent
    if not callable(opponent):
        raise InputError(
            f"opponents: {brief(opponent)} is not callable; pass a bot, a name such as 'greedy', "
            "or a function from a view to a move"
        )
    return ViewPlayer(opponent)


def one_a_seat(opponents: Opponent | Sequence[Opponent], game: Game) -> list[Player | None]:
    """The player in each seat clockwise from the learner."""
    count = game.players - 1
    if not isinstance(opponents, list | tuple):
        return [None if opponents is None else player_of(opponents, game)] * count
    if len(opponents) != count:
        raise InputError(f"opponents: give one bot or callable, or a list of {count}")
    return [None if opponent is None else player_of(opponent, game) for opponent in opponents]


class Seating:
    """A batch with players in its seats. `seats[row, seat]` is LEARNER, or 1 + a player's index."""

    def __init__(
        self, batch: Batch, players: Sequence[Player], seats: Ints, rngs: Generators
    ) -> None:
        self.batch, self.players, self.seats, self._rngs = batch, players, seats, rngs

    def play_round(self) -> bool:
        """Let each player move once wherever it is due, and say if any did."""
        batch, moved = self.batch, False
        for number, player in enumerate(self.players, LEARNER + 1):
            due = np.empty(batch.size, np.int64)
            if count := _list_due(batch.states, batch.action_lists, self.seats, number, due):
                batch.play(player.choose(batch, due[:count], self._rngs), due[:count])
                moved = True
        return moved


@kernel
def _list_due(states: States, legal: ActionLists, seats: Ints, player: int, out: Rows) -> int:
    count = 0
    for row in range(len(states)):
        out[count] = row
        count += (legal[row, 0] > 0) & (seats[row, states[row].to_move] == player)
    return count
