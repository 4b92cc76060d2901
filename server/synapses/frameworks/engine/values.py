"""What the engine knows of an expression. It works with lists of alternatives, and an empty one is "not known"."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, final

from tree_sitter import Node

from synapses.extract.walker import operands
from synapses.frameworks.ends import HOLE_END, HOLE_START
from synapses.frameworks.engine.source import Source
from synapses.frameworks.engine.syntax import Form, contains, text_of
from synapses.model import graph

# Enough for a loop over all the routers of a large application.
_MAX_ALTERNATIVES = 200
_NAMED_ARGUMENTS = (Form.KEYWORD, Form.PAIR)

FunctionKey = tuple[str, int]
Frames = Mapping[FunctionKey, "Frame"]
"""The call that each function is being evaluated for."""


@final
class Expression:
    """Never changed. Each rule asks again for a call's name and arguments, so it remembers them."""

    __slots__ = ("_arguments", "_last_name", "form", "frames", "node", "source")

    def __init__(self, source: Source, node: Node, frames: Frames) -> None:
        self.source = source
        self.node = node
        self.frames = frames
        self.form = source.syntax.forms[node.type]
        self._last_name: str | None = None
        self._arguments: tuple[Sequence[Expression], Mapping[str, Expression]] | None = None

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Expression):
            return False
        return self.node == other.node and self.source is other.source and self.frames == other.frames

    @property
    def key(self) -> FunctionKey:
        return self.source.path, self.node.start_byte

    @property
    def identity(self) -> str:
        return f"{self.source.path}:{self.node.start_byte}:{self.node.end_byte}"

    @property
    def last_name(self) -> str:
        if self._last_name is None:
            self._last_name = text_of(self.source.syntax.last_name(self.node)).lstrip("#")
        return self._last_name

    def at(self, node: Node) -> "Expression":
        return Expression(self.source, node, self.frames)

    def with_frames(self, frames: Frames) -> "Expression":
        return Expression(self.source, self.node, frames)

    def holds(self, inner: "Expression") -> bool:
        return self.source.path == inner.source.path and contains(self.node, inner.node)

    def part(self, name: str) -> "Expression | None":
        node = self.source.syntax.part(self.node, name)
        return node and Expression(self.source, node, self.frames)

    def operands(self) -> list["Expression"]:
        return [Expression(self.source, node, self.frames) for node in operands(self.node)]

    def receiver(self) -> "Expression | None":
        """Of a member, or of a call of one."""
        callee = self.part("callee")
        return callee.part("receiver") if callee and callee.form is Form.MEMBER else self.part("receiver")

    def arguments(self) -> tuple[Sequence["Expression"], Mapping[str, "Expression"]]:
        """Those of a call: by position, with a block last, and by keyword."""
        self._arguments = self._arguments or self._find_arguments()
        return self._arguments

    def _find_arguments(self) -> tuple[list["Expression"], dict[str, "Expression"]]:
        listed, block = self.part("arguments"), self.part("block")
        positional, keywords = [], {}
        for argument in listed.operands() if listed else ():
            if argument.form not in _NAMED_ARGUMENTS:
                positional.append(argument)
                continue
            name = argument.part("name") or argument.part("key")
            value = argument.part("value") if name or argument.form is Form.KEYWORD else argument
            if name and value:
                # The tree may be of a text in which a keyword was respelt, for the grammar's sake.
                written = self.source.bytes[name.node.start_byte : name.node.end_byte].decode(errors="replace")
                keywords[written.strip(":\"'")] = value
            elif value:
                positional.append(value)
        return [*positional, block] if block else positional, keywords


class Frame(NamedTuple):
    call: Expression | None
    receiver: "Operand | None"


# Each has a tag, or tuples of different types could be equal. `dataclasses` would take each worker 15 ms to load.
class Parameter(NamedTuple):
    """What a caller that has not been chosen yet passes."""

    function: Expression
    name: str
    type: Expression | None = None
    tag: Literal["parameter"] = "parameter"


class Text(NamedTuple):
    text: str
    parameters: tuple[Parameter, ...] = ()
    """Those that holes stand for."""
    tag: Literal["text"] = "text"

    @property
    def is_whole(self) -> bool:
        return HOLE_START not in self.text


class Nothing(NamedTuple):
    """Null, false, or an argument that was left out."""

    tag: Literal["nothing"] = "nothing"


class Library(NamedTuple):
    """A dotted name outside the project. The result of calling it keeps the name, and has the call as its `maker`."""

    name: str
    maker: Expression | None = None
    receiver: "Value | None" = None
    is_guess: bool = False
    """Whether only the spelling of its receiver speaks for it."""
    tag: Literal["library"] = "library"


class Definition(NamedTuple):
    """A function, a type, a module or a file of the project."""

    node: graph.Node
    receiver: "Value | None" = None
    tag: Literal["definition"] = "definition"


class Instance(NamedTuple):
    of: graph.Node
    maker: Expression | None = None
    tag: Literal["instance"] = "instance"


class Lambda(NamedTuple):
    function: Expression
    tag: Literal["lambda"] = "lambda"


class Items(NamedTuple):
    items: tuple["Operand", ...]
    tag: Literal["items"] = "items"


class Entries(NamedTuple):
    entries: Mapping[str, "Operand"]
    rest: tuple["Operand", ...] = ()
    """What was spread into it and is not known. It may hold any key that is missing."""
    defaults: frozenset[str] = frozenset()
    """The keys that are written before that, and whose values it may replace."""
    tag: Literal["entries"] = "entries"


Value = Parameter | Text | Nothing | Library | Definition | Instance | Lambda | Items | Entries
Operand = Expression | Value
"""A value, or an expression that has not been evaluated yet."""

NOTHING = Nothing()


def hole(name: str) -> str:
    return f"{HOLE_START}{name}{HOLE_END}"


def distinct(values: Iterable[Value]) -> list[Value]:
    found: list[Value] = []
    for value in values:
        if value not in found:
            found.append(value)
            if len(found) == _MAX_ALTERNATIVES:
                break
    return found
