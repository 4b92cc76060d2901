"""The special forms of Lua."""

from synapses.model.forms import Expr, SpecialForm

REQUIRED = SpecialForm[Expr]("required")
"""module: what its file returns"""
