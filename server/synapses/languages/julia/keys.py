"""A module's text is spread over the files that it includes, so files publish their parts of it under these keys."""

USING = "julia using"


def member_key(name: str) -> str:
    return f"julia member {name}"


def export_key(name: str) -> str:
    return f"julia export {name}"


def include_key(path: str) -> str:
    return f"julia include {path}"
