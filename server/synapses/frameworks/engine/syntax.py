"""A syntax tree as the engine reads it: a few forms that all languages share, named by each one's `values.json`."""

import json
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from enum import StrEnum, auto
from functools import cache

from tree_sitter import Node

from synapses.extract.walker import operands
from synapses.languages.catalog import FOLDER, languages


class Form(StrEnum):
    """docs/adding-a-framework.md lists the parts of each."""

    OTHER = auto()
    NAME = auto()
    SELF = auto()
    NOTHING = auto()
    LITERAL = auto()
    STRING = auto()
    CONTENT = auto()
    HOLE = auto()
    JOINED = auto()
    OPERATOR = auto()
    NOT = auto()
    CHOICE = auto()
    IF = auto()
    BRANCH = auto()
    SAME = auto()
    MEMBER = auto()
    INDEX = auto()
    CALL = auto()
    KEYWORD = auto()
    SPREAD = auto()
    LIST = auto()
    MAPPING = auto()
    PAIR = auto()
    FUNCTION = auto()
    BLOCK = auto()
    CLASS = auto()
    PARAMETER = auto()
    DECLARATION = auto()
    ASSIGNMENT = auto()
    ADDITION = auto()
    EACH = auto()
    RETURN = auto()
    DECORATOR = auto()
    DECORATORS = auto()
    IMPORT = auto()
    EXPORT = auto()


Selector = str | int | list[str | int]
"""A field's name, `:type` for a child of that type, or a position among the named children. Of a list, the first.

For a grammar without fields, `before =` and `after =` are the neighbours of a token, and `a/b` goes two steps down.
"""

# Reading a member of an enum is slow, and these are compared at every step through a tree.
_NAME, _CALL, _MEMBER = Form.NAME, Form.CALL, Form.MEMBER
_AROUND_A_VALUE = (Form.SAME, Form.DECORATOR, Form.SPREAD)
_ENDING_IN_A_NAME = (Form.MEMBER, Form.CALL, Form.SAME)
_DEFINITIONS = (Form.FUNCTION, Form.CLASS)
_DECORATING = (Form.DECORATOR, Form.DECORATORS)
_NO_PARTS: Mapping[str, Selector] = {}


