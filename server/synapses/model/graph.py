"""Nodes and edges, as queries see them and, packed into rows, as the resolver and the store hold them."""

from enum import IntEnum
from typing import NamedTuple

from synapses.model.edge_kinds import EdgeKind as EdgeKind

# A node's id is its file's id followed by a hash of its qualified name, so it survives edits around it.
LOCAL_ID_BITS = 21
LOCAL_ID_MASK = (1 << LOCAL_ID_BITS) - 1
# Definitions have the lower half of a file's ids. The upper half is for the nodes that frameworks add.
FIRST_WIRED_LOCAL_ID = 1 << (LOCAL_ID_BITS - 1)

CALLABLE_KINDS = frozenset({"function", "method", "macro"})
TYPE_KINDS = frozenset({"class", "struct", "interface", "trait", "enum", "type"})
DATA_KINDS = frozenset({"field", "property", "variable", "constant", "variant"})
# A package is a folder; a module is a namespace declared inside a file.
CONTAINER_KINDS = frozenset({"package", "file", "module"})
# Headings of documents, keys of configuration, and the named blocks of other descriptive languages.
OUTLINE_KINDS = frozenset({"section", "key", "block"})
# What frameworks add. They have a place in a file, but are not among its definitions.
WIRED_KINDS = frozenset({"route", "event", "setting"})
NODE_KINDS = CALLABLE_KINDS | TYPE_KINDS | DATA_KINDS | CONTAINER_KINDS | OUTLINE_KINDS | WIRED_KINDS

# Flags of a node. model/facts.py adds those that only the resolver reads.
EXPORTED = 1
TEST = 2
GENERATED = 4
ABSTRACT = 8
STATIC = 16
CONSTRUCTOR = 32
PUBLIC_NODE_FLAGS = 63

# Flags of an edge.
POSSIBLE = 1
TYPE_ONLY = 2
WRITE = 4
DEFERRED = 8  # an import inside a function
ERROR_PATH = 16  # inside a raise, a throw or an error handler
MANUAL = 32
IMPLIED = 64  # true of the source, but its file does not name the target, and so does not depend on it
IN_IMPORT = 128  # a reference made by importing the name
WIRED = 256  # made by a framework's rule, and not by the resolver
PUBLIC_EDGE_FLAGS = 511


class Outcome(IntEnum):
    """How a call or an import ended when it did not reach a node."""

    EXTERNAL = 0
    """A builtin or a library."""
    UNKNOWN = 1
    """A name that nothing defines, a computed callee, or a method name that standard types have too."""
    UNTYPED = 2
    """A method of a value whose type is not known. Any method of that name is a possible target."""
    FROM_LIBRARY = 3
    """Like UNTYPED, but a library made the value: with no namesake in the project, the call is external."""


class Node(NamedTuple):
    id: int
    parent: int
    """The enclosing node; 0 for a file."""
    kind: str
    name: str
    qualified_name: str
    line: int
    column: int
    start_line: int
    """Where the definition starts, decorators and doc comment included. `line` is that of its name."""
    end_line: int
    flags: int
    signature: str
    summary: str
    fingerprint: int
    """A hash of the text after the name, without white space. It survives a rename, a move and reformatting."""
    file: str
    language: str

    @property
    def key(self) -> str:
        """A name for the node that survives rebuilds. Overloads share one."""
        return self.file if self.kind in ("file", "package") else f"{self.file}::{self.qualified_name}"

    @property
    def exported(self) -> bool:
        return bool(self.flags & EXPORTED)

    @property
    def is_test(self) -> bool:
        return bool(self.flags & TEST)


class Edge(NamedTuple):
    """One site. Its position is that of the name at the site, in the file of `source`.

    DATA_FLOWS is the exception: `source` holds the site, `target` takes the data, and `origin` produced it.
    """

    source: int
    kind: EdgeKind
    target: int
    line: int
    column: int
    length: int
    flags: int
    origin: int = 0

    @property
    def possible(self) -> bool:
        return bool(self.flags & POSSIBLE)

    @property
    def is_import(self) -> bool:
        """Of a file, or of one of its names."""
        return self.kind == EdgeKind.IMPORTS or bool(self.flags & IN_IMPORT)

    @property
    def manual(self) -> bool:
        """Someone recorded it. Nothing is written at its site, which is the name of its source."""
        return bool(self.flags & MANUAL)


class LooseEnd(NamedTuple):
    """A call or an import with no target in the project. An external one has its dotted name."""

    source: int
    kind: EdgeKind
    outcome: Outcome
    name: str
    line: int
    column: int
    length: int
    flags: int
    arguments: int


class SourceFile(NamedTuple):
    id: int
    path: str
    language: str
    digest: bytes
    problem: str
    """Why the file was skipped; empty if it was read."""


EdgeRow = tuple[int, int, int, int, int]
"""source, kind, target, place, origin"""
LooseEndRow = tuple[int, int, int, int, str, int]
"""source, place, kind, outcome, name, arguments"""

# A place packs a site's position and flags into one integer, because there are millions of them.
LINE_SHIFT = 40
COLUMN_SHIFT = 18
LENGTH_SHIFT = 9
MAX_LENGTH = 511


def pack_place(line: int, column: int, length: int, flags: int = 0) -> int:
    return line << LINE_SHIFT | column << COLUMN_SHIFT | min(length, MAX_LENGTH) << LENGTH_SHIFT | flags


def unpack_place(place: int) -> tuple[int, int, int, int]:
    """Line, column, length and flags."""
    return (
        place >> LINE_SHIFT,
        place >> COLUMN_SHIFT & 0x3FFFFF,
        place >> LENGTH_SHIFT & MAX_LENGTH,
        place & PUBLIC_EDGE_FLAGS,
    )


_EDGE_KINDS = {int(kind): kind for kind in EdgeKind}
_OUTCOMES = tuple(Outcome)


def edge_from_row(row: EdgeRow) -> Edge:
    source, kind, target, place, origin = row
    line, column, length, flags = unpack_place(place)
    # A hub has thousands, and this is quicker than the class's own constructor.
    return tuple.__new__(Edge, (source, _EDGE_KINDS[kind], target, line, column, length, flags, origin))


def loose_end_from_row(row: LooseEndRow) -> LooseEnd:
    source, place, kind, outcome, name, arguments = row
    return LooseEnd(source, _EDGE_KINDS[kind], _OUTCOMES[outcome], name, *unpack_place(place), arguments)


def file_id_of(node_id: int) -> int:
    return node_id >> LOCAL_ID_BITS


def file_node_id(file_id: int) -> int:
    return file_id << LOCAL_ID_BITS
