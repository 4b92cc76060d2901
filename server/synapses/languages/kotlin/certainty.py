"""What the edit check may take as certain in Kotlin."""

import re

from tree_sitter import Node

from synapses.model.facts import LAST_PARAMETER
from synapses.model.forms import KEYWORDS, Call
from synapses.resolve import certainty
from synapses.resolve.symbols import Symbol


class Certainty(certainty.Certainty):
    knows_members = True
    libraries_extend_types = True
    universal_members = re.compile(
        r"^(equals|hashCode|toString|copy|component\d+|name|ordinal|values|valueOf|entries|compareTo|invoke)$"
    )
    checks_arguments = True
    argument_lists = frozenset({"value_arguments", "call_suffix"})
    override_marker = re.compile(r"\boverride\b")
    marks_all_overrides = True

    def is_open(self, type_symbol: Symbol) -> bool:
        """A library can add properties too, and a delegate or a plug-in any member."""
        return True

    def is_counted(self, call: Call, scope: Symbol, function: Symbol, signature: str) -> bool:
        """An override or an `actual` has the defaults of what it stands for, and Java's calls see other overloads."""
        is_kotlin = scope.file.dialect.language == function.file.dialect.language
        # A lambda after the brackets goes to the last parameter, whatever its position.
        has_lambda = LAST_PARAMETER in (call[KEYWORDS] or ())
        return is_kotlin and not has_lambda and not re.search(r"\b(override|actual)\b", signature)

    def may_spread(self, listed: Node, call: Call, scope: Symbol) -> bool:
        return bool(re.search(rb"[(,=]\s*\*", listed.text or b""))
