"""The special forms of Elixir and Erlang."""

from synapses.model.forms import Expr, SpecialForm

ONLY = SpecialForm[Expr, int, int | None]("only")
"""name, role, arity: those of its definitions that fit; None for any arity"""
MODULE = SpecialForm[Expr]("module")
"""module: its definition, as the target of an edge"""
USING = SpecialForm[Expr]("using")
"""module: what `use` of it brings in"""
