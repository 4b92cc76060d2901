"""The special forms of ERB."""

from synapses.model.forms import SpecialForm

VIEW = SpecialForm[()]("view")
"""`self` in a view"""
