"""In OCaml a name means its latest definition above, so definitions are bound like locals, in the order of the text."""

from collections.abc import Iterable

from tree_sitter import Node

from synapses.extract.builder import (
    CALLS,
    EXTENDS,
    IMPLEMENTS,
    IMPORTS,
    REFERENCES,
    Draft,
    FileInfo,
    summary_of,
)
from synapses.extract.query_expressions import Captures
from synapses.extract.walker import operands
from synapses.languages._whole_names.lowering import WholeNameLowering
from synapses.languages.ocaml import forms
from synapses.model.facts import AS_TYPE, EXPORT_ONLY, PRIVATE, RECORD
from synapses.model.forms import CALL, DEFINITION, MEMBER, NAME, NEW, SCOPED, SELF, TAG, Expr
from synapses.model.graph import EXPORTED

_NAMES = frozenset(
    {
        "value_name",
        "parenthesized_operator",
        "module_name",
        "module_type_name",
        "type_constructor",
        "constructor_name",
        "field_name",
        "class_name",
        "method_name",
    }
)
_OPENED = "open "
_PREFIXES = {"module": "module ", "interface": "module ", "type": "type ", "class": "class "}
# The side of each operator on which the function stands.
_APPLYING = {"@@": "left", "|>": "right", ">>=": "right", ">|=": "right", ">>|": "right"}


