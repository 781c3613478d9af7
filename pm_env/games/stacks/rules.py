"""The parameters of Number Stacks, as a rules file gives them."""

from collections.abc import Callable
from typing import Annotated, Any, Self

from pydantic import Field, PlainValidator, model_validator

from pm_env.io import Json, Schema, Whole, choice, one_of, require, whole_number

MAX_HIGHEST = 100
MAX_SETS = 50
MAX_CARDS = 600
MAX_MOVES = 100_000

FACES = ("numerals", "words", "dots", "mixed")

# Whether a card may be given onto a top card.
GIVING: dict[str, Callable[[int, int], bool]] = {
    "none": lambda card, top: False,
    "neighbours": lambda card, top: abs(card - top) == 1,
    "factors": lambda card, top: card % top == 0 or top % card == 0,
    "equal": lambda card, top: card == top,
}

PRESETS: dict[str, Json] = {
    "basic": {"highest": 10, "giving": "none"},
    "twenty": {"highest": 20, "giving": "none"},
    "odds_evens": {"highest": 10, "step": 2, "giving": "none"},
    "neighbours": {"highest": 10, "giving": "neighbours"},
    "factors": {"highest": 20, "giving": "factors"},
}


def _read_giving(giving: Any) -> str | list[list[int]]:
    if isinstance(giving, str):
        return choice("giving rule", giving, GIVING)
    if not isinstance(giving, list | tuple) or not all(
        isinstance(pair, list | tuple) and len(pair) == 2 for pair in giving
    ):
        raise ValueError(f"give one of {', '.join(GIVING)}, or a list of [card, onto] pairs")
    pairs = {(whole_number(card), whole_number(top)) for card, top in giving}
    return [list(pair) for pair in sorted(pairs)]


class Options:
    """The one list of the rules' keys. Compiled code and JavaScript get theirs from it."""

    highest: Whole = Field(20, ge=2, le=MAX_HIGHEST, description="Cards run from 1 to this")
    sets: Whole = Field(6, ge=1, le=MAX_SETS, description="Copies of each card")
    step: Whole = Field(1, ge=1, le=MAX_HIGHEST, description="What centre stacks go up by")
    giving: Annotated[str | list[list[int]], PlainValidator(_read_giving)] = Field(
        "factors", description="What may be given on what: a named rule, or `[card, onto]` pairs"
    )
    must_give: bool = Field(False, description="Whether a card that can be given may not be kept")
    mistakes: bool = Field(False, description="Whether wrong moves may be made, at a cost")
    max_moves: Whole = Field(3000, ge=1, le=MAX_MOVES, description="The limit on placements")
    faces: Annotated[str, one_of("faces", FACES)] = Field("numerals", description="How cards look")


class Rules(Schema, Options):
    @model_validator(mode="after")
    def _check(self) -> Self:
        require(
            self.cards <= MAX_CARDS,
            "sets",
            f"{self.sets} sets of {self.highest} are {self.cards} cards; the limit is {MAX_CARDS}",
        )
        require(
            self.step < self.highest,
            "step",
            f"every card would start a centre stack; use less than highest ({self.highest})",
        )
        for pair in [] if isinstance(self.giving, str) else self.giving:
            in_pack = all(1 <= card <= self.highest for card in pair)
            require(in_pack, "giving", f"{pair} names a card outside 1 to {self.highest}")
        return self

    @property
    def cards(self) -> int:
        return self.highest * self.sets

    def giving_pairs(self) -> list[list[int]]:
        """Every [card, top] where the card may be given onto the top."""
        if not isinstance(self.giving, str):
            return self.giving
        values, allows = range(1, self.highest + 1), GIVING[self.giving]
        return [[card, top] for card in values for top in values if allows(card, top)]
