"""Working with bare states: starting, scoring, observing, and turning moves into actions."""

import numpy as np

from pm_env.compiler import Array
from pm_env.errors import IllegalMoveError, InputError
from pm_env.game import AnyGame
from pm_env.kernels import kernels_of
from pm_env.schema import Json

ONLY_ROW = np.zeros(1, np.int64)


def new_matches(game: AnyGame, rngs: Array) -> Array:
    """A fresh match for each generator. Its deals depend on that generator alone."""
    states = np.zeros(len(rngs), game.state_dtype)
    states["rng"] = rngs
    kernels_of(game).start(game.table, states)
    return states


def take(states: Array, rows: Array) -> Array:
    """`states[rows]`, copied as raw bytes, which is many times faster than field by field."""
    raw = states.view(np.uint8).reshape(len(states), states.itemsize)
    return raw[rows].view(states.dtype).reshape(len(rows))


def redeals(game: AnyGame, state: Array, seat: int, rngs: Array) -> Array:
    """A copy of the state for each generator, with all that `seat` cannot see dealt afresh."""
    states = take(state, np.zeros(len(rngs), np.int64))
    states["rng"] = rngs
    kernels_of(game).redeal(game.table, states, seat)
    return states


def legal_actions(game: AnyGame, state: Array) -> list[int]:
    listed = np.empty(game.action_count, np.int16)
    actions: list[int] = listed[
        : kernels_of(game).legal_actions(game.table, state, listed)
    ].tolist()
    return actions


def masks(game: AnyGame, states: Array) -> Array:
    out = np.zeros((len(states), game.action_count), np.bool_)
    kernels_of(game).masks(game.table, states, np.empty(game.action_count, np.int16), out)
    return out


def legal_moves(game: AnyGame, state: Array) -> list[Json]:
    return [game.move_of(state, action) for action in legal_actions(game, state)]


def action_of(game: AnyGame, state: Array, move: object) -> int:
    """The action of the one legal move that `move` describes."""
    try:
        wanted = game.read_move(move).items()
    except InputError as error:
        raise illegal(game, state, f"that is not a move ({error})") from None
    actions = [a for a in legal_actions(game, state) if wanted <= game.move_of(state, a).items()]
    if len(actions) != 1:
        fault = "could be several moves" if actions else "is not legal"
        raise illegal(game, state, f"{dict(wanted)} {fault}")
    return actions[0]


def illegal(game: AnyGame, state: Array, fault: str) -> IllegalMoveError:
    """The error for a bad move or action, which lists the legal ones."""
    options = "; ".join(
        f"{game.move_text(game.move_of(state, action))} (action {action})"
        for action in legal_actions(game, state)
    )
    return IllegalMoveError(
        f"{fault}. Legal moves: {options}" if options else f"{fault}: the match is over"
    )


def play(game: AnyGame, state: Array, action: int) -> bool:
    """Play a legal action in place, and say if it ended a game. That game stays on the table."""
    ended = np.zeros(1, np.bool_)
    kernels_of(game).play(game.table, state, ONLY_ROW, np.array([action], np.int64), ended)
    return bool(ended[0])


def next_game(game: AnyGame, state: Array) -> None:
    kernels_of(game).next_game(game.table, state, ONLY_ROW)


def scores(game: AnyGame, states: Array) -> Array:
    """Each seat's points for the game on the table: (states, players)."""
    points = np.empty((len(states), game.players), np.int32)
    kernels_of(game).scores(game.table, states, points)
    return points


def win_shares(totals: Array) -> Array:
    """1/k for each of the k highest totals along the last axis, and 0 for the rest."""
    winners = totals == totals.max(axis=-1, keepdims=True)
    shares: Array = winners / winners.sum(axis=-1, keepdims=True)
    return shares


def observe(game: AnyGame, states: Array, seats: Array) -> Array:
    out = np.zeros((len(states), game.observation.size), np.float32)
    kernels_of(game).observe(game.table, states, seats.astype(np.int64), out)
    return out


def reveal(game: AnyGame, states: Array, seats: Array) -> Array:
    out = np.zeros((len(states), game.hidden.size), np.float32)
    kernels_of(game).reveal(game.table, states, seats.astype(np.int64), out)
    return out
