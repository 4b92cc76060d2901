"""What the lowerings and the dialect agree on."""

# Callbacks and records have namespaces of their own. These continue the roles of resolve/symbols.py.
FUNCTION_ROLE = 4
CALLBACK_ROLE = 8
RECORD_ROLE = 16


def module_key(name: str) -> str:
    """Finds an Elixir module. An Erlang module is found by its file's name."""
    return f"beam module {name}"
