"""Plus & Minus and Number Stacks as PettingZoo, Gymnasium and batched environments.

The names in `__all__` are public. Modules and their contents are not.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import gymnasium
import pettingzoo

from pm_env.aec import CardEnv
from pm_env.batch import Batch, Timestep
from pm_env.errors import IllegalMoveError, InputError
from pm_env.registry import GAMES, RulesSource, make_game
from pm_env.replay import Replay
from pm_env.single_seat import Opponent, SingleSeatEnv

__all__ = [
    "Batch",
    "CardEnv",
    "IllegalMoveError",
    "InputError",
    "Replay",
    "SingleSeatEnv",
    "Timestep",
    "make",
    "make_batch",
    "make_single_seat",
]


def make(
    game: str | None = None,
    players: int = 2,
    *,
    reward: str = "win",
    render_mode: str | None = None,
    rules: RulesSource = None,
    **changes: Any,
) -> CardEnv:
    """A PettingZoo AEC environment.

    Args:
        game: "plus_minus" or "stacks". By default, the one that `rules` names, or "plus_minus".
        players: 2 to 4 for Plus & Minus, 2 to 6 for Number Stacks.
        reward: "win" at the end of the match, or "margin" or "score" after each game.
        render_mode: "ansi", "human" or "rgb_array".
        rules: a TOML rules file, a preset's name, or a table of the same keys.
        changes: any key of a rules file, such as `games=1` or `variant="basic"`.
    """
    return CardEnv(make_game(game, players, rules, **changes), reward, render_mode)


def make_batch(
    game: str | None = None,
    size: int = 1024,
    players: int = 2,
    *,
    seed: int | None = None,
    reward: str = "win",
    rules: RulesSource = None,
    **changes: Any,
) -> Batch:
    """`size` matches stepped at once. The other options are those of `make`."""
    return Batch(make_game(game, players, rules, **changes), size, seed, reward)


def make_single_seat(
    game: str | None = None,
    players: int = 2,
    *,
    opponents: Opponent | Sequence[Opponent] | None = None,
    seat: int | None = None,
    forfeit_reward: float | None = None,
    **options: Any,
) -> SingleSeatEnv:
    """A Gymnasium environment for one seat, with `action_masks()`.

    Args:
        opponents: a function from a view to a move, such as a bot, or a list of them clockwise
            from the learner. By default they move at random.
        seat: the learner's seat. By default it is drawn for each match.
        forfeit_reward: for tools that ignore masks. An illegal action then ends the episode with
            this reward, instead of raising.
        options: those of `make`.
    """
    return SingleSeatEnv(make(game, players, **options), opponents, seat, forfeit_reward)


for _game in GAMES.values():
    _id = f"pm_env/{_game.name}-v{_game.version}"
    pettingzoo.register("aec", _id, partial(make, _game.name))
    gymnasium.register(_id, "pm_env:make_single_seat", kwargs={"game": _game.name})
