"""RSpec's `let`, `subject` and `described_class` act as variables of a group. A factory makes its namesake."""

from tree_sitter import Node

from synapses.extract.expressions import instance
from synapses.extract.type_text import name_parts, path_expression
from synapses.extract.walker import Locals, operands
from synapses.languages._scripts.forms import COLLECTION
from synapses.languages._scripts.inflection import camel_case
from synapses.languages.ruby import forms
from synapses.languages.ruby.expressions import CallSyntax
from synapses.languages.ruby.rails_macros import RailsMacros
from synapses.model.forms import NAME, Expr
from synapses.model.graph import TEST

_GROUPS = frozenset({"describe", "context", "feature", "shared_examples", "shared_examples_for", "shared_context"})
_LETS = frozenset({"let", "let!", "subject", "subject!", "let_it_be"})
_FACTORIES = frozenset({"create", "build", "build_stubbed", "create_list", "build_list"})


class SpecMacros(RailsMacros):
    def ordinary_call(self, call: CallSyntax, block_receiver: Expr = None) -> Expr:
        if not self.file.flags & TEST:
            return super().ordinary_call(call, block_receiver)
        if call.name in _LETS and call.block:
            value = self.visit_block(call.block, None, self.block_receiver)
            self.locals.update(dict.fromkeys(self._names_let(call.node), value))
            return None
        if call.name in _GROUPS and call.block:
            return self._group(call, call.block)
        value = super().ordinary_call(call, block_receiver)
        is_factory = call.name in _FACTORIES and (
            call.receiver is self.receiver or call.receiver == (NAME, "FactoryBot")
        )
        if is_factory and call.arguments and call.arguments[0].type == "simple_symbol":
            made = instance(forms.MODEL(camel_case(self.literal_name(call.arguments[0]))))
            return COLLECTION(made, "Array") if call.name.endswith("list") else made
        return value

    def _group(self, call: CallSyntax, block: Node) -> Expr:
        """A `let` holds in all of its group, above its own line too."""
        statements = operands(block.child_by_field_name("body"))
        bound: Locals = {name: None for statement in statements for name in self._names_let(statement)}
        if call.arguments and call.arguments[0].type in ("constant", "scope_resolution"):
            described = path_expression(name_parts(self.text(call.arguments[0])))
            bound |= {"described_class": described, "subject": instance(described)}
        outer, self.locals = self.locals, self.locals | bound
        super().ordinary_call(call)
        self.locals = outer
        return None

    def _names_let(self, statement: Node) -> list[str]:
        method = statement.child_by_field_name("method") if statement.child_by_field_name("block") else None
        word = self.text(method) if method else ""
        if word not in _LETS:
            return []
        named = [self.literal_name(one) for one in operands(statement.child_by_field_name("arguments"))[:1]]
        return [*filter(None, named), *(["subject"] if word.startswith("subject") else [])]
