"""The special forms of Julia."""

from synapses.model.forms import SpecialForm

SPLAT = SpecialForm[()]("splat")
"""the argument `items...`, which hides how many there are"""
