"""What the edit check may take as certain in Kotlin."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from synapses.languages.kotlin import forms
from synapses.languages.kotlin.dialect import Dialect
from synapses.model.facts import ALIAS, RECEIVER_FIRST, Parameter
from synapses.model.forms import CALLED, MEMBER, RECEIVER, TAG, Call
from synapses.model.graph import CONSTRUCTOR
from synapses.resolve import certainty
from synapses.resolve.symbols import Symbol


class Certainty(certainty.Certainty):
    # Most of the standard library needs no import, and Java reaches a file's properties by other names.
    opens_file = certainty.ALWAYS
    knows_members = True
    libraries_extend_types = True
    universal_members = re.compile(
        r"^(equals|hashCode|toString|copy|component\d+|name|ordinal|values|valueOf|entries|compareTo|invoke"
        r"|isInitialized|getClass|class)$"
    )
    # A compiler's plug-in writes members, or Java or another platform sees other ones.
    opens_type = re.compile(r"@(\w+:)?(Serializable|Parcelize|JvmName|optics)\b|\b(expect|actual) ")
    checks_arguments = True
    argument_lists = frozenset({"value_arguments", "call_suffix"})
    override_marker = re.compile(r"\boverride\b")
    marks_all_overrides = True
    checks_implementations = True

    def is_open(self, type_symbol: Symbol) -> bool:
        """An enum may leave its interface to its entries, and a companion passes on what it inherits."""
        has_heir = any(one.bases for one in type_symbol.members.get(forms.COMPANION_NAME, ()))
        return bool(type_symbol.flags & forms.DELEGATES) or type_symbol.kind == "enum" or has_heir

    def parameters(self, function: Symbol, namesakes: Sequence[Symbol]) -> Sequence[Parameter]:
        dialect = function.file.dialect
        assert isinstance(dialect, Dialect)
        return dialect.selection.first_declaration(function).parameters

    def is_counted(self, call: Call, scope: Symbol, function: Symbol, signature: str) -> bool:
        """The call may mean a library's function of that name, and an `actual` has the defaults of its `expect`."""
        imported = scope.file.root.members.get(function.name, ())
        is_member = function.parent and function.parent.id and not function.flags & (RECEIVER_FIRST | CONSTRUCTOR)
        if is_member and any(one.kind == ALIAS for one in imported):
            return False
        called = call[CALLED]
        has_other_receivers = called and called[TAG] == MEMBER and forms.IMPLICIT.matches(called[RECEIVER])
        if has_other_receivers and not any(callee.chosen for callee in self.resolver.calls.callees(call, scope)):
            return False
        return not re.search(r"\bactual\b", signature)

    def may_spread(self, listed: Node, call: Call, scope: Symbol) -> bool:
        """Only a `vararg` takes a spread, which then counts as one argument does."""
        return False
