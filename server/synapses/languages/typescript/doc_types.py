"""Reads the types in JSDoc comments, which mix TypeScript's syntax with Closure's."""

import re
from collections.abc import Callable, Iterable
from typing import TypeVar

from synapses.extract.expressions import combined, instance
from synapses.extract.walker import Locals
from synapses.languages.typescript import forms
from synapses.languages.typescript.types import ARRAY, INDEX_SIGNATURE, PRIMITIVES
from synapses.model.forms import (
    APPLY,
    FUNCTION_TYPE,
    IMPORT,
    INTERSECTION,
    LIBRARY,
    MEMBER,
    NAME,
    OPERAND,
    TAG,
    TUPLE,
    TYPE_OF,
    UNION,
    CombiningTag,
    Expr,
)

Fields = Iterable[tuple[str, Expr]]
_Item = TypeVar("_Item")

_TOKEN = re.compile(r"""[\w$]+|"[^"]*"|'[^']*'|`[^`]*`|=>|\.\.\.|\S""")
_SAYING_NOTHING = frozenset(
    {"any", "unknown", "void", "null", "undefined", "never", "object", "symbol", "bigint", "true", "false", "Function"}
)
_PREFIXES = frozenset({"?", "!", "...", "readonly", "new", "asserts"})
_CLOSING = frozenset(")]}>")
_MAX_TOKENS = 200
_MAX_PARTS = 12


def named_type(token: str, names: Locals) -> Expr:
    if token == "this":
        return (TYPE_OF, names.get("this"))
    if token[0] in "'\"`":
        return (TYPE_OF, (LIBRARY, "String"))
    if token in _SAYING_NOTHING or token == "Object" or not token.replace("$", "_").isidentifier():
        return None
    return PRIMITIVES.get(token) or names.get(f":{token}") or (NAME, token)


class DocType:
    """One type's text. What cannot be read is unknown, and costs only the part that it stands in."""

    def __init__(self, text: str, names: Locals, record: Callable[[Fields], Expr]) -> None:
        self._stack: list[str] = _TOKEN.findall(text)[:_MAX_TOKENS][::-1]
        self._names = names
        self._record = record

    def read(self) -> Expr:
        found = self._joined("|", UNION, lambda: self._joined("&", INTERSECTION, self._with_suffixes))
        if self._take("is"):
            return (TYPE_OF, forms.PREDICATE(instance(self.read())))
        if self._take("extends"):
            self._joined("|", UNION, self._primary)
            self._skip_to("?")
            if_true = self.read() if self._take("?") else None
            return (UNION, (if_true, self.read() if self._take(":") else None))
        return found

    def _joined(self, separator: str, tag: CombiningTag, part: Callable[[], Expr]) -> Expr:
        self._take(separator)
        parts = [part()]
        while self._take(separator):
            parts.append(part())
        known = tuple(filter(None, parts))[:_MAX_PARTS]
        return combined(tag, known)

    def _with_suffixes(self) -> Expr:
        found = self._primary()
        while self._peek() in (".", "<", "["):
            token = self._stack.pop()
            if token == "<":
                arguments = tuple(self._list(">", self.read))
                found = (NAME, "Record") if found == (NAME, "Object") else found
                found = found and (APPLY, found, arguments)
            elif token == "[":
                key, of = self._peek(), instance(found)
                self._list("]", self.read)
                if key == "]":
                    found = (APPLY, ARRAY, (found,))
                else:
                    found = of and (TYPE_OF, (MEMBER, of, key[1:-1]) if key[:1] in "'\"" else forms.INDEX.if_known(of))
            elif self._peek() != "<":
                name = self._next()
                found = found and (MEMBER, found, name)
        return None if found == (NAME, "Object") else found

    def _primary(self) -> Expr:
        while self._peek() in _PREFIXES:
            self._stack.pop()
        if self._peek() in _CLOSING or self._peek() in ("", ",", "="):
            return None
        token = self._stack.pop()
        if token == "(" or (token == "function" and self._take("(")):
            return self._function(token)
        if token == "[":
            return (TUPLE, tuple(self._list("]", self._parameter)))
        if token == "{":
            return self._record(self._list("}", self._field))
        if token == "import" and self._take("("):
            module = (IMPORT, self._peek()[1:-1])
            self._list(")", self.read)
            return module if self._peek() == "." else forms.REQUIRE(module)
        if token == "typeof":
            value = self._with_suffixes()
            return value and (TYPE_OF, self._names.get(value[OPERAND], value) if value[TAG] == NAME else value)
        if token == "keyof":
            self._with_suffixes()
            return None
        return (NAME, token) if token == "Object" else named_type(token, self._names)

    def _function(self, opening: str) -> Expr:
        """`function(A): B`, `(a: A) => B`, or a type in brackets."""
        if self._stack[-2:] in ([":", "this"], [":", "new"]):
            self._skip_to(",")
            self._take(",")
        parameters = self._list(")", self._parameter)
        if opening == "function" or self._peek() == "=>":
            return (FUNCTION_TYPE, tuple(parameters), self.read() if self._take("=>") or self._take(":") else None)
        return parameters[0] if parameters else None

    def _parameter(self) -> Expr:
        self._take("...")
        if self._stack[-2:-1] == [":"] or self._stack[-3:-1] == [":", "?"]:
            self._skip_to(":")
            self._take(":")
        return self.read()

    def _field(self) -> tuple[str, Expr]:
        self._take("readonly")
        name = self._next().strip("'\"")
        if name == "[":
            self._list("]", self._parameter)
            name = INDEX_SIGNATURE
        self._take("?")
        if self._take("("):
            return name, self._function("function")
        return name, self.read() if self._take(":") else None

    def _list(self, closing: str, item: Callable[[], _Item]) -> list[_Item]:
        items = []
        while self._stack and self._peek() not in _CLOSING:
            items.append(item())
            self._skip_to(",", ";")
            if self._peek() in (",", ";"):
                self._stack.pop()
        self._take(closing)
        return items

    def _skip_to(self, *wanted: str) -> None:
        """Stops at the end of the brackets that it starts in."""
        depth = 0
        while (token := self._peek()) and (depth or not (token in wanted or token in _CLOSING)):
            depth += (token in "([{<") - (token in _CLOSING)
            self._stack.pop()

    def _peek(self) -> str:
        return self._stack[-1] if self._stack else ""

    def _next(self) -> str:
        return self._stack.pop() if self._stack else ""

    def _take(self, token: str) -> bool:
        return self._peek() == token and bool(self._stack.pop())
