"""JSON schemas, derived from annotated classes."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, get_args, get_origin

import attrs

from synapses.schema.declarations import Between, ShapedLike, alternatives, as_written

Schema = dict[str, Any]

_SCALARS = {str: "string", bool: "boolean", int: "integer", float: "number"}


def editor_schema(kind: type) -> Schema:
    """Of ProjectSettings or UserSettings, for completion in editors."""
    schema = _schema(kind, compact=False)
    schema["properties"]["$schema"] = {"type": "string"}
    # The last two are VS Code's own keywords.
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        **schema,
        "allowComments": True,
        "allowTrailingCommas": True,
    }


def compact_schema(kind: type) -> Schema:
    """Of a tool's arguments. It is as small as it can be, since every agent pays for it in every chat."""
    return _schema(kind, compact=True)


def _schema(kind: Any, compact: bool) -> Schema:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Annotated:
        schema = _schema(arguments[0], compact)
        for extra in arguments[1:]:
            if isinstance(extra, ShapedLike):
                schema["properties"] = _without(_schema(extra.kind, compact), extra.unlisted)["properties"]
            elif isinstance(extra, str) and not compact:
                schema["description"] = extra
            elif isinstance(extra, Between):
                schema |= extra._asdict()
        return schema
    if members := alternatives(kind):
        choices = [_schema(member, compact) for member in members]
        # Of "one or several", an agent needs to see only the list, and some models' APIs refuse a choice.
        return choices[-1] if compact or len(choices) == 1 else {"anyOf": choices}
    if origin is Literal:
        return {"type": "string", "enum": list(arguments)}
    if origin in (list, tuple):
        return {"type": "array", "items": _schema(arguments[0], compact)}
    if origin in (dict, Mapping):
        if get_origin(arguments[0]) is Literal:
            return _object({key: _schema(arguments[1], compact) for key in get_args(arguments[0])}, [], compact)
        return {"type": "object"} | ({} if compact else {"additionalProperties": _schema(arguments[1], compact)})
    if kind in _SCALARS:
        return {"type": _SCALARS[kind]}
    return _arguments_schema(kind) if attrs.has(kind) else _settings_record_schema(kind, compact)


def _arguments_schema(kind: type) -> Schema:
    fields = attrs.fields(attrs.resolve_types(kind, include_extras=True))
    properties = {field.name: _schema(field.type, compact=True) for field in fields}
    for field in fields:
        if description := field.metadata.get("description"):
            properties[field.name]["description"] = description
        if isinstance(field.default, str | int | float) and field.default:
            properties[field.name]["default"] = field.default
    return _object(properties, [field.name for field in fields if field.default is attrs.NOTHING], compact=True)


def _settings_record_schema(kind: Any, compact: bool) -> Schema:
    properties = {name: _schema(field, compact) for name, field in kind.__annotations__.items()}
    for name, default in kind._field_defaults.items():
        if default is not None and not compact:
            properties[name]["default"] = as_written(default)
    return _object(properties, [name for name in kind._fields if name not in kind._field_defaults], compact)


def _without(schema: Schema, unlisted: frozenset[str]) -> Schema:
    if "properties" not in schema:
        return schema
    listed = {name: _without(field, unlisted) for name, field in schema["properties"].items() if name not in unlisted}
    return schema | {"properties": listed}


def _object(properties: Mapping[str, Schema], required: list[str], compact: bool) -> Schema:
    schema: Schema = {"type": "object", "properties": properties}
    return schema | ({} if compact else {"additionalProperties": False}) | ({"required": required} if required else {})
