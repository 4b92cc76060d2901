"""JSON schemas of the settings files, derived from their classes, for completion in editors."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, get_args, get_origin

from synapses.settings.structure import Between, alternatives, unstructure

_SCALARS = {str: "string", bool: "boolean", int: "integer", float: "number"}


def json_schema(kind: type) -> dict[str, Any]:
    """The schema of ProjectSettings or UserSettings."""
    schema = _schema(kind)
    schema["properties"]["$schema"] = {"type": "string"}
    # The last two are VS Code's own keywords.
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        **schema,
        "allowComments": True,
        "allowTrailingCommas": True,
    }


def _schema(kind: Any) -> dict[str, Any]:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Annotated:
        schema = _schema(arguments[0])
        for extra in arguments[1:]:
            if isinstance(extra, str):
                schema["description"] = extra
            elif isinstance(extra, Between):
                schema |= extra._asdict()
        return schema
    if members := alternatives(kind):
        return {"anyOf": [_schema(member) for member in members]} if members[1:] else _schema(members[0])
    if origin is Literal:
        return {"type": "string", "enum": list(arguments)}
    if origin is tuple:
        return {"type": "array", "items": _schema(arguments[0])}
    if origin is Mapping:
        if get_origin(arguments[0]) is Literal:
            return _closed_object({key: _schema(arguments[1]) for key in get_args(arguments[0])})
        return {"type": "object", "additionalProperties": _schema(arguments[1])}
    if kind in _SCALARS:
        return {"type": _SCALARS[kind]}
    properties = {name: _schema(field) for name, field in kind.__annotations__.items()}
    for name, default in kind._field_defaults.items():
        if default is not None:
            properties[name]["default"] = unstructure(default)
    required = [name for name in kind._fields if name not in kind._field_defaults]
    return _closed_object(properties) | ({"required": required} if required else {})


def _closed_object(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "additionalProperties": False}
