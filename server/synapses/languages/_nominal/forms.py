"""The special forms of Java and C#."""

from synapses.model.forms import Call, Expr, Exprs, SpecialForm

STANDARD = SpecialForm[str]("standard")
"""name: the library's type, whatever the project calls by that name"""
ALL = SpecialForm[Exprs]("all")
"""types: one that is all of them, as a type parameter with several bounds is"""
OPENED = SpecialForm[Expr]("opened")
"""namespace or type: the source of a wildcard import"""
INDEX = SpecialForm[Expr, Exprs]("index")
"""collection, keys: the value of `collection[keys]`"""
OPERATOR = SpecialForm[str, Expr, Expr]("operator")
"""operator, left, right: the result"""
PART = SpecialForm[Expr, int, int]("part")
"""whole, position, number of parts: what a positional pattern takes out"""
EXPECTED = SpecialForm[int, Call, Expr]("expected")
"""position, call, a value of the type that the call should have: what that argument should be"""
METHOD = SpecialForm[str, Expr, Expr]("method")
"""name, receiver, a function of the type that is wanted: the method that Java's `receiver::name` names"""
FUNCTION = SpecialForm[str, Expr]("function")
"""name, receiver: the value of Java's `receiver::name`"""
COMMON = SpecialForm[Exprs]("common")
"""types: their nearest common class, as in Java's `catch (A | B e)`"""
DIAMOND = SpecialForm[Expr, Expr]("diamond")
"""type, a value of the type that is wanted: the base of Java's `new Base<>() {...}`"""
LABEL = SpecialForm[str, Expr]("label")
"""name, subject of the switch: the constant that a Java `case` names"""
GENERIC = SpecialForm[int, Expr]("generic")
"""number of type parameters, name: the C# type that has that many"""
AWAIT = SpecialForm[Expr]("await")
"""task: its result"""
INDEXER = SpecialForm[str, Expr, Exprs]("indexer")
"""name, collection, keys: the C# indexer that `collection[keys]` runs"""
