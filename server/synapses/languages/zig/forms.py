"""The special forms of Zig."""

from synapses.model.forms import Expr, SpecialForm

TYPE = SpecialForm[Expr]("type")
"""name: the type that it stands for. A file is a type too."""
