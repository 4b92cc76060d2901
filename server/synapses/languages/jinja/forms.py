"""The special forms of Django and Jinja templates."""

from synapses.model.forms import SpecialForm

REGISTERED = SpecialForm[str, str, tuple[str, ...]]("registered")
"""`filter`, `tag` or `test`, its name, the libraries that have been loaded: the function"""
