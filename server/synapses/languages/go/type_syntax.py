"""Lowers Go's types, with the fields and methods that they declare, and function signatures."""

from tree_sitter import Node

from synapses.extract.builder import EMBEDS, REFERENCES, RETURNS, Draft, FileInfo
from synapses.extract.expressions import instance
from synapses.extract.walker import operands
from synapses.languages._blocks.walker import BlockWalker
from synapses.languages.go import forms
from synapses.model.facts import RECORD, UNLISTED, VARIADIC, Parameter
from synapses.model.forms import APPLY, DEFINITION, INSTANCE, LIBRARY, MEMBER, TAG, TUPLE, TYPE_OF, TYPE_PARAMETER, Expr
from synapses.model.graph import ABSTRACT, EXPORTED

SLICE, MAP, CHANNEL = "[]", "map", "chan"
UNDERLYING = "<underlying>"
"""The hidden field that holds what a defined type, such as `type Hashes []Hash`, is made of."""
CALL_MEMBER = "<call>"

_SAME_TYPE = {"byte": "uint8", "rune": "int32"}
BUILTIN_TYPES: dict[str, Expr] = {
    name: (TYPE_OF, (LIBRARY, _SAME_TYPE.get(name, name)))
    for name in (
        *("any", "bool", "byte", "comparable", "error", "rune", "string", "uintptr"),
        *("float32", "float64", "complex64", "complex128"),
        *(f"{sign}int{bits}" for sign in ("", "u") for bits in ("", 8, 16, 32, 64)),
    )
}
_WRAPPERS = frozenset({"pointer_type", "parenthesized_type", "negated_type", "parenthesized_expression"})


def container(name: str, *item_types: Expr) -> Expr:
    return forms.CONTAINER(name, item_types)


