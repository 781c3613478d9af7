"""The words that every game's text and picture share."""

import textwrap
from collections.abc import Iterable, Sequence

MAX_NAME = 20
LINE_WIDTH = 80


def printable(text: str) -> str:
    """Text from a user, without the control characters that would drive a terminal."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)


def seat_names(names: Sequence[str] | None, players: int) -> list[str]:
    """A short, safe name for each seat, with the seat added to those that would be alike."""
    given = [printable(name).strip() for name in names or [""] * players]
    named = [name or f"player_{seat}" for seat, name in enumerate(given)]
    short = [name if len(name) <= MAX_NAME else f"{name[: MAX_NAME - 3]}..." for name in named]
    return [f"{name} {seat}" if short.count(name) > 1 else name for seat, name in enumerate(short)]


def result(names: Sequence[str], points: Sequence[int]) -> str:
    """Who won, by the most points."""
    *others, last = (name for name, own in zip(names, points, strict=True) if own == max(points))
    return f"{', '.join(others)} and {last} share the win" if others else f"{last} wins"


def columns(rows: Sequence[Sequence[str]], align: str) -> list[str]:
    """Rows as lines, with each column aligned by its "<" or ">"."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    specs = [f"{side}{width}" for side, width in zip(align, widths, strict=True)]
    return ["  ".join(map(format, row, specs)).rstrip() for row in rows]


def listing(label: str, items: Iterable[str]) -> str:
    """Items after a label, wrapped between items and never within one."""
    text = " ".join(item.replace(" ", "\0") for item in items) or "none"
    lines = textwrap.fill(
        text,
        LINE_WIDTH,
        initial_indent=f"{label:<9} ",
        subsequent_indent=" " * 10,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return lines.replace("\0", " ")
