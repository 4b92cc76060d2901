"""Reads doc comments as PHPStan and Psalm write them."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from synapses.extract.expressions import combined, instance
from synapses.extract.type_text import TypeTextReader
from synapses.languages.php import forms
from synapses.model.forms import APPLY, FUNCTION_TYPE, INTERSECTION, LIBRARY, TUPLE, TYPE_OF, UNION, Expr

_TAG = re.compile(r"@(?:phpstan-|psalm-)?([a-z-]+)[ \t]+((?:[^\n]|(?<=[{<,(])\s*\n\s*\*)+)")
_TOKEN = re.compile(r"""\$?[\w\\-]+(?:::[\w*]+)?|'[^']*'|"[^"]*"|\[\]|\.\.\.|[^\s*]""")
_ARRAYS = frozenset({"array", "list", "iterable", "non-empty-array", "non-empty-list"})
_SAYING_NOTHING = frozenset(
    """mixed object null void never true false bool boolean int integer float double string scalar numeric resource
    callable""".split()  # noqa: SIM905
)
_MAX_TOKENS = 120
_ANY_ARRAY = (TYPE_OF, (LIBRARY, forms.ARRAY))


class Tag(NamedTuple):
    name: str
    text: str


def tags_in(comment: str) -> Iterator[Tag]:
    return (Tag(name, text) for name, text in _TAG.findall(comment))


class DocType(TypeTextReader):
    """What cannot be read is unknown, and costs only the part that it stands in."""

    def __init__(self, text: str, named: Callable[[str], Expr]) -> None:
        super().__init__(_TOKEN.findall(text)[:_MAX_TOKENS])
        self._named = named

    def one_type(self) -> Expr:
        parts = [self._with_suffixes()]
        while self.upcoming == "&" and self.stack[-2:-1] and self.stack[-2][0] not in "$.":
            self.stack.pop()
            parts.append(self._with_suffixes())
        return combined(INTERSECTION, tuple(filter(None, parts)))

    def variable(self) -> str:
        """The name after the type, without its `$`."""
        while self.upcoming in ("&", "..."):
            self.stack.pop()
        return self.upcoming[1:] if self.upcoming.startswith("$") else ""

    def _with_suffixes(self) -> Expr:
        found = self._primary()
        while self._take("[]"):
            found = (APPLY, _ANY_ARRAY, (None, found))
        return found

    def _primary(self) -> Expr:
        self._take("?")
        if self.upcoming in ("", ",", ">", "}", ")") or (self.upcoming[0] == "$" and self.upcoming != "$this"):
            return None
        name = self.stack.pop()
        if name == "(":
            return self._group()
        if self.upcoming == "(" and name.lstrip("\\") in ("callable", "Closure"):
            parameters = self._listed(")")
            return (FUNCTION_TYPE, tuple(parameters), self.one_type() if self._take(":") else None)
        if self.upcoming == "{" and name in _ARRAYS:
            is_keyed = ":" in self.stack[-4:]
            parts = self._listed("}")
            return None if is_keyed else (TUPLE, tuple(parts))
        arguments = self._listed(">") if self.upcoming == "<" else []
        if name in _ARRAYS:
            return (APPLY, _ANY_ARRAY, (None, arguments[-1])) if arguments and arguments[-1] else None
        if name == "class-string":
            return (TYPE_OF, (TYPE_OF, instance(arguments[0]))) if arguments else None
        if name in _SAYING_NOTHING or not name.lstrip("$").replace("\\", "_").isidentifier():
            return None
        generic = self._named(name)
        return (APPLY, generic, tuple(arguments)) if arguments else generic

    def _group(self) -> Expr:
        """`(A|B)`, or the two results of `($x is T ? A : B)`."""
        found = self.alternatives()
        if self.upcoming != ")":
            while self.stack and self.stack.pop() != "?":
                pass
            found = combined(UNION, (self.alternatives(), self.alternatives() if self._take(":") else None))
        self._take(")")
        return found

    def _listed(self, closing: str) -> list[Expr]:
        """From an opening bracket to its closing one. Of `key: Type` and `Type $name`, only the type counts."""
        found = []
        while self.stack and not self._take(closing):
            self.stack.pop()
            if self.upcoming != closing:
                self._take("covariant")
                found.append(self.alternatives())
            while self.upcoming not in ("", ",", closing):
                if self.stack.pop() == ":":
                    found[-1] = self.alternatives()
        return found

    def _take(self, token: str) -> bool:
        return self.upcoming == token and bool(self.stack.pop())
