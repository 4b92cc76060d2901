"""Haskell writes patterns, types and expressions alike, so a name's place says whether it binds, calls or refers."""

from collections import defaultdict
from collections.abc import Iterable

from tree_sitter import Node

from synapses.extract.builder import CALLS, EXTENDS, IMPLEMENTS, IMPORTS, REFERENCES, Draft, FileInfo, summary_of
from synapses.extract.query_expressions import Captures
from synapses.extract.walker import operands
from synapses.languages._whole_names.lowering import WholeNameLowering
from synapses.languages.haskell import forms
from synapses.model.facts import AS_TYPE, EXPORT_ONLY, PRIVATE
from synapses.model.forms import CALL, DEFINITION, IMPORT, MEMBER, NAME, UNION, Expr
from synapses.model.graph import EXPORTED, TYPE_KINDS

# Operators that run the function on that side of them.
_RUN_LEFT = frozenset({"$", "$!", ".", "<$>", "=<<", ">=>", "<=<", ">>=", ">>", "<*>", "<*", "*>", "<|>"})
_RUN_RIGHT = _RUN_LEFT - {"$", "$!"} | {"&", "<&>"}
_PLUMBING = frozenset({"$", "."})


class Lowering(WholeNameLowering):
    AROUND_NAMES = "()` "

    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self._qualifiers: dict[str, list[Expr]] = defaultdict(list)
        self._exports: dict[str, Node] | None = None
        self._skipped: set[int] = set()
        """Names that are being bound, not used."""

    def lower(self, root: Node) -> None:
        header = next((child for child in root.children if child.type == "header"), None)
        if header and (exports := header.child_by_field_name("exports")):
            self._exports = {self._listed_name(export): export for export in operands(exports)}
            self._skipped.update(name.id for name in _names_in(header))
        super().lower(root)
        defined = {draft.name for draft in self._defined.values() if draft.parent is self.root}
        for name, export in (self._exports or {}).items():
            if export.type == "export" and name not in defined:
                self.scope = self.root
                target = self._named(export.children[0]) if export.children[0].type == "qualified" else (NAME, name)
                self.alias(name.rpartition(".")[2] or name, target, EXPORTED | EXPORT_ONLY)
                if export.child_by_field_name("children"):
                    self.alias("*", forms.CHILDREN(target), EXPORTED | EXPORT_ONLY)

    def document(self, draft: Draft, node: Node, between: Iterable[str] = ()) -> None:
        above = node.prev_sibling or (node.parent and node.parent.prev_sibling)
        if above and above.type == "haddock":
            draft.summary = summary_of(self.text(above)[:800].replace("--", "").strip("{-|} \n"))
        else:
            super().document(draft, node)

    def _listed_name(self, entry: Node) -> str:
        return (
            " ".join(self.text(entry).split())
            if entry.type == "module_export"
            else self.name_of(entry.child(0) or entry)
        )

    def _import(self, node: Node, variant: str, captures: Captures) -> None:
        path, listed = node.child_by_field_name("module"), node.child_by_field_name("names")
        if not path:
            return
        self._skipped.update(name.id for name in _names_in(node))
        module, qualifier = (IMPORT, self.text(path)), self.text(node.child_by_field_name("alias") or path)
        self._qualifiers[qualifier].append(module)
        self.site(IMPORTS, module, path)
        words = {child.type for child in node.children}
        flags = EXPORTED if f"module {qualifier}" in (self._exports or ()) else 0
        if "qualified" in words:
            return
        if not listed or "hiding" in words:
            self.alias("*", module, flags)
            return
        for entry in operands(listed):
            name = self._listed_name(entry)
            self.alias(name, (MEMBER, module, name), flags)
            if entry.child_by_field_name("children"):
                self.alias("*", forms.CHILDREN((MEMBER, module, name)), flags)

    def _definition(self, node: Node, kind: str, captures: Captures) -> None:
        place = node.parent.type if node.parent else ""
        if kind == "extension":
            return self._instance(node)
        name = _name_of_definition(node)
        if node.type == "function" and not node.child_by_field_name("match"):
            return None  # a function's type
        if node.type == "signature" and not place.endswith("declarations"):
            self._skipped.update([name.id] if name else [])
            return None
        if not name or (node.type == "bind" and place == "local_binds"):
            return self._bind(node.child_by_field_name("pattern") or name)
        self._skipped.update(one.id for one in _names_in(name))
        if kind == "field":
            # Several constructors can share a field, and it belongs to their type.
            scope, self.scope = self.scope, self.enclosing_type() or self.scope
            super()._definition(node, kind, {"name": name})
            self._frames[-1] = self._frames[-1]._replace(scope=scope)
            return None
        super()._definition(node, kind, {"name": name})
        if kind == "interface":
            self._bases(node.child_by_field_name("context"), EXTENDS)
        if node.type == "function":
            self._bind(node.child_by_field_name("patterns") or node.children[0])
        return self._bind_block(node.child_by_field_name("binds"))

    def _new_definition(self, kind: str, name: str, node: Node, captures: Captures, flags: int, parent: Draft) -> Draft:
        hidden = parent is self.root and self._exports is not None and name not in self._exports
        flags = flags & ~EXPORTED | PRIVATE if hidden or parent.kind == "function" else flags
        draft = super()._new_definition(kind, name, node, captures, flags, parent)
        if parent.kind in TYPE_KINDS:
            # Constructors, fields and class methods are called by their bare names.
            scope, self.scope = self.scope, self.root
            self.alias(name, (DEFINITION, draft.id), EXPORTED if parent.flags & EXPORTED else 0)
            self.scope = scope
        return draft

    def _instance(self, node: Node) -> None:
        subject = next((n for n in _names_in(node.child_by_field_name("patterns")) if n.type == "name"), None)
        implemented = node.child_by_field_name("name")
        block = self.extension(self.name_of(subject) if subject else "", self._use_of(subject) if subject else None)
        self._open(block, node.end_byte)
        self._bases(implemented, IMPLEMENTS)

    def _bases(self, node: Node | None, edge: int) -> None:
        for name in _names_in(node):
            if name.type == "name":
                self._skipped.add(name.id)
                self.scope.bases += (self._use_of(name),)
                self.site(edge, self.scope.bases[-1], name, AS_TYPE)

    def _scope(self, node: Node, variant: str, captures: Captures) -> None:
        super()._scope(node, variant, captures)
        self._bind(node.child_by_field_name("patterns") or node.child_by_field_name("pattern"))
        self._bind_block(node.child_by_field_name("binds"))
        for qualifier in operands(node.child_by_field_name("qualifiers")):
            self._bind(qualifier.child_by_field_name("pattern"))

    def _local(self, node: Node, variant: str, captures: Captures) -> None:
        self._bind(node.child_by_field_name("pattern"))

    def _bind_block(self, block: Node | None) -> None:
        """A `where` or a `let` binds its names for the code before it too."""
        for declaration in operands(block):
            if declaration.type == "bind":
                self._bind(declaration.child_by_field_name("name") or declaration.child_by_field_name("pattern"))
            elif name := declaration.type == "function" and _name_of_definition(declaration):
                self.locals.pop(self.name_of(name), None)

    def _bind(self, pattern: Node | None) -> None:
        for name in _names_in(pattern):
            if name.id in self._skipped:
                continue
            self._skipped.add(name.id)
            parent = name.parent
            if name.type == "constructor":
                self.site(REFERENCES, self._use_of(name), name)
            elif name.type == "variable" and not (parent and parent.type == "field_name" and parent.next_sibling):
                self.locals[self.name_of(name)] = None

    def _reference(self, node: Node, variant: str, captures: Captures) -> None:
        parent = node.parent
        if not parent or node.id in self._skipped or self.name_of(node) in _PLUMBING:
            return
        target = self._use_of(node)
        if node.type == "name":
            self.site(REFERENCES, target, node, AS_TYPE)
        elif target and not (node.type == "variable" and _is_in_type(node)):
            arguments = self._arguments(parent if parent.type == "qualified" else node)
            if arguments is None:
                self.site(REFERENCES, target, node)
            else:
                self.site(CALLS, (CALL, target, (None,) * arguments, None, ()), node)

    def _arguments(self, name: Node) -> int | None:
        """How many arguments the name is applied to; None if it is only mentioned."""
        count, node, parent = 0, name, name.parent
        while parent and parent.type == "apply" and parent.children[0] == node:
            count, node, parent = count + 1, parent, parent.parent
        if count or not parent:
            return count
        if parent.type == "infix_id" or (parent.type == "infix" and parent.child_by_field_name("operator") == node):
            return 2
        if parent.type == "infix":
            is_left = parent.children[0] == node
            operator = parent.child_by_field_name("operator")
            return 1 if operator and self.text(operator) in (_RUN_LEFT if is_left else _RUN_RIGHT) else None
        return 0 if parent.type in ("exp", "bind") or (parent.type == "record" and name.type != "variable") else None

    def _use_of(self, name: Node) -> Expr:
        return self._named(name.parent if name.parent and name.parent.type == "qualified" else name)

    def _named(self, node: Node) -> Expr:
        if node.type != "qualified":
            return super()._named(node)
        qualifier = self.text(node.children[0]).rstrip(".")
        modules = self._qualifiers.get(qualifier) or [(IMPORT, qualifier)]
        return (MEMBER, modules[0] if len(modules) == 1 else (UNION, tuple(modules)), self.text(node.children[-1]))


def _name_of_definition(node: Node) -> Node | None:
    inner = node.child_by_field_name("constructor") if node.type == "data_constructor" else node
    if node.type == "function" and node.child_count and node.children[0].type == "infix":
        inner = node.children[0]
    if inner is None:
        return None
    names = operands(inner.child_by_field_name("names"))
    return inner.child_by_field_name("name") or inner.child_by_field_name("operator") or next(iter(names), None)


def _names_in(node: Node | None) -> list[Node]:
    found, todo = [], [node] if node else []
    while todo:
        one = todo.pop()
        if one.type in ("variable", "constructor", "operator", "name"):
            found.append(one)
        else:
            todo += reversed(one.named_children)
    return found


def _is_in_type(variable: Node) -> bool:
    node, parent = variable, variable.parent
    while parent and parent.type not in ("match", "declarations", "exp"):
        if parent.type == "signature":
            return parent.child_by_field_name("expression") != node
        node, parent = parent, parent.parent
    return parent is None or parent.type == "declarations"
