"""Lowers TypeScript's types, signatures and patterns."""

from tree_sitter import Node

from synapses.extract.builder import REFERENCES, RETURNS, Draft
from synapses.extract.expressions import combined, first, instance
from synapses.extract.special_forms import EACH
from synapses.extract.walker import Walker, operands
from synapses.languages.typescript import forms
from synapses.model.facts import OPTIONAL, RECORD, VARIADIC, Parameter
from synapses.model.forms import (
    APPLY,
    DEFINITION,
    FUNCTION_TYPE,
    IMPORT,
    INSTANCE,
    INTERSECTION,
    ITEM,
    LIBRARY,
    MEMBER,
    NAME,
    OPERAND,
    PARAMETER,
    TAG,
    TUPLE,
    TYPE_OF,
    TYPE_PARAMETER,
    UNION,
    CombiningTag,
    Expr,
)

CALL_SIGNATURE = "()"
INDEX_SIGNATURE = "[]"
ARRAY = (NAME, "Array")
PRIMITIVES = {name: (TYPE_OF, (LIBRARY, name.title())) for name in ("string", "number", "boolean")}
_WRAPPERS = frozenset(
    {
        "type_annotation",
        "parenthesized_type",
        "readonly_type",
        "optional_type",
        "constraint",
        "default_type",
        "opting_type_annotation",
        "omitting_type_annotation",
        "adding_type_annotation",
    }
)


