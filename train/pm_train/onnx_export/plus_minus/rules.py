"""The rules and odds of Plus & Minus. A board's last axis counts the pieces on each square."""

import numpy as np

from pm_env.games.plus_minus import START, PackedRules, PlusMinus
from pm_train.onnx_export.tensor import Tensor, look_up


def landing(game: PlusMinus, aim: Tensor) -> Tensor:
    """Off either end of the track, a piece goes back to start."""
    return aim * aim.between(START + 1, game.rules.target)


def can_move(game: PlusMinus, board: Tensor, square: Tensor, amount: Tensor) -> Tensor:
    """Whether each amount can move a piece of this board from its square."""
    target, aim = game.rules.target, square + amount
    taken = board.pick(aim, target + 1) > 0
    return (
        (square < target)
        & ~amount.equals(0)
        & ((square > START) | (landing(game, aim) > START))
        & ~(taken & aim.between(START + 1, target - 1))
    )


def points(game: PlusMinus, squares: Tensor) -> Tensor:
    return look_up(PackedRules(game.constants).square_points[: game.rules.target + 1], squares)


def drawn(game: PlusMinus, board: Tensor) -> Tensor:
    """A board as the observation gives it."""
    target = game.rules.target
    return board / np.where(np.isin(np.arange(target + 1), (START, target)), game.rules.pieces, 1)


def pairs_home(game: PlusMinus, board: Tensor, *axes: int) -> Tensor:
    """(*axes, kinds, kinds): whether two cards take one of a board's pieces home."""
    target, values = game.rules.target, np.array(list(game.rules.pack))
    squares = np.arange(target + 1)[:, None, None]
    to_home = (squares + values[:, None] + values == target) & (squares < target)
    pieces: Tensor = board @ to_home.reshape(target + 1, -1)
    return pieces.reshape(*axes, len(values), len(values)) > 0


def ways(game: PlusMinus, pool: Tensor, hand_size: Tensor) -> Tensor:
    """How many hands can be dealt from `pool` cards."""
    width = game.rules.hand_size + 1
    table = PackedRules(game.constants).ways[: sum(game.rules.pack.values()) + 1, :width]
    return look_up(table.ravel(), pool * width + hand_size)


def chance_of_none(game: PlusMinus, pool: Tensor, wanted: Tensor, hand_size: Tensor) -> Tensor:
    """The chance that a hand dealt from `pool` cards has none of `wanted` among them."""
    return ways(game, pool - wanted, hand_size) / ways(game, pool, hand_size).at_least(1)
