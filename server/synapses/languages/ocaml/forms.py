"""The special forms of OCaml."""

from synapses.model.forms import Expr, SpecialForm

FREE = SpecialForm[str, bool, Expr]("free")
"""name, whether it is a type or a module, the latest `open`: a name that the text above does not define"""
