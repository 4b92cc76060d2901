"""The special forms of Razor."""

from synapses.model.forms import SpecialForm

CODE_BEHIND = SpecialForm[str]("code_behind")
"""name: the other part of the class, in the `.razor.cs` beside the file"""
