"""What the edit check may take as certain in C#."""

import re

from synapses.languages._nominal.flags import PARTIAL
from synapses.resolve import certainty
from synapses.resolve.symbols import Symbol


class Certainty(certainty.Certainty):
    predeclared = frozenset({"nameof", "Index", "Range", "HashCode", "Lock", "TimeProvider", "PriorityQueue"})
    opens_file = re.compile(r"^\s*using\s+static\s", re.MULTILINE)
    knows_members = True
    libraries_extend_types = True
    universal_members = re.compile(
        r"^(Equals|GetHashCode|GetType|ToString|MemberwiseClone|ReferenceEquals|Deconstruct|HasValue|Value|HasFlag"
        r"|GetValueOrDefault|CompareTo|Invoke|BeginInvoke|EndInvoke|DynamicInvoke|Method|Target|GetInvocationList)$"
    )
    checks_arguments = True
    override_marker = re.compile(r"\boverride\b")
    marks_all_overrides = True
    checks_implementations = True
    checks_syntax = True
    required_tokens = frozenset(";")

    def is_open(self, type_symbol: Symbol) -> bool:
        """A generator may write another part."""
        return bool(type_symbol.flags & PARTIAL)
