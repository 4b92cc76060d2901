"""The key under which Python code offers a function to templates."""


def registered_key(sort: str, name: str) -> str:
    """`sort` is `filter`, `tag`, `test` or `global`."""
    return f"python template {sort}:{name}"
