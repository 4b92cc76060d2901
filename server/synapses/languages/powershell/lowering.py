"""PowerShell ignores case. Definitions keep their spelling, and are also published in lower case."""

from tree_sitter import Node

from synapses.extract.builder import Draft
from synapses.extract.query_expressions import Captures
from synapses.extract.query_lowering import QueryLowering
from synapses.model.facts import PRIVATE, namespace_key


class Lowering(QueryLowering):
    def name_of(self, node: Node) -> str:
        name = super().name_of(node)
        if node.type == "variable" and node.parent and node.parent.type == "class_property_definition":
            return name.lstrip("$")
        # An assignment's target may have a type before it.
        return name[name.rfind("]$") + 1 :].lower() if "$" in name else name

    def _new_definition(self, kind: str, name: str, node: Node, captures: Captures, flags: int, parent: Draft) -> Draft:
        draft = super()._new_definition(kind, name, node, captures, flags, parent)
        if parent is self.root and not flags & PRIVATE:
            self.publish(namespace_key("powershell", "lower case", name.lower()), draft)
        return draft

    def _local(self, node: Node, variant: str, captures: Captures) -> None:
        target = captures.get("name", node)
        while target.named_child_count == 1:
            target = target.named_children[0]
        if target.type == "cast_expression":
            captures["type"] = target.named_children[0].named_children[0]
        super()._local(node, variant, captures)
