"""Between JSON and an operation's attrs classes: its arguments, its result, and the schema that clients see."""

import json
import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin

import attrs
import cattrs
from cattrs.cols import is_namedtuple
from cattrs.preconf.json import make_converter

from synapses.model.errors import UserError
from synapses.workspace.operation import Operation

Arguments = TypeVar("Arguments")

_JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean"}
_LARGEST_INTEGER = 2**53


def structure(operation: Operation[Arguments], given: Mapping[str, Any]) -> Arguments:
    """The operation's arguments, without `project`. A null stands for the default."""
    checked = _checked(given, _schema_of(operation.arguments), operation.name)
    try:
        return _converter().structure(checked, operation.arguments)
    except (ValueError, TypeError) as error:
        raise UserError(f"Bad arguments for {operation.name}: {error.args[0]}") from error


def unstructure(data: Any) -> Any:
    """JSON values. Named tuples become objects, and integer enums their names."""
    return _converter().unstructure(data)


def input_schema(operation: Operation[Any]) -> dict[str, Any]:
    """As small as it can be, since every agent pays for it in every chat."""
    schema = _schema_of(operation.arguments)
    project = {"type": "string", "description": "Any path in it"}
    return schema | {"properties": schema["properties"] | {"project": project}}


@cache
def _converter() -> cattrs.Converter:
    converter = make_converter(detailed_validation=False)
    converter.register_unstructure_hook_func(
        is_namedtuple, lambda row: {name: converter.unstructure(value) for name, value in row._asdict().items()}
    )
    converter.register_unstructure_hook(Enum, lambda item: item.name if type(item.value) is int else item.value)
    return converter


def _schema_of(kind: Any) -> dict[str, Any]:
    origin, parameters = get_origin(kind) or kind, get_args(kind)
    if kind in _JSON_TYPES:
        return {"type": _JSON_TYPES[kind]}
    if origin is Literal or (isinstance(kind, type) and issubclass(kind, Enum)):
        values = list(parameters) or [item.value for item in kind]
        return {"type": _JSON_TYPES[type(values[0])], "enum": values}
    if origin in (Union, UnionType):
        choices = [_schema_of(choice) for choice in parameters if choice is not NoneType]
        return choices[0] if len(choices) == 1 else {"anyOf": choices}
    if attrs.has(kind):
        fields = attrs.fields(attrs.resolve_types(kind))
        required = [field.name for field in fields if field.default is attrs.NOTHING]
        properties = {field.name: _schema_of_field(field) for field in fields}
        return {"type": "object", "properties": properties} | ({"required": required} if required else {})
    if origin in (list, tuple, Sequence):
        return {"type": "array", "items": _schema_of(parameters[0])}
    if origin in (dict, Mapping):
        return {"type": "object"}
    raise TypeError(f"An operation's argument cannot be a {kind}.")


def _schema_of_field(field: "attrs.Attribute[Any]") -> dict[str, Any]:
    schema = dict(_schema_of(field.type))
    if description := field.metadata.get("description"):
        schema["description"] = description
    if field.default is not attrs.NOTHING and field.default and isinstance(field.default, str | int | float):
        schema["default"] = field.default
    return schema


def _checked(value: Any, schema: dict[str, Any], name: str) -> Any:
    """The value if it fits. cattrs alone would make text of a list, and True of "false"."""
    for choice in schema.get("anyOf", ()):
        with suppress(UserError):
            return _checked(value, choice, name)
    wanted = schema.get("type") or " or ".join(choice["type"] for choice in schema["anyOf"])
    value = _as_meant(value, wanted)
    if "enum" in schema and value not in schema["enum"]:
        raise UserError(f"`{name}` must be one of {', '.join(map(str, schema['enum']))}; got {_shown(value)}.")
    if wanted == "object" and isinstance(value, Mapping):
        return _checked_object(value, schema, name) if "properties" in schema else value
    if wanted == "array" and isinstance(value, list | tuple):
        return [_checked(item, schema["items"], f"{name}[{at}]") for at, item in enumerate(value)]
    if wanted == "string" and isinstance(value, str):
        # JSON can carry half of a surrogate pair, which no file or database can hold.
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if wanted == "boolean" and isinstance(value, bool):
        return value
    if wanted in ("integer", "number") and type(value) in (int, float):
        if abs(value) > _LARGEST_INTEGER or math.isnan(value):
            raise UserError(f"`{name}` is out of range.")
        if wanted == "number" or value == int(value):
            return value if wanted == "number" else int(value)
    raise UserError(f"`{name}` must be {'an' if wanted[0] in 'aio' else 'a'} {wanted}; got {_shown(value)}.")


def _checked_object(value: Mapping[str, Any], schema: dict[str, Any], name: str) -> dict[str, Any]:
    known = schema["properties"]
    if unknown := [key for key in value if key not in known]:
        raise UserError(f"`{name}` has no argument {_shown(unknown[0])}. It takes: {', '.join(known) or 'none'}.")
    if missing := [key for key in schema.get("required", ()) if value.get(key) is None]:
        raise UserError(f"`{name}` needs {' and '.join(f'`{key}`' for key in missing)}.")
    prefix = f"{name}." if name.endswith("]") else ""
    return {key: _checked(item, known[key], prefix + key) for key, item in value.items() if item is not None}


def _as_meant(value: Any, wanted: str) -> Any:
    """Models often quote a number or an array, leave an id unquoted, or give one item for a list."""
    if wanted == "string":
        return str(value) if type(value) is int else value
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            if isinstance(parsed := json.loads(value.removeprefix("#")), list) or wanted != "array":
                return parsed
        return [value] if wanted == "array" else value
    return value


def _shown(value: Any) -> str:
    text = repr(value)
    return text if len(text) <= 80 else f"{text[:80]}…"
