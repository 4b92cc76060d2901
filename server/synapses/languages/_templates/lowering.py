"""Publishes a template under its names, and what it passes on to those that it includes."""

import re
from collections.abc import Iterable, Mapping

from tree_sitter import Node

from synapses.extract.builder import Draft, FactBuilder
from synapses.extract.fragments import FragmentLowering, Span
from synapses.extract.walker import Walker
from synapses.languages._templates import forms
from synapses.languages._templates.keys import includer_key, template_key, variable_key
from synapses.model.forms import LIBRARY, TAG, Expr

_MAY_DEFINE = re.compile(rb"[{]|\bdo\b")


def hand_over(builder: FactBuilder, scope: Draft, templates: Iterable[str], variables: Mapping[str, Expr]) -> None:
    """Lets the templates know the values that their variables have in `scope`."""
    for name, value in variables.items():
        if value and value[TAG] != LIBRARY:
            draft = builder.declare("variable", f"<given {name}>", parent=scope)
            draft.value = value
            for template in templates:
                builder.publish(variable_key(builder.file.language.family, template, name), draft)


def value_without_sites(walker: Walker, node: Node) -> Expr:
    """For a node that is lowered anyway, where its value is not kept."""
    known = len(walker.sites)
    value = None if _MAY_DEFINE.search(walker.source, node.start_byte, node.end_byte) else walker.visit(node)
    del walker.sites[known:]
    return value


class TemplateLowering(FragmentLowering):
    def publish_as(self, names: Iterable[str]) -> None:
        for name in names:
            self.publish(template_key(self.file.language.family, name), self.root)

    def include(self, name: str, at: Span, variables: Mapping[str, Expr], *, shares_variables: bool = True) -> None:
        self.site_at(forms.RENDERS, forms.TEMPLATE(name), at)
        hand_over(self, self.scope, [name], variables)
        if shares_variables:
            self.publish(includer_key(self.file.language.family, name), self.root)
