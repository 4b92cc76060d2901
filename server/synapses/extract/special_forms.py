"""The special forms that many languages write."""

from synapses.model.forms import Expr, SpecialForm

EACH = SpecialForm[Expr]("each")
"""collection: an item that a loop over it gives"""
CONTAINER_TYPE = SpecialForm[Expr]("container_type")
"""item type: a list, a map or an array, in a language that has no library file"""
ROOT_NAMESPACE = SpecialForm[()]("root_namespace")
"""the global namespace, where an absolute name starts"""
