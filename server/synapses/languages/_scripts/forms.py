"""The special forms of PHP and Ruby."""

from synapses.model.forms import Expr, SpecialForm

NARROWED = SpecialForm[Expr, Expr, bool]("narrowed")
"""value, a value of the tested type, whether the test held: what the value can still be"""
INDEX = SpecialForm[Expr]("index")
"""collection: the value of `collection[key]`"""
COLLECTION = SpecialForm[Expr, str]("collection")
"""item, name of a library type: a collection of such items"""
CLASS_OF = SpecialForm[Expr]("class_of")
"""value: its class"""
