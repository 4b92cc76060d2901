"""Lowers the strings that name a definition: dotted paths in settings, and the targets of mocks."""

import re

from tree_sitter import Node

from synapses.extract.builder import REFERENCES, Draft, FileInfo
from synapses.languages.python import forms
from synapses.languages.python.expressions import ExpressionLowering
from synapses.languages.python.template_offers import TemplateOffers
from synapses.model.forms import ARGUMENTS, MEMBER, Call, Expr
from synapses.model.graph import COLUMN_SHIFT, LENGTH_SHIFT, MAX_LENGTH

# Text with one dot is mostly a file's name or a key. It counts only where a path is expected.
_PATH = re.compile(
    rb"""["'](?:\w++ ?= ?)?(?P<path>[a-zA-Z_]\w*+(?:(?:\.\w++)+\.|(?:\.\w+)*:)(?P<last>[a-zA-Z_]\w*))["']"""
)
_SHORT_PATH = re.compile(rb"""["'](?P<path>\w+\.(?P<last>\w+))["']""")
_SHORTEST_PATH = 5
_NAME = re.compile(rb"""["'](\w+)["']""")
_TAKE_A_PATH = frozenset(["patch", "setattr", "delattr", "import_string", "send_task"])
_TAKE_A_MEMBER = frozenset(["object", "setattr", "delattr", "spy"])


class NamedInStrings(TemplateOffers):
    watched_names = TemplateOffers.watched_names | _TAKE_A_PATH | _TAKE_A_MEMBER

    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self.looks_at_calls |= b"patch" in file.source or b"import_string" in file.source

    def on_string(self, node: Node) -> Expr:
        start, end = node.start_byte, node.end_byte
        if end - start > _SHORTEST_PATH and (path := _PATH.fullmatch(self.source, start, end)):
            self._use_path(path, node)
        return super().on_string(node) if self._renders else ExpressionLowering.on_string(self, node)

    def after_call(self, node: Node, call: Call, name: str) -> Expr:
        if name not in _TAKE_A_PATH and name not in _TAKE_A_MEMBER:
            return super().after_call(node, call, name)
        subject, *rest = node.named_children[-1].named_children
        if name in _TAKE_A_PATH and (path := _SHORT_PATH.fullmatch(self.source, subject.start_byte, subject.end_byte)):
            self._use_path(path, subject)
        elif name in _TAKE_A_MEMBER and rest and (owner := call[ARGUMENTS][0]):
            member = _NAME.fullmatch(self.source, rest[0].start_byte, rest[0].end_byte)
            if member:
                self.site_in_string((MEMBER, owner, member[1].decode()), rest[0], 1, len(member[1]))
        return None

    def site_in_string(
        self, expr: Expr, node: Node, offset: int, length: int, flags: int = 0, owner: Draft | None = None
    ) -> None:
        """A reference at a part of a node that is on one line."""
        place = (self.place(node) & ~(MAX_LENGTH << LENGTH_SHIFT)) + (offset << COLUMN_SHIFT)
        self.sites.append(
            (REFERENCES, expr, (owner or self.scope).id, place | min(length, MAX_LENGTH) << LENGTH_SHIFT | flags)
        )

    def _use_path(self, path: re.Match[bytes], node: Node) -> None:
        dotted = forms.DOTTED(path["path"].decode().replace(":", "."))
        self.site_in_string(dotted, node, path.start("last") - node.start_byte, len(path["last"]))
