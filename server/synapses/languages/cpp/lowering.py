"""Lowers the declarations that C++ adds to C: namespaces, classes, templates and `using`."""

from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from synapses.extract.builder import EXTENDS, REFERENCES, Draft, FileInfo
from synapses.extract.expressions import instance
from synapses.extract.type_text import name_parts, path_expression
from synapses.extract.walker import child_of_type
from synapses.languages._c_family import forms
from synapses.languages._c_family.declarators import Declarator
from synapses.languages._c_family.decorations import free_cpp_keywords, spells_cpp
from synapses.languages._c_family.forms import CONST_METHOD, EXPLICIT_CONVERSION, SPECIALISATION, VIRTUAL
from synapses.languages._nominal.walker import either
from synapses.languages.cpp.expressions import CppExpressionWalker
from synapses.languages.cpp.grammar_gaps import parsable
from synapses.model.facts import AS_TYPE_OR_VALUE, EXTENSION, PRIVATE, PROTOTYPE, namespace_key
from synapses.model.forms import APPLY, NAME, TUPLE, TYPE_PARAMETER, Expr, Exprs
from synapses.model.graph import ABSTRACT, CONSTRUCTOR, EXPORTED, WRITE

_BASES = ("type_identifier", "template_type", "qualified_identifier")


class Lowering(CppExpressionWalker):
    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self.is_plain_c = file.path.endswith(".h") and not spells_cpp(self.preprocessed)
        if self.is_plain_c:
            free_cpp_keywords(self.preprocessed)
        self._template_parameters: Exprs = ()
        """Those of the declaration that comes next."""
        self._template_start: int | None = None
        self._extensions: dict[tuple[int, str], Draft] = {}
        self._is_hidden = False
        """Whether this is a nameless namespace."""
        self._is_public = True

    def text_to_parse(self) -> bytes:
        return parsable(super().text_to_parse())

    def linkage(self, specifiers: list[bytes]) -> int:
        if self.scope.namespace is not None:
            return (self._is_hidden and self.file_local) or super().linkage(specifiers)
        return super().linkage(specifiers) & ~(0 if self._is_public else EXPORTED)

    def start_of_declaration(self, node: Node) -> int:
        start, self._template_start = self._template_start, None
        return super().start_of_declaration(node) if start is None else start

    # Namespaces

    def on_namespace_definition(self, node: Node) -> Expr:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        outer, was_hidden = self.scope, self._is_hidden
        self._is_hidden |= name is None
        for part in (name.named_children or [name]) if name else ():
            for word in name_parts(self.text(part)):
                self._open_namespace(word.split()[-1], part, node)
        self.visit(body)
        self.scope, self._is_hidden = outer, was_hidden
        return None

    def _open_namespace(self, word: str, name: Node, node: Node) -> None:
        if node.children[0].type == "inline":
            self._use_namespace((NAME, word))
        # Not published by its name, as finding it would then load every file that opens it.
        draft = self.define("module", name, node, EXPORTED | PRIVATE, word)
        draft.namespace = f"{self.scope.namespace}.{word}" if self.scope.namespace else word
        draft.signature = f"namespace {word}"
        self.describe(draft, node.start_byte)
        self.publish(forms.opened_namespace_key(draft.namespace), draft)
        self.scope = draft

    def on_using_declaration(self, node: Node) -> Expr:
        target, name, _ = self.path(node.named_children[-1], as_type=True)
        if child_of_type(node, "namespace", "enum"):
            self._use_namespace(target)
        elif target:
            self.site(REFERENCES, target, name, AS_TYPE_OR_VALUE)
            # `using Base::Base` brings in constructors, and does not hide the type.
            if not self.text(node.named_children[-1]).endswith(f"{self.text(name)}::{self.text(name)}"):
                self._bind_name(self.name_text(name), target)
        return None

    def on_namespace_alias_definition(self, node: Node) -> Expr:
        name, *_, target = node.named_children
        self._bind_name(self.text(name), path_expression(name_parts(self.text(target))))
        return None

    def _use_namespace(self, target: Expr) -> None:
        draft = self.alias("*", target)
        if self.scope.namespace is not None and not self.file_local:
            self.publish(forms.directive_key(self.scope.namespace), draft)

    def _bind_name(self, name: str, target: Expr) -> None:
        draft = self.alias(name, target)
        if self.scope.namespace is not None and not self.file_local:
            self.publish(namespace_key(self.file.language.family, self.scope.namespace, name), draft)

    def on_alias_declaration(self, node: Node) -> Expr:
        draft = self.define_alias(node.named_children[0], node)
        draft.type_parameters = self._take_template_parameters()
        with self.inside(draft):
            draft.value = self.lower_type(node.child_by_field_name("type"))
        return None

    # Templates

    def on_template_declaration(self, node: Node) -> Expr:
        listed, *rest = node.named_children
        with self.inside(None):
            self.type_variables = self.type_variables.copy()
            self._template_parameters = tuple(map(self._template_parameter, listed.named_children))
            self._template_start = node.start_byte if self._template_start is None else self._template_start
            for child in rest:
                self.visit(child)
        self._template_parameters, self._template_start = (), None
        return None

    def _template_parameter(self, node: Node) -> Expr:
        """A default stands as the bound: it is what the parameter becomes when nothing is given for it."""
        if node.type == "template_template_parameter_declaration":
            node = node.named_children[-1]
        if "type_parameter" not in node.type:
            self.lower_type(node.child_by_field_name("type"))
            name = Declarator(node.child_by_field_name("declarator")).name
            self.locals[self.text(name) if name else ""] = None
            return (TYPE_PARAMETER, "", None)
        default = node.child_by_field_name("default_type")
        name = next((one for one in node.named_children if one != default), None)
        word = self.text(name) if name else ""
        self.type_variables[word] = (TYPE_PARAMETER, word, self.lower_type(default))
        return self.type_variables[word]

    def _take_template_parameters(self) -> Exprs:
        parameters, self._template_parameters = self._template_parameters, ()
        return parameters

    # Classes

    def owner_of(self, name: Node) -> tuple[Draft, Node]:
        """Each qualifier of `A::B::name` becomes an extension, inside that of the one before it."""
        outer = self.scope
        while name.type == "qualified_identifier" and (rest := name.child_by_field_name("name")):
            if qualifier := name.child_by_field_name("scope"):
                last, arguments = self.name_and_arguments(qualifier)
                if arguments and arguments == tuple(self._template_parameters):
                    self._template_parameters = ()
                self.scope = self._extension(self.text(last), arguments)
            name = rest
        parent, self.scope = self.scope, outer
        return parent, self.name_and_arguments(name)[0]

    def _extension(self, name: str, arguments: Exprs = ()) -> Draft:
        if (key := (self.scope.id, name)) not in self._extensions:
            target: Expr = (APPLY, (NAME, name), arguments) if arguments else (NAME, name)
            self._extensions[key] = self.extension(name, target, PRIVATE)
        return self._extensions[key]

    def fixture(self, name: str) -> Draft:
        return self._extension(name)

    def named_type(self, kind: str, name: Node, node: Node, body: Node) -> Draft:
        parameters = self._take_template_parameters()
        parent, last = self.owner_of(name)
        outer, self.scope = self.scope, parent
        draft = super().named_type(kind, last, node, body)
        self.scope, draft.type_parameters = outer, parameters
        if self._is_hidden and self.file_local and parent.namespace is not None:
            draft.flags = draft.flags & ~EXPORTED | PRIVATE
        while name.type == "qualified_identifier" and (inner := name.child_by_field_name("name")):
            name = inner
        if arguments := self.name_and_arguments(name)[1]:
            draft.flags |= SPECIALISATION
            draft.value = (TUPLE, tuple(map(instance, arguments)))
        return draft

    def lower_members(self, draft: Draft, node: Node, body: Node) -> None:
        if clause := child_of_type(node, "base_class_clause"):
            with self.inside(draft):
                bases = (self.lower_type(one, EXTENDS) for one in clause.named_children if one.type in _BASES)
                draft.bases = tuple(filter(None, bases))
        was_public, self._is_public = self._is_public, node.type != "class_specifier"
        super().lower_members(draft, node, body)
        self._is_public = was_public

    def on_access_specifier(self, node: Node) -> Expr:
        self._is_public = self.text(node) != "private"
        return None

    def on_friend_declaration(self, node: Node) -> Expr:
        """A friend with a body is a function of the namespace."""
        if function := child_of_type(node, "function_definition"):
            outer, was_public = self.scope, self._is_public
            while self.scope.namespace is None and self.scope.parent:
                self.scope = self.scope.parent
            self.visit(function)
            self.scope, self._is_public = outer, was_public
        elif named := child_of_type(node, *_BASES):
            self.lower_type(named)
        return None

    # Functions

    def function_declarator(self, node: Node | None) -> Declarator:
        declarator = Declarator(node)
        last = declarator.name
        while last and last.type == "qualified_identifier":
            last = last.child_by_field_name("name")
        if last and last.type == "operator_cast":
            conversion = Declarator(last.child_by_field_name("declarator"))
            conversion.name = declarator.name
            return conversion
        return declarator

    def lower_prototype(self, node: Node, declarator: Declarator) -> None:
        name = declarator.name
        is_typeless = name and name.type == "identifier" and not node.child_by_field_name("type")
        if name and is_typeless and self.text(name) != self.scope.name:
            self.read_node_as_text(node)  # a use of a macro
        else:
            super().lower_prototype(node, declarator)

    def new_function(self, node: Node, declarator: Declarator, flags: int) -> Draft:
        assert declarator.name and declarator.function
        parent, name = self.owner_of(declarator.name)
        word, specifiers = self.name_text(name), self.specifiers(node, declarator.name)
        is_member = parent.namespace is None and not self.in_block
        if is_member:
            flags |= CONSTRUCTOR * (word == parent.name) | EXPLICIT_CONVERSION * (b"explicit" in specifiers)
            after = {self.text(one) for one in declarator.function.named_children[1:] if one.type != "parameter_list"}
            flags |= CONST_METHOD * ("const" in after)
            flags |= VIRTUAL if b"virtual" in specifiers or after & {"override", "final"} else 0
            flags |= ABSTRACT * bool(
                node.child_by_field_name("default_value") or child_of_type(node, "pure_virtual_clause")
            )
        if declarator.name.type == "template_function" and flags & PROTOTYPE:
            flags |= SPECIALISATION
        draft = self.define("method" if is_member else "function", name, node, flags, word, parent)
        draft.type_parameters = self._take_template_parameters()
        if (parent.namespace and not flags & PRIVATE) or word.startswith("operator"):
            self.publish(forms.namespaced_function_key(word), draft)
        return draft

    @contextmanager
    def inside_function(self, draft: Draft) -> Iterator[None]:
        with self.inside(draft):
            if draft.parent and draft.parent.kind == EXTENSION:
                self.owner = draft.parent
            yield

    def result_type(self, node: Node, declarator: Declarator) -> Expr:
        assert declarator.function and declarator.name
        if self.scope.name.startswith("operator "):
            last = declarator.name
            while inner := last.child_by_field_name("name"):
                last = inner
            return self.result_of(self.lower_type(last.child_by_field_name("type")), declarator)
        type_node = node.child_by_field_name("type")
        if type_node and type_node.type == "placeholder_type_specifier":
            return self.trailing_result(declarator.function)
        return self.qualified(super().result_type(node, declarator), node, declarator)

    def lower_body(self, node: Node, draft: Draft) -> None:
        super().lower_body(node, draft)
        type_node = node.child_by_field_name("type")
        if not draft.value and type_node and type_node.type == "placeholder_type_specifier":
            draft.value = either(self.results) if self.results else None

    def on_field_initializer(self, node: Node) -> Expr:
        """`member(arguments)` or `Base(arguments)`, before a constructor's body."""
        target, *_, listed = node.named_children * 2
        expr, name, arguments = self.path(target, as_type=True)
        self.site(REFERENCES, expr, name, WRITE | AS_TYPE_OR_VALUE)
        self.imply_construction(forms.INITIALISED((APPLY, expr, arguments) if arguments else expr), name, listed)
        return None
