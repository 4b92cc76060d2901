"""Reads JSON that another program wrote, and that may have any shape."""

from typing import Any

JsonObject = dict[str, Any]


def object_at(value: object, *keys: str) -> JsonObject:
    """Empty if it is missing, or is not an object."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}
