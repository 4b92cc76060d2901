"""What a class needs in order to declare its fields. Every command loads this, so it imports nothing slow.

A field's `Annotated` extras are its description, and functions that check the value and may tidy it.
"""

from collections.abc import Iterable, Mapping
from types import MappingProxyType, NoneType, UnionType
from typing import Any, NamedTuple, Never, Union, get_args, get_origin

Location = tuple[str | int, ...]
"""The keys and positions that lead to a value."""

NO_ENTRIES: Mapping[Any, Never] = MappingProxyType({})


class Mistake(NamedTuple):
    location: Location
    message: str
    at_key: bool = False


class Invalid(ValueError):
    """Raised by a check. `within` leads from the checked value to the part at fault."""

    def __init__(self, message: str, *within: str | int) -> None:
        super().__init__(message)
        self.within = within


class Between(NamedTuple):
    minimum: float
    maximum: float

    def __call__(self, value: float) -> float:
        if not self.minimum <= value <= self.maximum:
            raise Invalid(f"Expected a number from {self.minimum:g} to {self.maximum:g}, not {value}.")
        return value


class ShapedLike(NamedTuple):
    """Gives an object the properties of that class in a schema, where the operation checks it by itself."""

    kind: type
    unlisted: frozenset[str] = frozenset()
    """Fields, at any depth, that are too rarely needed to be worth their room."""


def alternatives(kind: object) -> list[Any]:
    """The members of a union, without None; empty for any other type. A list comes last, as in "one or several"."""
    is_union = get_origin(kind) in (Union, UnionType)
    return [member for member in get_args(kind) if member is not NoneType] if is_union else []


def as_written(value: Any) -> Any:
    """A setting as a person would write it: JSON values, without the defaults."""
    if hasattr(value, "_fields"):
        defaults = value._field_defaults
        return {k: as_written(v) for k, v in value._asdict().items() if k not in defaults or v != defaults[k]}
    if isinstance(value, Mapping):
        return {key: as_written(item) for key, item in value.items()}
    return [as_written(item) for item in value] if isinstance(value, tuple) else value


def suggestion(word: str, choices: Iterable[str]) -> str:
    from difflib import get_close_matches

    by_lower_case = {choice.lower(): choice for choice in choices}
    if close := get_close_matches(word[:100].lower(), by_lower_case, n=1):
        return f'Did you mean "{by_lower_case[close[0]]}"?'
    return f"The choices are {', '.join(by_lower_case.values())}."