class TypeLowering(BlockWalker):
    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self.in_function = False

    def named(self, kind: str, name_node: Node, node: Node, flags: int = 0, parent: Draft | None = None) -> Draft:
        name = self.text(name_node)
        if self.file.path.startswith("\0"):
            name = ".".join(name.rsplit("_", 1)).replace("_", "/")
        flags |= EXPORTED if name[:1].isupper() and not self.in_function else 0
        return self.define(kind, name_node, node, flags, name, parent)

    def type(self, node: Node | None, edge: int = REFERENCES) -> Expr:
        """A pointer is the type that it points to. The types named get sites of the kind `edge`."""
        if node is None:
            return None
        kind = node.type
        if kind in ("type_identifier", "identifier"):
            name = self.text(node)
            if name in self.locals:
                return self.locals[name]
            return BUILTIN_TYPES.get(name) or self.use_type(self.name(name), node, edge)
        parts = node.named_children
        if not parts:
            return BUILTIN_TYPES["any"] if kind == "interface_type" else None
        if kind in _WRAPPERS or kind == "unary_expression":
            return self.type(parts[-1], edge)
        if kind in ("qualified_type", "selector_expression"):
            return self.use_type((MEMBER, self.name(self.text(parts[0])), self.text(parts[-1])), parts[-1], edge)
        inner = edge if edge == RETURNS else REFERENCES
        if kind in ("slice_type", "array_type", "implicit_length_array_type"):
            self.visit(parts[0] if len(parts) > 1 else None)
            return container(SLICE, self.type(parts[-1], inner))
        if kind == "map_type":
            return container(MAP, self.type(parts[0], inner), self.type(parts[-1], inner))
        if kind == "channel_type":
            return container(CHANNEL, self.type(parts[-1], inner))
        if kind in ("generic_type", "index_expression", "type_instantiation_expression"):
            listed = operands(parts[-1]) if kind == "generic_type" else parts[1:]
            return (APPLY, self.type(parts[0], edge), tuple([self.type(one, inner) for one in listed]))
        if kind in ("type_elem", "type_constraint"):
            terms = [self.type(part, edge if len(parts) == 1 else REFERENCES) for part in parts]
            return terms[0] if len(terms) == 1 else None
        if kind == "function_type":
            parameters, result, _ = self.signature(node, REFERENCES)
            return (TYPE_OF, forms.FUNCTION(tuple([value for _, value, _ in parameters]), result))
        if kind in ("struct_type", "interface_type"):
            record = self.declare(RECORD, "")
            record.type_parameters = tuple(v for v in self.locals.values() if v and v[TAG] == TYPE_PARAMETER)
            self.members(record, node)
            return (DEFINITION, record.id)
        return None

    def members(self, owner: Draft, node: Node) -> None:
        """The fields of a struct or the methods of an interface, and what either embeds."""
        outer, self.scope = self.scope, owner
        bases = []
        for member in (node.named_children[-1] if node.type == "struct_type" else node).named_children:
            kind = member.type
            if kind == "type_elem":
                bases.append(self.type(member, EMBEDS if owner.kind != RECORD else REFERENCES))
            elif kind == "method_elem":
                self.scope = method = self.named("method", member.named_children[0], member, ABSTRACT)
                method.parameters, method.value, _ = self.signature(member, RETURNS)
                method.signature = self.header(member)
                self.document(method, member)
                self.scope = owner
            elif kind == "field_declaration":
                if names := member.children_by_field_name("name"):
                    self._fields(owner, member, names)
                elif embedded := self._embedded(owner, member):
                    bases.append(embedded)
        owner.bases, self.scope = tuple(bases), outer

    def _fields(self, owner: Draft, node: Node, names: list[Node]) -> None:
        # The fields of a struct that has no name, such as a table of test cases, would only clutter the graph.
        hidden = owner.kind == RECORD and (self.in_function or (owner.parent and owner.parent.kind != "field"))
        fields = [self.named("field", name, node, UNLISTED if hidden else 0) for name in names]
        self.scope = fields[0]
        value = instance(self.type(node.child_by_field_name("type")))
        self.scope = owner
        for field in fields:
            field.value = value
            if not hidden:
                field.signature = self.header(node)
                self.document(field, node)

    def _embedded(self, owner: Draft, node: Node) -> Expr:
        type_node = node.child_by_field_name("type")
        embedded = self.type(type_node, EMBEDS if owner.kind != RECORD else REFERENCES)
        if type_node:
            name = self.text(type_node).partition("[")[0].rpartition(".")[2]
            self.declare("field", name).value = instance(embedded)
        return embedded

    def signature(self, node: Node, result_edge: int) -> tuple[tuple[Parameter, ...], Expr, list[tuple[str, Expr]]]:
        """The parameters, the result, and the variables that both declare."""
        parameters = self._parameter_list(node.child_by_field_name("parameters"), REFERENCES)
        variables = [
            (name, (INSTANCE, container(SLICE, (TYPE_OF, value))) if flags else value)
            for name, value, flags in parameters
        ]
        result_node = node.child_by_field_name("result")
        if result_node is None or result_node.type != "parameter_list":
            return parameters, instance(self.type(result_node, result_edge)), variables
        results = self._parameter_list(result_node, result_edge)
        variables += [(name, value) for name, value, _ in results]
        values = tuple([value for _, value, _ in results])
        return parameters, values[0] if len(values) == 1 else (TUPLE, values), variables

    def _parameter_list(self, node: Node | None, edge: int) -> tuple[Parameter, ...]:
        parameters: list[Parameter] = []
        for declaration in node.named_children if node else ():
            if parts := declaration.named_children:
                value = instance(self.type(parts.pop(), edge))
                flags = VARIADIC if declaration.type == "variadic_parameter_declaration" else 0
                names = [self.text(part) for part in parts if not part.is_extra]
                parameters += [(name, value, flags) for name in names or ("_",)]
        return tuple(parameters)

    def type_parameters(self, draft: Draft, node: Node) -> None:
        """Also binds them, so call it inside `enter`."""
        declarations = operands(node.child_by_field_name("type_parameters"))
        groups = [[self.text(name) for name in one.children_by_field_name("name")] for one in declarations]
        names = [name for group in groups for name in group]
        # A constraint can mention any of the parameters, those after it too.
        self.locals.update((name, (TYPE_PARAMETER, name, None)) for name in names)
        for declaration, group in reversed(list(zip(declarations, groups, strict=True))):
            constraint = self.type(declaration.child_by_field_name("type"))
            self.locals.update((name, (TYPE_PARAMETER, name, constraint)) for name in group)
        draft.type_parameters = tuple([self.locals[name] for name in names])
