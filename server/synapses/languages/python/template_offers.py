"""What Python code offers to Django and Jinja templates: filters, tags, and the values of their variables.

A function that names a template is taken to hand it every entry of the dictionaries that it fills.
"""

import re
from collections import defaultdict

from tree_sitter import Node

from synapses.extract.builder import CALLS, Draft, FileInfo
from synapses.extract.expressions import instance, last_name, union
from synapses.extract.walker import Locals, operands
from synapses.languages._templates.keys import registered_key
from synapses.languages._templates.lowering import hand_over
from synapses.languages.python import forms
from synapses.languages.python.definitions import DefinitionLowering
from synapses.model.facts import ALIAS
from synapses.model.forms import ARGUMENTS, CALL, CALLED, DEFINITION, KEYWORDS, OPERAND, SELF, TAG, TUPLE, Call, Expr
from synapses.model.graph import TEST

_EXTENSION = rb"\.(?:html?|txt|svg|eml|jinja2?|j2)[\"']"
_NAMES_A_TEMPLATE = re.compile(_EXTENSION)
_TEMPLATE_NAME = re.compile(rb"[\"'][\w./-]+" + _EXTENSION)
_KEY = re.compile(r"""["'](\w+)["']""")
_REGISTRARS = {
    "filter": "filter",
    **dict.fromkeys(("tag", "simple_tag", "simple_block_tag", "inclusion_tag"), "tag"),
    **{
        f"{prefix}template_{sort}": sort
        for sort in ("filter", "test", "global")
        for prefix in ("", "app_", "add_", "add_app_")
    },
}
_TABLES = {"filters": "filter", "tests": "test", "globals": "global"}
_OVERRIDES = frozenset({"on_call", "on_pair", "on_assignment", "on_decorated_definition"})
_HOLDS_A_CONTEXT = frozenset({"assignment", "argument_list", "keyword_argument", "return_statement"})


