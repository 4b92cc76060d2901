"""What extraction learns from one file, and what resolution makes of it.

Facts are plain tuples, like the expressions in them (model/forms.py), so that `marshal` can move them.
Local variables do not appear: extraction replaces each use of one by the expression that it holds there.
"""

import marshal
from collections.abc import Sequence
from typing import Any, NamedTuple
from zlib import crc32

from synapses.model.faults import FaultRow
from synapses.model.forms import Expr
from synapses.model.graph import EdgeRow, LooseEndRow

# Flags of a definition, above those of a node.
PROPERTY = 1 << 6  # a method that is read like a field
OVERLOAD = 1 << 7  # a signature that another definition of the name stands for in the graph
EXPORT_ONLY = 1 << 8  # visible to importers, but not inside the file
STRUCTURAL = 1 << 9  # an interface that types satisfy without naming it
PRIVATE = 1 << 10  # not inherited, and not published in its namespace
RECEIVER_FIRST = 1 << 11  # its first parameter is the receiver, when it is called on a value
INFERRED = 1 << 12  # a field with no declared type, which yields to a base's declaration
UNLISTED = 1 << 13  # has no node
PROTOTYPE = 1 << 14  # announces a definition whose body is elsewhere
DIALECT_FLAG = 1 << 15  # this bit and higher ones are free for each language

# Flags of a parameter.
OPTIONAL = 1
VARIADIC = 2
KEYWORD_ONLY = 4
LAST_PARAMETER = "{}"
"""The keyword of an argument that goes to the last parameter whatever its name, as a lambda after the list does."""

# Flags of a site, above those that it passes on to its edge.
UNWRITTEN = 32  # the name is not at the site, so its edge is IMPLIED
AS_TYPE = 64  # the expression is a type
AS_TYPE_OR_VALUE = 128  # it may be either, as in an import

# Kinds of definition that bind a name but are not nodes.
ALIAS = "alias"  # an import or a re-export
WILDCARD = "wildcard"  # brings in every name of its value
EXTENSION = "extension"  # adds members and bases to the type that is its value
RECORD = "record"  # an anonymous class, or the shape of an object

Parameter = tuple[str, Expr, int]
"""name, value, flags"""

Definition = tuple[int, int, str, str, int, Expr, tuple[Parameter, ...], tuple[Expr, ...], tuple[Expr, ...], str | None]
"""local id, parent's local id, kind, name, flags, value, parameters, type parameters, bases, namespace

The value is a variable's value, a function's result, or the target of an alias or an extension. A file or a
module with a namespace publishes its members there, and sees those of other files. A definition
holds no positions, so an edit inside a body leaves it equal, and its readers alone.
"""

Site = tuple[int, Expr, int, int]
"""edge kind, expression, local id of the enclosing definition, place"""

NodeRow = tuple[int, int, str, str, str, int, int, int, int, int, str, str, int]
"""The fields of a Node, up to its fingerprint."""

SearchDocument = tuple[int, str, str, str]
"""What search knows of a node: its id, and the terms of its name, its path and its text."""


FileData = tuple[object, ...]
"""What a language needs to know of a file as a whole: the fields of a NamedTuple of its own. See `Program.data`."""


class Interface(NamedTuple):
    """What other files can depend on."""

    definitions: tuple[Definition, ...] = ()
    published: tuple[tuple[str, int], ...] = ()
    """Keys under which files that do not import this one find its definitions, each with a local id."""
    data: FileData | None = None

    def serialised(self) -> bytes:
        # A language's data and its special forms are plain values too, which their types do not say.
        fields: Any = tuple(self)
        return marshal.dumps(fields)


class Signs(NamedTuple):
    """The frameworks that a file may use."""

    marked: tuple[str, ...] = ()
    """By an import, a cue or its path."""
    called: tuple[str, ...] = ()
    """By the name of a call, whose receiver may have come from another file."""


class Resolution(NamedTuple):
    edges: list[EdgeRow]
    loose_ends: list[LooseEndRow]
    lookups: bytes
    """The keys of everything that resolving the file looked for, as 32-bit integers."""
    resolved_calls: int
    faults: Sequence[FaultRow] = ()
    """The sites at which the resolver itself failed. Each is a loose end too."""
    signs: tuple[tuple[str, ...], ...] = ()
    """The fields of its Signs."""


def lookup_key(owner: str, name: str) -> int:
    """Names one thing that resolution can depend on. A collision costs a needless re-resolution, nothing more."""
    return crc32(name.encode(), crc32(owner.encode()))


# Owners and names of look-ups that are not "this name in that file".
PUBLISHED = "\0published"
EXISTS = "\0exists"
DATA = "\0data"
MEMBERS = "\0members"
ANY_SHAPE = "\0any"


def namespace_key(family: str, namespace: str, name: str) -> str:
    return f"{family}:{namespace}:{name}"


def extension_key(family: str, type_name: str) -> str:
    """Finds the extensions of a type."""
    return f"{family}+{type_name}"


def extension_member_key(family: str, member_name: str) -> str:
    """Finds the methods of that name that can be called on many types: extension methods, blanket implementations."""
    return f"{family}.{member_name}"


def shape_key(family: str, member_name: str) -> str:
    """Finds the structural interfaces whose first method has that name, or which have none of their own."""
    return f"{family}~{member_name}"
