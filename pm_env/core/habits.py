"""What a game can say of the moves that were made in it, for a bot's profile."""

from typing import Annotated, NamedTuple

from pm_env.jit import Flags, Floats, Ints


class Habit(NamedTuple):
    """Its figure is the mean of `values`, over the moves that are `counted`."""

    name: str
    values: Flags | Ints | Floats
    counted: Flags
    is_share: bool = True


class Habits(NamedTuple):
    progress: Annotated[Floats, "(moves,): how far each game has got, from 0 to 1"]
    habits: list[Habit]
