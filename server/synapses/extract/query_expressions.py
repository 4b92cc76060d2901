"""Builds expressions out of the nodes that a language's queries captured."""

from tree_sitter import Node

from synapses.extract.builder import REFERENCES, Draft, FactBuilder, FileInfo
from synapses.extract.expressions import first, instance
from synapses.extract.special_forms import CONTAINER_TYPE, EACH
from synapses.extract.type_text import name_parts, path_expression, type_expression
from synapses.extract.walker import Locals, operands
from synapses.languages.table import table_of
from synapses.model.facts import AS_TYPE, EXTENSION
from synapses.model.forms import (
    APPLY,
    CALL,
    IMPORT,
    LIBRARY,
    MEMBER,
    NAME,
    NEW,
    OPERAND,
    SCOPED,
    SELF,
    SUPER,
    TAG,
    TYPE_OF,
    UNION,
    Expr,
    Member,
    Scoped,
)
from synapses.model.graph import TYPE_KINDS

Captures = dict[str, Node]


class QueryExpressions(FactBuilder):
    VALUE_ROLES = frozenset(
        {
            "call",
            "new",
            "member",
            "self",
            "super",
            "same",
            "either",
            "cast",
            "element",
            "literal",
            "dotted",
            "module",
            "argument",
        }
    )

    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self.table = table_of(file.language)
        self.locals: Locals = {}
        self.forms: dict[int, tuple[str, str, Captures]] = {}
        """The role, its variant and the captures of each node that is an expression."""
        self.callees: set[int] = set()
        self._built: dict[int, Expr] = {}

    def name_of(self, node: Node) -> str:
        name = self.text(node)[:200].partition("\n")[0].strip("\"'`: \t")
        return name.lower() if self.table.ignore_case else name

    def enclosing_type(self) -> Draft | None:
        scope: Draft | None = self.scope
        while scope and scope.kind not in TYPE_KINDS and scope.kind != EXTENSION:
            scope = scope.parent
        return scope

    def expression(self, node: Node | None) -> Expr:
        if node is None:
            return None
        if node.id not in self._built:
            self._built[node.id] = self._build(node)
        return self._built[node.id]

    def type_in(self, node: Node | None, edge: int = REFERENCES, owner: Draft | None = None) -> Expr:
        """The type that a node spells. The types in it get sites."""
        if node is None:
            return None
        expr = type_expression(self.text(node), self.table, self._type_name)
        todo = [(expr, edge)]
        while todo:
            part, kind = todo.pop()
            if part and part[TAG] in (NAME, SCOPED):
                self.site(kind, part, node, AS_TYPE, owner)
            elif part and part[TAG] == APPLY:
                _, generic, arguments = part
                todo += [(generic, kind), *((argument, REFERENCES) for argument in arguments)]
            elif part and part[TAG] == UNION:
                todo += [(one, kind) for one in part[OPERAND]]
            elif item_types := CONTAINER_TYPE.operands(part):
                todo += [(one, kind) for one in item_types]
        return expr

    def _type_name(self, name: str) -> Expr:
        if name in self.table.self_types:
            return (TYPE_OF, self._self())
        return self.locals.get(f":{name}") or (NAME, name.lower() if self.table.ignore_case else name)

    def _value_name(self, name: str) -> Expr:
        return self.locals.get(name) if name in self.locals or name.startswith("$") else self._type_name(name)

    def _self(self) -> Expr:
        owner = self.enclosing_type()
        return (SELF, owner.id) if owner else None

    def _super(self) -> Expr:
        owner = self.enclosing_type()
        return (SUPER, owner.id, None) if owner else None

    def _build(self, node: Node) -> Expr:
        role, variant, captures = self.forms.get(node.id, ("", "", {}))
        if role in ("call", "new"):
            return self._call_of(node, role, captures)
        if role == "member":
            return self._member_of(captures)
        if role in ("self", "super"):
            receiver = self._self() if role == "self" else self._super()
            return (TYPE_OF, receiver) if receiver and variant == "type" else receiver
        if role in ("same", "argument"):
            return self.expression(captures.get("value"))
        if role == "cast":
            return instance(type_expression(self.text(captures["type"]), self.table, self._type_name))
        if role == "element":
            return EACH.if_known(self.expression(captures.get("value")))
        if role == "either":
            return first(self.expression(captures.get("value")), self.expression(captures.get("other")))
        if role == "literal":
            return (LIBRARY, variant)
        if role == "module":
            return (IMPORT, self.text(captures["path"]).strip("\"'"))
        if role == "dotted" or not node.named_child_count:
            text = self.name_of(node)
            is_name = role == "dotted" or text.lstrip("$@").isidentifier()
            return path_expression(name_parts(text.partition("<")[0]), self._value_name) if is_name else None
        inner = operands(node)
        # A node that only wraps another, in parentheses or not, has its value.
        return (
            self.expression(inner[0])
            if len(inner) == 1 and ("parenthesized" in node.type or inner[0].byte_range == node.byte_range)
            else None
        )

    def _member_of(self, captures: Captures) -> Member | Scoped:
        name = self.name_of(captures["name"])
        if "qualifier" in captures:
            qualifier = captures["qualifier"]
            if qualifier.id in self.forms:
                return (SCOPED, self.expression(qualifier), name)
            return (SCOPED, type_expression(self.name_of(qualifier), self.table, self._type_name), name)
        if "receiver" in captures:
            return (MEMBER, self.expression(captures["receiver"]), name)
        return (MEMBER, self._self(), name)

    def _call_of(self, node: Node, role: str, captures: Captures) -> Expr:
        callee: Expr
        if "type" in captures:
            callee = type_expression(self.text(captures["type"]), self.table, self._type_name)
        elif "receiver" in captures or "qualifier" in captures:
            callee = self._member_of(captures) if role == "call" else self.expression(captures["receiver"])
        else:
            callee = path_expression(
                name_parts(self.name_of(captures.get("name", node)).partition("<")[0]), self._value_name
            )
        if "callee" in captures:
            self.callees.add(captures["callee"].id)
        listed = operands(captures.get("arguments"))
        listed = [
            *([captures["first"]] if "first" in captures else []),
            *listed,
            *([captures["last"]] if "last" in captures else []),
        ]
        labels = [self.forms.get(argument.id, ("", "", {}))[2].get("label") for argument in listed]
        keywords = tuple([label and self.name_of(label) for label in labels]) if any(labels) else None
        return (
            NEW if role == "new" else CALL,
            callee,
            tuple([self.expression(argument) for argument in listed]),
            keywords,
            (),
        )
