"""In Zig a type is a value: a constant names it, a function may return it, and a file is one."""

from tree_sitter import Node

from synapses.extract.builder import REFERENCES, Draft
from synapses.extract.query_expressions import Captures
from synapses.extract.query_lowering import QueryLowering
from synapses.extract.special_forms import CONTAINER_TYPE
from synapses.extract.walker import child_of_type, operands
from synapses.languages.zig import forms
from synapses.model.facts import ALIAS, AS_TYPE
from synapses.model.forms import (
    DEFINITION,
    IMPORT,
    MEMBER,
    NAME,
    RECEIVER,
    SCOPED,
    SELF,
    TAG,
    TYPE_OF,
    Expr,
    Member,
    Scoped,
)
from synapses.model.graph import CALLABLE_KINDS, TYPE_KINDS


class Lowering(QueryLowering):
    def lower(self, root: Node) -> None:
        self._declared: dict[int, set[str]] = {}
        """The constants and functions of each struct, which code inside it names without a prefix."""
        super().lower(root)

    def type_in(self, node: Node | None, edge: int = REFERENCES, owner: Draft | None = None) -> Expr:
        expr = self.expression(node)
        if node and expr and expr[TAG] in (NAME, SCOPED, MEMBER):
            self.site(edge, expr, node, AS_TYPE, owner)
        expr, prefix = forms.TYPE.if_known(expr), node and node.prev_named_sibling
        while prefix and prefix.type == "PrefixTypeOp":
            expr = CONTAINER_TYPE.if_known(expr) if self.text(prefix).startswith("[") else expr
            prefix = prefix.prev_named_sibling
        return expr

    def _definition(self, node: Node, kind: str, captures: Captures) -> None:
        if node.type == "ContainerDecl":
            return self._container(node)
        if node.type == "TestDecl":
            captures["name"] = child_of_type(node, "STRINGLITERALSINGLE", "IDENTIFIER") or captures["name"]
        elif node.type == "VarDecl":
            for child in node.children:
                if child.type == "=" and (written := child.prev_named_sibling) and written.type == "ErrorUnionExpr":
                    captures["type"] = written
            captures["value"] = value = operands(node)[-1]
            captures["documented"] = node.parent or node
            if _innermost(value).type == "ContainerDecl":
                self.locals.pop(self.name_of(captures["name"]), None)
                return None
            if kind == "constant" and "type" not in captures and _is_path(self.expression(value)):
                kind = ALIAS
                self._marks[node.id].add("exported")
        return super()._definition(node, kind, captures)

    def _container(self, node: Node) -> None:
        """A struct takes the name of its constant, or of the function that returns it."""
        holder = node
        while holder.parent and _innermost(holder.parent) == node:
            holder = holder.parent
        holder, function = holder.parent or holder, self.scope
        word = self.text(child_of_type(node, "ContainerDeclType") or node)
        name = child_of_type(holder, "IDENTIFIER") if holder.type == "VarDecl" else None
        if name:
            captures = {"name": name, "documented": holder.parent or holder}
            super()._definition(holder, "enum" if word.startswith("enum") else "struct", captures)
        else:
            keyword = node.named_children[0].children[0]
            super()._definition(node, "struct", {"name": keyword})
            if function.kind in CALLABLE_KINDS and child_of_type(holder, "return"):
                function.value = (DEFINITION, self.scope.id)
        declarations = (child.named_children[0] for child in node.children if child.type == "Decl")
        names = (child_of_type(declaration, "IDENTIFIER") for declaration in declarations)
        self._declared[self.scope.id] = {self.name_of(one) for one in names if one}

    def name_of(self, node: Node) -> str:
        name = super().name_of(node)
        return f"test {name}" if node.parent and node.parent.type == "TestDecl" and node.is_named else name

    def _value_name(self, name: str) -> Expr:
        scope: Draft | None = self.scope
        while scope and name not in self.locals:
            if scope.kind in TYPE_KINDS and name in self._declared.get(scope.id, ()):
                return (SCOPED, (TYPE_OF, (SELF, scope.id)), name)
            scope = scope.parent
        return super()._value_name(name)

    def _build(self, node: Node) -> Expr:
        if self.forms.get(node.id, ("",))[0] == "self" and not self.enclosing_type():
            return (IMPORT, self.root.name)
        return super()._build(node)

    def _member_of(self, captures: Captures) -> Member | Scoped:
        """Looking a bare name up as a type passes over the file's fields, which only `self.` reaches."""
        expr = super()._member_of(captures)
        _, receiver, name = expr
        return (SCOPED, receiver, name) if receiver and receiver[TAG] == NAME else expr


def _innermost(node: Node) -> Node:
    while node.type in ("ErrorUnionExpr", "SuffixExpr") and node.child_count == 1:
        node = node.children[0]
    return node


def _is_path(expr: Expr) -> bool:
    while expr and expr[TAG] in (MEMBER, SCOPED):
        expr = expr[RECEIVER]
    return bool(expr and expr[TAG] in (NAME, IMPORT, TYPE_OF))
