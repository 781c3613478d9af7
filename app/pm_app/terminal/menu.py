"""Choosing a move by typing the start of it.

A move is typed as the values of its JSON, so {"card": 5, "from": 7, "to": 19} is "5 7 19" and
{"to": "keep"} is "keep". Words may be cut short, and so may the list once it leaves one move.
"""

import re
from collections.abc import Sequence

from pm_env.core import Game
from pm_env.io import Json, whole_number
from pm_env.render import LINE_WIDTH, columns

_WORD = re.compile(r"[+\-−–]?[0-9]{1,9}(?![0-9])|[^\s,]+")


def matching(moves: Sequence[Json], typed: str) -> list[Json]:
    """The moves that start with what was typed."""
    words = [word for word in _WORD.findall(typed.lower()) if word not in ("to", "from")]
    return [
        move
        for move in moves
        if len(words) <= len(_values(move)) and all(map(_spells, words, _values(move)))
    ]


def shortcut(moves: Sequence[Json], move: Json) -> str:
    """The least that picks this move."""
    words = [str(value) if isinstance(value, int) else value[0] for value in _values(move)]
    starts = (" ".join(words[:count]) for count in range(1, len(words) + 1))
    whole = " ".join(map(str, _values(move)))
    return next((start for start in starts if matching(moves, start) == [move]), whole)


def menu(game: Game, moves: Sequence[Json], shown: Sequence[Json], names: Sequence[str]) -> str:
    """Some of the legal moves, each after its shortcut, in as many columns as fit."""
    ordered = sorted(
        shown, key=lambda move: [v if isinstance(v, int) else 0 for v in _values(move)]
    )
    rows = [[f"[{shortcut(moves, move)}]", game.display.move_text(move, names)] for move in ordered]
    entries = columns(rows, "><")
    width = max(map(len, entries)) + 2
    height = -(-len(entries) // max(1, LINE_WIDTH // width))
    lines = ("".join(entry.ljust(width) for entry in entries[row::height]) for row in range(height))
    return "\n".join(line.rstrip() for line in lines)


def _values(move: Json) -> list[int | str]:
    return [value for value in move.values() if value is not None]


def _spells(word: str, value: int | str) -> bool:
    if isinstance(value, str):
        return value.startswith(word)
    try:
        return whole_number(word) == value
    except ValueError:
        return False
