"""Gives JavaScript the types that its JSDoc comments state."""

import re

from tree_sitter import Node

from synapses.extract.builder import FileInfo
from synapses.extract.expressions import instance
from synapses.languages.typescript.doc_tags import Tag, comment_before, tags_of
from synapses.languages.typescript.doc_types import DocType, Fields, named_type
from synapses.languages.typescript.types import ARRAY, TypeLowering
from synapses.model.forms import APPLY, DEFINITION, FUNCTION_TYPE, IMPORT, MEMBER, TYPE_OF, TYPE_PARAMETER, Expr
from synapses.model.graph import EXPORTED

# A comment before one of these describes the function or class that is its last part.
_HOLDERS = frozenset(
    {
        "variable_declarator",
        "lexical_declaration",
        "variable_declaration",
        "export_statement",
        "assignment_expression",
        "pair",
        "public_field_definition",
        "return_statement",
    }
)
_DECLARING = re.compile(rb"@(?:typedef|callback|import)\b")
_IMPORT = re.compile(r"""@import\s+([^'"@]+?)\s+from\s+['"]([^'"]+)""")
_IMPORTED = re.compile(r"([{}])|([\w$]+|\*(?=\s+as\b))(?:\s+as\s+([\w$]+))?")


class DocLowering(TypeLowering):
    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self.reads_docs = file.language.name == "javascript" and b"/**" in file.source

    def on_comment(self, node: Node) -> Expr:
        if self.reads_docs and _DECLARING.search(self.source, node.start_byte, node.end_byte):
            outer = self.enter(self.root)
            self._imports(self.text(node))
            self._declare_types(tags_of(self.source[node.start_byte : node.end_byte]))
            self.leave(outer)
        return None

    def tags(self, node: Node) -> list[Tag]:
        """Those of a function or a class, whose comment may stand before the statement that it is part of."""
        holder: Node | None = node if self.reads_docs else None
        while holder:
            if comment := comment_before(self.source, holder.start_byte):
                return [] if _DECLARING.search(comment) else tags_of(comment)
            holder = holder.parent
            holder = holder if holder and holder.type in _HOLDERS else None
        return []

    def stated_value(self, node: Node) -> Expr:
        """A value of the `@type` that stands just before the node."""
        comment = comment_before(self.source, node.start_byte) if self.reads_docs else b""
        return instance(self.tagged(tags_of(comment), "type")) if b"@type" in comment else None

    def tagged(self, tags: list[Tag], kind: str) -> Expr:
        return next((self.doc_type(tag.type) for tag in tags if tag.kind == kind), None)

    def doc_type(self, text: str) -> Expr:
        if text.isidentifier():
            return named_type(text, self.locals)
        return DocType(text, self.locals, self._record_of).read()

    def templates(self, tags: list[Tag]) -> tuple[Expr, ...]:
        """Declares the type parameters. Call it between `enter` and `leave`."""
        declared: dict[str, Expr] = {}
        for tag in tags:
            for name in tag.name.replace(",", " ").split() if tag.kind == "template" else ():
                declared[name] = self.locals[f":{name}"] = (TYPE_PARAMETER, name, self.doc_type(tag.type))
        return tuple(declared.values())

    def stated_parameters(self, tags: list[Tag]) -> dict[str, Expr]:
        """The type of each, in order. Of several overloads, the last says what the body gets."""
        last = max((i for i, tag in enumerate(tags) if tag.kind == "overload"), default=0)
        return dict(self._nested([tag for tag in tags[last:] if tag.kind == "param"]))

    def _nested(self, tags: list[Tag], prefix: str = "") -> list[tuple[str, Expr]]:
        """Tags named `options.size` make a record of `options`."""
        found = []
        for tag in {tag.name: tag for tag in tags}.values():
            name = tag.name.removeprefix(prefix).partition(",")[0].rstrip(".")
            if tag.name.startswith(prefix) and name and "." not in name:
                inner = self._nested(tags, f"{prefix}{name}.") if tag.type.lower().rstrip("=") == "object" else None
                stated = self._record_of(inner) if inner else self.doc_type(tag.type)
                found.append((name, (APPLY, ARRAY, (stated,)) if tag.type.startswith("...") else stated))
        return found

    def _record_of(self, fields: Fields) -> Expr:
        known = [(name, stated) for name, stated in fields if stated]
        if not known:
            return None
        record = self.record()
        for name, stated in known:
            self.declare("field", name, parent=record).value = instance(stated)
        return (DEFINITION, record.id)

    def _declare_types(self, tags: list[Tag]) -> None:
        parameters = self.templates(tags)
        starts = [i for i, tag in enumerate(tags) if tag.kind in ("typedef", "callback") and tag.name]
        for start, end in zip(starts, [*starts[1:], len(tags)], strict=False):
            head, own = tags[start], tags[start + 1 : end]
            draft = self.declare("type", head.name, EXPORTED)
            draft.type_parameters = parameters
            if head.kind == "callback":
                draft.value = (FUNCTION_TYPE, tuple(self.stated_parameters(own).values()), self.tagged(own, "returns"))
            else:
                fields = self._nested([tag for tag in own if tag.kind == "property"])
                draft.value = self._record_of(fields) or self.doc_type(head.type) or self.tagged(own, "type")
            # With no value, it would count as a type that has no members.
            draft.value = draft.value or (TYPE_OF, None)

    def _imports(self, comment: str) -> None:
        for clause, specifier in _IMPORT.findall(comment):
            module, in_braces = (IMPORT, specifier), False
            for brace, name, as_name in _IMPORTED.findall(clause):
                if brace:
                    in_braces = brace == "{"
                else:
                    target = module if name == "*" else (MEMBER, module, name if in_braces else "default")
                    self.alias(as_name or name, target)
