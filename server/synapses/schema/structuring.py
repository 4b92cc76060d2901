"""Turns parsed JSON into annotated classes with cattrs, and says of each mistake where it is and how to mend it.

By itself cattrs would make text of a list, and True of "false", so each hook first looks at the value's JSON type.
"""

import json
import math
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from functools import cache
from types import NoneType
from typing import Annotated, Any, Literal, get_args, get_origin

import attrs
from cattrs import Converter
from cattrs.cols import (
    homogenous_tuple_structure_factory,
    is_namedtuple,
    list_structure_factory,
    mapping_structure_factory,
    namedtuple_dict_structure_factory,
)
from cattrs.errors import ClassValidationError, ForbiddenExtraKeysError, IterableValidationError
from cattrs.gen import make_dict_structure_fn

from synapses.schema.declarations import Invalid, Location, Mistake, alternatives, suggestion

Hook = Callable[[Any, Any], object]

_JSON_TYPES: dict[type, str] = {
    str: "a string",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    list: "a list",
    dict: "an object",
}
_LARGEST_NUMBER = 2**53


def structure(value: object, kind: Any, *, from_a_model: bool = False) -> tuple[Any, list[Mistake]]:
    """The value as that type, or None and its mistakes. What comes `from_a_model` is read as it was meant."""
    try:
        return _Hooks.of(from_a_model).converter.structure(value, kind), []
    except (Invalid, ClassValidationError, IterableValidationError) as error:
        return None, list(_mistakes(error, (), ()))


def field_names(kind: type) -> Collection[str]:
    return attrs.fields_dict(kind) if attrs.has(kind) else getattr(kind, "_fields", ())


class _Hooks:
    @staticmethod
    @cache
    def of(from_a_model: bool) -> "_Hooks":
        return _Hooks(from_a_model)

    def __init__(self, from_a_model: bool) -> None:
        self._from_a_model = from_a_model
        self.converter = converter = Converter()
        for scalar in (str, bool, int, float):
            converter.register_structure_hook(scalar, self._scalar)
        converter.register_structure_hook_func(_is_literal, self._choice)
        factories: dict[Callable[[type], bool], Callable[[type], Hook]] = {
            lambda kind: get_origin(kind) in (list, tuple): self._list,
            lambda kind: get_origin(kind) in (dict, Mapping): self._mapping,
            lambda kind: attrs.has(kind) or is_namedtuple(kind): self._record,
            lambda kind: get_origin(kind) is Annotated: self._checked,
        }
        for applies, factory in factories.items():
            converter.register_structure_hook_factory(applies, factory)
        converter.register_structure_hook_func(lambda kind: bool(alternatives(kind)), self._one_or_several)

    def _of_type(self, value: object, wanted: type) -> Any:
        if self._from_a_model:
            value = _as_meant(value, wanted)
        if wanted is int and isinstance(value, float) and value.is_integer():
            return int(value)
        if type(value) is not wanted and (wanted, type(value)) != (float, int):
            raise Invalid(f"Expected {_JSON_TYPES[wanted]}, not {_shown(value)}.")
        return value

    def _scalar(self, given: object, wanted: type) -> object:
        value = self._of_type(given, wanted)
        if wanted is str:
            # JSON can carry half of a surrogate pair, which no file or database can hold.
            whole = value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            if whole != value and not self._from_a_model:
                raise Invalid("This string holds half of a surrogate pair.")
            return whole
        if abs(value) > _LARGEST_NUMBER or math.isnan(value):
            raise Invalid(f"{_shown(value)} is out of range.")
        return value

    def _choice(self, value: object, kind: object) -> object:
        if value not in get_args(kind):
            raise Invalid(f"{_shown(value)} is not allowed here. {suggestion(str(value), get_args(kind))}")
        return value

    def _one_or_several(self, value: object, kind: object) -> object:
        if value is None and NoneType in get_args(kind):
            return None
        return self.converter.structure(value, alternatives(kind)[-1 if isinstance(value, list) else 0])

    def _list(self, kind: type) -> Hook:
        factory = list_structure_factory if get_origin(kind) is list else homogenous_tuple_structure_factory
        hook = factory(kind, self.converter)
        return lambda value, _: hook(self._of_type(value, list), kind)

    def _mapping(self, kind: type) -> Hook:
        hook: Hook = mapping_structure_factory(kind, self.converter, structure_to=dict, detailed_validation=True)
        return lambda value, _: hook(self._of_type(value, dict), kind)

    def _record(self, kind: type) -> Hook:
        hook: Hook
        if attrs.has(kind):
            hook = make_dict_structure_fn(kind, self.converter, _cattrs_forbid_extra_keys=True)
        else:
            hook = namedtuple_dict_structure_factory(kind, self.converter, True, True)  # detailed, and no extra keys

        def record(value: object, _: object) -> object:
            given = self._of_type(value, dict).items()
            # Models write null for an argument that they mean to leave out.
            return hook({key: item for key, item in given if item is not None or not self._from_a_model}, kind)

        return record

    def _checked(self, kind: object) -> Hook:
        inner, *extras = get_args(kind)

        def checked(given: object, _: object) -> object:
            value = self.converter.structure(given, inner)
            for check in filter(callable, extras) if value is not None else ():
                value = check(value)
            return value

        return checked


def _is_literal(kind: object) -> bool:
    return get_origin(kind) is Literal


def _as_meant(value: object, wanted: type) -> object:
    """Models often quote a number or an array, leave an id unquoted, or give one item for a list."""
    if wanted is str:
        return str(value) if type(value) is int else value
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            if isinstance(parsed := json.loads(value.removeprefix("#")), list) or wanted is not list:
                return parsed
        return [value] if wanted is list else value
    return list(value) if isinstance(value, tuple) else value


def _mistakes(error: Exception, location: Location, outer_keys: Collection[str]) -> Iterator[Mistake]:
    if isinstance(error, IterableValidationError):
        for cause, position in error.group_exceptions()[0]:
            yield from _mistakes(cause, (*location, position.index), ())
    elif isinstance(error, ClassValidationError):
        yield from _mistakes_in_record(error, location, outer_keys)
    elif isinstance(error, Invalid):
        yield Mistake((*location, *error.within), str(error))
    else:
        raise error


def _mistakes_in_record(error: ClassValidationError, location: Location, outer: Collection[str]) -> list[Mistake]:
    found: list[Mistake] = []
    keys = field_names(error.cl)
    in_fields, in_whole = error.group_exceptions()
    for cause in in_whole:
        if not isinstance(cause, ForbiddenExtraKeysError):
            raise cause
        for key in sorted(cause.extra_fields):
            hint = getattr(error.cl, "misplaced", lambda key: "")(key)
            hint = hint or ("It belongs one level up." if key in outer else suggestion(key, keys))
            found.append(Mistake((*location, key), f"Unknown key {_shown(key)}. {hint}", at_key=True))
    missing = [field.name for cause, field in in_fields if isinstance(cause, KeyError)]
    for cause, field in in_fields:
        if field.name not in missing:
            found += _mistakes(cause, (*location, field.name), keys)
    # A key that is missing is most often one of those that are misspelt.
    return found or [Mistake(location, f'"{name}" is missing.') for name in missing]


def _shown(value: object) -> str:
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    text = json.dumps(value, ensure_ascii=False).encode(errors="replace").decode()
    return text if len(text) <= 60 else f"{text[:59]}…"