class Syntax:
    def __init__(self, table_text: bytes) -> None:
        table = json.loads(table_text)
        self.forms: dict[str, Form] = defaultdict(lambda: Form.OTHER)
        """By the type of a node."""
        self._parts: dict[str, Mapping[str, Selector]] = {}
        for types, row in table["nodes"].items():
            for node_type in types.split():
                self.forms[node_type] = Form(row if isinstance(row, str) else row["is"])
                self._parts[node_type] = _NO_PARTS if isinstance(row, str) else row
        self._fields = {
            (node_type, name): selector
            for node_type, parts in self._parts.items()
            for name, selector in parts.items()
            if isinstance(selector, str) and selector.isidentifier() and name not in ("is", "decorates")
        }
        self.self_names = frozenset[str](table.get("self_names", ()))
        self.receiver_modifier: str = table.get("receiver_modifier", "")
        """The word before the first parameter of an extension method."""
        self.field_sigil: str = table.get("field_sigil", "")
        """What a field's name starts with where it is declared, but not where it is used."""
        self.constructor: str = table.get("constructor", "")
        self.exports = frozenset[str](table.get("exports", ()))
        """Targets of an assignment that is the module's own value."""
        self.operators: Mapping[str, str] = table.get("operators", {})
        self.functions: Mapping[str, str] = table.get("functions", {})
        self.methods: Mapping[str, str] = table.get("methods", {})
        self.returns_last_value: bool = table.get("returns_last_value", False)
        self.imports = frozenset[str](table.get("imports", ()))
        """Functions that import the module which their argument names."""
        self.sets_fields_outside: bool = table.get("sets_fields_outside", False)
        """Whether a type has no body that sets its fields."""
        self.list_types = frozenset[str](table.get("list_types", ()))
        """Types of node that make a list when they stand as the callee, as in `[]string{"a"}`."""
        self.counts_in_loops: bool = table.get("counts_in_loops", False)
        """Whether a loop over a list gives a position first, and then the item."""
        self.rest_parameters = frozenset[str](table.get("rest_parameters", ()))
        """Types of parameter that take all the remaining arguments."""
        self.has_bare_keys: bool = table.get("has_bare_keys", False)

    def form(self, node: Node | None) -> Form:
        return self.forms[node.type] if node else Form.OTHER

    def part(self, node: Node, name: str) -> Node | None:
        """Unless the table says otherwise, a `value` is the last named child."""
        if field := self._fields.get((node.type, name)):
            return node.child_by_field_name(field)
        selector = self._parts.get(node.type, _NO_PARTS).get(name, -1 if name == "value" else None)
        if selector is None:
            return None
        if isinstance(selector, list):
            return next(filter(None, (_child(node, one) for one in selector)), None)
        return _child(node, selector)

    def last_name(self, node: Node | None) -> Node | None:
        """The name that an expression ends in, where the resolver has its site: `c` of `a.b.c` and of `a.c(d)`."""
        while node:
            form = self.forms[node.type]
            if form is _NAME:
                return node
            if form is _CALL:
                node = self.part(node, "name") or self.part(node, "callee")
            elif form is _MEMBER:
                node = self.part(node, "name")
            elif form in _AROUND_A_VALUE:
                node = self.part(node, "value")
            else:
                return None if node.named_child_count else node
        return None

    def expression_named_by(self, name: Node) -> Node:
        """The whole of what ends in this name: the call if it is called, else the member or the name itself."""
        node = name
        while (parent := node.parent) and self.forms[node.type] is not _CALL:
            if self.forms[parent.type] not in _ENDING_IN_A_NAME or self.last_name(parent) != name:
                break
            node = parent
        return node

    def around(self, node: Node, *forms: Form) -> Iterator[Node]:
        """The enclosing nodes of those forms, from the inside out."""
        parent = node.parent
        while parent:
            if self.forms[parent.type] in forms:
                yield parent
            parent = parent.parent

    def name_of_definition(self, node: Node) -> Node | None:
        """A function without a name has that of the variable, field or key that holds it."""
        form, parent = self.form(node), node.parent
        if form in (Form.DECLARATION, Form.ASSIGNMENT):
            return self.last_name(self.part(node, "target"))
        if self.form(parent) in (Form.DECLARATION, Form.ASSIGNMENT) and parent and self.part(parent, "value") == node:
            return self.name_of_definition(parent)
        if parent and self.form(parent) is Form.PAIR:
            return self.part(parent, "key")
        return self.part(node, "name")

    def parameters(self, function: Node) -> list[Node]:
        """Those that a call fills, and so without the receiver."""
        listed = self.part(function, "parameters")
        found = [listed] if listed and self.form(listed) is Form.NAME else operands(listed)
        # A grammar can have annotations and defaults beside the parameters.
        found = [one for one in found if not self._is_decorating(one) and text_of(one.prev_sibling) != "="]
        first = found and (self.part(found[0], "target") or found[0])
        if first and (text_of(first) in self.self_names or self.is_extended(found[0])):
            return found[1:]
        return [one for parameter in found for one in (parameter, *self.further_names(parameter))]

    def is_extended(self, parameter: Node) -> bool:
        """Whether it is the receiver of an extension method."""
        return bool(self.receiver_modifier) and text_of(parameter).startswith(f"{self.receiver_modifier} ")

    def further_names(self, parameter: Node) -> list[Node]:
        """`b` of `a, b string`."""
        field = self._fields.get((parameter.type, "target"))
        return parameter.children_by_field_name(field)[1:] if field else []

    def decorated_by(self, node: Node) -> Node | None:
        """The definition that this expression decorates or annotates, if it does."""
        at = node if self._is_decorating(node) else node.parent
        if at is None or not self._is_decorating(at):
            return None
        while at and self._is_decorating(at):
            following = at.next_named_sibling
            while following and (following.is_extra or self._is_decorating(following)):
                following = following.next_named_sibling
            if self.form(following) in _DEFINITIONS:
                return following
            at = at.parent
        return at

    def decorators(self, definition: Node) -> list[Node]:
        """The calls and names that decorate it, from top to bottom."""
        holders = [child for child in definition.named_children if self._is_decorating(child)]
        above = definition.prev_named_sibling
        while above and (above.is_extra or self._is_decorating(above)):
            holders.insert(0, above)
            above = above.prev_named_sibling
        return [found for holder in holders for found in self._decorators_in(holder)]

    def _decorators_in(self, holder: Node) -> Iterator[Node]:
        form = self.form(holder)
        if form is Form.DECORATORS:
            for child in holder.named_children:
                yield from self._decorators_in(child) if self._is_decorating(child) else ()
        elif form is Form.DECORATOR:
            yield from filter(None, [self.part(holder, "value")])
        elif form is Form.CALL:
            yield holder

    def _is_decorating(self, node: Node) -> bool:
        return self.form(node) in _DECORATING or "decorates" in self._parts.get(node.type, _NO_PARTS)


@cache
def syntax_of(language_name: str) -> Syntax:
    """A language without a table of its own, such as that of components, has its family's, or else no forms."""
    language = languages().get(language_name)
    for folder in (language.folder, language.family) if language else ():
        if os.path.exists(table_file := os.path.join(FOLDER, folder, "values.json")):
            with open(table_file, "rb") as table:
                return Syntax(table.read())
    return Syntax(b'{"nodes": {}}')


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def contains(outer: Node, inner: Node) -> bool:
    return outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte


def _child(node: Node, selector: str | int) -> Node | None:
    if isinstance(selector, int):
        children = operands(node)
        return children[selector] if -len(children) <= selector < len(children) else None
    first, _, rest = selector.partition("/")
    if rest:
        child = _child(node, first)
        return child and _child(child, rest)
    side, _, token_type = selector.partition(" ")
    if token_type:
        token = next((child for child in node.children if child.type == token_type), None)
        return token and (token.prev_named_sibling if side == "before" else token.next_named_sibling)
    if selector.startswith(":"):
        return next((child for child in node.named_children if child.type == selector[1:]), None)
    return node if selector == "." else node.child_by_field_name(selector)
