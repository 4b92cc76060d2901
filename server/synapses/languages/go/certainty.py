"""What the edit check may take as certain in Go."""

import re

from synapses.languages.go.packages import ANY_BUILD
from synapses.model.forms import ARGUMENTS, CALL, TAG, Call
from synapses.resolve import certainty
from synapses.resolve.symbols import Symbol
from synapses.resolve.values import External, Foreign, Instance, Signature


class Certainty(certainty.Certainty):
    knows_all_names = True
    predeclared = frozenset(
        """_ any bool byte comparable complex64 complex128 error false float32 float64 int int8 int16 int32 int64 iota
        max min nil rune string true uint uint8 uint16 uint32 uint64 uintptr C""".split()  # noqa: SIM905
    )
    opens_file = re.compile(r'^\s*(import\s+)?\.\s+"', re.MULTILINE)
    knows_members = True
    checks_arguments = True
    checks_syntax = True

    def is_own_namespace(self, namespace: Foreign) -> bool:
        return any(other.endswith(f"#{ANY_BUILD}") for other in namespace.others)

    def dependency_declarations(self, namespace: Foreign) -> list[str]:
        parts = namespace.name.split("/")
        return [f"{'/'.join(parts[:length])} v" for length in range(2, len(parts) + 1)]

    def is_open(self, type_symbol: Symbol) -> bool:
        """A type that is defined as another has that one's fields."""
        return type_symbol.kind == "type"

    def is_counted(self, call: Call, scope: Symbol, function: Symbol, signature: str) -> bool:
        """A call that is the only argument may give several values."""
        only = call[ARGUMENTS][0] if len(call[ARGUMENTS]) == 1 and len(function.parameters) > 1 else ()
        if only is None or (only and only[TAG] == CALL):
            return isinstance(self.resolver.evaluate(only, scope), Instance | External | Signature)
        return True
