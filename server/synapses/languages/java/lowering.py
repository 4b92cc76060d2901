"""Lowers Java's imports and declarations."""

import re

from tree_sitter import Node

from synapses.extract.builder import EXTENDS, IMPORTS, RETURNS, Draft, FactBuilder
from synapses.extract.expressions import instance
from synapses.extract.walker import child_of_type, operands
from synapses.languages._nominal import forms
from synapses.languages._nominal.flags import DECONSTRUCT, SEALED
from synapses.languages._nominal.walker import array_of, constructed, standard_type
from synapses.languages.java.expressions import ExpressionLowering
from synapses.languages.java.lombok import declare_generated_members
from synapses.model.facts import PRIVATE, RECORD, VARIADIC, Parameter
from synapses.model.forms import DEFINITION, IMPORT, MEMBER, NEW, Expr
from synapses.model.graph import ABSTRACT, CONSTRUCTOR, EXPORTED, STATIC, TEST

_TYPE_KINDS = {
    "class_declaration": "class",
    "record_declaration": "class",
    "interface_declaration": "interface",
    "annotation_type_declaration": "interface",
    "enum_declaration": "enum",
}
_MODIFIER_FLAGS = {
    "public": EXPORTED,
    "protected": EXPORTED,
    "private": PRIVATE,
    "static": STATIC,
    "abstract": ABSTRACT,
    "final": SEALED,
}
TEST_ANNOTATIONS = frozenset({"Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate", "Theory"})
_JAVADOC_MARKUP = re.compile(r"\{@\w+\s+#?([^}]*)\}?|</?\w+[^>]*>|\{@inheritDoc\}")


