"""Lua has no classes or modules, only tables. A table that is given functions is read as a class."""

import re

from tree_sitter import Node

from synapses.extract.builder import EXTENDS, Draft
from synapses.extract.query_expressions import Captures
from synapses.extract.query_lowering import QueryLowering
from synapses.extract.walker import operands
from synapses.languages.lua import forms
from synapses.model.facts import ALIAS, EXPORT_ONLY, PRIVATE
from synapses.model.forms import (
    ARGUMENTS,
    CALL,
    CALLED,
    DEFINITION,
    IMPORT,
    MEMBER,
    MEMBER_NAME,
    NAME,
    RECEIVER,
    SELF,
    SPECIAL,
    TAG,
    Expr,
)
from synapses.model.graph import CALLABLE_KINDS, EXPORTED

_GIVEN_FUNCTION = re.compile(rb"\bfunction\s+([\w.]+)[.:]\w+\s*\(|^[ \t]*([\w.]+)\.\w+\s*=\s*function\b", re.MULTILINE)
_DERIVING = ("extend", "subclass", "derive", "inherit", "new")


class Lowering(QueryLowering):
    def lower(self, root: Node) -> None:
        self._owners = {(a or b).decode() for a, b in _GIVEN_FUNCTION.findall(self.source)}
        self._tables: dict[str, Draft] = {}
        self._members_of: dict[int, Draft] = {}
        """The class of each table constructor that has one."""
        self._file_locals: set[str] = set()
        self._named_functions: set[int] = set()
        super().lower(root)

    def _definition(self, node: Node, kind: str, captures: Captures) -> None:
        if kind == "function":
            self._function(node, captures)
        elif node.type == "return_statement":
            self._returned(node, captures["value"])
        elif node.type == "field":
            if node.parent and self._members_of.get(node.parent.id) is self.scope:
                name, *_, value = operands(node)
                self._bind(node, {"name": name, "value": value}, "")
        elif len(sides := operands(node)) == 2:
            targets, values = sides[0].children_by_field_name("name"), operands(sides[1])
            for position, target in enumerate(targets):
                self._assign(node, target, values[position] if position < len(values) else node, len(targets) == 1)

    def _assign(self, node: Node, target: Node, value: Node, is_alone: bool) -> None:
        captures, written = {"name": target, "value": value}, self.text(target)
        is_function, is_top = value.type == "function_definition", self.scope is self.root and not self._frames
        if target.type == "dot_index_expression":
            owner, *_, name = operands(target)
            is_self = self.text(owner) == "self" and self.enclosing_type()
            if (
                is_self
                or (self.text(owner) in self._tables and self.text(owner) not in self.locals)
                or (is_top and is_function)
            ):
                self._bind(node if is_alone else value, {**captures, "name": name, "owner": owner}, written)
        elif target.type == "identifier":
            is_declared = bool(node.parent and node.parent.type == "variable_declaration")
            if is_declared and node.parent:
                self._marks[target.id].add("file_private")
                captures["documented"] = node.parent
            if written in self._file_locals:
                self._marks[target.id].add("file_private")
            elif is_declared and is_top:
                self._file_locals.add(written)
            is_new = is_declared or (written not in self.locals and written not in self._tables)
            if is_new and (is_top or (is_function and is_declared) or (is_declared and self._is_class(written, value))):
                self.locals.pop(written, None)
                self._bind(node if is_alone else value, captures, written)
            else:
                self._local(node, "" if is_declared else "assignment", captures)

    def _bind(self, node: Node, captures: Captures, written: str) -> None:
        value = captures["value"]
        if value.type == "function_definition":
            self._named_functions.add(value.id)
            return self._function(node, captures)
        expr = self.expression(value)
        is_member = "owner" in captures or node.type == "field"
        is_path = _is_path(expr) and value.type != "table_constructor"
        if is_path and self.scope.kind not in CALLABLE_KINDS:
            owner = self._extension(captures["owner"]) if "owner" in captures else self.scope
            # An alias is looked up where it stands, so `M.f = f` finds the file's `f`.
            self.declare(ALIAS, self.name_of(captures["name"]), 0, owner).value = expr
        elif not is_path and self._is_class(written, value):
            super()._definition(node, "class", captures)
            self._tables[written] = self._members_of[value.id] = self.scope
            self._derive(self.scope, expr, value)
        else:
            super()._definition(node, "field" if is_member else "variable", captures)
        return None

    def _is_class(self, written: str, value: Node) -> bool:
        if written in self._owners:
            return value.type in ("table_constructor", "binary_expression") or (
                value.type == "function_call" and not _is_path(self.expression(value))
            )
        if not written or value.type != "table_constructor" or self.scope.kind in CALLABLE_KINDS:
            return False
        return written == "M" or any(operands(field)[-1].type == "function_definition" for field in operands(value))

    def _derive(self, table: Draft, made_by: Expr, at: Node) -> None:
        if made_by and made_by[TAG] == CALL and (callee := made_by[CALLED]):
            base = callee[RECEIVER] if callee[TAG] == MEMBER and callee[MEMBER_NAME] in _DERIVING else None
            if callee in ((NAME, "setmetatable"), (NAME, "class")) and made_by[ARGUMENTS]:
                base = made_by[ARGUMENTS][-1]
            if _is_path(base):
                table.bases += (base,)
                self.site(EXTENDS, base, at, 0, table)

    def _function(self, node: Node, captures: Captures) -> None:
        name = self.name_of(captures["name"])
        if "owner" not in captures and node.type != "field" and (name in self._file_locals or name in self.locals):
            self.locals.pop(name, None)
            self._marks[node.id].add("file_private")
        super()._definition(node, "function", captures)
        if self.scope.kind == "method" and self.scope.parent:
            self.locals["self"] = (SELF, self.scope.parent.id)

    def _returned(self, node: Node, value: Node) -> None:
        expr = self.expression(value)
        if (
            expr
            and expr[TAG] == CALL
            and expr[CALLED] == (NAME, "setmetatable")
            and expr[ARGUMENTS]
            and expr[ARGUMENTS][0]
        ):
            expr = expr[ARGUMENTS][0]
        elif value.type in ("table_constructor", "function_definition"):
            kind = "class" if value.type == "table_constructor" else "function"
            stem = self.root.name.partition(".")[0]
            draft = self.define(kind, node.children[0], node, EXPORTED | EXPORT_ONLY | PRIVATE, stem)
            self._members_of[value.id], expr = draft, (DEFINITION, draft.id)
            self._named_functions.add(value.id)
            self._open(draft, node.end_byte)
        self.declare(ALIAS, "return", EXPORTED, self.root).value = expr

    def _extension(self, owner: Node, outer: Node | None = None) -> Draft:
        known = self.enclosing_type() if self.text(owner) == "self" else self._tables.get(self.text(owner))
        return known or super()._extension(owner, outer)

    def _scope(self, node: Node, variant: str, captures: Captures) -> None:
        if node.id not in self._named_functions:
            super()._scope(node, variant, captures)

    def _parameter(self, node: Node, variant: str, captures: Captures) -> None:
        is_receiver = (
            self.text(node) == "self" and self.scope.kind == "method" and self._frames[-1].scope is not self.scope
        )
        if not is_receiver:
            super()._parameter(node, variant, captures)

    def _local(self, node: Node, variant: str, captures: Captures) -> None:
        """`local f` at the top of a file announces a definition further down."""
        if variant == "ahead" and not self._frames:
            self._file_locals.add(self.text(node))
        else:
            super()._local(node, variant, captures)

    def _call(self, node: Node, variant: str, captures: Captures) -> None:
        super()._call(node, variant, captures)
        arguments = operands(captures.get("arguments"))
        sets_metatable = len(arguments) == 2 and not self._frames and self.text(captures["name"]) == "setmetatable"
        if sets_metatable and (table := self._tables.get(self.text(arguments[0]))):
            self._derive(table, self.expression(node), node)

    def _build(self, node: Node) -> Expr:
        expr = super()._build(node)
        return forms.REQUIRED.if_known(expr) if expr and expr[TAG] == IMPORT else expr


def _is_path(expr: Expr) -> bool:
    while expr and expr[TAG] == MEMBER:
        expr = expr[RECEIVER]
    return bool(expr and expr[TAG] in (NAME, SPECIAL))
