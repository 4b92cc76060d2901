"""The special forms of Django and Jinja templates."""

from synapses.model.forms import Expr, SpecialForm

ATTRIBUTE = SpecialForm[Expr, str]("attribute")
"""receiver, name: the member's value, or its result if it is a method"""
REGISTERED = SpecialForm[str, str, tuple[str, ...]]("registered")
"""`filter`, `tag` or `test`, its name, the libraries that have been loaded: the function"""
