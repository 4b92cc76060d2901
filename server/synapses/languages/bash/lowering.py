"""Publishes what lets a sourced script see the functions of the scripts that source it."""

from tree_sitter import Node

from synapses.extract.builder import Draft
from synapses.extract.query_expressions import Captures
from synapses.extract.query_lowering import QueryLowering
from synapses.model.facts import namespace_key
from synapses.model.forms import CALL, NAME, Expr


class Lowering(QueryLowering):
    def _import(self, node: Node, variant: str, captures: Captures) -> None:
        """Sourcing inside a function defines names for the whole script."""
        scope, self.scope = self.scope, self.root
        super()._import(node, variant, captures)
        self.scope = scope
        file_name = self.text(captures["path"]).rpartition("/")[2].strip("\"'")
        self.publish(namespace_key("bash", "sources", file_name), self.root)

    def _new_definition(self, kind: str, name: str, node: Node, captures: Captures, flags: int, parent: Draft) -> Draft:
        draft = super()._new_definition(kind, name, node, captures, flags, self.root)
        if kind == "function":
            self.publish(namespace_key("bash", "function", name), draft)
        return draft

    def _call_of(self, node: Node, role: str, captures: Captures) -> Expr:
        """Dots and `::` are ordinary letters of a function's name."""
        return (CALL, (NAME, self.name_of(captures["name"])), (), None, ())
