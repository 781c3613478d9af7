"""Checking data at the border: forgiving about spelling, strict about meaning."""

import operator
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from typing import Annotated, Any, Self, cast

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from pm_env.io.errors import InputError, brief, unknown

Json = dict[str, Any]

_WHOLE_NUMBER = re.compile(r"[+-]?\s?[0-9]{1,20}")
_TOO_LARGE = 10**20
_FEW_KEYS = 32


def whole_number(value: Any) -> int:
    """An integer, also when typed as "+5" or "−3" or saved as 5.0."""
    if type(value) is int:
        if abs(value) < _TOO_LARGE:
            return value
        raise ValueError(f"{brief(value)} is too large")
    if isinstance(value, str):
        text = value.strip().replace("−", "-").replace("–", "-")
        if _WHOLE_NUMBER.fullmatch(text):
            return int("".join(text.split()))
    elif isinstance(value, float):
        if value.is_integer():
            return whole_number(int(value))
    elif not isinstance(value, bool):
        try:
            return operator.index(value)
        except TypeError:
            pass
    raise ValueError(f"{brief(value)} is not a whole number")


def bounded(name: str, value: object, low: int, high: int) -> int:
    """A whole-number argument, checked against its range."""
    if type(value) is int and low <= value <= high:
        return value
    try:
        number = whole_number(value)
    except ValueError as error:
        raise InputError(f"{name}: {error}") from None
    if not low <= number <= high:
        raise InputError(f"{name} must be from {low:,} to {high:,}, not {brief(number)}")
    return number


def plain_name(name: object) -> str:
    """A name as it is compared: lower case, with underscores for spaces and hyphens."""
    return str(name).strip().lower().replace("-", "_").replace(" ", "_")


def choice(what: str, name: object, known: Iterable[str]) -> str:
    """The known name that `name` spells."""
    if (plain := plain_name(name)) not in known:
        raise unknown(what, name, known)
    return plain


def one_of(what: str, known: Iterable[str]) -> BeforeValidator:
    """A field validator for `choice`."""
    return BeforeValidator(lambda name: choice(what, name, known))


@lru_cache(maxsize=16)
def _are_plain(keys: tuple[object, ...]) -> bool:
    """One view after another has the same keys, and spelling them is much of the time it takes."""
    return all(key == plain_name(key) for key in keys)


def plain_keys(data: object) -> Json:
    """A table with its keys spelled plainly."""
    if not isinstance(data, Mapping):
        raise InputError(f"expected keys and values, not {brief(data)}")
    if len(data) <= _FEW_KEYS and _are_plain(tuple(data)):
        return dict(data)
    table = {plain_name(key): value for key, value in data.items()}
    if len(table) < len(data):
        [(repeated, _)] = Counter(map(plain_name, data)).most_common(1)
        raise InputError(f"the key {brief(repeated)} appears twice")
    return table


def readable_up_to(newest: int) -> BeforeValidator:
    """A field validator for the version of a stored format."""

    def check(value: object) -> int:
        version = whole_number(value)
        if version < 1:
            raise ValueError(f"versions start at 1, so not {version}")
        if version > newest:
            raise ValueError(f"this pm-env reads up to {newest}, not {version}: upgrade pm-env")
        return version

    return BeforeValidator(check)


Whole = Annotated[int, BeforeValidator(whole_number)]


class Schema(BaseModel):
    """A frozen model whose keys may come in any letter case, and must all be known."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        if isinstance(data, cls):
            return data
        keys = cls._keys()
        if type(data) is dict and data.keys() <= keys.keys():
            return data
        table = plain_keys(data)
        for key in table:
            if key not in keys:
                cls._check_version(table)
                raise unknown("key", key, keys)
        return table

    @classmethod
    @cache
    def _keys(cls) -> dict[str, None]:
        return dict.fromkeys(field.alias or name for name, field in cls.model_fields.items())

    @classmethod
    def _check_version(cls, table: Json) -> None:
        """A file from a later pm-env has keys that we do not know, but its version is the cause."""
        field = cls.model_fields.get("format_version")
        checks = field.metadata if field and "format_version" in table else []
        for check in (check for check in checks if hasattr(check, "func")):
            try:
                check.func(table["format_version"])
            except ValueError as error:
                raise InputError(f"format_version: {error}") from None

    @classmethod
    def parse(cls, data: object, source: object = "") -> Self:
        """Validate `data`, or raise one line that names `source` and the field at fault."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            first = error.errors(include_url=False)[0]
        steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in first["loc"])
        field = "".join(steps).removeprefix(".")[:80]
        if first["type"] == "value_error":
            reason = first["msg"].removeprefix("Value error, ")
        elif first["type"] == "missing":
            reason = "this key is missing"
        else:
            reason = f"{first['msg'][0].lower()}{first['msg'][1:]} (got {brief(first['input'])})"
        raise InputError(": ".join(str(part) for part in (source, field, reason) if part))


def require(condition: object, field: str, reason: str) -> None:
    """Refuse input that breaks a rule, naming its field."""
    if not condition:
        raise InputError(f"{field}: {reason}")


class Turn(Schema):
    """What every view and position says of whose turn it is. A null means that play is over."""

    to_move: Whole | None = None

    def turn(self, players: int, default_mover: int) -> tuple[int, bool]:
        """The seat to move, and whether the match is over."""
        mover = default_mover if self.to_move is None else self.to_move
        require(0 <= mover < players, "to_move", f"seats run from 0 to {players - 1}")
        return mover, self.to_move is None and "to_move" in self.model_fields_set


def count_lists(value: object) -> int:
    """How many items a list or a two-dimensional array has. Anything else has none."""
    listed = isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 2
    return len(cast(Sequence[object], value)) if listed else 0
