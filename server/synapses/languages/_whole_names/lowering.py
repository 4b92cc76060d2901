"""Takes a name as it is written, where the general lowering would trim it and split it at its dots."""

from tree_sitter import Node

from synapses.extract.expressions import with_callee
from synapses.extract.query_expressions import Captures
from synapses.extract.query_lowering import QueryLowering
from synapses.model.forms import CALL, NAME, NEW, TAG, Expr


class WholeNameLowering(QueryLowering):
    """`@dotted` marks the nodes that are names. `_named` says what one stands for."""

    AROUND_NAMES = "\"'` "

    def name_of(self, node: Node) -> str:
        return self.text(node)[:200].partition("\n")[0].strip(self.AROUND_NAMES)

    def _named(self, node: Node) -> Expr:
        name = self.name_of(node)
        return self.locals.get(name, (NAME, name))

    def _build(self, node: Node) -> Expr:
        is_name = node.id in self.forms and self.forms[node.id][0] == "dotted"
        return self._named(node) if is_name else super()._build(node)

    def _call_of(self, node: Node, role: str, captures: Captures) -> Expr:
        call = super()._call_of(node, role, captures)
        if call and call[TAG] in (CALL, NEW) and captures.keys().isdisjoint(("receiver", "qualifier", "type")):
            return with_callee(call, self._named(captures.get("name", node)))
        return call
