"""Lowers a component's scripts where they stand, by blanking the markup around them, and then the markup."""

import re

from tree_sitter import Node

from synapses.extract.builder import Draft
from synapses.extract.fragments import Span
from synapses.languages._templates.forms import RENDERS
from synapses.languages.components.expressions import MarkupExpressions
from synapses.languages.typescript.grammar_gaps import parsable
from synapses.languages.typescript.markup_forms import COMPONENT
from synapses.model.forms import IMPORT, MEMBER, MEMBER_NAME, RECEIVER, TAG, Expr

_SCRIPT = re.compile(
    rb"""<!--.*?-->|<script(?![^>]*type=["'][\w/+]*json)(?:\s(?:[^>"']|"[^"]*"|'[^']*')*)?(?<!/)>(?P<script>.*?)</script\s*>"""
    rb"|\A\s*---\n(?P<front>.*?)\n---",
    re.DOTALL,
)
_BLANK = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


class ComponentLowering(MarkupExpressions):
    top_level_names: dict[str, Draft]

    def text_to_parse(self) -> bytes:
        text = bytearray(self.source.translate(_BLANK))
        for match in _SCRIPT.finditer(self.source):
            if match.lastgroup:
                start, end = match.span(match.lastgroup)
                text[start:end] = parsable(match[match.lastgroup])
        return bytes(text)

    def lower(self, root: Node) -> None:
        super().lower(root)
        self.top_level_names = {one.name: one for one in self._drafts.values() if one.parent is self.root}
        first = _SCRIPT.match(self.source)
        self.lower_markup(Span(first.end() if first and first["front"] else 0, len(self.source)))

    def use_component(self, name: str, at: Span) -> None:
        head, *members = name.split(".")
        bound = self._module_of_default_import(head) or self.name(head)
        for member in members:
            bound = (MEMBER, bound, member)
        if bound:
            self.site_at(RENDERS, COMPONENT(bound, name), at)

    def _module_of_default_import(self, name: str) -> Expr:
        """A component's file stands for it, whatever its script exports."""
        value = self.top_level_names[name].value if name in self.top_level_names else None
        is_default = value and value[TAG] == MEMBER and value[MEMBER_NAME] == "default"
        module = value[RECEIVER] if value and value[TAG] == MEMBER and is_default else None
        return module if module and module[TAG] == IMPORT and name not in self.locals else None
