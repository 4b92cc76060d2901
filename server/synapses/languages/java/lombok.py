"""Declares the members that Lombok's annotations generate, so that types carry through calls of them."""

from tree_sitter import Node

from synapses.extract.builder import Draft
from synapses.extract.walker import child_of_type, operands
from synapses.languages._nominal.walker import BOOLEAN, VOID
from synapses.languages.java.expressions import ExpressionLowering
from synapses.model.facts import OPTIONAL, VARIADIC, Parameter
from synapses.model.forms import DEFINITION, INSTANCE, Expr
from synapses.model.graph import CONSTRUCTOR, STATIC

_CONSTRUCTING = frozenset({"AllArgsConstructor", "RequiredArgsConstructor", "NoArgsConstructor"})


def declare_generated_members(lowering: ExpressionLowering, owner: Draft, node: Node, body: Node) -> None:
    members = [
        m for member in operands(body) for m in (operands(member) if "declarations" in member.type else [member])
    ]
    written = {lowering.text(own) for member in members if (own := member.child_by_field_name("name"))}
    on_type = _annotations(lowering, node)

    def method(name: str, result: Expr, *parameters: Parameter, flags: int = 0, parent: Draft = owner) -> None:
        if parent is not owner or name not in written or flags & CONSTRUCTOR:
            draft = lowering.declare("method", name, flags, parent)
            draft.value, draft.parameters = result, parameters

    builder = None
    if on_type & {"Builder", "SuperBuilder"} and f"{owner.name}Builder" not in written:
        builder = lowering.declare("class", f"{owner.name}Builder", STATIC, owner)
        method("builder", _value_of(builder), flags=STATIC)
        method("toBuilder", _value_of(builder))
        method("build", _value_of(owner), parent=builder)
    if on_type & _CONSTRUCTING:
        method(owner.name, None, ("fields", None, VARIADIC | OPTIONAL), flags=CONSTRUCTOR)
    for member in members:
        annotations = on_type | _annotations(lowering, member)
        for declarator in member.children_by_field_name("declarator"):
            name = lowering.text(declarator.named_children[0])
            value, capitalized = lowering.field_values.get((owner.id, name)), name[:1].upper() + name[1:]
            if annotations & {"Getter", "Data", "Value"}:
                method(f"{'is' if value == BOOLEAN else 'get'}{capitalized}", value)
            if annotations & {"Setter", "Data"}:
                method(f"set{capitalized}", _value_of(owner) if "Accessors" in annotations else VOID, (name, value, 0))
            if "With" in annotations:
                method(f"with{capitalized}", _value_of(owner), (name, value, 0))
            if builder:
                method(name, _value_of(builder), (name, value, 0), parent=builder)


def _annotations(lowering: ExpressionLowering, node: Node) -> set[str]:
    names = (one.child_by_field_name("name") for one in operands(child_of_type(node, "modifiers")))
    return {lowering.text(name).rpartition(".")[2] for name in names if name}


def _value_of(type_draft: Draft) -> Expr:
    return (INSTANCE, (DEFINITION, type_draft.id))
