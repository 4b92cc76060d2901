"""Perl declares bases, exports and accessors with ordinary lists of words. This reads them, and its calls."""

import re

from tree_sitter import Node

from synapses.extract.builder import CALLS, EXTENDS, IMPLEMENTS, IMPORTS, REFERENCES, FileInfo
from synapses.extract.query_expressions import Captures
from synapses.extract.walker import operands
from synapses.languages._whole_names.lowering import WholeNameLowering
from synapses.languages.perl.keys import UsedPackages, export_key, package_key
from synapses.model.facts import AS_TYPE
from synapses.model.forms import CALL, IMPORT, MEMBER, NAME, NEW, TYPE_OF, Expr
from synapses.model.graph import CONSTRUCTOR, DEFERRED, EXPORTED

_WORD = re.compile(r"(?<![\w:$@%-])(?!q[qw]?\b)[A-Za-z_]\w*(?:::\w+)*")
_OBJECT_ORIENTED = re.compile(rb"\$(?:self|class|this|proto)\b|shift->|\b(?:bless|parent|base|extends|ISA|method)\b")
_RECEIVERS = ("$self", "$this")
_CLASSES = ("$class", "$proto", "__PACKAGE__")


class Lowering(WholeNameLowering):
    AROUND_NAMES = "&'\" "

    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self._has_objects = bool(_OBJECT_ORIENTED.search(self.source))
        self.data: UsedPackages = UsedPackages(())
        """The packages whose default exports the file takes."""

    def _definition(self, node: Node, kind: str, captures: Captures) -> None:
        name = node.child_by_field_name("name")
        if not name:
            return None
        text, body = self.name_of(name), next((child for child in node.children if child.type == "block"), None)
        if kind == "function":
            owner = self.enclosing_type()
            flags = EXPORTED * (text[:1] != "_") | CONSTRUCTOR * bool(owner and text == "new")
            described = {"name": name, **({"body": body} if body else {})}
            kind = "method" if owner and self._has_objects else kind
            return self._open(
                self._new_definition(kind, text, node, described, flags, owner or self.root), node.end_byte
            )
        last = node
        while not body and last.next_named_sibling and not _starts_package(last.next_named_sibling):
            last = last.next_named_sibling
        if text == "main":
            return self._open(self.root, last.end_byte)
        draft = self._new_definition(kind, text, node, {"name": name}, EXPORTED, self.root)
        draft.span = (*draft.span[:3], min(last.end_point[0] + 1, self.root.span[3]))
        self.publish(package_key(text), draft)
        self._open(draft, last.end_byte)
        attributes = node.child_by_field_name("attributes")
        for attribute in operands(attributes):
            if self.text(attribute).startswith("isa"):
                self._derive(attribute.child_by_field_name("value"))
        return None

    def _import(self, node: Node, variant: str, captures: Captures) -> None:
        path = node.child_by_field_name("module") or node.named_child(0)
        if not path or (path.type not in ("package", "bareword") and not self.name_of(path).endswith((".pl", ".pm"))):
            return
        name, listed = self.name_of(path), operands(node)[-1]
        listed_words = self._words(listed) if listed != path and listed.type != "version" else []
        if name in ("parent", "base", "Mojo::Base"):
            for base in self._derive(listed) if listed_words else ():
                self.site(IMPORTS, (IMPORT, base), listed)
        elif name == "constant":
            self._define_words("constant", listed)
        elif not name.islower() or "." in name or "::" in name:
            self.site(IMPORTS, (IMPORT, name), path, DEFERRED * (self.scope.kind in ("function", "method")))
            if path.type not in ("package", "bareword"):
                self.alias("*", (IMPORT, name))
            elif not listed_words and node.type == "use_statement":
                self.data = UsedPackages((*self.data.names, name))
            for word in listed_words:
                self.alias(word, (MEMBER, (IMPORT, name), word))

    def _words(self, node: Node | None) -> list[str]:
        return _WORD.findall(self.text(node)) if node else []

    def _derive(self, listed: Node | None, edge: int = EXTENDS) -> list[str]:
        owner, bases = self.enclosing_type(), self._words(listed)
        for base in bases:
            if owner and listed:
                owner.bases += ((IMPORT, base),)
                self.site(edge, owner.bases[-1], listed, AS_TYPE, owner)
        return bases

    def _define_words(self, kind: str, listed: Node) -> None:
        """Defines the first word of a list, each word of an array, or each key of a hash."""
        while listed.type == "list_expression" and (first := listed.named_child(0)):
            listed = first
        keys = re.findall(r"(\w+)\s*=>", self.text(listed)) if listed.type == "anonymous_hash_expression" else None
        for word in self._words(listed) if keys is None else keys:
            draft = self.define(kind, listed, listed, EXPORTED, word, self.enclosing_type() or self.root)
            draft.signature = self.header(listed.parent or listed)

    def _local(self, node: Node, variant: str, captures: Captures) -> None:
        left = node.child_by_field_name("left") or node.child_by_field_name("variable") or node.named_child(0)
        right, owner = node.child_by_field_name("right"), self.enclosing_type()
        if not left:
            return
        names = operands(left) if left.type == "variable_declaration" else [left]
        text = self.text(names[0]) if len(names) == 1 else ""
        if text == "@ISA":
            self._derive(right)
        elif text == "@EXPORT" and owner:
            for word in self._words(right):
                self.publish(export_key(word), owner)
        else:
            value = self.expression(right) if text else None
            self.locals.update((self.text(name), value) for name in names if name.type == "scalar")

    def _reference(self, node: Node, variant: str, captures: Captures) -> None:
        if (name := node.named_child(0)) and name.type == "function":
            self.site(REFERENCES, self._named(name), name)

    def _call(self, node: Node, variant: str, captures: Captures) -> None:
        name = node.child_by_field_name("method") or node.child_by_field_name("function") or node
        text, arguments = self.name_of(name), node.children_by_field_name("arguments")
        if node.type == "bareword":
            if node.parent and node.parent.type in ("expression_statement", "return_expression"):
                self.site(CALLS, self.expression(node), node)
        elif name.type == "function" and text in ("extends", "with") and self.scope.kind == "class":
            for argument in arguments:
                self._derive(argument, EXTENDS if text == "extends" else IMPLEMENTS)
        elif name.type == "function" and text == "has" and self.scope.kind == "class" and arguments:
            self._define_words("method", arguments[0])
        elif (name.type != "function" or text not in self.table.builtins or self.text(name)[:1] == "&") and (
            call := self.expression(node)
        ):
            self.site(CALLS, call, name)

    def _call_of(self, node: Node, role: str, captures: Captures) -> Expr:
        method, invocant = node.child_by_field_name("method"), node.child_by_field_name("invocant")
        listed = node.children_by_field_name("arguments")
        listed = operands(listed[0]) if len(listed) == 1 and listed[0].type == "list_expression" else listed
        arguments = tuple([self.expression(argument) for argument in listed if argument.is_named])
        if not method or not invocant:
            return (CALL, self._named(node.child_by_field_name("function") or node), arguments, None, ())
        name = self.name_of(method)
        is_class = invocant.type in ("bareword", "string_literal")
        receiver = (IMPORT, self.name_of(invocant)) if is_class else self.expression(invocant)
        if name.startswith("SUPER::"):
            receiver, name = self._super(), name.removeprefix("SUPER::")
        elif name == "new" and (is_class or self.text(invocant) in _CLASSES):
            return (NEW, receiver, arguments, None, ())
        return (CALL, None if name.startswith("$") else (MEMBER, receiver, name), arguments, None, ())

    def _build(self, node: Node) -> Expr:
        if node.type in ("scalar", "func0op_call_expression"):
            text, receiver = self.text(node), self._self()
            if receiver and text in (*_RECEIVERS, *_CLASSES):
                return receiver if text in _RECEIVERS else (TYPE_OF, receiver)
            return self.locals.get(text)
        return super()._build(node) if node.id in self.forms else None

    def _named(self, node: Node) -> Expr:
        package, _, name = self.name_of(node).rpartition("::")
        return None if "$" in name else (MEMBER, (IMPORT, package), name) if package else (NAME, name)


def _starts_package(node: Node) -> bool:
    return node.type in ("package_statement", "class_statement") and node.children[-1].type != "block"
