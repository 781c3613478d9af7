"""The errors that bad input raises."""

import textwrap
from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """An option, file, view or move cannot be used. The message says why, in one line."""


class IllegalMoveError(InputError):
    """A move breaks the rules. The game is as it was."""


def brief(value: object, limit: int = 60) -> str:
    """Quote a user's value, cut short enough for a one-line message."""
    try:
        text = repr(value)
    except (ValueError, RecursionError):
        return "a huge value"
    return text if len(text) <= limit else text[: limit - 3] + "..."


def one_line(message: object, limit: int = 400) -> str:
    """Someone else's message, cut at a word to fit inside ours."""
    return textwrap.shorten(str(message), limit, placeholder=" ...")


def unknown(what: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not among the known ones, with the nearest of them."""
    names = list(known)
    close = get_close_matches(str(name)[:100].lower(), names, n=1)
    advice = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(names)}"
    return InputError(f"unknown {what} {brief(name)}: {advice}")
