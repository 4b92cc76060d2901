"""What the engine knows of an expression. It works with lists of alternatives, and an empty one is "not known"."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from tree_sitter import Node

from synapses.extract.walker import operands
from synapses.frameworks.ends import HOLE_END, HOLE_START
from synapses.frameworks.engine.source import Source
from synapses.frameworks.engine.syntax import Form, contains, text_of
from synapses.model import graph

MAX_ALTERNATIVES = 16

FunctionKey = tuple[str, int]
Frames = Mapping[FunctionKey, "Frame"]
"""The call that each function is being evaluated for."""


class Expression(NamedTuple):
    source: Source
    node: Node
    frames: Frames

    @property
    def form(self) -> Form:
        return self.source.syntax.form(self.node)

    @property
    def key(self) -> FunctionKey:
        return self.source.path, self.node.start_byte

    @property
    def identity(self) -> str:
        return f"{self.source.path}:{self.node.start_byte}:{self.node.end_byte}"

    @property
    def last_name(self) -> str:
        return text_of(self.source.syntax.last_name(self.node)).lstrip("#")

    def at(self, node: Node) -> "Expression":
        return Expression(self.source, node, self.frames)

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

    def arguments(self) -> tuple[list["Expression"], dict[str, "Expression"]]:
        """Those of a call: by position, with a block last, and by keyword."""
        listed, block = self.part("arguments"), self.part("block")
        positional, keywords = [], {}
        for argument in listed.operands() if listed else ():
            name = argument.form in (Form.KEYWORD, Form.PAIR) and (argument.part("name") or argument.part("key"))
            value = argument.part("value") if name or argument.form is Form.KEYWORD else argument
            if name and value:
                keywords[text_of(name.node).strip(":\"'")] = value
            elif value:
                positional.append(value)
        return [*positional, block] if block else positional, keywords


class Frame(NamedTuple):
    call: Expression | None
    receiver: "Operand | None"


@dataclass(frozen=True, slots=True)
class Parameter:
    """What a caller that has not been chosen yet passes."""

    function: Expression
    name: str
    type: Expression | None = None


@dataclass(frozen=True, slots=True)
class Text:
    text: str
    parameters: tuple[Parameter, ...] = ()
    """Those that holes stand for."""

    @property
    def is_whole(self) -> bool:
        return HOLE_START not in self.text


@dataclass(frozen=True, slots=True)
class Nothing:
    """Null, false, or an argument that was left out."""


@dataclass(frozen=True, slots=True)
class Library:
    """A dotted name outside the project. The result of calling it keeps the name, and has the call as its `maker`."""

    name: str
    maker: Expression | None = None
    receiver: "Value | None" = None
    is_guess: bool = False
    """Whether only the spelling of its receiver speaks for it."""


@dataclass(frozen=True, slots=True)
class Definition:
    """A function, a type, a module or a file of the project."""

    node: graph.Node
    receiver: "Value | None" = None


@dataclass(frozen=True, slots=True)
class Instance:
    of: graph.Node
    maker: Expression | None = None


@dataclass(frozen=True, slots=True)
class Lambda:
    function: Expression


@dataclass(frozen=True, slots=True)
class Items:
    items: tuple["Operand", ...]


@dataclass(frozen=True, slots=True)
class Entries:
    entries: Mapping[str, "Operand"]
    rest: tuple["Operand", ...] = ()
    """What was spread into it and is not known. It may hold any key that is missing."""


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
            if len(found) == MAX_ALTERNATIVES:
                break
    return found
