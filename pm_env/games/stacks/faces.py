"""How each card in a Number Stacks view looks: as a numeral, a word or dots.

A state holds values only. With `mixed` faces, a card's face therefore follows from its value and
where it lies, so that each value reaches the centre equally often in each face.
"""

from typing import NamedTuple

from pm_env.games.stacks.rules import FACES, Rules
from pm_env.io import Json

_SMALL = (
    *("", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen"),
    *("eighteen", "nineteen"),
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")


class Card(NamedTuple):
    value: int
    face: str


def word(value: int) -> str:
    if value < len(_SMALL):
        return _SMALL[value]
    if value == 100:
        return "one hundred"
    return f"{_TENS[value // 10 - 2]}-{_SMALL[value % 10]}".rstrip("-")


def centre(rules: Rules, view: Json) -> list[Card]:
    """The top of each centre stack. Its place is the number of stacks ahead of it."""
    tops = view["centre"]
    return [
        _card(rules, top, sum((later - top) % rules.step == 0 for later in tops[index + 1 :]))
        for index, top in enumerate(tops)
    ]


def face_up(rules: Rules, view: Json, seat: int) -> list[Card]:
    return [_card(rules, value, place) for place, value in enumerate(view["face_up"][seat])]


def in_question(rules: Rules, view: Json) -> Card:
    """The mover's card. One just turned over has the face that it would keep."""
    height = len(view["face_up"][view["to_move"]])
    return _card(rules, view["card"], height - (view["source"] == "face_up"))


def _card(rules: Rules, value: int, place: int) -> Card:
    return Card(value, FACES[(value + place) % 3] if rules.faces == "mixed" else rules.faces)
