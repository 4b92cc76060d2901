"""Lowers a C file. C++ builds on the same code."""

from tree_sitter import Node

from synapses.extract.builder import Draft
from synapses.languages._c_family.declarations import DeclarationWalker
from synapses.model.facts import PROTOTYPE, VARIADIC


class Lowering(DeclarationWalker):
    def link_to_prototypes(self, draft: Draft, name: Node) -> None:
        if draft.flags & PROTOTYPE and not draft.parameters and "void" not in draft.signature.rpartition("(")[2]:
            draft.parameters = (("...", None, VARIADIC),)  # `int f();` says nothing of its parameters
        super().link_to_prototypes(draft, name)
