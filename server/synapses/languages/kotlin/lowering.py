"""Lowers Kotlin's imports and declarations."""

from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from synapses.extract.builder import EXTENDS, RETURNS, Draft, comment_summary
from synapses.extract.expressions import bounded, instance
from synapses.extract.walker import Locals, child_of_type, operands
from synapses.languages._nominal.flags import OVERRIDING
from synapses.languages._nominal.walker import VOID, array_of, constructed, standard_type
from synapses.languages.java.lowering import TEST_ANNOTATIONS, import_dotted_name
from synapses.languages.kotlin import forms
from synapses.languages.kotlin.control_flow import ControlFlowLowering
from synapses.languages.kotlin.expressions import TYPE_NODES
from synapses.languages.kotlin.source_text import readable
from synapses.model.facts import (
    ALIAS,
    OPTIONAL,
    PRIVATE,
    RECEIVER_FIRST,
    RECORD,
    VARIADIC,
    Parameter,
    namespace_key,
)
from synapses.model.forms import CALL, CALLED, DEFINITION, INSTANCE, MEMBER, SELF, SUPER, TAG, TYPE_OF, Expr
from synapses.model.graph import ABSTRACT, CONSTRUCTOR, DATA_KINDS, EXPORTED, STATIC, TEST

_MODIFIER_FLAGS = {"abstract": ABSTRACT, "sealed": ABSTRACT, "override": OVERRIDING, "private": PRIVATE}
_STANDARD_OPERATORS = frozenset({"compareTo", "contains", "get", "getValue", "invoke", "iterator", "set"})
_SHORT_CHAIN, _LONGEST_CHAIN = 3, 100
_BODIES = ("class_body", "enum_class_body")


