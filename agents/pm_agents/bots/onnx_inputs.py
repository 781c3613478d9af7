"""A batch of positions as the raw integers that an ONNX bot takes. `docs/onnx.md` lists them."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pm_env import Inputs
from pm_env.core import Game
from pm_env.games.stacks import BLANK, FACE_DOWN, FACE_UP

# In `origins`, a turn that is not known or not yet played.
UNKNOWN_ORIGIN = -2

Array = NDArray[Any]
Paddings = Mapping[str, int]


def raw_inputs(inputs: Inputs, trained: Game, paddings: Paddings) -> dict[str, Array]:
    """Every input that a file for `trained` may take. `inputs` may differ in incidental rules."""
    table = np.asarray(inputs.information_states)
    arrays = {"seat": table["to_move"]}
    arrays |= READERS[trained.name](table, inputs.game, trained, paddings)
    return {name: np.ascontiguousarray(array, np.int32) for name, array in arrays.items()}


def _plus_minus(table: Array, game: Game, trained: Game, paddings: Paddings) -> dict[str, Array]:
    rules: Any = game.rules
    rows, turns = np.arange(len(table)), np.arange(game.sizes["turns"])
    values, plays = np.array(list(rules.pack)), table["plays"][:, None]
    forgotten = table["forgotten"][:, None]
    # A file takes all of the played cards, or only the last, as a view does.
    whole = forgotten == 0
    cards = np.where(whole, values[table["played"][:, turns]], table["top_value"][:, None])
    tracked = whole & (table["untracked"][:, None] <= turns) & (turns < plays)
    held = table["hands"][rows, table["to_move"], : len(values)]
    return {
        "hand": _listed(held, values, rules.hand_size, paddings.get("hand", 0)),
        "pieces": table["pieces"][:, : game.players, : rules.pieces],
        "played": np.where(turns < np.where(whole, plays, 1), cards, paddings.get("played", 0)),
        "totals": table["totals"][:, : game.players],
        **_place_in_match(table["games_left"], game.rules_json["games"]),
        "origins": np.where(tracked, table["origins"][:, turns], UNKNOWN_ORIGIN),
    }


def _place_in_match(games_left: Array, usual_games: int) -> dict[str, Array]:
    games = np.maximum(usual_games, games_left + 1)
    return {"game_number": games - games_left, "games": games}


def _stacks(table: Array, game: Game, trained: Game, paddings: Paddings) -> dict[str, Array]:
    rules: Any = game.rules
    placed = np.pad(table["placed"][:, 1 : rules.highest + 1], [(0, 0), (0, rules.step)])
    on_top = placed[:, : rules.highest] - placed[:, rules.step :]
    stacks = table["stacks"][:, : game.players, :, : rules.cards]
    # A policy sees the share of the limit that is left, and the file has a limit of its own.
    moves_left = table["moves_left"] / rules.max_moves * trained.rules_json["max_moves"]
    return {
        "source": table["source"],
        "centre": _listed(on_top, np.arange(1, rules.highest + 1), rules.sets * rules.step, BLANK),
        "face_up": stacks[:, :, FACE_UP],
        "face_down": stacks[:, :, FACE_DOWN],
        "moves_left": np.maximum(moves_left.round(), 1),
    }


def _listed(counts: Array, values: Array, length: int, padding: int) -> Array:
    """(rows, length): each value as many times as its row of `counts` says, and then padding."""
    passed = counts.cumsum(axis=1)[:, None] <= np.arange(length)[:, None]
    listed: Array = np.append(values, padding)[passed.sum(axis=2)]
    return listed


READERS: dict[str, Callable[[Array, Game, Game, Paddings], dict[str, Array]]] = {
    "plus_minus": _plus_minus,
    "stacks": _stacks,
}
