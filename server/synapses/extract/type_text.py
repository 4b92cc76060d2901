"""Reads a type or a qualified name from its text. Most languages write them alike, whatever their grammars say."""

import re
from collections.abc import Callable

from synapses.extract.expressions import combined
from synapses.extract.special_forms import CONTAINER_TYPE, ROOT_NAMESPACE
from synapses.languages.table import Table
from synapses.model.forms import APPLY, NAME, SCOPED, UNION, Expr

_TOKEN = re.compile(r"(?:\\|::)?\w+(?:(?:::|\.|\\)\w+)*|\[\w*\]|[<>\[\](),|]|->|=>")
_SEPARATOR = re.compile(r"::|\.|\\")
_MAX_LENGTH = 300
_CLOSING = (">", "]")


def name_parts(text: str) -> list[str]:
    """An empty first part marks a name that starts from the global namespace."""
    return _SEPARATOR.split("".join(text.split()))


def path_expression(parts: list[str], head: Callable[[str], Expr] = lambda name: (NAME, name)) -> Expr:
    expr = head(parts[0]) if parts[0] else ROOT_NAMESPACE()
    for part in parts[1:]:
        expr = expr and (SCOPED, expr, part)
    return expr


class TypeTextReader:
    """Reads `A | B` and `A[B, C]` from tokens. A subclass says how its language writes one type."""

    keeps_blank_arguments = False
    """Whether nothing before a closing bracket is an argument, as it is where `*` or `?` made no token."""

    def __init__(self, tokens: list[str]) -> None:
        self.stack = tokens[::-1]

    @property
    def upcoming(self) -> str:
        return self.stack[-1] if self.stack else ""

    def alternatives(self) -> Expr:
        found = [self.one_type()]
        while self.upcoming == "|":
            self.stack.pop()
            found.append(self.one_type())
        return combined(UNION, tuple(found))

    def arguments(self) -> list[Expr]:
        """From an opening bracket to its closing one."""
        found = []
        while self.stack and self.stack.pop() not in _CLOSING:
            if self.keeps_blank_arguments or self.upcoming not in ("", *_CLOSING):
                found.append(self.alternatives())
        return found

    def one_type(self) -> Expr:
        raise NotImplementedError


def type_expression(text: str, table: Table, head: Callable[[str], Expr]) -> Expr:
    """`head` says what the first name of a path stands for."""
    tokens = [token for token in _TOKEN.findall(text[:_MAX_LENGTH]) if token not in table.qualifiers]
    is_function_type = ("->" in tokens or "=>" in tokens) and tokens[1:2] != ["<"]
    return None if is_function_type or tokens[:1] == ["("] else _TableTypeReader(tokens, table, head).alternatives()


class _TableTypeReader(TypeTextReader):
    keeps_blank_arguments = True

    def __init__(self, tokens: list[str], table: Table, head: Callable[[str], Expr]) -> None:
        super().__init__(tokens)
        self._table = table
        self._head = head

    def one_type(self) -> Expr:
        if self.upcoming in ("", ",", *_CLOSING):
            return None
        if self.upcoming == "[":
            return _container_of(self.arguments())
        token = self.stack.pop()
        if token.startswith("["):
            return _container_of([self._head(token[1:-1]) if token[1:-1].isidentifier() else self.one_type()])
        expr = self._named(name_parts(token))
        while self.upcoming.startswith("[") and self.upcoming != "[":
            self.stack.pop()
            expr = _container_of([expr])
        return expr

    def _named(self, parts: list[str]) -> Expr:
        """The type of that name, with the type arguments that follow it."""
        generic, name = path_expression(parts, self._head), parts[-1]
        arguments = []
        if self.upcoming in ("<", "["):
            arguments = self.arguments()
        elif self.upcoming.startswith("[") and self.upcoming[1:2].isupper() and name[:1].isupper():
            # `[T]` is one token. After a type's name it is an argument, and not the size of an array.
            arguments = [self._head(self.stack.pop()[1:-1])]
        if not arguments:
            return generic
        if name in self._table.wrappers:
            return arguments[0]
        return _container_of(arguments) if name in self._table.containers else (APPLY, generic, tuple(arguments))


def _container_of(arguments: list[Expr]) -> Expr:
    return CONTAINER_TYPE(arguments[-1] if arguments else None)
