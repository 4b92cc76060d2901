"""Lowers types, and the structs, unions and enums that a type may define on the spot."""

from functools import cache

from tree_sitter import Node

from synapses.extract.builder import REFERENCES, Draft, FileInfo
from synapses.extract.expressions import instance
from synapses.languages._c_family.declarators import Declarator
from synapses.languages._c_family.macros import MacroWalker
from synapses.languages._nominal.walker import INT
from synapses.model.facts import OPTIONAL, RECORD, VARIADIC, Parameter, namespace_key
from synapses.model.forms import DEFINITION, FUNCTION_TYPE, INSTANCE, LIBRARY, TYPE_OF, Expr
from synapses.model.graph import EXPORTED, TYPE_KINDS

TAG_KINDS = {
    "struct_specifier": "struct",
    "union_specifier": "struct",
    "class_specifier": "class",
    "enum_specifier": "enum",
}
_STANDARD_NAMES = {
    "int8_t": "char",
    "int16_t": "short",
    "int32_t": "int",
    "int64_t": "long",
    "_Bool": "bool",
    "uint8_t": "unsigned char",
    "uint16_t": "unsigned short",
    "uint32_t": "unsigned",
    "uint64_t": "unsigned long",
    "size_t": "unsigned long",
    "uintptr_t": "unsigned long",
    "ssize_t": "long",
    "ptrdiff_t": "long",
    "intptr_t": "long",
    "nullptr_t": "null",
}


