"""One file's syntax tree, and where its variables are set. All of it follows from the file's text alone."""

import builtins
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from synapses.extract.extractor import parse
from synapses.extract.walker import operands
from synapses.frameworks.engine.syntax import Form, Syntax, contains, text_of
from synapses.model.graph import SourceFile, pack_place

_SETTING = (Form.DECLARATION, Form.ASSIGNMENT, Form.ADDITION, Form.EACH)
_DECLARING = (Form.DECLARATION, Form.EACH, Form.PARAMETER, Form.IMPORT, Form.FUNCTION)
_WORD_BYTES = re.compile(rb"[\w$]")


class Binding(NamedTuple):
    """One place that gives a variable or a field a value, or adds to it."""

    form: Form
    """That of `node`; or PARAMETER, IMPORT for an imported name, or CALL for a method that adds to a list."""
    node: Node
    keys: tuple[str | int, ...]
    """The way from the whole value to the variable, where a pattern takes it apart."""
    default: Node | None
    function: Node | None
    """The innermost function around it."""


class Source:
    def __init__(self, file: SourceFile, text: str, syntax: Syntax) -> None:
        self.file = file
        self.path = file.path
        self.syntax = syntax
        self.text = text
        self._bindings: dict[tuple[int, str, bool], list[Binding]] = {}

    @cached_property
    def root(self) -> Node:
        return parse(self.path, self.file.language, self.text)

    @cached_property
    def bytes(self) -> bytes:
        return self.text.encode(errors="replace")

    @cached_property
    def lines(self) -> "list[builtins.bytes]":
        return self.bytes.split(b"\n")

    def name_at(self, line: int, column: int) -> Node | None:
        return self.root.named_descendant_for_point_range((line - 1, column), (line - 1, column + 1))

    def occurrences(self, word: str, within: Node) -> Iterator[Node]:
        """The nodes that are just this word."""
        wanted, text, end = word.encode(), self.bytes, within.end_byte
        at = text.find(wanted, within.start_byte, end) if wanted else -1
        while at >= 0:
            after = at + len(wanted)
            if not _WORD_BYTES.match(text, after) and not (at and _WORD_BYTES.match(text, at - 1)):
                node = within.named_descendant_for_byte_range(at, after)
                if node and node.end_byte - node.start_byte == len(wanted):
                    yield node
            at = text.find(wanted, after, end)

    def variable(self, name: str, scope: Node) -> list[Binding]:
        """The bindings of the variable that a function, or the file, declares. There are none if it does not."""
        key = scope.id, name, False
        if key not in self._bindings:
            own = scope if self.syntax.form(scope) is Form.FUNCTION else None
            found = list(filter(None, map(self._binding, self.occurrences(name, scope))))
            found = [one for one in found if own or not self._is_in_class(one)]
            declaring = [one.function for one in found if one.form in _DECLARING]
            inner = [function for function in declaring if function and function != own]
            found = [one for one in found if not any(contains(function, one.node) for function in inner)]
            self._bindings[key] = found if own in declaring else []
        return self._bindings[key]

    def field(self, name: str, owner: Node) -> list[Binding]:
        """Where a class sets a field: in its body, and on the receiver in its methods."""
        key = owner.id, name, True
        if key not in self._bindings:
            syntax, found = self.syntax, []
            declared = self.occurrences(syntax.field_sigil + name, owner) if syntax.field_sigil else ()
            for node in (*declared, *self.occurrences(name, owner)):
                member = node.parent
                if member and syntax.form(member) is Form.MEMBER and self.is_self(syntax.part(member, "receiver")):
                    found.append(self._binding(member))
                elif next(syntax.around(node, Form.FUNCTION, Form.CLASS), None) == owner or self._declares_field(node):
                    found.append(self._binding(node))
            self._bindings[key] = list(filter(None, found))
        return self._bindings[key]

    def is_self(self, node: Node | None) -> bool:
        form = self.syntax.form(node)
        return form is Form.SELF or (form is Form.NAME and text_of(node) in self.syntax.self_names)

    @cached_property
    def exported_value(self) -> Node | None:
        """What importing the module gives, in a language where that can be any value."""
        syntax = self.syntax
        for statement in reversed(operands(self.root)):
            if syntax.form(statement) is Form.EXPORT and (value := syntax.part(statement, "value")):
                return value
            for node in operands(statement)[:1]:
                if syntax.form(node) is Form.ASSIGNMENT and text_of(syntax.part(node, "target")) in syntax.exports:
                    return syntax.part(node, "value")
        return None

    def results(self, function: Node) -> list[Node]:
        """The expressions that a function returns."""
        syntax = self.syntax
        body = syntax.part(function, "body")
        if body is None or syntax.form(body) is not Form.BLOCK:
            return [body] if body else []
        returns = [word.parent for name in ("return", "yield") for word in self._keywords(name, body)]
        found = [
            syntax.part(node, "value")
            for node in returns
            if node and syntax.form(node) is Form.RETURN and next(syntax.around(node, Form.FUNCTION)) == function
        ]
        return list(filter(None, [*found, *(operands(body)[-1:] if syntax.returns_last_value else ())]))

    def _keywords(self, word: str, within: Node) -> Iterator[Node]:
        for match in re.compile(rb"\b%b\b" % word.encode()).finditer(self.bytes, within.start_byte, within.end_byte):
            yield from filter(None, [within.descendant_for_byte_range(*match.span())])

    def _declares_field(self, name: Node) -> bool:
        """A constructor's parameter with a modifier is a field too."""
        return name.parent is not None and self.syntax.part(name.parent, "modifier") is not None

    def _is_in_class(self, binding: Binding) -> bool:
        return binding.function is None and any(self.syntax.around(binding.node, Form.CLASS))

    def _binding(self, node: Node) -> Binding | None:
        syntax = self.syntax
        keys: tuple[str | int, ...] = ()
        default = None
        while parent := node.parent:
            form = syntax.form(parent)
            if form in _SETTING:
                is_target = syntax.part(parent, "target") == node
                return Binding(form, parent, keys, default, self._function_around(parent)) if is_target else None
            if form is Form.FUNCTION and syntax.part(parent, "name") == node:
                is_statement = syntax.form(parent.parent) is Form.BLOCK
                return Binding(form, parent, (), None, self._function_around(parent)) if is_statement else None
            if form is Form.MEMBER:
                return self._growth(parent, node)
            if form is Form.PARAMETER and syntax.part(parent, "target") == node:
                default = default or syntax.part(parent, "default")
            elif form is Form.PARAMETER and node in syntax.further_names(parent):
                return Binding(form, node, keys, default, self._function_around(parent))
            elif form is Form.SAME and node.prev_sibling and node.prev_sibling.type == ",":
                # Only the first of several results is known.
                keys = (operands(parent).index(node), *keys)
            elif form is Form.LIST:
                keys = (operands(parent).index(node), *keys)
            elif form is Form.PAIR and syntax.part(parent, "value") == node:
                keys = (text_of(syntax.part(parent, "key")), *keys)
            elif form is Form.MAPPING:
                is_shorthand = syntax.form(node) in (Form.NAME, Form.PARAMETER)
                keys = (text_of(syntax.part(node, "target") or node), *keys) if is_shorthand else keys
            elif form not in (Form.SAME, Form.SPREAD):
                return self._parameter_or_import(node, parent, keys, default)
            node = parent
        return None

    def _parameter_or_import(
        self, node: Node, parent: Node, keys: tuple[str | int, ...], default: Node | None
    ) -> Binding | None:
        syntax, outer = self.syntax, parent.parent
        for function, listed in (parent, node), (outer, parent):
            if function and syntax.form(function) is Form.FUNCTION and syntax.part(function, "parameters") == listed:
                return Binding(Form.PARAMETER, node, keys, default, function)
        is_imported = outer and syntax.form(outer) is Form.IMPORT and syntax.part(outer, "source") != parent
        return Binding(Form.IMPORT, node, (), None, self._function_around(node)) if is_imported else None

    def _growth(self, member: Node, receiver: Node) -> Binding | None:
        syntax, name = self.syntax, self.syntax.part(member, "name")
        if name and name != receiver and syntax.methods.get(text_of(name)) in ("append", "extend"):
            call = syntax.expression_named_by(name)
            if syntax.form(call) is Form.CALL:
                return Binding(Form.CALL, call, (), None, self._function_around(call))
        return None

    def _function_around(self, node: Node) -> Node | None:
        return next(self.syntax.around(node, Form.FUNCTION), None)


def place_of(node: Node) -> int:
    row, column = node.start_point
    return pack_place(row + 1, column, node.end_byte - node.start_byte)
