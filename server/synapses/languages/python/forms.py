"""The special forms of Python."""

from synapses.model.forms import Expr, Exprs, SpecialForm

CONTAINER = SpecialForm[str, Exprs]("container")
"""library type, a value for each of its type arguments"""
FIXTURE = SpecialForm[str]("fixture")
"""name: the pytest fixture"""
PROVIDED = SpecialForm[Expr]("provided")
"""result of a fixture: what a test receives"""
DEFAULT = SpecialForm[Expr]("default")
"""default value: what it tells of the parameter"""
INHERITED = SpecialForm[Expr, str, str]("inherited")
"""`super()`, method, parameter: that parameter of the overridden method"""
NARROW = SpecialForm[Expr, Expr, bool]("narrow")
"""value, an instance of the tested type, whether the test held: what is left of the value"""
ASSIGN = SpecialForm[Expr, Expr]("assign")
"""value, declared value: the first, unless the declaration tells more"""
OPERATOR = SpecialForm[Expr, str, Expr]("operator")
"""left, method, right: the result"""
INDEX = SpecialForm[Expr, Exprs]("index")
"""collection, keys: the value of `collection[keys]`"""
