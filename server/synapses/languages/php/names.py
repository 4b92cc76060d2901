"""PHP's namespaces, imports and types."""

from tree_sitter import Node

from synapses.extract.builder import IMPORTS, REFERENCES, FileInfo
from synapses.extract.expressions import combined, instance
from synapses.extract.walker import Locals, child_of_type, operands
from synapses.languages._scripts.walker import ScriptWalker
from synapses.languages.php import forms
from synapses.languages.php.doc_types import DocType, Tag, tags_in
from synapses.model.facts import EXPORT_ONLY, PRIVATE
from synapses.model.forms import DEFINITION, IMPORT, INTERSECTION, NAME, SCOPED, SELF, TYPE_OF, UNION, Expr
from synapses.model.graph import EXPORTED

NAMES = ("name", "qualified_name", "relative_name", "relative_scope")
_OWN_TYPES = frozenset({"self", "static", "parent", "$this"})


class Names(ScriptWalker):
    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        # The standard library stays out of the global namespace, so that a project's own classes come first.
        self.root.namespace = None if file.path.startswith("\0") else ""
        self.namespace = ""
        self.parent_class: Expr = None
        self.last_trait: Expr = None
        """The trait after which `parent::` starts to look."""
        self.type_variables: Locals = {}
        self._imported: set[str] = set()

    def on_namespace_definition(self, node: Node) -> Expr:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        is_first = not self.namespace
        self.namespace, self._imported = self.text(name).replace("\\", ".") if name else "", set()
        if name and body:
            # Many files can open one namespace, so look-up must not find this block.
            self.scope = self.define("module", name, node, EXPORTED | EXPORT_ONLY | PRIVATE, self.namespace)
            self.scope.signature = self.header(node, body)
            self.document(self.scope, node)
        elif not is_first:
            self.scope = self.declare("module", "", PRIVATE, self.root)
        if self.scope.id or self.root.namespace is not None:
            self.scope.namespace = self.namespace
        if body:
            self.visit(body)
            self.scope = self.root
        return None

    def on_namespace_use_declaration(self, node: Node) -> Expr:
        prefix = child_of_type(node, "namespace_name")
        for clause in operands(node.child_by_field_name("body") or node):
            if clause.type == "namespace_use_clause":
                path, alias = clause.named_children[0], clause.child_by_field_name("alias")
                written = f"{self.text(prefix)}\\{self.text(path)}" if prefix else self.text(path)
                target = self.named("\\" + written.lstrip("\\"))
                self.site(IMPORTS, target, path)
                bound = self.text(alias) if alias else written.rpartition("\\")[2]
                self.alias(bound, target)
                self._imported.add(bound)
        return None

    def named(self, written: str) -> Expr:
        """A class, a function or a constant, by its name as code writes it."""
        if "\\" not in written:
            if written in _OWN_TYPES:
                return self._own_type(written)
            return self.type_variables.get(written) or (NAME, written)
        first, *between, last = written.split("\\")
        if first in self._imported:
            expr: Expr = (NAME, first)
            for part in between:
                expr = (SCOPED, expr, part)
            return (SCOPED, expr, last)
        start = [self.namespace, first] if first and first != "namespace" else [first and self.namespace]
        return (SCOPED, (IMPORT, forms.IN_NAMESPACE + ".".join(filter(None, (*start, *between)))), last)

    def class_named(self, node: Node, kind: int = REFERENCES) -> Expr:
        written = self.text(node)
        expr = self.named(written)
        return expr if written in _OWN_TYPES and kind == REFERENCES else self.use_type(expr, last_part(node), kind)

    def lower_type(self, node: Node | None, kind: int = REFERENCES) -> Expr:
        """The classes that a declared type names. Scalars and arrays say nothing of use here."""
        if node is None or node.type in ("primitive_type", "bottom_type"):
            return None
        if node.type in NAMES:
            return self.class_named(node, kind)
        parts = tuple(filter(None, [self.lower_type(part, kind) for part in operands(node)]))
        return combined(INTERSECTION if node.type == "intersection_type" else UNION, parts)

    def doc_tags(self, node: Node) -> list[Tag]:
        """Those of the doc comment just before the node."""
        end = self.source.rfind(b"*/", max(node.start_byte - 40, 0), node.start_byte)
        if end < 0 or self.source[end + 2 : node.start_byte].strip():
            return []
        comment = self.source[self.source.rfind(b"/*", 0, end) : end]
        return list(tags_in(comment.decode(errors="replace"))) if b"@" in comment else []

    def documented(self, text: str) -> tuple[Expr, str]:
        """A value of the type that a tag starts with, and the variable that the tag is about."""
        if text.startswith("$") and not text.startswith("$this"):
            name, _, rest = text.partition(" ")
            return instance(DocType(rest, self.named).alternatives()), name[1:]
        reader = DocType(text, self.named)
        return instance(reader.alternatives()), reader.variable()

    def _own_type(self, word: str) -> Expr:
        if not self.owner.id:
            return None
        if word == "parent":
            return self.parent_class
        is_exact = word == "self" and self.owner.kind != "trait" and not self.owner.type_parameters
        return (DEFINITION, self.owner.id) if is_exact else (TYPE_OF, (SELF, self.owner.id))


def last_part(name: Node) -> Node:
    return name.children[-1] if name.type in ("qualified_name", "relative_name") else name
