"""Lowers the Ruby that renders views or serves them: controllers, mailers and helpers."""

import re
from posixpath import dirname

from tree_sitter import Node

from synapses.extract.builder import FileInfo
from synapses.extract.walker import Locals, operands
from synapses.languages._scripts.forms import INDEX
from synapses.languages._templates.forms import RENDERS, TEMPLATE
from synapses.languages._templates.keys import includer_key
from synapses.languages._templates.lowering import hand_over, value_without_sites
from synapses.languages.erb.keys import CONTROLLER, helper_key, view_name
from synapses.languages.ruby import lowering
from synapses.languages.ruby.expressions import CallSyntax
from synapses.model.facts import UNWRITTEN
from synapses.model.forms import Expr
from synapses.model.graph import EXPORTED, STATIC, TEST

_RENDERER = re.compile(r"(?:.*/)?(?:controllers/(.*)_controller|mailers/(.*))\.rb")


class Lowering(lowering.Lowering):
    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        renderer = _RENDERER.fullmatch(file.path)
        self._is_view = bool(view_name(file.path))
        self._folder = renderer[1] or renderer[2] if renderer else dirname(view_name(file.path))

    def lower(self, root: Node) -> None:
        super().lower(root)
        is_helper = "/helpers/" in f"/{self.file.path}" and not self.root.flags & TEST
        for method in self.methods.values() if is_helper else ():
            if method.parent and method.parent.kind == "trait" and not method.flags & STATIC:
                self.publish(helper_key(method.name), method)

    def on_method(self, node: Node) -> Expr:
        """An action renders the view of its name."""
        name = node.child_by_field_name("name")
        value = super().on_method(node)
        action = self.methods.get((self.owner.id, self.text(name))) if name and self._folder else None
        if name and action and action.flags & EXPORTED and not self._is_view:
            self.site(RENDERS, TEMPLATE(view := f"{self._folder}/{action.name}"), name, UNWRITTEN, action)
            hand_over(self, action, [view], {CONTROLLER: self.instance_self})
        return value

    def after_call(self, call: CallSyntax) -> None:
        super().after_call(call)
        if call.name not in ("render", "render_to_string") or call.receiver is not self.receiver:
            return
        options, first = self._entries(call.arguments), call.arguments[0]
        written = next((options[key] for key in ("partial", "template", "action") if key in options), first)
        if not (name := self.literal_name(written)):
            return
        is_partial = "partial" in options or (written is first and not _RENDERER.fullmatch(self.file.path))
        folder, _, base = name.lstrip("/").rpartition("/")
        view = f"{folder or self._folder}/{'_' * is_partial}{base}"
        self.site_in_literal(RENDERS, TEMPLATE(view), written)
        passed = options if self._is_view and written is first else self._entries(operands(options.get("locals")))
        variables: Locals = {key: value_without_sites(self, value) for key, value in passed.items()}
        if "collection" in options:
            item = INDEX.if_known(value_without_sites(self, options["collection"]))
            variables[self.literal_name(options.get("as")) or base] = item
        if self._is_view:
            self.publish(includer_key("ruby", view), self.root)
        elif _RENDERER.fullmatch(self.file.path):
            variables[CONTROLLER] = self.receiver
        hand_over(self, self.scope, [view], variables)

    def _entries(self, nodes: list[Node]) -> dict[str, Node]:
        pairs = [operands(node) for node in nodes if node.type == "pair"]
        return {self.literal_name(pair[0]): pair[-1] for pair in pairs if pair}
