"""Reads function types, and ties each closure among a call's arguments to that call."""

import re

from tree_sitter import Node

from synapses.extract.builder import REFERENCES, Draft, FileInfo
from synapses.extract.query_expressions import Captures
from synapses.extract.query_lowering import QueryLowering
from synapses.extract.type_text import type_expression
from synapses.extract.walker import operands
from synapses.languages._closures.forms import CLOSURE_PARAMETER
from synapses.model.forms import CALL, FUNCTION_TYPE, NEW, TAG, Call, Expr

_BRACKETED = re.compile(r"\([^()]*\)|<[^<>]*>|\[[^\[\]]*\]")
_MAX_TYPE_LENGTH = 300


class ClosureLowering(QueryLowering):
    closure_type = ""
    function_type = re.compile("")
    """Matches the text of one, with the groups `parameters` and `result`."""

    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self._takers: dict[int, tuple[int, Call]] = {}
        """By a closure's node: its position among the arguments of a call."""
        self._given: dict[int, Expr] = {}
        """By a parameter's node."""

    def closure_parameters(self, closure: Node) -> list[Node]:
        raise NotImplementedError

    def type_in(self, node: Node | None, edge: int = REFERENCES, owner: Draft | None = None) -> Expr:
        text = self.text(node) if node and node.end_byte - node.start_byte < _MAX_TYPE_LENGTH else ""
        if not (match := self.function_type.fullmatch(text)):
            return super().type_in(node, edge, owner)
        parts = (*_split_parameters(match["parameters"]), match["result"])
        *parameters, result = [type_expression(part, self.table, self._type_name) for part in parts]
        return (FUNCTION_TYPE, tuple(parameters), result)

    def given_to(self, closure: Node, index: int) -> Expr:
        return CLOSURE_PARAMETER(index, *self._takers[closure.id]) if closure.id in self._takers else None

    def _call(self, node: Node, variant: str, captures: Captures) -> None:
        super()._call(node, variant, captures)
        call = self.expression(node)
        if call and call[TAG] in (CALL, NEW):
            listed = [*operands(captures.get("arguments")), *([captures["last"]] if "last" in captures else [])]
            for position, argument in enumerate(listed):
                value = argument if argument.type == self.closure_type else (operands(argument) or [argument])[-1]
                if value.type == self.closure_type:
                    self._takers[value.id] = position, call

    _new = _call

    def _scope(self, node: Node, variant: str, captures: Captures) -> None:
        super()._scope(node, variant, captures)
        for index, parameter in enumerate(self.closure_parameters(node) if node.id in self._takers else ()):
            self._given[parameter.id] = self.given_to(node, index)

    def _parameter(self, node: Node, variant: str, captures: Captures) -> None:
        super()._parameter(node, variant, captures)
        self._type_from_call(node, captures)

    def _local(self, node: Node, variant: str, captures: Captures) -> None:
        super()._local(node, variant, captures)
        self._type_from_call(node, captures)

    def _type_from_call(self, node: Node, captures: Captures) -> None:
        if node.id in self._given and "type" not in captures:
            self.locals[self.name_of(captures.get("name", node))] = self._given[node.id]


def _split_parameters(text: str) -> list[str]:
    """Each without its label."""
    flat = text
    while _BRACKETED.search(flat):
        flat = _BRACKETED.sub(lambda match: "_" * len(match[0]), flat)
    found = re.finditer(r"(?:[^,:]*:)?([^,]+)", flat)
    return [text[slice(*match.span(1))] for match in found if match[1].strip()]
