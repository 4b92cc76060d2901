"""The special forms of Haskell."""

from synapses.model.forms import Expr, SpecialForm

CHILDREN = SpecialForm[Expr]("children")
"""type or class: its constructors, fields or methods, as in `T(..)`"""
