"""Erlang's export lists, and its imports: a module depends on each module that it calls."""

from collections.abc import Iterable

from tree_sitter import Node

from synapses.extract.builder import Draft, FileInfo
from synapses.extract.query_expressions import Captures
from synapses.languages._beam.lowering import BeamLowering
from synapses.model.graph import EXPORTED


class Lowering(BeamLowering):
    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self._used_modules: set[str] = set()

    def lower(self, root: Node) -> None:
        super().lower(root)
        exported = {
            "".join(self.text(function).split()).replace("'", "")
            for form in root.children
            if form.type == "export_attribute"
            for function in form.named_children
        }
        for function, _ in self.functions if b"export_all" not in self.source else ():
            if f"{function.name}/{len(function.parameters)}" not in exported:
                function.flags &= ~EXPORTED

    def document(self, draft: Draft, node: Node, between: Iterable[str] = ()) -> None:
        super().document(draft, node, ("spec",))

    def _import(self, node: Node, variant: str, captures: Captures) -> None:
        path = self.name_of(captures["path"])
        if variant != "used" or path not in self._used_modules:
            self._used_modules.add(path)
            scope, self.scope = self.scope, self.root
            super()._import(node, variant, captures)
            self.scope = scope
