"""What the edit check may take as certain in C and C++."""

from synapses.languages._c_family.forms import MACRO
from synapses.model.forms import ARGUMENTS, CALLED, NAME, TAG, Call
from synapses.model.graph import CONSTRUCTOR
from synapses.resolve.certainty import Certainty
from synapses.resolve.symbols import CALLEE, Symbol
from synapses.resolve.values import External, Named


class FamilyCertainty(Certainty):
    knows_members = True
    checks_arguments = True
    spreads = frozenset({"parameter_pack_expansion"})

    def is_open(self, type_symbol: Symbol) -> bool:
        """A macro or an include can add members to any type, so only a misspelt one is certainly missing."""
        return True

    def is_counted(self, call: Call, scope: Symbol, function: Symbol, signature: str) -> bool:
        if function.flags & CONSTRUCTOR:
            # The compiler makes one that copies, and `using` can bring in those of a base.
            return len(call[ARGUMENTS]) != 1 and not (function.parent and function.parent.bases)
        if function.flags & MACRO and not call[ARGUMENTS]:
            return False  # `NAME()` also gives one empty argument
        called = call[CALLED]
        found = self.resolver.meaning(called, scope, CALLEE) if called and called[TAG] == NAME else None
        # A function that only another build has, or only its namespace, may not be the one meant.
        return not (isinstance(found, Named) and (found.is_guess or isinstance(found.owner, External)))
