"""The special forms and keys of components' markup."""

from synapses.model.forms import Expr, SpecialForm

COMPONENT = SpecialForm[Expr, str]("component")
"""what a tag's name is bound to, that name: the component's file, or else its definition"""
UNWRAPPED = SpecialForm[Expr]("unwrapped")
"""value: what it holds if it is a reference or a store, and else itself"""
EMITTED = SpecialForm[Expr]("emitted")
"""observable or promise: what Angular's `async` makes of it"""
MEMBER_IF_ANY = SpecialForm[Expr, str]("member_if_any")
"""component, name: its member. Markup that names none is not broken: the name may be HTML's or a directive's"""
DECLARED = SpecialForm[str]("declared")
"""key: the class that Angular knows by it"""


def selector_key(selector: str) -> str:
    """An element's name, or an attribute's in square brackets."""
    return f"angular selector:{selector}"


def pipe_key(name: str) -> str:
    return f"angular pipe:{name}"


def owner_key(template_path: str) -> str:
    return f"angular owner:{template_path}"
