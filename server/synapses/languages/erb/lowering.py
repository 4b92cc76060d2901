"""Lowers a view's code as one piece of Ruby, since a block can span several tags."""

import re

from tree_sitter import Node

from synapses.extract.fragments import span_of
from synapses.languages._templates.lowering import TemplateLowering
from synapses.languages.erb import renderers
from synapses.languages.erb.forms import VIEW
from synapses.languages.erb.keys import view_name

_TAG = re.compile(rb"<%(?![%#])[-=]*(.*?)-?(?:%>|\Z)", re.DOTALL)


class Lowering(TemplateLowering, renderers.Lowering):
    def lower(self, root: Node) -> None:
        self.publish_as(filter(None, [view_name(self.file.path)]))
        self.receiver, code = VIEW(), self.fragment()
        for tag in _TAG.finditer(self.source):
            code.copy(span_of(tag, 1)).write(b"\n")
        with self.reading(code) as tree:
            super().lower(tree)
