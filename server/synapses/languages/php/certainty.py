"""What the edit check may take as certain in PHP."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from synapses.extract.expressions import last_name
from synapses.model.facts import KEYWORD_ONLY, OPTIONAL, VARIADIC, Parameter
from synapses.model.forms import CALLED, Call
from synapses.model.graph import CONSTRUCTOR
from synapses.resolve import certainty
from synapses.resolve.symbols import Symbol

_PROBE = re.compile(rb"\b(method|property|class|function|interface)_exists\b|\bis_callable\b|\bisset\b|VERSION")


class Certainty(certainty.Certainty):
    knows_members = True
    is_dynamic = True
    opens_type = re.compile(r"function\s+&?__(call|callStatic|get)\b|@mixin\b")
    checks_arguments = True
    spreads = frozenset({"variadic_unpacking"})
    override_marker = re.compile(r"#\[\\?Override\b")
    checks_implementations = True
    excuses = re.compile(r"@(phpstan-ignore|psalm-suppress)[^\n]*(\n[^\n]*)?\Z")

    def is_open(self, type_symbol: Symbol) -> bool:
        """A trait uses what its classes have, and the language gives an enum more members."""
        return type_symbol.kind in ("trait", "enum")

    def is_counted(self, call: Call, scope: Symbol, function: Symbol, signature: str) -> bool:
        """Eloquent adds an argument when `late()` runs `scopeLate`."""
        return not function.name.startswith("scope") or last_name(call[CALLED]) == function.name

    def is_guarded(self, site: Node, is_misfit: bool) -> bool:
        node = site.parent
        while node and node.type not in ("method_declaration", "function_definition"):
            tested = node.child_by_field_name("condition") or node.child_by_field_name("left")
            if tested and _PROBE.search(tested.text or b""):
                return True
            node = node.parent
        return False

    def parameters(self, function: Symbol, namesakes: Sequence[Symbol]) -> Sequence[Parameter]:
        """A function ignores arguments beyond its parameters, and one with `...$rest` takes any named ones."""
        if function.is_variadic:
            return (*function.parameters, ("", None, VARIADIC | KEYWORD_ONLY))
        return (*function.parameters, ("", None, VARIADIC))

    def can_stand_in(self, method: Symbol, overridden: Symbol) -> bool:
        own, theirs = (
            sum(not flags & (OPTIONAL | VARIADIC) for _, _, flags in one.parameters) for one in (method, overridden)
        )
        takes_all = method.is_variadic or len(method.parameters) >= len(overridden.parameters)
        return bool(method.flags & CONSTRUCTOR) or (own <= theirs and takes_all)