class TypeLowering(Walker):
    """A type's name is kept among the locals with a prefix, because types and values do not hide each other."""

    def members(self, body: Node, listed: bool) -> None:
        raise NotImplementedError

    def type(self, node: Node | None, edge: int = REFERENCES) -> Expr:
        if node is None:
            return None
        kind = node.type
        if kind in ("type_identifier", "identifier"):
            name = self.text(node)
            local = self.locals.get(f":{name}")
            return local if local and local[TAG] == TYPE_PARAMETER else self.use_type(local or (NAME, name), node, edge)
        if kind == "predefined_type":
            return PRIMITIVES.get(self.text(node))
        parts = operands(node)
        if kind == "this_type":
            return (TYPE_OF, self.locals.get("this"))
        if not parts:
            return None
        if kind in _WRAPPERS:
            return self.type(parts[0], edge)
        if kind == "generic_type":
            inner = edge if edge == RETURNS else REFERENCES
            return (APPLY, self.type(parts[0], edge), self.type_arguments(parts[-1], inner))
        if kind in ("nested_type_identifier", "nested_identifier", "member_expression"):
            return self.use_type((MEMBER, self.type(parts[0]), self.text(parts[-1])), parts[-1], edge)
        if kind in ("union_type", "intersection_type"):
            tag: CombiningTag = UNION if kind == "union_type" else INTERSECTION
            flat: list[Expr] = []
            for part in parts:
                one = self.type(part, edge)
                flat += (
                    one[OPERAND]
                    if one and one[TAG] in (UNION, INTERSECTION) and one[TAG] == tag
                    else [one]
                    if one
                    else []
                )
            return combined(tag, tuple(flat[:12]))
        if kind == "array_type":
            return (APPLY, ARRAY, (self.type(parts[0], edge),))
        if kind in ("function_type", "constructor_type"):
            return self._function_type(node)
        if kind == "object_type":
            record = self.record()
            outer = self.enter(record)
            self.members(node, listed=False)
            self.leave(outer)
            return (DEFINITION, record.id)
        return self._rarer_type(node, parts, edge)

    def _rarer_type(self, node: Node, parts: list[Node], edge: int) -> Expr:
        kind = node.type
        if kind == "literal_type":
            return (TYPE_OF, value) if (value := self.visit(parts[0])) else None
        if kind == "tuple_type":
            return (TUPLE, tuple([self.type(part.child_by_field_name("type") or part) for part in parts]))
        if kind == "type_query":
            return (TYPE_OF, self.visit(parts[0]))
        if kind == "lookup_type":
            of, key = instance(self.type(parts[0])), self.text(parts[-1])
            return (TYPE_OF, of and (MEMBER, of, key[1:-1]) if key[0] in "'\"" else forms.INDEX.if_known(of))
        if kind in ("type_predicate_annotation", "asserts_annotation", "asserts"):
            return self.type(parts[0])
        if kind == "type_predicate":
            return (TYPE_OF, forms.PREDICATE(instance(self.type(parts[-1]))))
        if kind == "call_expression":
            return self.visit(node) and (IMPORT, self.text(parts[-1]).strip("()'\" "))
        if kind == "infer_type":
            self.locals[f":{self.text(parts[0])}"] = (TYPE_PARAMETER, "", None)
            return None
        inner = [self.type(part, edge) for part in parts]
        return (UNION, tuple(inner[2:])) if kind == "conditional_type" else None

    def type_arguments(self, node: Node | None, edge: int = REFERENCES) -> tuple[Expr, ...]:
        return tuple([self.type(argument, edge) for argument in operands(node)])

    def type_parameters(self, node: Node) -> tuple[Expr, ...]:
        """Declares those of a function or a type. Call it between `enter` and `leave`."""
        listed = node.child_by_field_name("type_parameters")
        if listed is None:
            return ()
        declared = []
        for parameter in operands(listed):
            name_node, *limits = operands(parameter)
            name = self.text(name_node)
            self.locals[f":{name}"] = (TYPE_PARAMETER, name, None)
            bounds = [self.type(limit) for limit in limits]
            declared.append((TYPE_PARAMETER, name, bounds[0] if bounds else None))
            self.locals[f":{name}"] = declared[-1]
        return tuple(declared)

    def record(self, name: str = "") -> Draft:
        """An anonymous type. It takes the type parameters in scope as its own, to be filled in with them."""
        record = self.declare(RECORD, name)
        record.type_parameters = tuple(
            held for name, held in self.locals.items() if name[0] == ":" and held and held[TAG] == TYPE_PARAMETER
        )
        return record

    def parameters(
        self, function: Node, expected: Expr = None, stated: dict[str, Expr] | None = None
    ) -> tuple[Parameter, ...]:
        """Binds a function's parameters. Those without a type get the one that a comment `stated`, or else theirs
        from the function that was `expected`."""
        listed = function.child_by_field_name("parameters")
        if listed is None:
            declared = instance(next(iter(stated.values()))) if stated else None
            if single := function.child_by_field_name("parameter"):
                self.locals[self.text(single)] = declared or (expected and (PARAMETER, expected, 0))
            return (("", declared, 0),) if single else ()
        found: list[Parameter] = []
        for parameter in listed.named_children:
            pattern = parameter.child_by_field_name("pattern")
            if pattern is None:
                continue
            declared = instance(self.type(parameter.child_by_field_name("type")))
            if stated:
                by_position = list(stated.values())[len(found) :] if pattern.type.endswith("_pattern") else None
                declared = instance(by_position[0] if by_position else stated.get(self.text(pattern)))
            if pattern.type == "this":
                self.locals["this"] = declared
                continue
            default = parameter.child_by_field_name("value")
            usual = self.visit_expecting(default, declared) if default else None
            value = declared or first(
                expected and (PARAMETER, expected, len(found)),
                usual if default and default.type != "arrow_function" else None,
            )
            flags = OPTIONAL if default or stated or parameter.type == "optional_parameter" else 0
            if pattern.type == "rest_pattern":
                self.bind(pattern.named_children[0], declared or (LIBRARY, "Array"))
                found.append(("", EACH.if_known(declared), VARIADIC))
            else:
                self.bind(pattern, value)
                found.append(("", declared, flags))
            if parameter.start_byte != pattern.start_byte:
                self.modified_parameter(parameter, pattern, value)
        return tuple(found)

    def modified_parameter(self, parameter: Node, pattern: Node, value: Expr) -> None:
        raise NotImplementedError

    def bind(self, pattern: Node, value: Expr) -> None:
        kind = pattern.type
        if kind in ("identifier", "shorthand_property_identifier_pattern"):
            self.bind_name(pattern, value)
        elif kind == "object_pattern":
            for part in operands(pattern):
                key = part
                while key.named_children:
                    key = key.named_children[0]
                member = value if part.type == "rest_pattern" else self.read_member(value, key)
                self.bind(part.named_children[-1] if part.type == "pair_pattern" else part, member)
        elif kind == "array_pattern":
            position = 0
            for part in pattern.children:
                position += part.type == ","
                if part.is_named and not part.is_extra:
                    self.bind(
                        part,
                        value
                        if part.type == "rest_pattern"
                        else value and (ITEM, value, position, EACH.if_known(value)),
                    )
        elif kind in ("assignment_pattern", "object_assignment_pattern"):
            parts = pattern.named_children
            self.bind(parts[0], first(value, self.visit(parts[-1])))
        elif kind == "rest_pattern":
            self.bind(pattern.named_children[0], value)
        else:
            self.visit(pattern)

    def bind_name(self, name_node: Node, value: Expr) -> None:
        self.locals[self.text(name_node)] = value

    def _function_type(self, node: Node) -> Expr:
        outer = self.enter()
        self.type_parameters(node)
        parameters = tuple(
            [
                value and (value[OPERAND] if value[TAG] == INSTANCE else (TYPE_OF, value))
                for _, value, _ in self.parameters(node)
            ]
        )
        result = self.type(node.named_children[-1])
        self.leave(outer)
        return (FUNCTION_TYPE, parameters, result)
