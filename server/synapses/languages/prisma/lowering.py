"""Publishes a schema's models and enums, and gives each relation its type."""

import re

from tree_sitter import Node

from synapses.extract.expressions import instance
from synapses.extract.query_lowering import QueryLowering
from synapses.languages.prisma.keys import prisma_type_key
from synapses.languages.typescript.forms import ARRAY, PRISMA_TYPE

_SCALARS = frozenset(["String", "Boolean", "Int", "BigInt", "Float", "Decimal", "DateTime", "Json", "Bytes"])
_TYPE = re.compile(rb"\s+(\w+)(\[\])?")


class Lowering(QueryLowering):
    def lower(self, root: Node) -> None:
        super().lower(root)
        lines = self.source.split(b"\n")
        for draft in self._drafts.values():
            line, column, _, _ = draft.span
            if draft.parent is self.root:
                self.publish(prisma_type_key(draft.name), draft)
            elif draft.parent and (written := _TYPE.match(lines[line - 1], column + len(draft.name))):
                row = None if written[1].decode() in _SCALARS else instance(PRISMA_TYPE(written[1].decode()))
                draft.value = ARRAY.if_known(row) if written[2] else row
