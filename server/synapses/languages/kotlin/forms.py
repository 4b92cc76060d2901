"""The special forms and the flags of Kotlin."""

from synapses.languages._nominal.flags import OVERRIDING
from synapses.model.forms import Call, Expr, Exprs, SpecialForm

COMPANION = OVERRIDING << 1
SINGLETON = OVERRIDING << 2
"""An `object`, whose name is its only instance."""
DELEGATES = OVERRIDING << 3
"""A class that leaves an interface to another object, with `by`."""
FOR_JAVA = OVERRIDING << 4
"""A getter or a setter, which only Java calls by its name."""
COMPANION_NAME = "Companion"

IMPLICIT = SpecialForm[Exprs, Expr]("implicit")
"""receivers of the lambdas and extensions around a bare name (the innermost first), a local of that name"""
WITHIN = SpecialForm[Expr, Exprs]("within")
"""receiver, the implicit receivers whose member extensions it can be given to: the same value"""
INNERMOST = SpecialForm[Exprs]("innermost")
"""what `this` or `it` would be in each lambda around it: the first that its lambda has"""
EXTENSION_TYPE = SpecialForm[Exprs]("extension type")
"""types of the receiver, the parameters and the result: `A.(B) -> C`"""
GIVEN = SpecialForm[Expr, int]("given")
"""function that a lambda should be, position: its parameter there, or at RECEIVER_POSITION its receiver"""
RECEIVER_POSITION = -1
NARROWED = SpecialForm[Expr, Expr]("narrowed")
"""value, a value of the type that it was tested for: a smart cast"""
BRANCHES = SpecialForm[Exprs]("branches")
"""values: one of their nearest common type"""
SPREAD = SpecialForm[Expr]("spread")
"""array: the arguments `*array`"""
REFERENCE = SpecialForm[Expr, Expr]("reference")
"""name or member, a function of the type that is wanted: what `a::b` names"""
REFERENCE_VALUE = SpecialForm[Expr]("reference value")
"""name or member: `a::b` as a function"""
ACCESSOR = SpecialForm[Expr, bool]("accessor")
"""property, whether it is set: the method that Java sees"""
OPERATOR = SpecialForm[Call]("operator function")
"""the call that an operator stands for: the project's function that it runs"""


def extension_key(name: str) -> str:
    """Published by each extension, and by each import under another name, which may be of one."""
    return f"kotlin extension {name}"


def operator_key(name: str) -> str:
    """Published by each operator function. Most projects have few, and so need not resolve most operators."""
    return f"kotlin operator {name}"