class TemplateOffers(DefinitionLowering):
    watched_names = frozenset(_REGISTRARS)

    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        source = file.source
        self._renders = not file.flags & TEST and bool(_NAMES_A_TEMPLATE.search(source))
        self._registers = b"Library()" in source or b"template_" in source or b"jinja" in source
        self.looks_at_calls = self._renders or self._registers
        self._templates: dict[Draft, dict[str, None]] = defaultdict(dict)
        self._entries: dict[Draft, list[tuple[Draft, str, Expr]]] = defaultdict(list)

    def skip_what_cannot_apply(self) -> None:
        """Most files have no sign of a template, a mock or a model, and should not pay for the overrides."""
        if not self.looks_at_calls:
            self.leave_to_base(DefinitionLowering, _OVERRIDES)

    def hand_over_contexts(self) -> None:
        for owner, templates in self._templates.items():
            by_scope: dict[Draft, Locals] = defaultdict(dict, {owner: self._variables_of_view(owner)})
            for scope, name, value in self._entries[owner]:
                by_scope[scope][name] = union((by_scope[scope].get(name), value))
            for scope, variables in by_scope.items():
                hand_over(self, scope, templates, variables)

    def on_string(self, node: Node) -> Expr:
        if self._renders and _TEMPLATE_NAME.fullmatch(self.source, node.start_byte, node.end_byte):
            self._templates[self._context_owner()][self.text(node)[1:-1]] = None
        return super().on_string(node)

    def on_pair(self, node: Node) -> Expr:
        pair = DefinitionLowering.on_pair(self, node)
        if self._renders and pair and pair[TAG] == TUPLE and (key := _KEY.fullmatch(self.text(node.children[0]))):
            around = node.parent and node.parent.parent
            if around and around.type in _HOLDS_A_CONTEXT:
                self._note(key[1], pair[OPERAND][1])
        return pair

    def on_call(self, node: Node) -> Expr:
        value = DefinitionLowering.on_call(self, node)
        if not self.looks_at_calls:
            return value
        call = value
        if call is None and node.named_children[0].type == "attribute":
            # A call on a value of unknown type has no value, but it has a site.
            call = next((expr for kind, expr, _, _ in reversed(self.sites) if kind == CALLS), None)
        if not (call and call[TAG] == CALL and call[ARGUMENTS]):
            return value
        name = last_name(call[CALLED])
        if not call[KEYWORDS] and name not in self.watched_names:
            return value
        return self.after_call(node, call, name) or value

    def after_call(self, node: Node, call: Call, name: str) -> Expr:
        """For a call with keywords, or of a watched name. Gives its value, where that is more than its callee tells."""
        if not (self._renders and call[KEYWORDS]) and name not in _REGISTRARS:
            return None
        named = dict(zip(call[KEYWORDS] or (), call[ARGUMENTS], strict=False))
        if self._renders and named and (name in ("dict", "update", "render") or self._has_template_argument(node)):
            for keyword, value in named.items():
                self._note(keyword or "", value)
        if self._registers and node.parent and node.parent.type != "decorator" and (sort := self._sort_of(node)):
            function = next((one for one in call[ARGUMENTS] if last_name(one)), None)
            self._register(sort, self._stated_name(node) or last_name(function), function)
        return None

    def on_decorated_definition(self, node: Node) -> Expr:
        super().on_decorated_definition(node)
        if self._registers:
            *decorators, definition = operands(node)
            name_node = definition.child_by_field_name("name")
            draft = self.named.get((self.scope.id, self.text(name_node))) if name_node else None
            for applied in (one for decorator in decorators for one in operands(decorator)):
                if draft and (sort := self._sort_of(applied)):
                    self._register(sort, self._stated_name(applied) or draft.name, (DEFINITION, draft.id))
        return None

    def bind(self, target: Node, value: Expr) -> None:
        if (self._renders or self._registers) and target.type == "subscript":
            table, key_node = target.named_children[0], target.named_children[-1]
            if key := _KEY.fullmatch(self.text(key_node)):
                if sort := _TABLES.get(self.text(table).rpartition(".")[2]):
                    self._register(sort, key[1], value)
                else:
                    self._note(key[1], value)
        super().bind(target, value)

    def _note(self, name: str, value: Expr) -> None:
        if name:
            scope = self.scope.parent if self.scope.kind == "field" else None
            self._entries[self._context_owner()].append((scope or self.scope, name, value))

    def _context_owner(self) -> Draft:
        """A class-based view names its template in one member, and fills the context in another."""
        scope = self.scope
        return scope.parent if scope.parent and (scope.kind == "field" or scope.name == "get_context_data") else scope

    def _variables_of_view(self, view: Draft) -> Locals:
        """What Django's generic views put in the context."""
        if view.kind != "class":
            return {}
        model, form, own_name = (
            self.named.get((view.id, one)) for one in ("model", "form_class", "context_object_name")
        )
        variables: Locals = {"view": (SELF, view.id), "form": instance(form.value) if form else None}
        if model and model.value:
            row, suffix = instance(model.value), "_list" if "ListView" in view.signature else ""
            names = _KEY.findall(own_name.signature) if own_name else [last_name(model.value).lower() + suffix]
            variables |= dict.fromkeys((f"object{suffix}", *names), forms.CONTAINER("list", (row,)) if suffix else row)
        return variables

    def _has_template_argument(self, call: Node) -> bool:
        arguments = call.named_children[-1].named_children[:3]
        return any(_TEMPLATE_NAME.fullmatch(self.source, one.start_byte, one.end_byte) for one in arguments)

    def _sort_of(self, registration: Node) -> str:
        callee = registration.named_children[0] if registration.type == "call" else registration
        receiver, _, name = self.text(callee).rpartition(".")
        return _REGISTRARS.get(name, "") if receiver == "register" or "template_" in name else ""

    def _stated_name(self, registration: Node) -> str:
        for argument in operands(registration.child_by_field_name("arguments")):
            if name := _KEY.fullmatch(re.sub(r"^name\s*=\s*", "", self.text(argument))):
                return name[1]
        return ""

    def _register(self, sort: str, name: str, function: Expr) -> None:
        if function and name:
            draft = self.declare(ALIAS, f"<{sort} {name}>")
            draft.value = function
            self.publish(registered_key("python", sort, name), draft)
