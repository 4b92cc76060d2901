"""The methods of Swift's collections that take closures."""

from synapses.languages._closures.dialect import ClosureDialect

_ITEM_METHODS = "allSatisfy compactMap contains drop filter first firstIndex flatMap forEach last map removeAll"


class Dialect(ClosureDialect):
    item_methods = frozenset(_ITEM_METHODS.split())
    item_pair_methods = frozenset({"max", "min", "sort", "sorted"})
