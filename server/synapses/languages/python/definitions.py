"""Lowers Python's functions, classes and variables."""

import re

from tree_sitter import Node

from synapses.extract.builder import EXTENDS, REFERENCES, RETURNS, Draft, FileInfo, summary_of
from synapses.extract.expressions import bounded, first, instance
from synapses.extract.special_forms import EACH
from synapses.extract.walker import Locals, operands
from synapses.languages.python import forms
from synapses.languages.python.expressions import ExpressionLowering
from synapses.languages.python.flags import ANNOTATED, CLASS_METHOD, DECORATED, FIXTURE
from synapses.languages.python.modules import PublicNames
from synapses.model import facts
from synapses.model.facts import INFERRED, KEYWORD_ONLY, OPTIONAL, OVERLOAD, PROPERTY, UNLISTED, VARIADIC
from synapses.model.forms import (
    CALL,
    DEFINITION,
    ITEM,
    LIBRARY,
    MEMBER,
    NAME,
    OPERAND,
    SELF,
    SUPER,
    TAG,
    TYPE_OF,
    TYPE_PARAMETER,
    Expr,
)
from synapses.model.graph import ABSTRACT, CONSTRUCTOR, EXPORTED, STATIC, TEST, WRITE

_DECORATOR_FLAGS = {
    "staticmethod": STATIC,
    "classmethod": CLASS_METHOD,
    "abstractmethod": ABSTRACT,
    "overload": OVERLOAD | UNLISTED,
    "setter": PROPERTY,
    "deleter": PROPERTY,
    "fixture": FIXTURE,
}
_PARAMETRIZED = re.compile(rb"""parametrize\(\s*[\[(]?((?:\s*["'][\w, ]+["'],?)+)""")
_QUOTED_NAME = re.compile(r"""["'](\w+)["']""")


