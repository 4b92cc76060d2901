"""What queries cannot say of Swift: the types of a closure's parameters, named or not."""

import re

from tree_sitter import Node

from synapses.extract.query_expressions import Captures
from synapses.extract.walker import child_of_type, operands
from synapses.languages._closures.lowering import ClosureLowering
from synapses.model.forms import Expr

_SHORTHANDS = ("$0", "$1", "$2")


class Lowering(ClosureLowering):
    closure_type = "lambda_literal"
    function_type = re.compile(
        r"(?:\((?=[(@]))?(?:@\w+\s+)*\((?P<parameters>.*?)\)(?:\s+async)?(?:\s+throws)?\s*->(?P<result>.*)", re.DOTALL
    )

    def closure_parameters(self, closure: Node) -> list[Node]:
        head = closure.child_by_field_name("type")
        return operands(head and child_of_type(head, "lambda_function_type_parameters"))

    def _scope(self, node: Node, variant: str, captures: Captures) -> None:
        super()._scope(node, variant, captures)
        self.locals.update({name: self.given_to(node, index) for index, name in enumerate(_SHORTHANDS)})

    def _build(self, node: Node) -> Expr:
        is_shorthand = node.type == "simple_identifier" and self.text(node) in _SHORTHANDS
        return self.locals.get(self.text(node)) if is_shorthand else super()._build(node)
