"""How Rails names views and their helpers."""

import re

CONTROLLER = "<controller>"
"""The name under which a view is handed the object whose instance variables it sees."""
_VIEW = re.compile(r"(?:.*/)?views/([^.]*)")


def helper_key(name: str) -> str:
    return f"ruby helper:{name}"


def view_name(path: str) -> str:
    """`stories/_form` of `app/views/stories/_form.html.erb`; empty outside a folder of views."""
    return view[1] if (view := _VIEW.match(path)) else ""
