"""Lowers the PHP that renders Blade and Twig templates, or adds functions and filters to Twig."""

import re

from tree_sitter import Node

from synapses.extract.expressions import last_name
from synapses.extract.walker import Locals, operands
from synapses.languages._templates.forms import RENDERS, TEMPLATE
from synapses.languages._templates.keys import registered_key
from synapses.languages._templates.lowering import hand_over, value_without_sites
from synapses.languages.php import lowering
from synapses.model.facts import ALIAS
from synapses.model.forms import CALL, DEFINITION, MEMBER, SELF, CallTag, Expr

_RENDERS_BLADE = re.compile(r"(?:^|->|::)(?:view|markdown)$|View::make$")
_RENDERS_TWIG = re.compile(r"render\w*|stream|display|load|Template|(html|text)Template")
_TWIG_CALLABLE = re.compile(r"(?:As)?Twig(Filter|Function|Test)")
_OWN_METHOD = re.compile(r"""(?:\[\s*\$this\s*,\s*["']|\$this->)(\w+)(?:["']\s*\]|\(\.\.\.\))""")


class Lowering(lowering.Lowering):
    _last_rendered: tuple[int, str] = (-1, "")
    """Where the call starts, and its template."""

    def invoke(self, callee: Expr, name: Node | None, listed: Node | None, tag: CallTag = CALL) -> Expr:
        value = super().invoke(callee, name, listed, tag)
        arguments = [argument.children[-1] for argument in operands(listed) if argument.child_count]
        call = listed.parent if listed else None
        if not (arguments and name and call):
            return value
        word = last_name(callee)
        written_callee = self.source[max(call.start_byte, name.start_byte - 8) : name.end_byte].decode(errors="replace")
        if word == "with" and call.start_byte == self._last_rendered[0]:
            key = self.plain_text(arguments[0]) if len(arguments) > 1 else None
            passed = {self.text(key): value_without_sites(self, arguments[1])} if key else self._passed(arguments[0])
            hand_over(self, self.scope, [self._last_rendered[1]], passed)
        elif written := self.plain_text(arguments[written_callee.endswith("Route::view") and len(arguments) > 1]):
            text = self.text(written)
            if sort := _TWIG_CALLABLE.fullmatch(word):
                self._register(sort[1].lower().replace("function", "global"), text, arguments[1:2])
            elif _RENDERS_TWIG.fullmatch(word) if text.endswith(".twig") else _RENDERS_BLADE.search(written_callee):
                template = text if text.endswith(".twig") else text.replace("/", ".")
                self.rendered(template, written, self._passed(arguments[-1]))
                self._last_rendered = call.start_byte, template
        return value

    def rendered(self, template: str, at: Node, variables: Locals) -> None:
        self.site(RENDERS, TEMPLATE(template), at)
        hand_over(self, self.scope, [template], variables)

    def _passed(self, node: Node) -> Locals:
        """By `['a' => $b]` or `compact('a')`."""
        if self.source.startswith(b"compact(", node.start_byte):
            return {name: self.locals.get(f"${name}") for name in re.findall(r"\w+", self.text(node))[1:]}
        entries = map(operands, operands(node) if node.type == "array_creation_expression" else ())
        keyed = ((self.plain_text(entry[0]), entry[-1]) for entry in entries if len(entry) == 2)
        return {self.text(key): value_without_sites(self, value) for key, value in keyed if key}

    def _register(self, sort: str, name: str, callables: list[Node]) -> None:
        own = _OWN_METHOD.fullmatch(self.text(callables[0])) if callables else None
        is_attribute = not callables and self.scope.kind == "method"
        if (own and self.owner.id) or is_attribute:
            draft = self.declare(ALIAS, f"<{sort} {name}>", parent=self.root)
            draft.value = (MEMBER, (SELF, self.owner.id), own[1]) if own else (DEFINITION, self.scope.id)
            self.publish(registered_key("php", sort, name), draft)
