"""Reads the types in YARD comments."""

import re
from typing import NamedTuple

from synapses.extract.expressions import instance, union
from synapses.extract.type_text import TypeTextReader, name_parts, path_expression
from synapses.extract.walker import Locals
from synapses.languages._scripts.forms import COLLECTION
from synapses.model.forms import APPLY, TYPE_OF, Expr

_TAG = re.compile(r"@(param|return|yieldparam|generic) +(?:(\w+):? *)?(?:\[([^\]\n]*)\] *(\w*))?")
_TOKEN = re.compile(r"#?[\w:]+|=>|[<>{},]")
_AS_BRACKETS = {"{": "<", "}": ">", "=>": ","}
_SAYING_NOTHING = frozenset({"Object", "BasicObject", "Boolean", "NilClass", "Class", "Module"})


class Tags(NamedTuple):
    parameters: Locals
    result: Expr
    yielded: tuple[Expr, ...]
    generics: list[str]


NO_TAGS = Tags({}, None, (), [])


def read_tags(comment: str, special: Locals) -> Tags:
    """`special` has a value for `self`, and for each type parameter."""
    parameters: Locals = {}
    results, yielded, generics = [], [], []
    for tag, before, types, after in _TAG.findall(comment):
        tokens = [_AS_BRACKETS.get(token, token) for token in _TOKEN.findall(f"<{types}>")]
        value = union(_Reader(tokens, special).arguments())
        if tag == "param":
            parameters[before or after] = value
        elif tag == "return":
            results.append(value)
        elif tag == "yieldparam":
            yielded.append(value)
        else:
            generics.append(before)
    return Tags(parameters, union(results), tuple(yielded), generics)


class _Reader(TypeTextReader):
    """Gives values, and not types."""

    def __init__(self, tokens: list[str], special: Locals) -> None:
        super().__init__(tokens)
        self._special = special

    def one_type(self) -> Expr:
        name = self.stack.pop()
        arguments = self.arguments() if self.upcoming == "<" else []
        if name in self._special:
            return self._special[name]
        if name in _SAYING_NOTHING or not name.lstrip(":")[:1].isupper():
            return None
        if name in ("Array", "Set", "Hash"):
            return COLLECTION(union(arguments[-1:] if name == "Hash" else arguments), name)
        named = path_expression(name_parts(name))
        return instance((APPLY, named, ((TYPE_OF, arguments[-1]),)) if arguments else named)
