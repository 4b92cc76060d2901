"""The special forms of templates."""

from synapses.model.edge_kinds import EdgeKind
from synapses.model.forms import Expr, SpecialForm

RENDERS = int(EdgeKind.RENDERS)

TEMPLATE = SpecialForm[str]("template")
"""name: the template's file"""
GIVEN = SpecialForm[str]("template_variable")
"""name: the value of a variable that the template does not set itself"""
ATTRIBUTE = SpecialForm[Expr, str]("attribute")
"""receiver, name: the member's value, or its result if it is a method"""
LINKED_FILE = SpecialForm[str]("linked_file")
"""path: what HTML means by it in a `<script src>` or a `<link href>`"""
