"""The special forms of Go."""

from synapses.model.forms import Expr, Exprs, SpecialForm

CONTAINER = SpecialForm[str, Exprs]("container")
"""kind, item types: a slice, map or channel type"""
FUNCTION = SpecialForm[Exprs, Expr]("function")
"""parameter values, result value: a function value"""
ELEMENT = SpecialForm[Expr]("element")
"""container: what indexing it, or receiving from it, gives"""
RANGE = SpecialForm[Expr, int]("range")
"""source, position: that variable of `for a, b := range source`"""
KEY = SpecialForm[Expr, str, bool]("key")
"""literal, name, whether a local has that name: what a key in a composite literal names"""
CONSTRAINT = SpecialForm[Expr, int]("constraint")
"""generic type, position: the constraint of that type parameter"""
INTERFACE = SpecialForm[Expr]("interface")
"""type: itself if it is an interface. A type defined as another has its methods only then."""
UNKNOWN = SpecialForm[()]("unknown")
"""a type that could not be read"""