class Lowering(ExpressionLowering):
    _uses_lombok = False

    def lower(self, root: Node) -> None:
        self.root.namespace = None if self.file.path.startswith("\0") else ""
        self.visit_children(root)

    def on_package_declaration(self, node: Node) -> Expr:
        self.root.namespace = "".join(self.text(operands(node)[-1]).split())
        return None

    def on_module_declaration(self, node: Node) -> Expr:
        return None

    def on_import_declaration(self, node: Node) -> Expr:
        parts = operands(node)
        if not parts:
            return None
        names, is_wildcard = "".join(self.text(parts[0]).split()).split("."), parts[-1].type == "asterisk"
        self._uses_lombok |= names[0] == "lombok"
        # The package ends at the latest where the syntax needs a type.
        longest = len(names) - (not is_wildcard) - (child_of_type(node, "static") is not None)
        import_dotted_name(self, names, longest, "*" if is_wildcard else names[-1], parts[0])
        return None

    def visit_type_declaration(self, node: Node) -> Expr:
        field = node.child_by_field_name
        name_node, body = field("name"), field("body")
        if name_node is None or body is None:
            return self.visit_children(node)
        draft, annotations = self._define(_TYPE_KINDS[node.type], name_node, node, body)
        draft.flags &= ~PRIVATE
        with self.inside(draft, is_type=True):
            self._type_parameters(draft, field("type_parameters"))
            self._visit_all(annotations)
            bases = [standard_type("Enum", (DEFINITION, draft.id))] if draft.kind == "enum" else []
            for clause in node.named_children:
                if clause.type == "superclass":
                    bases.append(self.lower_type(operands(clause)[-1], EXTENDS))
                elif clause.type in ("super_interfaces", "extends_interfaces"):
                    bases += [self.lower_type(base, EXTENDS) for base in operands(operands(clause)[-1])]
                elif clause.type == "permits":
                    self.visit_children(clause)
            draft.bases = tuple(bases)
            if components := field("parameters"):
                self._record(draft, components, body)
            self._members(body)
            if self._uses_lombok:
                declare_generated_members(self, draft, node, body)
        return None

    on_class_declaration = on_record_declaration = on_enum_declaration = visit_type_declaration
    on_interface_declaration = on_annotation_type_declaration = visit_type_declaration

    def anonymous_class(self, base: Expr, body: Node) -> Draft:
        draft = self.declare(RECORD, "")
        draft.bases = (base,)
        with self.inside(draft, is_type=True):
            self._members(body)
        return draft

    def _members(self, body: Node) -> None:
        flags, self.site_flags = self.site_flags, 0
        self.visit_children(body)
        self.site_flags = flags

    def _record(self, record: Draft, components: Node, body: Node) -> None:
        """A component stands in the graph as its accessor, unless the record writes that out."""
        parameters = self._parameters(components)
        written = {
            (self.text(own), len(operands(member.child_by_field_name("parameters"))))
            for member in body.named_children
            if (own := member.child_by_field_name("name"))
        }
        for component, (name, _, _) in zip(_declared_parameters(components), parameters, strict=False):
            value = self.locals.pop(name, None)
            self.declare("field", name).value = value
            if (name, 0) not in written and (name_node := _parameter_name(component)):
                accessor = self.define("method", name_node, component, record.flags & EXPORTED)
                accessor.value, accessor.signature = value, self.header(component)
        self.declare("method", DECONSTRUCT).parameters = parameters
        if not child_of_type(body, "compact_constructor_declaration"):
            self._implied_constructor(record, body, parameters)
        record.parameters = parameters

    def _implied_constructor(self, record: Draft, body: Node, parameters: tuple[Parameter, ...]) -> None:
        names = [name for name, _, _ in parameters]
        for member in body.named_children:
            listed = member.child_by_field_name("parameters") if member.type == "constructor_declaration" else None
            if listed and [self.text(_parameter_name(one) or one) for one in _declared_parameters(listed)] == names:
                return
        self.declare("method", record.name, CONSTRUCTOR).parameters = parameters

    def on_method_declaration(self, node: Node) -> Expr:
        field = node.child_by_field_name
        name_node, body, result = field("name"), field("body"), field("type")
        if name_node is None:
            return self.visit_children(node)
        flags = CONSTRUCTOR if result is None else ABSTRACT if not body and self.scope.kind == "interface" else 0
        draft, annotations = self._define("method" if self.scope.id else "function", name_node, node, body, flags)
        with self.inside(draft):
            self._type_parameters(draft, field("type_parameters"))
            self._visit_all(annotations)
            self.returned = draft.value = self.typed(result, RETURNS)
            if listed := field("parameters"):
                draft.parameters = self._parameters(listed)
                if (thrown := listed.next_named_sibling) and thrown.type == "throws":
                    self.visit_children(thrown)
            elif flags & CONSTRUCTOR:
                draft.parameters = self.owner.parameters
                self.locals.update((name, value) for name, value, own in draft.parameters if not own)
            if body:
                self.visit_children(body)
        return None

    on_constructor_declaration = on_compact_constructor_declaration = on_method_declaration
    on_annotation_type_element_declaration = on_method_declaration

    def _parameters(self, listed: Node) -> tuple[Parameter, ...]:
        parameters = []
        for parameter in _declared_parameters(listed):
            parts, name_node = operands(parameter), _parameter_name(parameter)
            if parts[0].type == "modifiers":
                self.visit_children(parts.pop(0))
            declared = self.with_dimensions(self.lower_type(parts[0]), parameter.child_by_field_name("dimensions"))
            flags = VARIADIC if parameter.type == "spread_parameter" else 0
            held = self.declare_local(name_node, instance(array_of(declared) if flags else declared))
            parameters.append((self.text(name_node or parameter), instance(declared) if flags else held, flags))
        return tuple(parameters)

    def _type_parameters(self, draft: Draft, listed: Node | None) -> None:
        if listed:
            declared = [
                (self.text(name), operands(child_of_type(parameter, "type_bound")))
                for parameter in operands(listed)
                if (name := child_of_type(parameter, "type_identifier"))
            ]
            self.declare_type_parameters(draft, declared)

    def on_field_declaration(self, node: Node) -> Expr:
        declared: Expr = None
        for position, declarator in enumerate(node.children_by_field_name("declarator")):
            field = declarator.child_by_field_name
            name_node, value = field("name"), field("value")
            if name_node is None:
                continue
            flags = STATIC | SEALED if node.type == "constant_declaration" else 0
            draft, annotations = self._define("field", name_node, node, value, flags)
            if draft.flags & STATIC and draft.flags & SEALED:
                draft.kind = "constant"
            self.locals.pop(draft.name, None)
            outer, self.scope = self.scope, draft
            if not position:
                self._visit_all(annotations)
                declared = self.lower_type(node.child_by_field_name("type"))
            draft.value = instance(self.with_dimensions(declared, field("dimensions")))
            self.field_values[outer.id, draft.name] = draft.value
            self.visit_expecting(value, draft.value)
            self.scope = outer
        return None

    on_constant_declaration = on_field_declaration

    def on_enum_constant(self, node: Node) -> Expr:
        field = node.child_by_field_name
        name_node, arguments, body = field("name"), field("arguments"), field("body")
        if name_node is None:
            return None
        draft, annotations = self._define("variant", name_node, node, body, STATIC | self.owner.flags & EXPORTED)
        draft.signature = draft.name
        with self.inside(draft):
            self._visit_all(annotations)
            enum = (DEFINITION, self.owner.id)
            if arguments:
                self.invoke(constructed(enum), name_node, operands(arguments), None, (), NEW)
            if body:
                self.anonymous_class(enum, body)
        return None

    def _define(
        self, kind: str, name_node: Node, node: Node, body: Node | None, flags: int = 0
    ) -> tuple[Draft, list[Node]]:
        """Also returns the annotations, which the caller lowers inside the definition."""
        annotations: list[Node] = []
        start = node.child(0) or node
        if start.type == "modifiers":
            modifiers, keyword = start, None
            for modifier in modifiers.children:
                if modifier.is_named:
                    annotations.append(modifier)
                    name = modifier.child_by_field_name("name")
                    flags |= TEST if name and self.text(name).rpartition(".")[2] in TEST_ANNOTATIONS else 0
                else:
                    flags |= _MODIFIER_FLAGS.get(modifier.type, 0)
                    keyword = keyword or modifier
            start = keyword or node.child(1) or node
        if self.scope.kind == "interface" and not flags & PRIVATE:
            flags |= EXPORTED
        draft = self.define(kind, name_node, node, flags & ~EXPORTED | flags & self.scope.flags & EXPORTED)
        draft.signature = self.signature(start, body, node)
        self.document(draft, node)
        if "{" in draft.summary or "<" in draft.summary:
            draft.summary = _JAVADOC_MARKUP.sub(r"\1", draft.summary).strip()
        return draft, annotations

    def _visit_all(self, nodes: list[Node]) -> None:
        for node in nodes:
            self.visit(node)


def import_dotted_name(builder: FactBuilder, names: list[str], longest: int, bound: str, at: Node) -> None:
    """The package is the names before the first type's, and no more than `longest`."""
    length = next((index for index, name in enumerate(names[:longest]) if name[:1].isupper()), longest)
    target: Expr = (IMPORT, ".".join(names[:length]))
    for name in names[length:]:
        target = (MEMBER, target, name)
    builder.alias(bound, forms.OPENED(target) if bound == "*" else target)
    builder.site(IMPORTS, target, at)


def _declared_parameters(listed: Node) -> list[Node]:
    return [one for one in listed.named_children if one.type in ("formal_parameter", "spread_parameter")]


def _parameter_name(parameter: Node) -> Node | None:
    holder = parameter.named_children[-1] if parameter.type == "spread_parameter" else parameter
    return holder.child_by_field_name("name")