class Lowering(ControlFlowLowering):
    def text_to_parse(self) -> bytes:
        return readable(self.file.path, self.source)

    def lower(self, root: Node) -> None:
        is_library = self.file.path.startswith("\0")
        self.root.namespace = None if is_library else ""
        stem = self.root.name.partition(".")[0]
        self._class_for_java = f"{stem[:1].upper()}{stem[1:]}Kt"
        self._members(root, {})
        if not is_library:
            self.publish(
                namespace_key(self.file.language.family, self.root.namespace or "", self._class_for_java), self.root
            )

    def on_package_header(self, node: Node) -> Expr:
        self.root.namespace = ".".join(map(self.name_at, operands(child_of_type(node, "identifier"))))
        return None

    def on_import_header(self, node: Node) -> Expr:
        if path := child_of_type(node, "identifier"):
            renamed, is_wildcard = child_of_type(node, "import_alias"), bool(child_of_type(node, "wildcard_import"))
            names = [self.name_at(part) for part in operands(path)]
            bound = "*" if is_wildcard else self.name_at(renamed.children[-1]) if renamed else names[-1]
            if renamed:
                self.publish(forms.extension_key(bound), self.root)
            import_dotted_name(self, names, len(names) - (not is_wildcard), bound, path)
        return None

    def on_file_annotation(self, node: Node) -> Expr:
        _, _, name = self.text(node).partition('JvmName("')
        self._class_for_java = name.partition('"')[0] or self._class_for_java
        return self.visit_children(node)

    # Types

    def on_class_declaration(self, node: Node) -> Expr:
        is_literal = node.type == "object_literal"
        if not (name_node := node.children[0] if is_literal else child_of_type(node, "type_identifier")):
            return self.visit_children(node)
        keyword, words = child_of_type(node, "interface", "enum"), self._modifiers(node)
        flags = forms.SINGLETON if node.type == "object_declaration" else 0
        flags |= STATIC if self.scope is self.owner and self.owner.id and "inner" not in words and not is_literal else 0
        draft = self._define(keyword.type if keyword else "class", name_node, node, words, flags)
        if is_literal:
            draft.flags = draft.flags & ~EXPORTED | PRIVATE
        self._class(draft, node, name_node, "data" in words)
        return (INSTANCE, (DEFINITION, draft.id))

    on_object_declaration = on_object_literal = on_class_declaration

    def on_companion_object(self, node: Node) -> Expr:
        """It has no node, and its members are named as those of its class."""
        draft = self.declare("class", forms.COMPANION_NAME, forms.COMPANION | forms.SINGLETON | STATIC)
        draft.qualified_name = self.scope.qualified_name
        if name_node := child_of_type(node, "type_identifier"):
            self.alias(self.name_at(name_node), (DEFINITION, draft.id))
        self._class(draft, node, node, False)
        return None

    def _class(self, draft: Draft, node: Node, name_node: Node, is_data: bool) -> None:
        own: Expr = (SELF, draft.id)
        with self._inside_definition(draft, node, is_type=True):
            self.labels = self.labels | {draft.name: own}
            given: Locals = {}
            if primary := child_of_type(node, "primary_constructor"):
                constructor = self._define("method", name_node, primary, self._modifiers(primary), CONSTRUCTOR)
                with self._inside_definition(constructor, primary):
                    constructor.parameters = self._parameters(primary, draft)
                    given = self.locals
                if is_data:
                    self._data_members(draft, constructor.parameters)
            bases = [standard_type("Enum", (DEFINITION, draft.id))] if draft.kind == "enum" else []
            with self.inside(None):
                self.locals |= given
                bases += [self._base(one) for one in node.named_children if one.type == "delegation_specifier"]
            draft.bases = tuple(bases)
            if draft.kind == "enum":
                self.declare("field", "entries", STATIC).value = (
                    INSTANCE,
                    standard_type("List", (DEFINITION, draft.id)),
                )
            if draft.flags & forms.SINGLETON:
                self.declare("field", "INSTANCE", STATIC).value = (INSTANCE, (DEFINITION, draft.id))
            self.receivers = self.receivers and (own, *self.receivers)
            if body := child_of_type(node, *_BODIES):
                self._members(body, given)

    def _base(self, specifier: Node) -> Expr:
        clause = specifier.children[-1]
        if clause.type in TYPE_NODES:
            return self.lower_type(clause, EXTENDS)
        type_node = clause.children[0]
        base = self.lower_type(type_node, EXTENDS)
        if clause.type == "constructor_invocation" and not self.text(clause.children[-1]).startswith("by"):
            name_node = [part for part in type_node.children if part.type == "type_identifier"][-1]
            self.call_with(constructed(base), name_node, clause.named_children[1:])
        else:
            self.owner.flags |= forms.DELEGATES
            self.visit(clause.children[-1])
        return base

    def _data_members(self, draft: Draft, parameters: tuple[Parameter, ...]) -> None:
        copy = self.declare("method", "copy")
        copy.parameters, copy.value = tuple((name, value, OPTIONAL) for name, value, _ in parameters), (SELF, draft.id)
        for position, (_, value, _) in enumerate(parameters, 1):
            self.declare("method", f"component{position}").value = value

    def _members(self, body: Node, given: Locals) -> None:
        """`given` are the parameters of the primary constructor, which initialisers see."""
        flags, self.site_flags = self.site_flags, 0
        for member in body.named_children:
            if member.type == "ERROR":
                self._members(member, given)
            elif member.type in ("property_declaration", "anonymous_initializer"):
                with self.inside(None):
                    self.locals |= given
                    self._property(member) if member.type == "property_declaration" else self.visit_children(member)
            elif member.type not in ("getter", "setter"):
                self.visit(member)
        self.site_flags = flags

    def on_enum_entry(self, node: Node) -> Expr:
        name_node, enum = child_of_type(node, "simple_identifier") or node, (DEFINITION, self.owner.id)
        draft = self._define("variant", name_node, node, [], STATIC)
        with self._inside_definition(draft, node):
            if arguments := child_of_type(node, "value_arguments"):
                self.call_with(constructed(enum), name_node, [arguments])
            if body := child_of_type(node, "class_body"):
                own = self.declare(RECORD, "")
                own.bases = (enum,)
                with self.inside(own, is_type=True):
                    self._members(body, {})
        return None

    def on_type_alias(self, node: Node) -> Expr:
        draft = self._define("type", child_of_type(node, "type_identifier") or node, node, self._modifiers(node))
        with self._inside_definition(draft, node):
            draft.value = self.lower_type(child_of_type(node, *TYPE_NODES))
        return None

    # Functions and properties

    def on_function_declaration(self, node: Node) -> Expr:
        if not (name_node := child_of_type(node, "simple_identifier", "constructor")):
            return self.visit_children(node)
        body, words = child_of_type(node, "function_body", "statements"), self._modifiers(node)
        is_member = self.scope is self.owner and self.owner.id
        flags = CONSTRUCTOR if name_node.type == "constructor" else 0
        flags |= ABSTRACT if not body and self.scope.kind == "interface" else 0
        kind = "method" if is_member or node.child_by_field_name("receiver") else "function"
        draft = self._define(kind, name_node, node, words, flags)
        if "operator" in words or (draft.flags & OVERRIDING and draft.name in _STANDARD_OPERATORS):
            self.publish(forms.operator_key(draft.name), draft)
        with self._inside_definition(draft, node):
            draft.parameters += self._parameters(child_of_type(node, "function_value_parameters"))
            self.returned = self.typed(child_of_type(node, *TYPE_NODES), RETURNS)
            if delegation := child_of_type(node, "constructor_delegation_call"):
                keyword = delegation.children[0]
                own = constructed((DEFINITION, self.owner.id))
                callee = own if keyword.type == "this" else (SUPER, self.owner.id, None)
                self.call_with(callee, keyword, delegation.named_children)
            result = self._result_of(body)
            draft.value = self.returned or _whole_chain(result)
        return None

    on_secondary_constructor = on_function_declaration

    def _result_of(self, body: Node | None) -> Expr:
        if body and body.children[0].type == "=":
            return self.visit_expecting(body.children[-1], self.returned)
        self.visit(body)
        return VOID if body else None

    def _parameters(self, listed: Node | None, owner: Draft | None = None) -> tuple[Parameter, ...]:
        """With an `owner`, those that say `val` or `var` are its properties too."""
        parameters: list[Parameter] = []
        flags = 0
        for part in operands(listed):
            if part.type == "parameter_modifiers":
                self.visit_children(part)
                flags = VARIADIC if child_of_type(part, "parameter_modifier") and "vararg" in self.text(part) else 0
            elif part.type in ("parameter", "class_parameter"):
                name_node, words = child_of_type(part, "simple_identifier") or part, self._modifiers(part)
                name, declared = self.name_at(name_node), self.lower_type(child_of_type(part, *TYPE_NODES))
                flags |= VARIADIC if "vararg" in words else OPTIONAL if child_of_type(part, "=") else 0
                held = instance(array_of(declared) if flags & VARIADIC else declared)
                parameters.append((name, instance(declared), flags))
                self.forget_cast(name)
                self.locals[name], flags = held, 0
                if owner:
                    self.visit(child_of_type(part, "modifiers"))
                    self.initial_value(part, held)
                    if child_of_type(part, "binding_pattern_kind"):
                        field = self._define("field", name_node, part, words, 0, owner)
                        field.value = self.locals.pop(name)
                        self._accessors_for_java(field, part)
            elif parameters and not owner:
                name, value, own = parameters[-1]
                parameters[-1] = name, value, own | OPTIONAL
                self.visit_expecting(part, value)
        return tuple(parameters)

    def _property(self, node: Node) -> None:
        variable = child_of_type(node, "variable_declaration")
        if not (name_node := variable and child_of_type(variable, "simple_identifier")):
            self.on_property_declaration(node)
            return
        kind = "field" if self.scope.id or node.child_by_field_name("receiver") else "variable"
        draft = self._define(kind, name_node, node, self._modifiers(node))
        accessors, following = [one for one in node.children if one.type in ("getter", "setter")], node
        while (after := following.next_named_sibling) and (after.is_extra or after.type in ("getter", "setter")):
            following = after
            if not after.is_extra:
                accessors.append(after)
                draft.span = (*draft.span[:3], after.end_point[0] + 1)
        with self._inside_definition(draft, node):
            assert variable
            self.returned = self.typed(child_of_type(variable, *TYPE_NODES))
            value = self.initial_value(node, self.returned)
            for accessor in accessors:
                self.locals["field"] = self.returned or value
                self.visit(child_of_type(accessor, "modifiers"))
                if parameter := child_of_type(accessor, "parameter_with_optional_type"):
                    self.declare_variable(parameter, self.returned or value)
                result = self._result_of(child_of_type(accessor, "function_body"))
                value = value or (None if parameter else result)
            draft.value = self.returned or _whole_chain(value)
        self._accessors_for_java(draft, node)

    def _accessors_for_java(self, field: Draft, node: Node) -> None:
        if field.kind != "field" or field.flags & (PRIVATE | RECEIVER_FIRST):
            return
        keyword, name = child_of_type(node, "binding_pattern_kind"), field.name
        is_question = name.startswith("is") and name[2:3].isupper()
        stem = name[2:] if is_question else name[:1].upper() + name[1:]
        names = [name if is_question else f"get{stem}", f"set{stem}"]
        for is_setter, accessor in enumerate(names if keyword and self.text(keyword) == "var" else names[:1]):
            alias = self.declare(ALIAS, accessor, forms.FOR_JAVA, field.parent)
            alias.value = forms.ACCESSOR((DEFINITION, field.id), bool(is_setter))

    # What all definitions have

    def _modifiers(self, node: Node) -> list[str]:
        """The keywords, and the last names of the annotations with their `@`."""
        listed = node.child(0) if node.child_count else None
        if not listed or listed.type != "modifiers":
            return []
        words = [self.text(one) for one in listed.named_children]
        return [
            f"@{word[1:].partition('(')[0].rpartition('.')[2]}" if word[0] == "@" else word for word in words if word
        ]

    def _define(
        self, kind: str, name_node: Node, node: Node, words: list[str], flags: int = 0, parent: Draft | None = None
    ) -> Draft:
        for word in words:
            flags |= _MODIFIER_FLAGS.get(word, TEST if word[1:] in TEST_ANNOTATIONS else 0)
        flags |= 0 if flags & PRIVATE or "internal" in words else EXPORTED
        flags |= STATIC if (parent or self.scope).flags & forms.COMPANION else 0
        draft = self.define(kind, name_node, node, flags, self.name_at(name_node), parent)
        if receiver := node.child_by_field_name("receiver"):
            extended = self.text(receiver).partition("<")[0].rpartition(".")[2].strip("?() ")
            draft.qualified_name = f"{draft.qualified_name.removesuffix(draft.name)}{extended}.{draft.name}"
            draft.flags |= RECEIVER_FIRST
            self.publish(forms.extension_key(draft.name), draft)
        start = node.children[0] if node.child_count else node
        if start.type == "modifiers":
            start = next((one for one in start.children if self.text(one)[:1] != "@"), start.next_sibling or start)
        body = child_of_type(node, *_BODIES, "function_body", "{")
        is_multiline_value = kind in DATA_KINDS and node.end_point[0] > name_node.end_point[0]
        body = body or (child_of_type(node, "=", "property_delegate", "getter") if is_multiline_value else None)
        end = body or node.next_sibling
        draft.signature = self.header(start, end) if end else self.header(node)
        self.document(draft, node)
        if not draft.summary and draft.parent is self.root and (above := node.prev_sibling):
            # The grammar gives the comment of a file's first definition to the import before it.
            while above.child_count:
                above = above.children[-1]
            if above.type == "multiline_comment" and above.end_point[0] + 1 >= node.start_point[0]:
                draft.summary = comment_summary(self.text(above))
        return draft

    @contextmanager
    def _inside_definition(self, draft: Draft, node: Node, is_type: bool = False) -> Iterator[None]:
        """Lowers the annotations, the type parameters, and the receiver of an extension."""
        outer = self.receivers, self.labels, self.casts
        with self.inside(draft, is_type):
            if listed := child_of_type(node, "type_parameters"):
                bounds: dict[str, list[Node]] = {}
                for one in operands(listed) + operands(child_of_type(node, "type_constraints")):
                    own = bounds.setdefault(self.text(child_of_type(one, "type_identifier") or one), [])
                    own += filter(None, [child_of_type(one, *TYPE_NODES)])
                self.declare_type_parameters(draft, list(bounds.items()))
            self.visit(child_of_type(node, "modifiers"))
            if receiver_node := node.child_by_field_name("receiver"):
                receiver = self.typed(receiver_node)
                draft.parameters = (("this", receiver, 0),)
                self.receivers, self.labels = (receiver, *self.receivers), self.labels | {draft.name: receiver}
            yield
        self.receivers, self.labels, self.casts = outer


def _whole_chain(value: Expr) -> Expr:
    """A definition keeps only the near parts of its value, but the type of a builder's chain rests on its far end."""
    links, start = [], value
    while start and start[TAG] == CALL and (called := start[CALLED]) and called[TAG] == MEMBER:
        _, receiver, name = called
        if forms.IMPLICIT.matches(receiver):
            break
        links.append((name, start))
        start, _ = forms.WITHIN.operands(receiver) or (receiver, ())
    if not _SHORT_CHAIN < len(links) <= _LONGEST_CHAIN:
        return value
    chain = bounded(start)
    for name, (_, _, arguments, keywords, type_arguments) in reversed(links):
        chain = (CALL, (MEMBER, chain, name), tuple(map(bounded, arguments)), keywords, type_arguments)
    return (INSTANCE, (TYPE_OF, chain))
