"""The special forms of Thymeleaf."""

from synapses.model.forms import Expr, SpecialForm

GETTER = SpecialForm[Expr, str]("getter")
"""receiver, property: the method or the field that gives it"""
