"""Between JSON and an operation's attrs classes: its arguments, its result, and the schema that clients see."""

from collections.abc import Mapping
from enum import Enum
from functools import cache
from typing import Any, TypeVar

import cattrs
from cattrs.cols import is_namedtuple
from cattrs.preconf.json import make_converter

from synapses.model.errors import UserError
from synapses.schema import structuring
from synapses.schema.declarations import Mistake
from synapses.schema.json_schema import Schema, compact_schema
from synapses.workspace.catalog import TOOL_NAMES
from synapses.workspace.operation import Operation

Arguments = TypeVar("Arguments")

_MISTAKES_SHOWN = 5


def structure(operation: Operation[Arguments], given: Mapping[str, object]) -> Arguments:
    """The operation's arguments, without `project`. A null stands for the default."""
    return checked_arguments(operation.name, operation.arguments, dict(given))


def checked_arguments(request: str, kind: type[Arguments], given: object) -> Arguments:
    arguments: Arguments
    arguments, mistakes = structuring.structure(given, kind, from_a_model=True)
    if mistakes:
        raise UserError(f"Bad arguments for {request}. {' '.join(map(_said, mistakes[:_MISTAKES_SHOWN]))}")
    return arguments


def unstructure(data: object) -> Any:
    """JSON values. Named tuples become objects, and integer enums their names."""
    return _converter().unstructure(data)


def input_schema(operation: Operation[Arguments]) -> Schema:
    schema = compact_schema(operation.arguments)
    # It means the same in every tool, so only the first describes it.
    project = {"type": "string"} | ({"description": "Any path in it"} if operation.name == TOOL_NAMES[0] else {})
    return schema | {"properties": schema["properties"] | {"project": project}}


@cache
def _converter() -> cattrs.Converter:
    converter = make_converter(detailed_validation=False)
    converter.register_unstructure_hook_func(
        is_namedtuple, lambda row: {name: converter.unstructure(value) for name, value in row._asdict().items()}
    )
    converter.register_unstructure_hook(Enum, lambda item: item.name if type(item.value) is int else item.value)
    return converter


def _said(mistake: Mistake) -> str:
    location = mistake.location[:-1] if mistake.at_key else mistake.location
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in location).removeprefix(".")
    return f"`{path}`: {mistake.message}" if path else mistake.message