class Lowering(WholeNameLowering):
    AROUND_NAMES = "() "

    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self._used_modules: set[str] = set()

    def document(self, draft: Draft, node: Node, between: Iterable[str] = ()) -> None:
        item = node.parent if node.type.endswith("_binding") and node.parent else node
        above = item.prev_sibling
        if above and above.type == "comment" and above.end_point[0] == node.start_point[0] - 1:
            draft.summary = summary_of(self.text(above)[:800].strip("(*) \n"))

    def _definition(self, node: Node, kind: str, captures: Captures) -> None:
        body, pattern = node.child_by_field_name("body"), node.child_by_field_name("pattern")
        name = _name_node(node)
        if node.type == "let_binding":
            is_function = _binds_a_function(node, body)
            if not name or name.type not in _NAMES or (_is_local(node) and not is_function):
                return self._bind_pattern(node, pattern, body)
            kind = "function" if is_function else "variable"
        if not name:
            return None
        text, outer = self.name_of(name), self.locals
        key = _PREFIXES.get(kind, "") + text
        is_recursive = kind in ("type", "class") or any(child.type == "rec" for child in (node.parent or node).children)
        if is_recursive:
            self._announce_rest_of_group(node, kind)
        kind = "method" if kind == "function" and self.scope.kind == "interface" else kind
        flags = PRIVATE if _is_local(node) else EXPORTED
        described = {"name": name, **({"body": body} if body else {})}
        draft = self._new_definition(kind, text, node, described, flags, self.scope)
        draft.signature = draft.signature.partition(" = (*")[0]
        if kind == "variant" and self.scope.kind == "type":
            self._bind_constructor(draft)
        self._open(draft, node.end_byte)
        if kind not in ("method", "field"):
            outer[key] = (DEFINITION, draft.id)
        if is_recursive:
            self.locals[key] = (DEFINITION, draft.id)
        if kind == "module":
            self._describe_module(draft, node, body)
        elif kind == "class" and body and (receiver := body.child_by_field_name("self")):
            self._built[receiver.id] = (SELF, draft.id)
        return None

    def _announce_rest_of_group(self, node: Node, kind: str) -> None:
        """The members of a recursive group see each other before they are bound. The first announces the others."""
        if node.prev_named_sibling and node.prev_named_sibling.type == node.type:
            return
        for later in operands(node.parent):
            if later.start_byte > node.start_byte and (other := _name_node(later)):
                self.locals[_PREFIXES.get(kind, "") + self.name_of(other)] = (NAME, self.name_of(other))

    def _bind_constructor(self, draft: Draft) -> None:
        """A constructor belongs to its type, and is named without it."""
        scope, self.scope = self.scope, self.scope.parent or self.root
        self.alias(draft.name, (DEFINITION, draft.id), EXPORTED | EXPORT_ONLY)
        self.scope, self._frames[-1].locals[draft.name] = scope, (DEFINITION, draft.id)

    def _bind_pattern(self, binding: Node, pattern: Node | None, body: Node | None) -> None:
        value = self.expression(body) if pattern and pattern.type == "value_name" and _makes_object(body) else None
        outer = self.locals
        is_member = self.scope.kind in ("file", "module") and not _is_local(binding)
        self._open(self.scope, binding.end_byte)
        todo: list[Node] = [pattern] if pattern else []
        while todo:
            part = todo.pop()
            todo += part.named_children
            if part.type == "value_name" and is_member:
                draft = self._new_definition(
                    "variable", self.name_of(part), binding, {"name": part}, EXPORTED, self.scope
                )
                outer[draft.name] = (DEFINITION, draft.id)
            elif part.type == "value_name":
                outer[self.name_of(part)] = value

    def _describe_module(self, draft: Draft, node: Node, body: Node | None) -> None:
        """An alias has the members of its module, and a functor's application those of the functor."""
        while body and body.type == "module_application":
            body = body.child_by_field_name("functor")
        if body and body.type == "module_path":
            draft.value = self._named(body)
        signature = node.child_by_field_name("module_type")
        if signature and signature.type == "module_type_path":
            self.site(IMPLEMENTS, self._named(signature), signature, AS_TYPE)

    def _base(self, node: Node, variant: str, captures: Captures) -> None:
        base = node.child_by_field_name("class")
        base = base.child_by_field_name("class") if base and base.type == "class_application" else base
        if base and base.type == "class_path" and self.scope.kind == "class":
            self.scope.bases = (self._named(base), *self.scope.bases)
            self.site(EXTENDS, self.scope.bases[0], base, AS_TYPE)

    def _import(self, node: Node, variant: str, captures: Captures) -> None:
        path: Node | None = node.child_by_field_name("module") or node.named_child(0)
        while path and path.type == "module_application":
            path = path.child_by_field_name("functor")
        if path and path.type == "module_path":
            # Each `open` links to the one before it, and a name remembers the last that is in force.
            opened = self.declare(RECORD, _OPENED)
            opened.value, opened.bases = self._named(path), (self.locals.get(_OPENED),)
            self.locals[_OPENED] = (DEFINITION, opened.id)
            if variant == "include":
                self.alias("*", opened.value, EXPORTED | EXPORT_ONLY)

    def _scope(self, node: Node, variant: str, captures: Captures) -> None:
        super()._scope(node, variant, captures)
        if node.type == "local_open_expression":
            self._import(node, "open", captures)

    def _local(self, node: Node, variant: str, captures: Captures) -> None:
        if node.type == "value_pattern":
            self.locals[self.name_of(node)] = self._built.get(node.id)
        elif name := node.named_child(0):
            self.locals[f"module {self.name_of(name)}"] = None

    def _reference(self, node: Node, variant: str, captures: Captures) -> None:
        if node.id not in self.callees and (target := self._named(node)) and target[TAG] not in (SELF, NEW):
            self.site(REFERENCES, target, node.children[-1], AS_TYPE if node.type == "type_constructor_path" else 0)

    def _call(self, node: Node, variant: str, captures: Captures) -> None:
        callee = self._callee(node)
        if callee and node.id not in self.callees and (call := self.expression(node)):
            self.callees.add(callee.id)
            self.site(CALLS, call, callee.children[-1] if callee.child_count else callee)

    def _callee(self, node: Node) -> Node | None:
        callee = node.child_by_field_name("function") or node
        if node.type == "infix_expression":
            operator = node.child_by_field_name("operator") or node
            name = self.name_of(operator)
            if name in self.locals:
                return operator
            callee = node.child_by_field_name(_APPLYING[name]) or node if name in _APPLYING else node
            return callee if callee.type == "value_path" else None
        return callee if callee.type in ("value_path", "method_invocation", "new_expression") else None

    def _call_of(self, node: Node, role: str, captures: Captures) -> Expr:
        callee = self._callee(node)
        if callee is None:
            return None
        if callee.type == "new_expression":
            return (NEW, self._named(callee.children[-1]), (), None, ())
        arguments = tuple([self.expression(argument) for argument in node.children_by_field_name("argument")])
        if callee.type == "method_invocation":
            method = (MEMBER, self.expression(callee.children[0]), self.name_of(callee.children[-1]))
            return (CALL, method, arguments, None, ())
        target = self._named(callee)
        return target and (CALL, target, arguments, None, ())

    def _named(self, node: Node) -> Expr:
        parts = operands(node) if node.type.endswith("_path") else []
        last = parts[-1] if parts else node
        name = self.name_of(last)
        if len(parts) > 1:
            module = self._named(parts[0])
            return module and (SCOPED, module, name)
        is_module = last.type in ("module_name", "module_type_name")
        key = (
            "module " if is_module else {"type_constructor": "type ", "class_name": "class "}.get(last.type, "")
        ) + name
        free = forms.FREE(name, key != name, self.locals.get(_OPENED))
        if last.type == "module_name" and key not in self.locals and name not in self._used_modules:
            # There are no import statements: a file depends on each module that it names.
            self._used_modules.add(name)
            self.site(IMPORTS, free, last, 0, self.root)
        return self.locals.get(key, free)


def _name_node(definition: Node) -> Node | None:
    names = (child for child in definition.named_children if child.type in _NAMES)
    return definition.child_by_field_name("pattern") or next(names, None)


def _is_local(binding: Node) -> bool:
    return bool(binding.parent and binding.parent.parent and binding.parent.parent.type == "let_expression")


def _makes_object(body: Node | None) -> bool:
    return body is not None and (body.child_by_field_name("function") or body).type == "new_expression"


def _binds_a_function(binding: Node, body: Node | None) -> bool:
    has_parameters = any(child.type == "parameter" for child in binding.children)
    return has_parameters or (body is not None and body.type in ("fun_expression", "function_expression"))
