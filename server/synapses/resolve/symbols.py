"""Definitions as the resolver walks them."""

from typing import TYPE_CHECKING
from zlib import crc32

from synapses.model.facts import EXTENSION, RECORD, VARIADIC, Definition, Interface
from synapses.model.graph import CONSTRUCTOR, TYPE_KINDS, SourceFile, file_node_id

if TYPE_CHECKING:
    from synapses.resolve.dialect import Dialect

# The ways a name can be used. Languages differ in which kinds of definition each can find.
VALUE = 1
TYPE = 2
CALLEE = 4
ANY_ROLE = VALUE | TYPE | CALLEE

CONSTRUCTORS = "<new>"
"""The name under which a type's members also list its constructors."""
CLASS_LIKE_KINDS = TYPE_KINDS | {RECORD}
OWNER_KINDS = CLASS_LIKE_KINDS | {EXTENSION}

_NO_MEMBERS: dict[str, list["Symbol"]] = {}


class Symbol:
    __slots__ = (
        "bases",
        "file",
        "flags",
        "id",
        "kind",
        "members",
        "name",
        "namespace",
        "parameters",
        "parent",
        "type_parameters",
        "value",
    )

    def __init__(self, file: "File", definition: Definition, earlier: "dict[int, Symbol]") -> None:
        (
            self.id,
            parent_id,
            self.kind,
            self.name,
            self.flags,
            self.value,
            self.parameters,
            self.type_parameters,
            self.bases,
            self.namespace,
        ) = definition
        self.file = file
        self.parent = earlier.get(parent_id)
        self.members = _NO_MEMBERS

    @property
    def is_variadic(self) -> bool:
        """Whether its last parameter takes any number of arguments."""
        _, _, flags = self.parameters[-1] if self.parameters else ("", None, 0)
        return bool(flags & VARIADIC)

    def __repr__(self) -> str:
        return f"<{self.kind} {self.file.path}::{self.name}>"


class File:
    dialect: "Dialect"
    """Set by the program that is using the file. Nothing else here changes, so it can serve the next one too."""

    def __init__(self, source: SourceFile, interface: Interface) -> None:
        self.id = source.id
        self.path = source.path
        self.folder = source.path.rpartition("/")[0]
        self.data = interface.data
        self.is_library = source.path.startswith("\0")
        self.has_nodes = bool(interface.definitions) and not self.is_library
        self.first_node_id = file_node_id(source.id)
        self.key_seed = crc32(source.path.encode())
        self.root = Symbol(self, (0, -1, "file", "", 0, None, (), (), (), None), {})
        self.symbols = symbols = {0: self.root}
        for definition in interface.definitions:
            symbol = Symbol(self, definition, symbols)
            symbols[symbol.id], parent = symbol, symbol.parent
            if parent is None:
                self.root = symbol
            elif symbol.kind not in (EXTENSION, RECORD):
                if parent.members is _NO_MEMBERS:
                    parent.members = {}
                if symbol.flags & CONSTRUCTOR:
                    parent.members.setdefault(CONSTRUCTORS, []).append(symbol)
                    if symbol.name == parent.name:
                        continue
                parent.members.setdefault(symbol.name, []).append(symbol)
        self.published: dict[str, list[Symbol]] = {}
        for key, local_id in interface.published:
            self.published.setdefault(key, []).append(symbols[local_id])
