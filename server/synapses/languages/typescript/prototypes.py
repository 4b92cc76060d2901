"""Lowers the classes and members that JavaScript makes by assignment."""

import re

from tree_sitter import Node

from synapses.extract.builder import EXTENDS, Draft, FileInfo
from synapses.extract.expressions import bounded, union
from synapses.extract.walker import operands
from synapses.languages.typescript.definitions import DefinitionLowering
from synapses.languages.typescript.expressions import FUNCTION_VALUES
from synapses.model.facts import ALIAS, EXPORT_ONLY, INFERRED
from synapses.model.forms import DEFINITION, INSTANCE, LIBRARY, OPERAND, SELF, TAG, TYPE_OF, Expr
from synapses.model.graph import EXPORTED, STATIC, WRITE

RE_EXPORT = EXPORTED | EXPORT_ONLY
"""Others reach it as a member, but it binds no name where it stands."""

_PROTOTYPE = ".prototype"
_SETS_FIELD = re.compile(rb"\bthis\.[\w$]+\s*=[^=]")
_INHERITING = ("inherits", "setPrototypeOf")
_BASE = re.compile(r"(?:Object\.create\(\s*)?([\w$.]+)\.prototype\b|new\s+([\w$.]+)")


class PrototypeLowering(DefinitionLowering):
    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self.is_typed = file.language.name != "javascript"
        self.assigned: dict[str, Draft] = {}
        """What the module has given to a member, by the text of the assignment's target."""

    def function(self, draft: Draft, node: Node, this: Expr = None, expected: Expr = None) -> Draft:
        if not self.is_typed and draft.kind == "function" and self._is_constructor(draft, node):
            draft.kind, this = "class", (SELF, draft.id)
        super().function(draft, node, this, expected)
        if draft.kind == "class":
            draft.value = None
        return draft

    def _is_constructor(self, draft: Draft, node: Node) -> bool:
        is_named_so = draft.name.lstrip("_$")[:1].isupper() and node.type != "arrow_function"
        return is_named_so and bool(_SETS_FIELD.search(self.source, node.start_byte, node.end_byte))

    def set_member(self, node: Node, target: Node, right: Node) -> Expr:
        owner_node, name_node = target.named_children[0], target.named_children[-1]
        name, owner_name, written = self.text(name_node), self.text(owner_node), self.text(target)
        if written.endswith((_PROTOTYPE, f"{_PROTOTYPE}.__proto__")):
            return self._set_prototype(written.removesuffix(".__proto__"), right)
        # Inside a function, setting a member of anything but a prototype changes one object at one time.
        defines = not self.depth or owner_name.endswith(_PROTOTYPE)
        is_definition = right.type in FUNCTION_VALUES or right.type == "class"
        if defines and is_definition and (owner := self._owner(owner_name)):
            self.assigned[written] = made = self._define_member(owner, owner_name, name_node, node, right)
            return (DEFINITION, made.id)
        receiver = self.visit(owner_node)
        value = self.visit_expecting(right, self.read_member(receiver, name_node, WRITE))
        if not self.is_typed and receiver and receiver[TAG] == SELF:
            if not self.text(right).startswith(f"{written}.bind("):
                self._set_field(self.draft(receiver[OPERAND]), name_node, node, value)
        elif not self.is_typed and defines and name != "constructor":
            value = self.stated_value(node) or value
            is_worth_keeping = right.type == "object" or (value and value[TAG] != LIBRARY)
            if is_worth_keeping and (owner := self._owner(owner_name)) and (owner.id, name) not in self.named:
                self.assigned[written] = self._member_alias(owner, name, value)
        if self.narrows_members:
            self.locals.pop(written, None)
        return value

    def set_computed_method(self, node: Node, target: Node, right: Node) -> Expr:
        """`Cart.prototype[key] = function`. As in a class, the key's text names it."""
        prototype, key = self.text(target.named_children[0]), target.named_children[-1]
        owner = self._owner(prototype) if prototype.endswith(_PROTOTYPE) and right.type in FUNCTION_VALUES else None
        if owner is None:
            return None
        self.visit(key)
        name = self.text(key)[1:-1] if key.type == "string" else f"[{self.text(key)}]"
        method = self.begin("method", key, node, EXPORTED, name, owner)
        method.signature = self.header(node, right.child_by_field_name("body"))
        return (DEFINITION, self.function(method, right, (SELF, owner.id)).id)

    def on_expression_statement(self, node: Node) -> Expr:
        """`inherits(A, B)`, `Object.setPrototypeOf(A.prototype, B.prototype)` and `Object.assign(A.prototype, {})`."""
        call = None if self.is_typed else node.named_child(0)
        if call is None or call.type != "call_expression" or (self.depth and self.scope.parent):
            return self.visit_children(node)
        function, arguments = call.named_children[0], operands(call.named_children[-1])
        name = self.text(function.child_by_field_name("property") or function) if len(arguments) == 2 else ""
        subject = self.text(arguments[0]) if name in (*_INHERITING, "assign") else ""
        if name == "assign" and subject.endswith(_PROTOTYPE):
            self.call(*self.callee(function), arguments[:1])
            self._set_prototype(subject, arguments[1])
            return None
        if (name == "inherits" or subject.endswith(_PROTOTYPE)) and subject:
            self._inherit(subject.removesuffix(_PROTOTYPE) + _PROTOTYPE, arguments[1])
        return self.visit_children(node)

    def _set_prototype(self, prototype: str, right: Node) -> Expr:
        if right.type == "object" and (owner := self._owner(prototype)):
            for part in operands(right):
                key, value = operands(part)[:: len(operands(part)) - 1] if part.type == "pair" else (part, part)
                if part.type == "method_definition":
                    outer = self.enter(owner)
                    self.member(part, owner, True)
                    self.leave(outer)
                elif value.type in FUNCTION_VALUES:
                    self.function_value("method", key, part, value, EXPORTED, (SELF, owner.id), parent=owner)
                elif (held := self.visit(value)) and held[TAG] != LIBRARY and key.type.endswith("identifier"):
                    self._member_alias(owner, self.text(key), held)
            return (SELF, owner.id)
        if _BASE.match(self.text(right)):
            is_call = right.type == "call_expression"
            self._inherit(prototype, next(iter(operands(right.named_children[-1])), right) if is_call else right)
        return self.visit(right)

    def _inherit(self, prototype: str, base: Node) -> None:
        if base.type == "new_expression" or self.text(base).endswith(_PROTOTYPE):
            base = base.named_children[0]
        if base.type in ("identifier", "member_expression") and (owner := self._owner(prototype)):
            outer, self.scope = self.scope, owner
            owner.bases = (self.type(base, EXTENDS), *owner.bases)
            self.scope = outer

    def _define_member(self, owner: Draft, owner_name: str, name_node: Node, node: Node, right: Node) -> Draft:
        if right.type == "class":
            outer, self.scope = self.scope, owner
            made = self.on_class_declaration(right, right.child_by_field_name("name") or name_node)
            self.scope = outer
            assert made and made[TAG] == DEFINITION
            draft = self.draft(made[OPERAND])
            draft.flags |= RE_EXPORT
            if draft.name != self.text(name_node):
                self._member_alias(owner, self.text(name_node), made)
            return draft
        whole = node.parent or node
        if owner.kind == "function":
            return self.function_value("function", name_node, whole, right, RE_EXPORT, parent=owner)
        is_static = owner.kind == "class" and not owner_name.endswith(_PROTOTYPE)
        this = (TYPE_OF, (SELF, owner.id)) if is_static else (SELF, owner.id)
        return self.function_value("method", name_node, whole, right, EXPORTED | STATIC * is_static, this, parent=owner)

    def _member_alias(self, owner: Draft, name: str, value: Expr) -> Draft:
        outer, self.scope = self.scope, owner
        draft = self.alias(name, value, RE_EXPORT)
        self.scope = outer
        return draft

    def _set_field(self, owner: Draft, name_node: Node, node: Node, value: Expr) -> None:
        fields = self.named.get((owner.id, self.text(name_node)))
        field = fields[0] if fields else self.begin("field", name_node, name_node, INFERRED | EXPORTED, parent=owner)
        if field.kind == "field" and (field.flags & INFERRED or not field.value):
            field.signature = field.signature or self.header(node)
            if stated := self.stated_value(node):
                field.value, field.flags = stated, field.flags & ~INFERRED
            else:
                field.value = union((field.value, value))

    def _owner(self, written: str) -> Draft | None:
        """`Cart.prototype.total = ...` makes a class of a function; `app.use = ...` gives a variable methods."""
        name = written.removesuffix(_PROTOTYPE)
        if name in self.locals:
            local = self.locals[name]
            drafts = [self.draft(local[OPERAND])] if local and local[TAG] == DEFINITION else []
        else:
            scope = self.root if self.depth else self.scope
            drafts = [self.assigned[name]] if name in self.assigned else self.named.get((scope.id, name), [])
        for draft in drafts:
            if draft.kind == "function" and name != written:
                draft.kind, draft.value = "class", None
            if draft.kind in ("class", "function"):
                return draft
            if draft.kind in ("variable", ALIAS):
                return self._shape_of(draft)
        return None

    def _shape_of(self, holder: Draft) -> Draft:
        held = holder.value
        if held and held[TAG] == INSTANCE and (shape := held[OPERAND]) and shape[TAG] == DEFINITION:
            return self.draft(shape[OPERAND])
        outer, self.scope = self.scope, holder
        record, self.scope = self.record(), outer
        record.bases, holder.value = ((TYPE_OF, bounded(held)),), (INSTANCE, (DEFINITION, record.id))
        return record
