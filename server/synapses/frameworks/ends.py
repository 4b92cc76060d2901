"""What rules find: the ends that meet when the whole project is joined. They hold only what `marshal` can write."""

import marshal
import re
from collections.abc import Iterable
from typing import NamedTuple

Guard = tuple[str, int]
"""The name of a guard or of middleware as it is written, and its node, or 0 for a library's."""
ChosenCalls = tuple[tuple[str, str], ...]
"""The functions around an end that were read for one of their calls, each with that call."""

ANY_METHOD = "ANY"
HOLE_START, HOLE_END = "\x01", "\x02"
HOLE = re.compile(f"{HOLE_START}([^{HOLE_END}]*){HOLE_END}")
"""Stands in a text for a part that is not known, and holds the name that the code has for it."""
NAMED_URL = "\x03"
"""Stands before and after a route's name, in a URL that is made from one."""
DEPLOYED_BASE = "base_of_the_deployment"
"""The name of a hole for the path that settings can put a whole application under. Routes are given without it."""
UNKNOWN_ROUTER = "?"
"""The child of a mount whose router was not found, as in a loop over the modules of a package."""


class Route(NamedTuple):
    router: str
    methods: tuple[str, ...]
    path: str
    """Parameters are in braces. `{id:int}` has a type, `{rest:*}` takes any segments, and `{x:?}` is not known."""
    handler: int
    """0 where it is written in place, or is a library's."""
    guards: tuple[Guard, ...]
    name: str
    source: int
    place: int
    end_line: int
    inner_edges: tuple[tuple[int, int, int], ...] = ()
    """Kind, target and place of the edges in a handler that is written in place."""
    ignores_case: bool = False
    calls: ChosenCalls = ()


class Mount(NamedTuple):
    """Puts one router under another. With no parent, it gives the router a prefix of its own."""

    parent: str
    child: str
    prefix: str
    guards: tuple[Guard, ...]
    namespace: str
    replaces_own_prefix: bool
    source: int
    place: int
    excluded: tuple[str, ...] = ()
    """Paths that do not get the prefix."""
    needs_parent: bool = False
    """Whether the child is no application, and so serves nothing until it is mounted."""
    calls: ChosenCalls = ()


class Middleware(NamedTuple):
    router: str
    prefix: str
    guards: tuple[Guard, ...]
    only_later: bool
    """Whether it leaves alone what its file has put on the router before it."""
    source: int
    place: int
    only_route: str = ""
    """A method, if it guards just the route that has this method and the prefix as its path."""
    excluded: tuple[tuple[str, str], ...] = ()
    """The method and the path of routes that it leaves alone."""


class Request(NamedTuple):
    methods: tuple[str, ...]
    """Empty where the method is not known."""
    url: str
    is_test_client: bool
    """Whether it goes straight to the project's own application."""
    source: int
    place: int
    is_one_of_several: bool = False
    """Whether the function that made the URL can give others, of which this call may only ever get one."""


class EventEnd(NamedTuple):
    role: str
    """`declares`, `handles` or `sends`; `serves` for a handler that proves the event to exist; `names` to make the key
    another one for the key in `channel`.
    """
    key: str
    """Ends with one key are of one event."""
    channel: str
    """The emitter, queue or sender, where that is known. Ends on different channels do not meet."""
    name: str
    handler: int
    """0 where it is written in place. Unless the event stands here, the definition around it stands for it."""
    source: int
    place: int
    end_line: int
    is_guess: bool = False
    """Whether it only makes the message. It counts unless the same code is known to send it."""
    inner_edges: tuple[tuple[int, int, int], ...] | None = None
    """As for a route. None unless the handler is written in place."""


class SettingEnd(NamedTuple):
    name: str
    is_set: bool
    source: int
    place: int


class Link(NamedTuple):
    """An edge whose two nodes are known at once. Its place is in the file of its source."""

    kind: int
    target: int
    source: int
    place: int


End = Route | Mount | Middleware | Request | EventEnd | SettingEnd | Link
_TYPES = (Route, Mount, Middleware, Request, EventEnd, SettingEnd, Link)


def named_url_text(name: str) -> str:
    return f"{NAMED_URL}{name}{NAMED_URL}"


def packed(ends: Iterable[End]) -> bytes:
    rows = [(_TYPES.index(type(end)), *end) for end in ends]
    # Later formats depend on which objects are shared, and equal ends must give equal bytes.
    return marshal.dumps(list(dict.fromkeys(rows)), 2) if rows else b""


def unpacked(data: bytes) -> list[End]:
    return [_TYPES[row[0]]._make(row[1:]) for row in marshal.loads(data)] if data else []
