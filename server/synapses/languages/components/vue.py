"""Vue's markup: directives, interpolations and components."""

import re

from tree_sitter import Node

from synapses.extract.builder import REFERENCES, Draft, FileInfo
from synapses.extract.expressions import instance
from synapses.extract.fragments import Span, span_of
from synapses.extract.special_forms import EACH
from synapses.extract.walker import Locals
from synapses.languages._templates.markup import Attribute, Opening
from synapses.languages.components.scripts import ComponentLowering
from synapses.languages.typescript.markup_forms import UNWRAPPED
from synapses.model.facts import PROPERTY
from synapses.model.forms import CALL, CALLED, DEFINITION, MEMBER, NAME, TAG, TYPE_ARGUMENTS, Expr

_LOOP = re.compile(rb"(?P<names>.*?)\s(?:in|of)\s(?P<items>.*)", re.DOTALL)
_SECTIONS = ("methods", "computed", "filters")
_BUILT_IN = re.compile(r"v-(if|else|else-if|show|for|bind|on|model|slot|text|html|once|memo|pre|cloak)\b")


class VueLowering(ComponentLowering):
    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self._options: Locals = {}
        """What the options of a component without `<script setup>` offer to its markup."""
        self._props: Expr = None

    def lower(self, root: Node) -> None:
        self.publish_as(sorted(_names_without_import(self.file.path)))
        super().lower(root)

    def begin(
        self, kind: str, name_node: Node, node: Node, flags: int = 0, name: str = "", parent: Draft | None = None
    ) -> Draft:
        draft = super().begin(kind, name_node, node, flags, name, parent)
        section = node.parent and node.parent.parent
        key = section.child_by_field_name("key") if section and kind == "method" else None
        if key and self.text(key) in _SECTIONS:
            draft.flags |= PROPERTY if self.text(key) == "computed" else 0
            self._options[draft.name] = (DEFINITION, draft.id)
        return draft

    def on_call_expression(self, node: Node) -> Expr:
        call = super().on_call_expression(node)
        if call and call[TAG] == CALL and call[CALLED] == (NAME, "defineProps") and call[TYPE_ARGUMENTS]:
            self._props = instance(call[TYPE_ARGUMENTS][0])
            return self._props
        return call

    def markup_name(self, name: str) -> Expr:
        if name in self._options:
            return self._options[name]
        is_prop = self._props and name not in self.top_level_names and name[0].islower()
        return (MEMBER, self._props, name) if is_prop else super().markup_name(name)

    def markup_value(self, named: Expr) -> Expr:
        return UNWRAPPED.if_known(named)

    def lower_interpolation(self, span: Span) -> None:
        self.expression(span)

    def lower_element(self, element: Opening) -> None:
        if element.name[0].isupper() or "-" in element.name:
            self.use_component(_pascal_case(element.name), element.name_span)
        for attribute in sorted(element.attributes, key=lambda one: one.name != "v-for"):
            if attribute.name.startswith(("v-", ":", "@", "#")):
                self._directive(attribute)
            elif attribute.name == "slot-scope":
                self.declare_patterns(attribute.value)
            elif attribute.name == "ref" and (name := self.text_at(attribute.value)) in self.top_level_names:
                self.site_at(REFERENCES, self.name(name), attribute.value)

    def _directive(self, attribute: Attribute) -> None:
        name, value = attribute.name, attribute.value
        if name == "v-for" and (loop := _LOOP.match(self.file.source, *value)):
            self.declare_patterns(span_of(loop, "names"), EACH.if_known(self.expression(span_of(loop, "items"))))
        elif name.startswith(("#", "v-slot")):
            self.declare_patterns(value)
        elif name.startswith(("@", "v-on:")):
            self.statements(value)
        elif name.startswith(":") and value.start == value.end:
            self.expression(Span(attribute.name_span.start + 1, attribute.name_span.end))
        else:
            self.expression(value)
        if name.startswith("v-") and not _BUILT_IN.match(name):
            directive = "v" + _pascal_case(re.split(r"[:.]", name[2:])[0])
            self.site_at(REFERENCES, (NAME, directive), attribute.name_span)


def _pascal_case(name: str) -> str:
    return "".join(part[:1].upper() + part[1:] for part in name.split("-"))


def _names_without_import(path: str) -> set[str]:
    """Nuxt names a component after its path under `components/`, and other tools after its file."""
    _, is_component, rest = f"/{path}".rpartition("/components/")
    parts = [_pascal_case(part) for part in rest.partition(".")[0].split("/") if part != "index"]
    if not is_component or not parts:
        return set()
    folders = "".join(parts[:-1])
    return {parts[-1], folders + parts[-1].removeprefix(folders)}
