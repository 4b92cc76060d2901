"""Lowers a language that is described by `facts.scm` and `table.json`. docs/adding-a-language.md lists the captures."""

import re
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from tree_sitter import Node, Query, QueryCursor

from synapses.extract.builder import (
    CALLS,
    EXTENDS,
    IMPLEMENTS,
    IMPORTS,
    REFERENCES,
    RETURNS,
    Draft,
    FileInfo,
    fingerprint,
)
from synapses.extract.expressions import first, instance
from synapses.extract.grammars import grammar
from synapses.extract.query_expressions import Captures, QueryExpressions
from synapses.extract.special_forms import EACH
from synapses.extract.type_text import name_parts, path_expression
from synapses.extract.walker import Locals, operands
from synapses.languages.catalog import Language
from synapses.languages.table import file_name_key, queries_of
from synapses.model import facts
from synapses.model.facts import EXPORT_ONLY, EXTENSION, INFERRED, PRIVATE, PROTOTYPE
from synapses.model.forms import CALL, IMPORT, MEMBER, NEW, RECEIVER, SCOPED, TAG, TYPE_PARAMETER, Expr
from synapses.model.graph import (
    ABSTRACT,
    CALLABLE_KINDS,
    CONSTRUCTOR,
    DATA_KINDS,
    DEFERRED,
    EXPORTED,
    OUTLINE_KINDS,
    STATIC,
    TEST,
    TYPE_KINDS,
)
from synapses.model.limits import MAX_NESTING

# Where two patterns start at the same node, the earlier role here comes first.
_STATEMENT_ROLES = (
    "namespace",
    "definition",
    "scope",
    "type_parameter",
    "parameter",
    "local",
    "return",
    "base",
    "import",
    "reference",
    "call",
    "new",
    "member",
)
_FLAGS = {
    "static": STATIC,
    "abstract": ABSTRACT,
    "test": TEST,
    "property": facts.PROPERTY,
    "constructor": CONSTRUCTOR,
    "prototype": PROTOTYPE,
    "file_private": PRIVATE,
    "optional": facts.OPTIONAL,
    "variadic": facts.VARIADIC,
}


class _Statement(NamedTuple):
    start: int
    negated_end: int
    order: int
    role: str
    variant: str
    captures: Captures


class _Frame(NamedTuple):
    end: int
    scope: Draft
    locals: Locals