class TypeWalker(MacroWalker):
    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self.in_block = False
        """Whether declarations are local."""
        self.is_plain_c = True
        """Whether a struct inside a struct belongs to the file."""
        self.tag_stand_in: Node | None = None
        """The name that the declaration being read gives to a struct or an enum which has none."""

    def lower_type(self, node: Node | None, kind: int = REFERENCES) -> Expr:
        if node is None:
            return None
        form = node.type
        if form == "type_identifier":
            return self.type_name(node, kind)
        if form == "primitive_type" or form == "sized_type_specifier":
            return _primitive(bytes(self.preprocessed.code[node.start_byte : node.end_byte]))
        if form in TAG_KINDS:
            name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
            return self.define_tag(node, name, body) if body else self.lower_type(name, kind)
        if form == "type_descriptor":
            base = self.lower_type(node.child_by_field_name("type"), kind)
            declarator = node.child_by_field_name("declarator")
            if declarator is None:
                return base
            read = Declarator(declarator)
            return type_of(self.qualified(self.declared(base, read), node, read))
        return self.lower_other_type(node, kind)

    def lower_other_type(self, node: Node, kind: int) -> Expr:
        self.visit_children(node)
        return None

    def pointer_to(self, value: Expr) -> Expr:
        return value

    def declared(self, base: Expr, declarator: Declarator) -> Expr:
        """A value of what the declarator declares."""
        value = self.result_of(base, declarator)
        if function := declarator.function or declarator.pointed_function:
            outer, self.locals = self.locals, self.locals.copy()
            parameters = tuple([type_of(one) for _, one, _ in self.parameters_of(function)])
            self.locals = outer
            return (INSTANCE, (FUNCTION_TYPE, parameters, type_of(value)))
        return value

    def result_of(self, base: Expr, declarator: Declarator) -> Expr:
        for size in declarator.sizes:
            self.visit(size)
        value = instance(base)
        for _ in range(declarator.pointers):
            value = self.pointer_to(value)
        return value

    def qualified(self, value: Expr, declaration: Node, declarator: Declarator) -> Expr:
        """The value with what C++ needs to know of `const` and `&&`."""
        return value

    def parameters_of(self, function: Node) -> tuple[Parameter, ...]:
        """Also makes each a local variable."""
        found: list[Parameter] = []
        listed = function.child_by_field_name("parameters")
        for node in listed.named_children if listed else ():
            form = node.type
            if form.endswith("parameter_declaration"):
                field = node.child_by_field_name
                declarator, base = Declarator(field("declarator")), self.lower_type(field("type"))
                if base is _VOID and not (declarator.name or declarator.pointers or declarator.pointed_function):
                    continue
                value = self.qualified(self.declared(base, declarator), node, declarator)
                flags = VARIADIC if declarator.is_variadic else 0
                if form == "optional_parameter_declaration":
                    self.visit(field("default_value"))
                    flags = OPTIONAL
                name = self.text(declarator.name) if declarator.name else ""
            elif form == "identifier":
                name, value, flags = self.text(node), None, 0
            else:
                continue
            self.locals[name] = value
            found.append((name, value, flags))
        ends_open = listed and self.preprocessed.code[listed.start_byte : listed.end_byte - 1].rstrip().endswith(b"...")
        if ends_open and not any(flags & VARIADIC for _, _, flags in found):
            found.append(("...", None, VARIADIC))
        return tuple(found)

    def define_tag(self, node: Node, name: Node | None, body: Node) -> Expr:
        stand_in, self.tag_stand_in = self.tag_stand_in, None
        kind = TAG_KINDS[node.type]
        if name is None and stand_in and stand_in.type in ("type_identifier", "primitive_type"):
            name = stand_in
        if name:
            draft = self.named_type(kind, name, node, body)
        elif kind == "enum":
            self._enumerators(body, self.scope, is_scoped=True)
            return type_of(INT)
        elif stand_in is None and (self.scope.kind in TYPE_KINDS or self.scope.kind == RECORD):
            self.visit_children(body)  # its members are those of the struct around it
            return None
        else:
            draft = self.declare(RECORD, self.text(stand_in) if stand_in else "")
        if kind == "enum":
            is_scoped = any(child.type in ("class", "struct") for child in node.children[:2])
            self._enumerators(body, draft, is_scoped)
        else:
            self.lower_members(draft, node, body)
        return (DEFINITION, draft.id)

    def named_type(self, kind: str, name: Node, node: Node, body: Node) -> Draft:
        parent = self.scope
        while self.is_plain_c and parent.parent and (parent.kind in TYPE_KINDS or parent.kind == RECORD):
            parent = parent.parent
        draft = self.define(kind, name, node, EXPORTED, parent=parent)
        draft.signature = self.header(node, body)
        self.describe(draft, self.start_of_declaration(node))
        return draft

    def start_of_declaration(self, node: Node) -> int:
        start = node.start_byte
        return start - len(b"typedef ") if self.source.endswith(b"typedef ", 0, start) else start

    def lower_members(self, draft: Draft, node: Node, body: Node) -> None:
        in_block, self.in_block = self.in_block, False
        with self.inside(draft, is_type=True):
            self.visit_children(body)
        self.in_block = in_block

    def _enumerators(self, body: Node, parent: Draft, is_scoped: bool) -> None:
        """Unless the enum is scoped, the scope around it has them too."""
        if parent is self.scope and self.is_plain_c and not self.in_block:
            parent = self.root
        around = parent.parent
        for node in body.named_children:
            if (name := node.child_by_field_name("name")) is None:
                continue
            variant = self.define(
                "variant", name, node, self.file_local * (parent.kind != "enum") or EXPORTED, "", parent
            )
            variant.signature = self.header(node)
            self.describe(variant, node.start_byte)
            if parent.kind != "enum":
                variant.value = INT
            elif around and not is_scoped:
                if around.namespace is None or self.file_local:
                    self.declare("alias", variant.name, 0, around).value = (DEFINITION, variant.id)
                else:
                    self.publish(namespace_key(self.file.language.family, around.namespace, variant.name), variant)
            outer, self.scope = self.scope, variant
            self.visit(node.child_by_field_name("value"))
            self.scope = outer


def type_of(value: Expr) -> Expr:
    return value and (value[1] if value[0] == INSTANCE else (TYPE_OF, value))


@cache
def _primitive(spelling: bytes) -> Expr:
    words = [word for word in spelling.decode(errors="replace").split() if word not in ("signed", "int", "const")]
    name = " ".join(sorted(words, key=lambda word: word != "unsigned")) or "int"
    return (TYPE_OF, (LIBRARY, _STANDARD_NAMES.get(name, name)))


_VOID = _primitive(b"void")
