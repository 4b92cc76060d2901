"""Turns parsed JSON into the settings classes, and says of each mistake where it is and how to mend it.

The classes are named tuples, because every command loads them and attrs with cattrs would slow its start. A field's
`Annotated` extras are its description, and functions that check the value and may tidy it.
"""

import json
from collections.abc import Collection, Iterable, Mapping
from types import MappingProxyType, NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin

from synapses.settings.document import Location

NO_ENTRIES: Mapping[Any, Any] = MappingProxyType({})
_SCALARS = {str: "a string", bool: "true or false", int: "a whole number", float: "a number"}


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


def structure(value: Any, kind: Any) -> tuple[Any, list[Mistake]]:
    """The value as that class. With mistakes, it holds the top-level keys that have none, or is None."""
    reader = _Reader()
    return reader.read(value, kind, (), ()), reader.mistakes


def unstructure(value: Any) -> Any:
    """The JSON that `structure` would turn into the value, without the defaults."""
    if is_record(type(value)):
        defaults = value._field_defaults
        return {k: unstructure(v) for k, v in value._asdict().items() if k not in defaults or v != defaults[k]}
    if isinstance(value, Mapping):
        return {key: unstructure(item) for key, item in value.items()}
    return [unstructure(item) for item in value] if isinstance(value, tuple) else value


def suggestion(word: str, choices: Iterable[str]) -> str:
    from difflib import get_close_matches

    by_lower_case = {choice.lower(): choice for choice in choices}
    if close := get_close_matches(word[:100].lower(), by_lower_case, n=1):
        return f'Did you mean "{by_lower_case[close[0]]}"?'
    return f"The choices are {', '.join(by_lower_case.values())}."


def is_record(kind: Any) -> bool:
    return isinstance(kind, type) and hasattr(kind, "_fields")


def alternatives(kind: Any) -> list[Any]:
    """The members of a union, without None; empty for any other type."""
    is_union = get_origin(kind) in (Union, UnionType)
    return [member for member in get_args(kind) if member is not NoneType] if is_union else []


class _Reader:
    def __init__(self) -> None:
        self.mistakes: list[Mistake] = []

    def read(self, value: Any, kind: Any, location: Location, outer_keys: Collection[str]) -> Any:
        origin, arguments = get_origin(kind), get_args(kind)
        if origin is Annotated:
            return self._checked(value, arguments[0], filter(callable, arguments[1:]), location, outer_keys)
        if members := alternatives(kind):
            if value is None and NoneType in arguments:
                return None
            # A union is "one or a list of them", with the list last.
            return self.read(value, members[-1 if isinstance(value, list) else 0], location, outer_keys)
        if origin is Literal:
            if value in arguments:
                return value
            return self._refuse(location, f"{_shown(value)} is not allowed here. {suggestion(str(value), arguments)}")
        if origin is tuple:
            if not isinstance(value, list):
                return self._refuse(location, f"Expected a list, not {_shown(value)}.")
            return tuple(self.read(item, arguments[0], (*location, i), ()) for i, item in enumerate(value))
        if kind in _SCALARS:
            if kind is int and isinstance(value, float) and value.is_integer():
                return int(value)
            if type(value) is not kind and (kind, type(value)) != (float, int):
                return self._refuse(location, f"Expected {_SCALARS[kind]}, not {_shown(value)}.")
            if kind is str and any("\ud800" <= character <= "\udfff" for character in value):
                return self._refuse(location, "This string holds half of a surrogate pair.")
            return value
        if not isinstance(value, dict):
            return self._refuse(location, f"Expected an object, not {_shown(value)}.")
        if origin is Mapping:
            return {
                self.read(key, arguments[0], (*location, key), ()): self.read(item, arguments[1], (*location, key), ())
                for key, item in value.items()
            }
        return self._record(value, kind, location, outer_keys)

    def _checked(self, value: Any, kind: Any, checks: Iterable[Any], location: Location, outer: Collection[str]) -> Any:
        before = len(self.mistakes)
        value = self.read(value, kind, location, outer)
        try:
            for check in checks if len(self.mistakes) == before and value is not None else ():
                value = check(value)
        except Invalid as error:
            return self._refuse((*location, *error.within), str(error))
        return value

    def _record(self, value: dict[str, Any], kind: Any, location: Location, outer_keys: Collection[str]) -> Any:
        fields, at_start = {}, len(self.mistakes)
        for key, item in value.items():
            before = len(self.mistakes)
            if key in kind._fields:
                field = self.read(item, kind.__annotations__[key], (*location, key), kind._fields)
                if len(self.mistakes) == before:
                    fields[key] = field
            elif key != "$schema" or location:
                hint = getattr(kind, "misplaced", lambda key: "")(key)
                hint = hint or ("It belongs one level up." if key in outer_keys else suggestion(key, kind._fields))
                self.mistakes.append(Mistake((*location, key), f"Unknown key {_shown(key)}. {hint}", at_key=True))
        missing = [name for name in kind._fields if name not in fields and name not in kind._field_defaults]
        if missing and len(self.mistakes) == at_start:
            self._refuse(location, f'"{missing[0]}" is missing.')
        return None if missing else kind(**fields)

    def _refuse(self, location: Location, message: str) -> Any:
        self.mistakes.append(Mistake(location, message))
        return None


def _shown(value: Any) -> str:
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    text = json.dumps(value, ensure_ascii=False).encode(errors="replace").decode()
    return text if len(text) <= 60 else f"{text[:59]}…"