class QueryLowering(QueryExpressions):
    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self._frames: list[_Frame] = []
        self._marks: dict[int, set[str]] = defaultdict(set)
        self._defined: dict[tuple[object, ...], Draft] = {}
        self._fixed: set[int] = set()
        """Definitions whose type, or whose number of parameters, their own pattern has settled."""
        self._site_ends: list[int] = []

    def text_to_parse(self) -> bytes:
        self.is_data_dump = 0 < self.table.max_bytes < len(self.source)
        text = b"" if self.is_data_dump else self.source
        for pattern in self.table.blank:
            text = re.sub(pattern.encode(), lambda match: re.sub(rb"[^\n]", b" ", match[0]), text)
        return text

    def lower(self, root: Node) -> None:
        if _is_too_deep(root):
            raise RecursionError
        stem = self.root.name.partition(".")[0]
        self.root.namespace = {"global": "", "stem": stem[:1].upper() + stem[1:]}.get(self.table.names)
        self.publish(file_name_key(self.file.language.family, self.root.name), self.root)
        statements = self._statements(root)
        if (
            self.table.max_definitions
            and sum(one.role == "definition" for one in statements) > self.table.max_definitions
        ):
            self.is_data_dump = True
            return
        for statement in statements:
            while self._frames and self._frames[-1].end <= statement.start:
                _, self.scope, self.locals = self._frames.pop()
            getattr(self, f"_{statement.role}")(statement.captures[""], statement.variant, statement.captures)
            self._site_ends += [-statement.negated_end] * (len(self.sites) - len(self._site_ends))
        # In `f(g())`, the linker must see `g` first to add the flow of data from it to `f`.
        self.sites = [
            site for _, _, site in sorted(zip(self._site_ends, range(0, -len(self.sites), -1), self.sites, strict=True))
        ]

    def _statements(self, root: Node) -> list[_Statement]:
        """The matches in source order. Matches of one role on one node and name are merged, and later patterns win."""
        merged: dict[tuple[object, ...], _Statement] = {}
        for _, match in sorted(QueryCursor(_query(self.file.language)).matches(root), key=lambda found: found[0]):
            captures = {name: nodes[0] for name, nodes in match.items() if nodes}
            for capture, node in captures.items():
                role, _, variant = capture.partition(".")
                if role == "is":
                    self._marks[node.id].add(variant)
                elif role in self.VALUE_ROLES:
                    self.forms[node.id] = (role, variant, {**self.forms.get(node.id, ("", "", {}))[2], **captures})
                if role in _STATEMENT_ROLES:
                    name = captures.get("name") if role in ("definition", "local", "import") else None
                    key = (role in ("call", "new", "member") or role, node.id, name and name.id)
                    earlier = merged[key].captures if key in merged else {}
                    order = _STATEMENT_ROLES.index(role)
                    merged[key] = _Statement(
                        node.start_byte, -node.end_byte, order, role, variant, {**earlier, **captures, "": node}
                    )
        for node_id, marks in self._marks.items():
            if "name" in marks:
                self.forms.pop(node_id, None)
                merged.pop((True, node_id, None), None)
        return sorted(
            (one for one in merged.values() if "ignored" not in self._marks.get(one.captures[""].id, ())),
            key=lambda one: (*one[:3], one.captures.get("name", one.captures[""]).start_byte),
        )

    def _open(self, scope: Draft, end: int) -> None:
        self._frames.append(_Frame(end, self.scope, self.locals))
        self.scope, self.locals = scope, self.locals.copy()

    def _flags(self, *nodes: Node) -> tuple[int, set[str]]:
        marks = {mark for node in nodes for mark in self._marks.get(node.id, ())}
        if self.file.path.endswith(self.table.headers):
            marks.discard("file_private")
        return sum(_FLAGS.get(mark, 0) for mark in marks), marks

    def _namespace(self, node: Node, variant: str, captures: Captures) -> None:
        """`@namespace` covers its node, `@namespace.rest` all up to the next one, `@namespace.file` the file."""
        dotted = ".".join(filter(None, name_parts(self.name_of(captures["name"]))))
        if variant == "file":
            self.root.namespace = (
                f"{self.root.namespace}.{dotted}" if self.root.namespace and self.table.names != "stem" else dotted
            )
            return
        while variant == "rest" and self._frames:
            _, self.scope, self.locals = self._frames.pop()
        # Many files can open one namespace, so look-up must not find this block: it finds the names published in it.
        draft = self.define("module", captures["name"], node, EXPORTED | EXPORT_ONLY | PRIVATE, dotted)
        draft.namespace = f"{self.scope.namespace}.{dotted}" if self.scope.namespace else dotted
        draft.signature = self.header(node, captures.get("body"))
        self.document(draft, node)
        self._open(draft, len(self.source) if variant == "rest" else node.end_byte)

    def _definition(self, node: Node, kind: str, captures: Captures) -> None:
        name_node = captures.get("name", node)
        name = self.name_of(name_node)
        flags, marks = self._flags(node, name_node)
        if not name or "ignored" in marks:
            return
        if self._is_local_variable(kind, flags):
            self._local(node, "", captures)
        elif kind == facts.ALIAS:
            self.alias(name, self._value_in(captures), EXPORTED if "exported" in marks else 0)
        elif kind == EXTENSION:
            self._open(self._extension(name_node), node.end_byte)
        else:
            parent, kind = self._parent_and_kind(kind, captures)
            flags |= CONSTRUCTOR if kind == "method" and name == parent.name else 0
            flags |= 0 if marks & {"private", "file_private"} else EXPORTED
            flags |= PRIVATE | EXPORT_ONLY if flags & PROTOTYPE and not _holds_members(parent) else 0
            self._open_definition(kind, name, node, captures, flags, parent)

    def _is_local_variable(self, kind: str, flags: int) -> bool:
        if kind in ("variable", "constant") and self.scope.kind in CALLABLE_KINDS | DATA_KINDS:
            return True
        # In a function, `Lock hold(mutex);` parses as a prototype but declares a variable.
        return self.scope.kind in CALLABLE_KINDS and (kind == facts.ALIAS or bool(flags & PROTOTYPE))

    def _parent_and_kind(self, kind: str, captures: Captures) -> tuple[Draft, str]:
        parent = self._extension(captures["owner"], captures.get("outer")) if "owner" in captures else self.scope
        if kind == "attribute":
            parent, kind = self.enclosing_type() or self.root, "field"
        return parent, {"function": "method", "variable": "field"}.get(kind, kind) if _holds_members(parent) else kind

    def _open_definition(self, kind: str, name: str, node: Node, captures: Captures, flags: int, parent: Draft) -> None:
        """A further clause of a function, or another assignment to a variable, adds to the first one's definition."""
        arity = len(operands(captures.get("parameters")))
        merges = (self.table.clauses and kind in CALLABLE_KINDS) or kind in DATA_KINDS
        key = (parent.id, name, kind, arity)
        draft = self._defined.get(key) if merges else None
        if draft is None:
            draft = self._defined[key] = self._new_definition(kind, name, node, captures, flags, parent)
        elif kind in CALLABLE_KINDS:
            draft.span = (*draft.span[:3], max(draft.span[3], node.end_point[0] + 1))
        if "parameters" in captures:
            draft.parameters = (("", None, 0),) * arity
            self._fixed.add(-draft.id)
        outer = self.scope
        self._open(draft, max(node.end_byte, captures.get("body", node).end_byte))
        self._describe_value(draft, captures)
        if kind in DATA_KINDS and parent is not outer:
            self.scope = outer

    def _new_definition(self, kind: str, name: str, node: Node, captures: Captures, flags: int, parent: Draft) -> Draft:
        body = captures.get("body")
        draft = self.define(kind, captures.get("name", node), node, flags, name, parent)
        if body and body.end_byte > node.end_byte:
            draft.span = (*draft.span[:3], body.end_point[0] + 1)
            draft.fingerprint = fingerprint(self.source[captures.get("name", node).end_byte : body.end_byte])
        if not self.file.language.holds_secrets:
            draft.signature = self.header(node, body)
            if kind not in OUTLINE_KINDS:
                self.document(draft, captures.get("documented", node))
        else:
            draft.fingerprint = 0
        if self.table.open_extensions and "owner" in captures:
            self.publish(facts.extension_member_key(self.file.language.family, name), draft)
        if self.scope.kind in CALLABLE_KINDS and kind in CALLABLE_KINDS and parent is self.scope:
            self.locals.pop(name, None)
        return draft

    def _describe_value(self, draft: Draft, captures: Captures) -> None:
        declared = self.type_in(captures.get("type"), RETURNS if draft.kind in CALLABLE_KINDS else REFERENCES)
        if declared:
            draft.value = declared if draft.kind == "type" else instance(declared)
            self._fixed.add(draft.id)
        elif draft.kind in DATA_KINDS and draft.id not in self._fixed:
            draft.flags |= INFERRED
            draft.also_holds(self._value_in(captures))

    def _value_in(self, captures: Captures) -> Expr:
        if "items" in captures:
            return EACH.if_known(self.expression(captures["items"]))
        return self.expression(captures.get("value"))

    def _scope(self, node: Node, variant: str, captures: Captures) -> None:
        self._open(self.scope, node.end_byte)

    def _type_parameter(self, node: Node, variant: str, captures: Captures) -> None:
        name = self.name_of(captures.get("name", node))
        variable = self.locals[f":{name}"] = (TYPE_PARAMETER, name, self.type_in(captures.get("type")))
        self.scope.type_parameters += (variable,)
        # The return type was lowered before this local existed, so the name needs a definition too.
        self.declare("type", name, PRIVATE).value = variable

    def _parameter(self, node: Node, variant: str, captures: Captures) -> None:
        """`@parameter.field` also declares a field of the enclosing type."""
        name_node = captures.get("name", node)
        value = instance(self.type_in(captures.get("type")))
        owner = self.enclosing_type()
        if variant == "field" and owner:
            field = self.define("field", name_node, node, EXPORTED, self.name_of(name_node).lstrip("$"), owner)
            field.value, field.signature = value, self.header(node)
        if "name" in captures or not node.named_child_count:
            self.locals[self.name_of(name_node)] = value
        is_own = self.scope.kind in CALLABLE_KINDS and not (len(self._frames) and self._frames[-1].scope is self.scope)
        if is_own and -self.scope.id not in self._fixed:
            label = self.name_of(captures.get("label", name_node)).lstrip("$")
            self.scope.parameters += (
                (label, value, self._flags(node, name_node)[0] & (facts.OPTIONAL | facts.VARIADIC)),
            )

    def _local(self, node: Node, variant: str, captures: Captures) -> None:
        """`@local.assignment` changes only a variable that is already local, and keeps what was known of it."""
        name = self.name_of(captures.get("name", node))
        value = first(instance(self.type_in(captures.get("type"))), self._value_in(captures))
        if variant != "assignment":
            self.locals[name] = value
        elif name in self.locals:
            self.locals[name] = first(self.locals[name], value)

    def _return(self, node: Node, variant: str, captures: Captures) -> None:
        in_lambda = bool(self._frames) and self._frames[-1].scope is self.scope
        if self.scope.kind in CALLABLE_KINDS and self.scope.id not in self._fixed and not in_lambda:
            # The query for a body's last statement captures a trailing comment instead, so step back over those.
            while node.is_extra and node.prev_named_sibling:
                node = node.prev_named_sibling
            self.scope.also_holds(self.expression(node))

    def _base(self, node: Node, variant: str, captures: Captures) -> None:
        """`@base.mixin` is searched before the bases that were named earlier."""
        owner = self.enclosing_type()
        if owner and (base := self.type_in(node, IMPLEMENTS if variant == "implements" else EXTENDS, owner)):
            owner.bases = (base, *owner.bases) if variant == "mixin" else (*owner.bases, base)

    def _import(self, node: Node, variant: str, captures: Captures) -> None:
        """`@import` names a file, `@import.namespace` a dotted name; `.all` after either brings in its names."""
        at = captures.get("path", node)
        path = self.text(at).strip("\"'<> ")
        name = self.name_of(captures["name"]) if "name" in captures else ""
        target: Expr
        if variant.startswith("namespace"):
            prefix = name_parts(self.name_of(captures["prefix"])) if "prefix" in captures else []
            parts = [part for part in (*prefix, *name_parts(self.name_of(at))) if part]
            target, bound = path_expression(["", *parts]), "".join(parts[-1:])
        else:
            target, bound = (IMPORT, path), ""
        if name:
            target, bound, at = (MEMBER, target, name), name, captures["name"]
        self.site(IMPORTS, target, at, DEFERRED if self.scope.kind in CALLABLE_KINDS else 0)
        bound = (
            self.name_of(captures["alias"])
            if "alias" in captures
            else "*"
            if variant.endswith("all") and not name
            else bound
        )
        if bound and not variant.endswith("only"):
            self.locals.pop(bound, None)
            self.alias(bound, target, EXPORTED if "exported" in self._flags(node)[1] else 0)

    def _reference(self, node: Node, variant: str, captures: Captures) -> None:
        if variant == "type":
            self.type_in(node)
        elif self.name_of(node) not in self.locals and (expr := self.expression(node)):
            self.site(REFERENCES, expr, node)

    def _call(self, node: Node, variant: str, captures: Captures) -> None:
        expr = self.expression(node)
        if expr and expr[TAG] in (CALL, NEW):
            self.site(CALLS, expr, captures.get("name") or captures.get("type") or node)

    _new = _call

    def _member(self, node: Node, variant: str, captures: Captures) -> None:
        expr = self.expression(node)
        if (
            expr
            and expr[TAG] in (MEMBER, SCOPED)
            and expr[RECEIVER]
            and self.forms[node.id][0] == "member"
            and node.id not in self.callees
        ):
            self.site(REFERENCES, expr, captures.get("name", node))

    def _extension(self, owner: Node, outer: Node | None = None) -> Draft:
        written = [self.name_of(node).partition("<")[0].rstrip("?") for node in (outer, owner) if node]
        parts = name_parts(".".join(written))
        key = (self.scope.id, *parts)
        if key not in self._defined:
            self._defined[key] = self.extension(parts[-1], path_expression(parts), PRIVATE)
        return self._defined[key]


def _holds_members(draft: Draft) -> bool:
    return draft.kind in TYPE_KINDS or draft.kind == EXTENSION


def _is_too_deep(root: Node) -> bool:
    """Queries take time by the square of the depth. A level of source is about two of the tree."""
    level = [root]
    for _ in range(2 * MAX_NESTING):
        level = [child for node in level for child in node.named_children if child.descendant_count > MAX_NESTING // 4]
        if not level:
            return False
    return True


@cache
def _query(language: Language) -> Query:
    return Query(grammar(language.grammar), queries_of(language))
