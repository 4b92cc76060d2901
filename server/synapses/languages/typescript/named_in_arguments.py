"""Lowers the calls whose arguments name definitions without reading them: Prisma's queries, and mocks."""

import re

from tree_sitter import Node

from synapses.extract.builder import REFERENCES
from synapses.extract.walker import operands
from synapses.languages.typescript import forms
from synapses.languages.typescript.markup_forms import COMPONENT
from synapses.languages.typescript.prototypes import PrototypeLowering
from synapses.model.forms import ARGUMENTS, CALL, CALLED, IMPORT, MEMBER, TAG, Expr
from synapses.model.graph import WRITE

_QUERIES = frozenset(
    """findMany findFirst findFirstOrThrow findUnique findUniqueOrThrow create createMany update updateMany upsert
    delete deleteMany count aggregate groupBy""".split()  # noqa: SIM905
)
_MOCKS_OF_MEMBERS = frozenset(["spyOn", "stub", "spy", "replaceProperty"])
_MOCKS_OF_MODULES = frozenset(["mock", "doMock", "requireActual", "importActual"])
_WORDS = _QUERIES | _MOCKS_OF_MEMBERS | _MOCKS_OF_MODULES
_CLIENT = re.compile(r"(prisma\w*|db|tx|client)\s*\.\w+\s*\.\w+$", re.IGNORECASE)
_WRITING = frozenset(["data", "create", "update"])


class NamedInArguments(PrototypeLowering):
    def on_call_expression(self, node: Node) -> Expr:
        call = super().on_call_expression(node)
        if call and call[TAG] == CALL and (callee := call[CALLED]) and callee[TAG] == MEMBER and callee[2] in _WORDS:
            _, receiver, name = callee
            arguments = operands(node.named_children[-1])
            types = [argument.type for argument in arguments[:2]]
            if name in _MOCKS_OF_MODULES and types[:1] == ["string"]:
                self._in_string(COMPONENT((IMPORT, self.text(arguments[0])[1:-1]), ""), arguments[0])
            elif name in _MOCKS_OF_MEMBERS and types[1:] == ["string"]:
                self._in_string((MEMBER, call[ARGUMENTS][0], self.text(arguments[1])[1:-1]), arguments[1])
            elif name in _QUERIES and arguments and _CLIENT.search(self.text(node.named_children[0])):
                self._query(receiver, arguments[0], ())
        return call

    def _in_string(self, expr: Expr, string: Node) -> None:
        for content in string.named_children[:1]:
            self.site(REFERENCES, expr, content)

    def _query(self, table: Expr, node: Node, keys: tuple[str, ...]) -> None:
        for part in operands(node) if node.type in ("object", "array") else ():
            key = part.named_children[0] if part.type == "pair" else part
            if key.type.endswith("property_identifier"):
                inner = (*keys, self.text(key))
                if keys:
                    self.site(REFERENCES, forms.PRISMA_FIELD(table, inner), key, WRITE if keys[-1] in _WRITING else 0)
                self._query(table, part.named_children[-1] if part.type == "pair" else part, inner)
            else:
                self._query(table, part, keys)