class DefinitionLowering(ExpressionLowering):
    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self.named: dict[tuple[int, str], Draft] = {}
        self._declared: Locals = {}
        self._postponed: list[tuple[Draft, Node, Locals, int]] = []
        self._is_annotated = b") -> " in file.source or b"TYPE_CHECKING" in file.source
        """Only then are the bases asked for parameters' types. In untyped code, that would be slow and in vain."""
        self.in_function = False
        self.global_names: set[str] = set()

    def on_decorated_definition(self, node: Node) -> Expr:
        *decorators, definition = operands(node)
        flags = 0
        for decorator in decorators:
            name = self.text(decorator).partition("(")[0].rpartition(".")[2].strip("@ \n")
            flags |= PROPERTY if name.endswith(("property", "reify")) else _DECORATOR_FLAGS.get(name, 0)
        lower = self._class if definition.type == "class_definition" else self._function
        outer = self.scope
        self.scope = lower(definition, node, flags) or outer
        applied = [self.on_parenthesized_expression(decorator) for decorator in decorators]
        if self.scope.kind == "function" and not flags and applied[0]:
            self.declare("variable", DECORATED).value = (CALL, applied[0], ((DEFINITION, self.scope.id),), None, ())
        self.scope = outer
        return None

    def on_function_definition(self, node: Node) -> Expr:
        self._function(node, node, 0)
        return None

    def on_class_definition(self, node: Node) -> Expr:
        self._class(node, node, 0)
        return None

    def _function(self, node: Node, whole: Node, flags: int) -> Draft | None:
        name_node, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name_node is None or body is None:
            self.visit_children(node)
            return None
        owner = self.scope if self.scope.kind == "class" else None
        name = self.text(name_node)
        if owner:
            flags |= {
                "__init__": CONSTRUCTOR,
                "__new__": CONSTRUCTOR | CLASS_METHOD,
                "__init_subclass__": CLASS_METHOD,
            }.get(name, 0)
            flags |= 0 if flags & (STATIC | CLASS_METHOD) else facts.RECEIVER_FIRST
        draft = self._define("method" if owner else "function", name_node, whole, flags)
        draft.signature, draft.summary = self.header(node, body).partition(": #")[0], self.docstring(body)
        outer = self.enter(draft)
        bound = self._type_parameters(draft, node)
        bound.update(self._parameters(draft, node, owner))
        if not self.in_function and (flags & FIXTURE or (draft.flags & TEST and name.startswith("test"))):
            self._request_fixtures(node, whole, bound)
        if returns := node.child_by_field_name("return_type"):
            draft.value, draft.flags = instance(self.annotation(returns, RETURNS)), draft.flags | ANNOTATED
        self.leave(outer)
        self._postponed.append((draft, body, bound, owner.id if owner else self.owner_id))
        return draft

    def walk_postponed(self, start: int) -> None:
        """A body runs later than its definition, and sees the variables that its surroundings set after it."""
        bodies, self._postponed[start:] = self._postponed[start:], []
        saved = self._declared, self.owner_id, self.in_function, self.site_flags
        for draft, body, parameters, owner_id in bodies:
            outer = self.enter(draft)
            self.locals.update(parameters)
            self._declared, self.owner_id, self.in_function, self.site_flags = parameters, owner_id, True, 0
            self.narrows_attributes, self.global_names = False, set()
            self.visit_children(body)
            self.walk_postponed(start)
            self.leave(outer)
        self._declared, self.owner_id, self.in_function, self.site_flags = saved

    def _parameters(self, draft: Draft, node: Node, owner: Draft | None) -> Locals:
        bound: Locals = {}
        parameters, flags = [], 0
        for parameter in operands(node.child_by_field_name("parameters")):
            kind, value, own = parameter.type, None, 0
            if kind in ("keyword_separator", "positional_separator"):
                flags |= KEYWORD_ONLY if kind == "keyword_separator" else 0
                continue
            name_node = parameter
            if kind in ("typed_parameter", "default_parameter", "typed_default_parameter"):
                name_node = parameter.named_children[0]
                value = instance(self.annotation(parameter.child_by_field_name("type")))
                if default := parameter.child_by_field_name("value"):
                    own, usual = OPTIONAL, self.visit(default)
                    value = value or (
                        forms.DEFAULT.if_known(bounded(usual)) if default.type in ("call", "identifier") else None
                    )
            name = self.text(name_node)
            held = value
            if name.startswith("**"):
                own, held = VARIADIC | KEYWORD_ONLY, forms.CONTAINER("dict", ((LIBRARY, "str"), value))
            elif name.startswith("*"):
                own, held = VARIADIC, forms.CONTAINER("tuple", (value,))
            elif owner and not bound and not draft.flags & STATIC:
                receiver = (SELF, owner.id)
                held = (TYPE_OF, receiver) if draft.flags & CLASS_METHOD else receiver
                if draft.flags & CLASS_METHOD:
                    bound[name] = held
                    continue
            elif value is None and owner and owner.bases and self._is_annotated:
                held = forms.INHERITED((SUPER, owner.id, None), draft.name, name)
            bound[name.lstrip("*")] = held
            parameters.append((name, value, own if own & VARIADIC else own | flags))
            flags |= KEYWORD_ONLY if own & VARIADIC else 0
        draft.parameters = tuple(parameters)
        return bound

    def _request_fixtures(self, node: Node, whole: Node, bound: Locals) -> None:
        # `parametrize("a, b", ...)` supplies its own values for the names that it lists.
        supplied = b" ".join(_PARAMETRIZED.findall(self.source, whole.start_byte, node.start_byte))
        skipped = {"self", "cls", *re.findall(r"\w+", supplied.decode(errors="replace"))}
        for parameter in operands(node.child_by_field_name("parameters")):
            name_node = parameter.named_children[0] if parameter.type == "typed_parameter" else parameter
            if name_node.type == "identifier" and (name := self.text(name_node)) not in skipped:
                fixture = forms.FIXTURE(name)
                self.site(REFERENCES, fixture, name_node)
                if parameter.type == "identifier":
                    bound[name] = forms.PROVIDED.if_known((CALL, fixture, (), None, ()))

    def _type_parameters(self, draft: Draft, node: Node) -> Locals:
        declared: Locals = {}
        for parameter in operands(node.child_by_field_name("type_parameters")):
            parts = operands(parameter.named_children[0]) if parameter.named_children else []
            name = self.text(parts[0] if parts else parameter)
            declared[name] = (TYPE_PARAMETER, name, self.annotation(parts[1]) if len(parts) > 1 else None)
        if declared:
            draft.type_parameters = tuple(declared.values())
            self.locals.update(declared)
        return declared

    def _class(self, node: Node, whole: Node, flags: int) -> Draft | None:
        name_node, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name_node is None or body is None:
            self.visit_children(node)
            return None
        listed = operands(node.child_by_field_name("superclasses"))
        is_protocol = any(self.text(base).partition("[")[0].rpartition(".")[2] == "Protocol" for base in listed)
        draft = self._define("class", name_node, whole, facts.STRUCTURAL if is_protocol else 0)
        draft.signature, draft.summary = self.header(node, body).partition(": #")[0], self.docstring(body)
        outer, start = self.enter(draft), len(self._postponed)
        variables = self._type_parameters(draft, node)
        bases = [(base.type, self.annotation(base, EXTENDS)) for base in listed]
        draft.bases = tuple(bounded(base) for kind, base in bases if kind != "keyword_argument")
        in_function, self.in_function = self.in_function, False
        self.visit_children(body)
        self.in_function = in_function
        self.leave(outer)
        for _, _, parameters, _ in self._postponed[start:] if variables else ():
            parameters.update({**variables, **parameters})
        return draft

    def _define(self, kind: str, name_node: Node, node: Node, flags: int, parent: Draft | None = None) -> Draft:
        name = self.text(name_node)
        is_public = (not name.startswith("_") or name.endswith("__")) and (parent is not None or not self.in_function)
        draft = self.define(kind, name_node, node, flags | (EXPORTED if is_public else 0), name, parent)
        self.named.setdefault(((parent or self.scope).id, name), draft)
        if parent is None:
            if self.scope.kind == "class":
                # A class's body sees its names, although its methods do not.
                self.locals[name] = (MEMBER, (DEFINITION, self.scope.id), name)
            else:
                self.locals.pop(name, None)
        return draft

    def docstring(self, body: Node) -> str:
        statement = body.named_child(0) if body.named_child_count else None
        while statement and statement.type == "comment":
            statement = statement.next_named_sibling
        if statement is None or self.source[statement.end_byte - 1] not in b"\"'":
            return ""
        string = statement.named_children[0] if statement.type == "expression_statement" else statement
        return summary_of(self.text(string).lstrip("rRuU").strip("\"'")) if string.type == "string" else ""

    def on_assignment(self, node: Node) -> Expr:
        target, right = node.named_children[0], node.child_by_field_name("right")
        annotation = node.child_by_field_name("type")
        variable = self._variable(target, node) if target.type == "identifier" and not self.in_function else None
        is_chained = right is not None and right.type == "assignment"
        outer, self.scope = self.scope, self.scope if is_chained else variable or self.scope
        declared = instance(self.annotation(annotation)) if annotation else None
        if (
            variable
            and right
            and (right.type in ("subscript", "binary_operator") or annotation)
            and self._is_alias(target, annotation, right)
        ):
            value, declared = self.annotation(right), None
        else:
            value = self.visit_expecting(right, declared)
        self.scope = outer
        if variable:
            self._hold(variable, declared, value)
            if variable.name == "__all__" and right:
                is_listed = right.type in ("list", "tuple")
                self.data = PublicNames(tuple(_QUOTED_NAME.findall(self.text(right)))) if is_listed else None
        elif declared and target.type == "identifier":
            self._declared[self.text(target)] = declared
            self.locals[self.text(target)] = first(declared, value)
        elif target.type == "attribute":
            self._set_attribute(target, node, declared, value)
        else:
            self.bind(target, value)
        return value

    def _is_alias(self, target: Node, annotation: Node | None, right: Node) -> bool:
        if annotation:
            return self.text(annotation).endswith("TypeAlias")
        name = self.text(target).lstrip("_")
        return (
            name[:1].isupper() and not name.isupper() and self.text(right).rpartition(".")[2][:1] not in "\"'0123456789"
        )

    def on_type_alias_statement(self, node: Node) -> Expr:
        name_node, *_, right = operands(node)
        while name_node.named_children:
            name_node = name_node.named_children[0]
        draft = self._define("type", name_node, node, 0)
        draft.signature = self.header(node)
        outer = self.enter(draft)
        draft.value = self.annotation(right)
        self.leave(outer)
        return None

    def on_augmented_assignment(self, node: Node) -> Expr:
        children = node.named_children
        if children[0].type == "attribute":
            parts = children[0].named_children
            self.read_member(self.visit(parts[0]), parts[-1], WRITE)
        elif self.visit(children[0]) == (NAME, "__all__"):
            self.data = None
        return self.visit(children[-1])

    def bind(self, target: Node, value: Expr) -> None:
        kind = target.type
        if kind == "identifier":
            name = self.text(target)
            if name in self.global_names and (variable := self.named.get((0, name))):
                self.site(REFERENCES, (NAME, name), target, WRITE)
                self._hold(variable, None, value if variable.kind == "variable" else None)
            elif self.in_function or not self._is_statement_target(target):
                declared = self._declared.get(name)
                self.locals[name] = forms.ASSIGN(value, declared) if declared and value else value or declared
                if self.narrows_attributes:
                    self.locals = {key: held for key, held in self.locals.items() if not key.startswith(f"{name}.")}
            elif variable := self._variable(target, target):
                self._hold(variable, None, value)
        elif kind == "attribute":
            self._set_attribute(target, target, None, value)
        elif kind in ("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "as_pattern_target"):
            parts = operands(target)
            if kind == "as_pattern_target":
                return self.bind(parts[0], value) if parts else None
            offset = 0
            for position, part in enumerate(parts):
                offset = len(parts) if part.type.startswith("list_splat") else offset
                self.bind(part, value and (ITEM, value, position - offset, EACH.if_known(value)))
        elif kind in ("list_splat_pattern", "list_splat") and target.named_children:
            self.bind(target.named_children[0], (LIBRARY, "list"))
        else:
            self.visit(target)
        return None

    def _is_statement_target(self, target: Node) -> bool:
        """Loop variables and the like are kept out of the graph, even at the top of a module."""
        parent = target.parent
        while parent and parent.type in ("pattern_list", "tuple_pattern", "list_pattern"):
            parent = parent.parent
        return parent is not None and parent.type == "assignment"

    def _variable(self, name_node: Node, statement: Node) -> Draft | None:
        """The field or module-level variable that a statement sets; None if the name is a function's or a class's."""
        draft = self.named.get((self.scope.id, self.text(name_node)))
        if draft is None:
            draft = self._define("field" if self.scope.kind == "class" else "variable", name_node, statement, INFERRED)
            draft.signature = self.header(statement)
        return draft if draft.kind in ("field", "variable") else None

    def _hold(self, variable: Draft, declared: Expr, value: Expr) -> None:
        if declared and variable.flags & INFERRED:
            variable.value, variable.flags = first(declared, value), variable.flags ^ INFERRED
        elif variable.flags & INFERRED and value:
            variable.also_holds(value)

    def _set_attribute(self, target: Node, statement: Node, declared: Expr, value: Expr) -> None:
        parts = target.named_children
        receiver, name_node = self.visit(parts[0]), parts[-1]
        self.read_member(receiver, name_node, WRITE)
        if receiver and receiver[TAG] == SELF:
            field = self.named.get((receiver[OPERAND], self.text(name_node)))
            if field is None:
                field = self._define("field", name_node, name_node, INFERRED, self.draft(receiver[OPERAND]))
                field.signature = self.header(statement)
            if field.kind == "field":
                self._hold(field, declared, value)
        if self.narrows_attributes:
            self.locals.pop(self.text(target), None)
