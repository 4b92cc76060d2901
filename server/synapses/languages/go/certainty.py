"""What the edit check may take as certain in Go."""

import re

from tree_sitter import Node

from synapses.extract.walker import operands
from synapses.languages.go.packages import ANY_BUILD
from synapses.model.forms import ARGUMENTS, Call
from synapses.resolve import certainty
from synapses.resolve.symbols import Symbol
from synapses.resolve.values import External, Foreign, Instance, Signature

_BUILTIN = re.compile(rb"\(\s*(len|cap|make|new|append|string|u?int\d*)\(")


class Certainty(certainty.Certainty):
    knows_all_names = True
    predeclared = frozenset(
        """_ any bool byte comparable complex64 complex128 error false float32 float64 int int8 int16 int32 int64 iota
        max min nil rune string true uint uint8 uint16 uint32 uint64 uintptr C""".split()  # noqa: SIM905
    )
    opens_file = re.compile(r'^\s*(import\s+)?\.\s+"', re.MULTILINE)
    knows_members = True
    checks_arguments = True
    checks_passed_interfaces = True
    checks_syntax = True

    def is_own_namespace(self, namespace: Foreign) -> bool:
        return any(other.endswith(f"#{ANY_BUILD}") for other in namespace.others)

    def dependency_declarations(self, namespace: Foreign) -> list[str]:
        parts = namespace.name.split("/")
        return [f"{'/'.join(parts[:length])} v" for length in range(2, len(parts) + 1)]

    def is_open(self, type_symbol: Symbol) -> bool:
        """A type that is defined as another has that one's fields."""
        return type_symbol.kind == "type"

    def may_spread(self, listed: Node, call: Call, scope: Symbol) -> bool:
        """A call that is the only argument may give several values."""
        if [argument.type for argument in operands(listed)] != ["call_expression"]:
            return False
        value = self.resolver.evaluate(call[ARGUMENTS][0], scope)
        return not (isinstance(value, Instance | External | Signature) or _BUILTIN.match(listed.text or b""))
