"""In R a definition is an assignment, dots are part of names, and a package's files share one namespace."""

from collections.abc import Iterable

from tree_sitter import Node

from synapses.extract.builder import Draft
from synapses.extract.query_expressions import Captures
from synapses.languages._whole_names.lowering import WholeNameLowering
from synapses.model.facts import PRIVATE
from synapses.model.forms import IMPORT, MEMBER, Expr
from synapses.model.graph import TEST


class Lowering(WholeNameLowering):
    def document(self, draft: Draft, node: Node, between: Iterable[str] = ()) -> None:
        """Each line of roxygen starts with `#'`, and its first paragraph is the title."""
        super().document(draft, node)
        if draft.summary.startswith("'"):
            title = draft.summary[1:].partition(" ' '")[0].partition("' @")[0].replace(" ' ", " ").strip("' ")
            draft.summary = "" if title.startswith("@") else title

    def _definition(self, node: Node, kind: str, captures: Captures) -> None:
        if kind not in ("method", "attribute") or self.enclosing_type():
            super()._definition(node, kind, captures)

    def _new_definition(self, kind: str, name: str, node: Node, captures: Captures, flags: int, parent: Draft) -> Draft:
        # Each test file runs apart from the others, and so does a script's data.
        is_shared = self.root.name.startswith(("helper", "setup")) or "/R/" in f"/{self.file.path}"
        if parent is self.root and not is_shared and (parent.flags & TEST or kind == "variable"):
            flags |= PRIVATE
        return super()._new_definition(kind, name, node, captures, flags, parent)

    def _local(self, node: Node, variant: str, captures: Captures) -> None:
        name = captures.get("name", node)
        if (name.start_point[0] + 1, name.start_point[1]) != self.scope.span[:2]:
            super()._local(node, variant, captures)

    def _named(self, node: Node) -> Expr:
        if node.type == "namespace_operator":
            return (MEMBER, (IMPORT, self.text(node.children[0])), self.name_of(node.children[-1]))
        return super()._named(node)
