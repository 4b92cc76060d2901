"""The special form of closures."""

from synapses.model.forms import Call, SpecialForm

CLOSURE_PARAMETER = SpecialForm[int, int, Call]("closure_parameter")
"""position among the closure's parameters, position of the closure among the arguments, call: what it is given"""
