"""The special forms of languages whose variables keep their type."""

from synapses.model.forms import Expr, SpecialForm

TYPED = SpecialForm[Expr, Expr]("typed")
"""origin, static: data that comes from the first, and has the type of the second"""
