"""Lowers the declarations of C: functions, variables, fields and typedefs."""

import re
from contextlib import AbstractContextManager

from tree_sitter import Node

from synapses.extract.builder import IMPLEMENTS, REFERENCES, RETURNS, Draft, FileInfo
from synapses.languages._c_family import forms
from synapses.languages._c_family.declarators import Declarator
from synapses.languages._c_family.decorations import MacroHead
from synapses.languages._c_family.expressions import ExpressionWalker
from synapses.languages._c_family.preprocessing import Extent
from synapses.languages._c_family.type_syntax import TAG_KINDS, type_of
from synapses.languages._nominal.walker import holding
from synapses.model.facts import PRIVATE, PROTOTYPE, UNLISTED, VARIADIC
from synapses.model.forms import NAME, Expr
from synapses.model.graph import CALLABLE_KINDS, EXPORTED, STATIC, TEST

_FIRST_ARGUMENTS = re.compile(r'\(\s*(?:"([^"\n]+)"|(\w+)(?:\s*,\s*(\w+)\s*\))?)')
_STORAGE = re.compile(rb"\b(?:static|extern|const|constexpr|virtual|explicit)\b")


class DeclarationWalker(ExpressionWalker):
    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self._prototypes: dict[str, list[Draft]] = {}

    def specifiers(self, node: Node, declarator: Node) -> list[bytes]:
        return _STORAGE.findall(self.preprocessed.code, node.start_byte, declarator.start_byte)

    def linkage(self, specifiers: list[bytes]) -> int:
        if b"static" not in specifiers:
            return EXPORTED
        return EXPORTED | STATIC if self.scope.namespace is None else self.file_local or EXPORTED

    def base_type(self, node: Node, first_declarator: Declarator | None) -> Expr:
        """The type before the declarators."""
        type_node = node.child_by_field_name("type")
        self.tag_stand_in = first_declarator.name if first_declarator else None
        base = self.lower_type(type_node)
        self.tag_stand_in = None
        return base

    # Functions

    def on_function_definition(self, node: Node) -> Expr:
        field = node.child_by_field_name
        type_node, declarator_node = field("type"), field("declarator")
        if type_node and (head := self.decorations.heads.get(type_node.start_byte)):
            return self._function_from_macro(node, head)
        declarator = self.function_declarator(declarator_node)
        is_nested = self.scope.kind in CALLABLE_KINDS
        if not (declarator.function and declarator.name) or (is_nested and node.start_point[1]):
            # A macro that opens a block, such as a loop.
            body = field("body")
            head_text = Extent(node.start_byte, body.start_byte if body else node.end_byte)
            self.read_text(head_text, self.scope, frozenset(self.locals))
            return self.visit(body)
        outer = self.scope
        while self.scope.kind in CALLABLE_KINDS and self.scope.parent:
            self.scope = self.scope.parent  # the function above lacks its closing brace
        self.lower_function(node, declarator, 0)
        self.scope = outer
        return None

    def function_declarator(self, node: Node | None) -> Declarator:
        return Declarator(node)

    def lower_function(self, node: Node, declarator: Declarator, flags: int) -> None:
        assert declarator.function and declarator.name
        flags |= self.linkage(self.specifiers(node, declarator.name))
        draft = self.new_function(node, declarator, flags)
        body = node.child_by_field_name("body")
        draft.signature = self.header(node, body or node.children[-1])
        self.describe(draft, self.start_of_declaration(node))
        with self.inside_function(draft):
            draft.parameters = self.parameters_of(declarator.function)
            draft.value = self.returned = self.result_type(node, declarator)
            if not draft.flags & PROTOTYPE:
                self.functions.append((Extent(node.start_byte, node.end_byte), draft))
                self.lower_body(node, draft)
        self.link_to_prototypes(draft, declarator.name)

    def inside_function(self, draft: Draft) -> AbstractContextManager[None]:
        return self.inside(draft)

    def new_function(self, node: Node, declarator: Declarator, flags: int) -> Draft:
        assert declarator.name
        return self.define("function", declarator.name, node, flags)

    def result_type(self, node: Node, declarator: Declarator) -> Expr:
        return self.result_of(self.lower_type(node.child_by_field_name("type"), RETURNS), declarator)

    def lower_body(self, node: Node, draft: Draft) -> None:
        opened = self.open_block()
        for child in node.named_children:
            # A declaration before the body gives an old-style parameter its type.
            if child.type in ("compound_statement", "declaration", "try_statement", "field_initializer_list"):
                self.visit(child)
        self.close_block(opened)

    def link_to_prototypes(self, draft: Draft, name: Node) -> None:
        """A prototype has a node, if it is in a header that lacks the function itself."""
        if draft.flags & PROTOTYPE:
            if draft.kind == "function":
                self._prototypes.setdefault(draft.qualified_name, []).append(draft)
                draft.flags |= UNLISTED if self.file_local else 0
            return
        for prototype in self._prototypes.get(draft.qualified_name, ()):
            if self.is_plain_c or len(prototype.parameters) == len(draft.parameters):
                draft.summary = draft.summary or prototype.summary
                prototype.flags |= UNLISTED
                if prototype.flags & PRIVATE:
                    draft.flags = draft.flags & ~EXPORTED | PRIVATE
        if not draft.flags & PRIVATE and draft.parent and draft.parent.kind not in TAG_KINDS.values():
            self.site(IMPLEMENTS, forms.PROTOTYPES(draft.id), name, 0, draft)

    def _function_from_macro(self, node: Node, head: MacroHead) -> Expr:
        """`TEST(Suite, name) {...}` and the like. The first argument names the function."""
        macro, whole = self.text_of(head.name), Extent(node.start_byte, node.end_byte)
        found = _FIRST_ARGUMENTS.match(self.text_of(head.arguments))
        is_test = "TEST" in macro or macro == "SCENARIO"
        group = 3 if found and found[3] and is_test else 1 if found and found[1] else 2
        name, at = macro, head.name
        if found:
            name, at = found[group], Extent(*(head.arguments.start + offset for offset in found.span(group)))
        parent = self.fixture(found[2]) if found and group == 3 else self.scope
        pattern = self.function_names.get(macro)
        flags = self.linkage(self.specifiers(node, node.child_by_field_name("type") or node)) | TEST * is_test
        kind = "function" if parent is self.scope else "method"
        draft = self.define_in_text(kind, (pattern or "{}").format(name), at, whole, flags, parent)
        draft.value = None if pattern else forms.MADE_BY(macro)
        draft.parameters = (("...", None, VARIADIC),)
        self.sites.append((REFERENCES, (NAME, macro), draft.id, self.place_of(head.name)))
        self.functions.append((whole, draft))
        with self.inside_function(draft):
            self.locals.update(dict.fromkeys(re.findall(r",\s*(\w+)", self.text_of(head.arguments))))
            self.lower_body(node, draft)
        return None

    def fixture(self, name: str) -> Draft:
        """The scope of a test in the suite of that name."""
        return self.scope

    # Variables, fields and typedefs

    def on_declaration(self, node: Node) -> Expr:
        declarators = [self.function_declarator(one) for one in node.children_by_field_name("declarator")]
        if self.in_block:
            return self._declare_locals(node, declarators)
        if len(declarators) == 1 and declarators[0].function:
            self.lower_prototype(node, declarators[0])
            return None
        type_node = node.child_by_field_name("type")
        defines_type = type_node and type_node.child_by_field_name("body")
        base = self.base_type(node, declarators[0] if declarators else None) if defines_type else None
        for declarator in declarators:
            if declarator.function:
                self.lower_prototype(node, declarator)
            elif declarator.name:
                draft = self._new_variable(node, declarator, declarator.name)
                outer, self.scope = self.scope, draft
                self._describe_variable(draft, node, base if defines_type else self.lower_type(type_node), declarator)
                self.scope = outer
        return None

    on_field_declaration = on_declaration

    def lower_prototype(self, node: Node, declarator: Declarator) -> None:
        if declarator.name:
            self.lower_function(node, declarator, PROTOTYPE)

    def _declare_locals(self, node: Node, declarators: list[Declarator]) -> Expr:
        base, is_extern = self.base_type(node, None), self.source.startswith(b"extern", node.start_byte)
        for declarator in declarators if not is_extern else ():
            self.declare_variable(node, base, declarator)
        return None

    def declare_variable(self, node: Node, base: Expr, declarator: Declarator) -> Expr:
        """A local one."""
        if declarator.function:
            return None
        declared = self.declared(base, declarator)
        if declarator.name and declarator.value and (name := self.text(declarator.name)) not in self.locals:
            self.locals[name] = declared  # as in `struct job *job = malloc(sizeof *job)`
            self.locals[name] = held = holding(declared, self.visit_expecting(declarator.value, declared))
            return held
        return self.declare_local(declarator.name, declared, self.visit_expecting(declarator.value, declared))

    def _new_variable(self, node: Node, declarator: Declarator, name: Node) -> Draft:
        specifiers = self.specifiers(node, name)
        parent, name = self.owner_of(name)
        is_constant = b"constexpr" in specifiers or (b"const" in specifiers and not declarator.pointers)
        kind = "field" if parent.namespace is None else "constant" if is_constant else "variable"
        if b"extern" in specifiers and not declarator.value:
            return self.declare(kind, self.text(name), PROTOTYPE | self.file_local, parent)
        draft = self.define(kind, name, node, self.linkage(specifiers), parent=parent)
        draft.signature = self.header(node)
        self.describe(draft, node.start_byte)
        return draft

    def owner_of(self, name: Node) -> tuple[Draft, Node]:
        """The scope that a declared name belongs to, and its last part."""
        return self.scope, name

    def _describe_variable(self, draft: Draft, node: Node, base: Expr, declarator: Declarator) -> None:
        declared = self.declared(base, declarator)
        declarator.value = declarator.value or node.child_by_field_name("default_value")
        value = self.initialise(node, base, declarator, declared)
        draft.value = declared or value

    def initialise(self, node: Node, base: Expr, declarator: Declarator, declared: Expr) -> Expr:
        return self.visit_expecting(declarator.value, declared)

    def on_type_definition(self, node: Node) -> Expr:
        declarators = [Declarator(one) for one in node.children_by_field_name("declarator")]
        type_node = node.child_by_field_name("type")
        is_tag = type_node and type_node.type in TAG_KINDS
        tag = type_node.child_by_field_name("name") if type_node and is_tag else None
        base = self.base_type(node, declarators[0] if declarators else None) if is_tag else None
        for declarator in declarators:
            if not (name := declarator.name):
                continue
            is_the_tag = self.text(tag) == self.text(name) if tag else is_tag and declarator is declarators[0]
            if not is_the_tag:
                draft = self.define_alias(name, node)
                outer, self.scope = self.scope, draft
                draft.value = type_of(self.declared(base if is_tag else self.lower_type(type_node), declarator))
                self.scope = outer
        return None

    def define_alias(self, name: Node, node: Node) -> Draft:
        draft = self.define(
            "type", name, node, EXPORTED if self.scope.namespace is None else self.file_local or EXPORTED
        )
        draft.signature = self.header(node)
        self.describe(draft, node.start_byte)
        return draft
