"""What the edit check may take as certain in Ruby. Any library can add methods, so a new name is rarely an error."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from synapses.languages.ruby import forms
from synapses.model.facts import KEYWORD_ONLY, Parameter
from synapses.model.forms import CALLED, KEYWORDS, NEW, TAG, Call
from synapses.resolve import certainty
from synapses.resolve.symbols import CALLEE, Symbol
from synapses.resolve.values import Named

_EXPECTS_FAILURE = re.compile(
    rb"respond_to\?|defined\?|VERSION|assert_raises?\b|raise_error|rescue (NoMethod|Argument)"
)


class Certainty(certainty.Certainty):
    knows_members = True
    is_dynamic = True
    libraries_extend_types = True
    opens_type = re.compile(r"method_missing|define_(singleton_)?method|(class|module|instance)_(eval|exec)|\bextend\b")
    checks_arguments = True
    omits_empty_lists = True
    spreads = frozenset({"splat_argument", "hash_splat_argument", "forward_argument"})

    def is_open(self, type_symbol: Symbol) -> bool:
        """A module uses what its classes have."""
        return type_symbol.kind == "trait"

    def is_guarded(self, site: Node, is_misfit: bool) -> bool:
        node = site.parent
        while node and node.type not in ("method", "singleton_method", "class", "module", "program"):
            tested = node.child_by_field_name("condition") or node.child_by_field_name("left")
            tested = node if node.type in ("call", "begin", "unary") and not tested else tested
            if tested and _EXPECTS_FAILURE.search(tested.text or b""):
                return True
            node = node.parent
        return False

    def is_counted(self, call: Call, scope: Symbol, function: Symbol, signature: str) -> bool:
        """Keywords make one hash for a method that has none. A class's own `new` can pass on whatever it likes."""
        takes_keywords = any(flags & KEYWORD_ONLY for _, _, flags in function.parameters)
        if function.flags & forms.MADE_BY_MACRO or (call[KEYWORDS] and (not takes_keywords or "=>" in call[KEYWORDS])):
            return False
        made = self.resolver.evaluate(call[CALLED], scope) if call[TAG] == NEW else None
        return not isinstance(self.resolver.members.of(made, "new", CALLEE, scope), Named)

    def parameters(self, function: Symbol, namesakes: Sequence[Symbol]) -> Sequence[Parameter]:
        """Required parameters are filled first, wherever they stand."""
        return sorted(function.parameters, key=_flags_of)

    def can_stand_in(self, method: Symbol, overridden: Symbol) -> bool:
        """Ruby asks nothing of an override's parameters."""
        return True


def _flags_of(parameter: Parameter) -> int:
    _, _, flags = parameter
    return flags
