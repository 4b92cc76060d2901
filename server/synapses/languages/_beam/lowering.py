"""Adds `@scope.types`, `@base.behaviour`, `@base.protocol`, `@reference.function` and `@reference.record`."""

from tree_sitter import Node

from synapses.extract.builder import IMPLEMENTS, REFERENCES, Draft, FileInfo
from synapses.extract.query_expressions import Captures
from synapses.languages._beam import forms
from synapses.languages._beam.names import CALLBACK_ROLE, FUNCTION_ROLE, RECORD_ROLE
from synapses.languages._whole_names.lowering import WholeNameLowering
from synapses.model.facts import AS_TYPE
from synapses.model.forms import CALL, CALLED, NEW, SCOPED, TAG, Expr
from synapses.model.graph import EdgeKind


class BeamLowering(WholeNameLowering):
    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self.functions: list[tuple[Draft, Node]] = []
        self._behaviours: list[tuple[Draft, Expr, int]] = []
        self._types_end = 0

    def lower(self, root: Node) -> None:
        super().lower(root)
        for module, behaviour, role in self._behaviours:
            for function, name in self.functions:
                if function.parent is module:
                    callback = forms.ONLY((SCOPED, behaviour, function.name), role, len(function.parameters))
                    self.site(int(EdgeKind.OVERRIDES), callback, name, 0, function)

    def _new_definition(self, kind: str, name: str, node: Node, captures: Captures, flags: int, parent: Draft) -> Draft:
        draft = super()._new_definition(kind, name, node, captures, flags, parent)
        if kind == "function":
            self.functions.append((draft, captures["name"]))
        return draft

    def _scope(self, node: Node, variant: str, captures: Captures) -> None:
        """In `@scope.types`, what looks like a call names a type."""
        if variant == "types":
            self._types_end = node.end_byte
        else:
            super()._scope(node, variant, captures)

    def _call(self, node: Node, variant: str, captures: Captures) -> None:
        if node.start_byte >= self._types_end:
            super()._call(node, variant, captures)
        elif (call := self.expression(node)) and call[TAG] in (CALL, NEW):
            self.site(REFERENCES, call[CALLED], captures.get("name", node), AS_TYPE)

    def _base(self, node: Node, variant: str, captures: Captures) -> None:
        module = self.expression(node)
        self.site(IMPLEMENTS, forms.MODULE(module), node)
        self._behaviours.append((self.scope, module, FUNCTION_ROLE if variant == "protocol" else CALLBACK_ROLE))

    def _reference(self, node: Node, variant: str, captures: Captures) -> None:
        name = captures.get("name", node)
        if variant == "module":
            self.site(REFERENCES, forms.MODULE(self.expression(node)), node)
        elif variant == "record":
            self.site(REFERENCES, forms.ONLY(self._named(name), RECORD_ROLE, None), name)
        elif variant == "function":
            function = self._member_of(captures) if "qualifier" in captures else self._named(name)
            arity = self.text(captures["arity"])
            if arity.isdecimal() and len(arity) < 4:
                self.site(REFERENCES, forms.ONLY(function, FUNCTION_ROLE, int(arity)), name)
        else:
            self.site(REFERENCES, self._named(name), name)
