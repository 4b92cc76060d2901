"""Lowers C#'s types, and the patterns that test for them."""

from tree_sitter import Node

from synapses.extract.builder import REFERENCES, RETURNS
from synapses.extract.expressions import bounded, instance
from synapses.extract.special_forms import EACH
from synapses.extract.walker import child_of_type, operands
from synapses.languages._nominal import forms
from synapses.languages._nominal.walker import BOOLEAN, NominalWalker, array_of, standard_type
from synapses.languages.csharp.usings import GLOBAL_NAMESPACE
from synapses.model.facts import RECORD
from synapses.model.forms import APPLY, DEFINITION, FUNCTION_TYPE, LIBRARY, NAME, SCOPED, TYPE_OF, Expr

_KEYWORDS = "bool string object void char sbyte byte short ushort int uint long ulong nint nuint float double decimal"
_PREDEFINED: dict[bytes, Expr] = {
    name.encode(): (TYPE_OF, (LIBRARY, {"bool": "boolean", "string": "String", "object": "Object"}.get(name, name)))
    for name in _KEYWORDS.split()
}
_TRANSPARENT = frozenset({"nullable_type", "ref_type", "scoped_type"})


class TypeLowering(NominalWalker):
    def lower_type(self, node: Node | None, kind: int = REFERENCES) -> Expr:
        if node is None:
            return None
        form = node.type
        if form == "identifier":
            text = self.source[node.start_byte : node.end_byte]
            return None if text in (b"dynamic", b"var") else _PREDEFINED.get(text) or self.type_name(node, kind)
        if form == "predefined_type":
            return _PREDEFINED.get(self.source[node.start_byte : node.end_byte])
        if form in ("generic_name", "qualified_name", "alias_qualified_name"):
            return self.named_type(node, kind)[0]
        if form in _TRANSPARENT:
            return self.lower_type(node.child_by_field_name("type"), kind)
        if form == "array_type":
            rank, element = node.child_by_field_name("rank"), self.lower_type(node.child_by_field_name("type"), kind)
            self.visit(rank)
            return standard_type("Grid", element) if rank and child_of_type(rank, ",") else array_of(element)
        if form == "pointer_type":
            return standard_type("Pointer", self.lower_type(node.child_by_field_name("type"), kind))
        if form == "function_pointer_type":
            listed = [
                one.child_by_field_name("type") for one in operands(node) if one.type == "function_pointer_parameter"
            ]
            result = self.lower_type(node.child_by_field_name("returns"))
            return (FUNCTION_TYPE, tuple([self.lower_type(one) for one in listed]), result)
        if form == "tuple_type":
            elements = [(one.child_by_field_name("name"), one.child_by_field_name("type")) for one in operands(node)]
            return self.tuple_type([(name and self.text(name), self.lower_type(one, kind)) for name, one in elements])
        return None

    def named_type(self, node: Node, kind: int | None = REFERENCES, outer: Expr = None) -> tuple[Expr, Node]:
        """The type and its last name. With no `kind`, that name gets no site. `outer` is where its first name is."""
        while node.type == "nullable_type":
            node = node.named_children[0]
        if node.type == "qualified_name":
            outer, node = self.named_type(node.named_children[0], REFERENCES, outer)[0], node.named_children[-1]
        elif node.type == "alias_qualified_name":
            alias, node = self.text(node.named_children[0]), node.named_children[-1]
            outer = GLOBAL_NAMESPACE if alias == "global" else (NAME, alias)
        if node.type not in ("identifier", "generic_name"):
            return self.lower_type(node), node
        name_node, arguments = self.split_generic(node, kind if kind == RETURNS else REFERENCES)
        name = self.text(name_node)
        if not outer and name in self.type_variables:
            return self.type_variables[name], name_node
        named = (SCOPED, outer, name) if outer else (NAME, name)
        if kind is not None:
            self.use_type(forms.GENERIC(len(arguments), named) if arguments else named, name_node, kind)
        return (APPLY, named, arguments) if arguments else named, name_node

    def split_generic(self, node: Node, kind: int = REFERENCES) -> tuple[Node, tuple[Expr, ...]]:
        if node.type != "generic_name":
            return node, ()
        name_node, listed = node.named_children[0], node.named_children[-1]
        arguments = tuple([self.lower_type(argument, kind) for argument in operands(listed)])
        return name_node, arguments or (None,) * (self.text(listed).count(",") + 1)

    def tuple_type(self, elements: list[tuple[str | None, Expr]]) -> Expr:
        plain = standard_type("ValueTuple", *(element for _, element in elements))
        if not any(name for name, _ in elements):
            return plain
        return self.shape([(name, instance(element)) for name, element in elements if name], plain)

    def shape(self, fields: list[tuple[str, Expr]], base: Expr = None) -> Expr:
        """A type with no name: that of an anonymous object, or of a tuple whose items have names."""
        draft = self.declare(RECORD, "")
        draft.bases, draft.type_parameters = (bounded(base),) if base else (), tuple(self.type_variables.values())
        for name, value in fields:
            self.declare("field", name, 0, draft).value = value
        return (DEFINITION, draft.id)

    def visit_type(self, node: Node) -> Expr:
        return self.lower_type(node)

    on_predefined_type = on_generic_name = on_qualified_name = on_alias_qualified_name = visit_type
    on_array_type = on_nullable_type = on_tuple_type = visit_type

    def on_is_pattern_expression(self, node: Node) -> Expr:
        self.pattern(node.child_by_field_name("pattern"), self.visit(node.child_by_field_name("expression")))
        return BOOLEAN

    def on_is_expression(self, node: Node) -> Expr:
        self.visit_children(node)
        return BOOLEAN

    def pattern(self, node: Node | None, value: Expr) -> None:
        if node is None:
            return
        form = node.type
        if form in ("declaration_pattern", "recursive_pattern", "var_pattern", "declaration_expression"):
            tested = self.typed(node.child_by_field_name("type"))
            held = self.declare_local(node.child_by_field_name("name"), tested, value)
            for clause in node.named_children:
                if clause.type in ("property_pattern_clause", "positional_pattern_clause"):
                    self._subpatterns(clause, held)
                elif clause.type == "parenthesized_variable_designation":
                    self.designate(clause, held)
        elif form in ("and_pattern", "or_pattern", "negated_pattern", "parenthesized_pattern", "list_pattern"):
            for part in operands(node):
                self.pattern(part, EACH.if_known(value) if form == "list_pattern" else value)
        else:
            self.visit(node)

    def designate(self, node: Node, value: Expr) -> None:
        """Binds the names on the left of a deconstruction."""
        if node.type in ("identifier", "discard"):
            self.declare_local(node, None, value)
        elif node.type == "declaration_expression":
            self.pattern(node, value)
        else:
            parts = operands(node)
            for position, part in enumerate(parts):
                inner = part.named_children[-1] if part.type == "argument" else part
                if part.type == "argument" and inner.type not in ("declaration_expression", "tuple_expression"):
                    self.visit(inner)
                else:
                    self.designate(inner, forms.PART.if_known(value, position, len(parts)))

    def _subpatterns(self, clause: Node, value: Expr) -> None:
        subpatterns = operands(clause)
        for position, subpattern in enumerate(subpatterns):
            *names, inner = operands(subpattern) or [subpattern]
            if clause.type == "positional_pattern_clause":
                self.pattern(inner, forms.PART.if_known(value, position, len(subpatterns)))
            else:
                self.pattern(inner, self._path(names[0], value) if names else None)

    def _path(self, node: Node, value: Expr) -> Expr:
        if node.named_child_count > 1:
            return self.read_member(self._path(node.named_children[0], value), node.named_children[-1])
        return self.read_member(value, node)
