"""The special forms of TypeScript and JavaScript."""

from synapses.model.forms import Expr, SpecialForm

INDIRECT = SpecialForm[Expr, str]("indirect")
"""function, `call`, `apply` or `bind`: the function, unless it has such a member of its own"""
REQUIRE = SpecialForm[Expr]("require")
"""module: what `require` gives"""
NARROW = SpecialForm[Expr, Expr, bool]("narrow")
"""value, an instance of the tested type, whether the test held: what is left of the value"""
GUARD = SpecialForm[Expr, Expr, bool]("guard")
"""value, result of a call, whether it was true: the value, narrowed if the call is a type guard"""
PREDICATE = SpecialForm[Expr]("predicate")
"""an instance of `T`: the result of a function that returns `x is T`"""
ARRAY = SpecialForm[Expr]("array")
"""item: an array of such"""
PROMISE = SpecialForm[Expr]("promise")
"""value: a promise of it"""
AWAIT = SpecialForm[Expr]("await")
"""promise: its value"""
INDEX = SpecialForm[Expr]("index")
"""collection: what indexing it by any key gives"""
PRISMA_TYPE = SpecialForm[str]("prisma_type")
"""name: that model or enum of a Prisma schema"""
PRISMA_FIELD = SpecialForm[Expr, tuple[str, ...]]("prisma_field")
"""the client's table, the keys that lead to one in a query: the field that the last names"""
