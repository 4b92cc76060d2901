"""Lowers PHP. This part reads its definitions."""

import re

from tree_sitter import Node

from synapses.extract.builder import EXTENDS, IMPLEMENTS, RETURNS, Draft
from synapses.extract.expressions import first, instance, last_name, method_result, union
from synapses.extract.walker import Locals, child_of_type, operands
from synapses.languages._scripts.forms import COLLECTION
from synapses.languages.php import forms
from synapses.languages.php.doc_types import DocType, Tag
from synapses.languages.php.eloquent_calls import EloquentCalls
from synapses.languages.php.names import NAMES
from synapses.model.facts import INFERRED, OPTIONAL, PRIVATE, VARIADIC, Parameter
from synapses.model.forms import (
    APPLY,
    DEFINITION,
    FUNCTION,
    GENERIC,
    MEMBER,
    PARAMETER,
    TAG,
    TYPE_PARAMETER,
    Expr,
)
from synapses.model.graph import ABSTRACT, CONSTRUCTOR, EXPORTED, STATIC

_METHOD_TAG = re.compile(r"(static +(?=\S+.*? \w+\())?(.*?) *\b(\w+)\((?!.*\) \w+\()")
_SCOPE = re.compile(r"scope[A-Z]")
_TEMPLATE_TAG = re.compile(r"(\w+)(?: +(?:of|as) +(.*))?")
_BASE_TAGS = frozenset({"extends", "implements", "use", "template-extends", "template-implements"})


class Lowering(EloquentCalls):
    # Types

    def on_class_declaration(self, node: Node) -> Expr:
        if name := node.child_by_field_name("name"):
            self._define_type(node.type.removesuffix("_declaration"), name, node, self._flags(node))
        return None

    on_interface_declaration = on_trait_declaration = on_enum_declaration = on_class_declaration

    def anonymous_class(self, node: Node) -> Expr:
        return (DEFINITION, self._define_type("class", child_of_type(node, "class") or node, node, PRIVATE).id)

    def _define_type(self, kind: str, name: Node, node: Node, flags: int) -> Draft:
        body, tags = node.child_by_field_name("body"), self.doc_tags(node)
        draft = self._described(self.define(kind, name, node, flags), node, body)
        saved = self.owner, self.parent_class, self.last_trait, self.type_variables
        outer = self.enter(draft)
        self.owner, self.locals = draft, {}
        self._declare_templates(draft, tags)
        self.visit(node.child_by_field_name("attributes"))
        members = operands(body)
        self._add_bases(draft, node, tags, [member for member in members if member.type == "use_declaration"])
        self._declare_magic_members(tags)
        # A method's assignments add to what a property holds, so properties come first.
        for member in sorted(members, key=lambda member: member.type == "method_declaration"):
            if member.type != "use_declaration":
                self.visit(member)
        self.leave(outer)
        self.owner, self.parent_class, self.last_trait, self.type_variables = saved
        return draft

    def _add_bases(self, draft: Draft, node: Node, tags: list[Tag], uses: list[Node]) -> None:
        """A trait's members come before the parent's."""
        traits = [self.class_named(name, EXTENDS) for use in uses for name in operands(use) if name.type in NAMES]
        parents = [self.class_named(name, EXTENDS) for name in operands(child_of_type(node, "base_clause"))]
        listed = operands(child_of_type(node, "class_interface_clause"))
        interfaces = [self.class_named(name, IMPLEMENTS) for name in listed]
        applied = {}
        for tag in (*tags, *(tag for use in uses for tag in self.doc_tags(use))):
            base = DocType(tag.text, self.named).alternatives() if tag.name in _BASE_TAGS else None
            if base and base[TAG] == APPLY:
                applied[last_name(base[GENERIC])] = base
        draft.bases = tuple(applied.get(last_name(base), base) for base in (*traits, *parents, *interfaces))
        self.parent_class, self.last_trait = next(iter(parents), None), traits[-1] if traits else None
        for clause in (clause for use in uses for clause in operands(child_of_type(use, "use_list"))):
            self._rename_from_trait(clause, traits[0])

    def _rename_from_trait(self, clause: Node, usual_trait: Expr) -> None:
        """`A::m as other` and `A::m insteadof B` both say what a name of this class means."""
        source, *rest = operands(clause)
        is_scoped = source.type == "class_constant_access_expression"
        trait = self.named(self.text(source.named_children[0])) if is_scoped else usual_trait
        method = self.text(source.named_children[-1] if is_scoped else source)
        if clause.type == "use_instead_of_clause" or rest[-1].type == "name":
            name = self.text(rest[-1]) if clause.type == "use_as_clause" else method
            self.alias(name, (MEMBER, instance(trait), method))

    def _declare_templates(self, draft: Draft, tags: list[Tag]) -> None:
        own: Locals = {}
        for tag in tags:
            if tag.name in ("template", "template-covariant") and (match := _TEMPLATE_TAG.match(tag.text)):
                own[match[1]] = (TYPE_PARAMETER, match[1], DocType(match[2] or "", self.named).alternatives())
                self.type_variables = self.type_variables | own
        draft.type_parameters = tuple(own.values())

    def _declare_magic_members(self, tags: list[Tag]) -> None:
        """They have no nodes, but give their types to what follows."""
        for tag in tags:
            if tag.name in ("property", "property-read"):
                value, name = self.documented(tag.text)
                self.declare("field", name, forms.MAGIC).value = value
            elif tag.name == "method" and (match := _METHOD_TAG.match(tag.text)):
                method = self.declare("method", match[3], forms.MAGIC | (STATIC if match[1] else 0))
                method.value, method.parameters = self.documented(match[2])[0], (("", None, VARIADIC),)
            elif tag.name == "mixin":
                self.declare("field", forms.MIXIN).value = self.documented(tag.text)[0]

    # Constants and properties

    def on_enum_case(self, node: Node) -> Expr:
        if name := node.child_by_field_name("name"):
            self._described(self.define("variant", name, node, EXPORTED), node)
        self.visit(node.child_by_field_name("value"))
        return None

    def on_const_declaration(self, node: Node) -> Expr:
        for element in operands(node):
            if element.type == "const_element":
                name, value = element.named_children[0], element.named_children[-1]
                self._hold(self._described(self.define("constant", name, node, self._flags(node)), node), value)
        return None

    def on_property_declaration(self, node: Node) -> Expr:
        stated = [self.documented(tag.text)[0] for tag in self.doc_tags(node) if tag.name == "var"]
        for element in operands(node):
            if element.type == "property_element" and (variable := element.child_by_field_name("name")):
                field = self._define_property(variable.named_children[0], node)
                outer = self.enter(field)
                self.visit(node.child_by_field_name("attributes"))
                field.value = _more_exact(stated[-1] if stated else None, self._declared(node))
                field.flags |= 0 if field.value else INFERRED
                self._hold(field, element.child_by_field_name("default_value"))
                self.note_table(field, element.child_by_field_name("default_value"))
                for hook in operands(child_of_type(node, "property_hook_list")):
                    self.visit(hook.child_by_field_name("body"))
                self.leave(outer)
        return None

    def _define_property(self, name_node: Node, node: Node) -> Draft:
        name = self.text(name_node).lstrip("&$")
        field = self.fields[self.owner.id, name] = self.define(
            "field", name_node, node, self._flags(node), name, self.owner
        )
        return self._described(field, node)

    def _hold(self, draft: Draft, value: Node | None) -> None:
        outer, self.scope = self.scope, draft
        held = self.visit(value)
        draft.value, self.scope = draft.value or held, outer

    # Functions

    def on_function_definition(self, node: Node) -> Expr:
        field = node.child_by_field_name
        name, body, tags = field("name"), field("body"), self.doc_tags(node)
        if name is None:
            return self.visit_children(node)
        is_method = node.type == "method_declaration"
        flags = self._flags(node) | (CONSTRUCTOR if is_method and self.text(name) == "__construct" else 0)
        flags |= ABSTRACT if is_method and not body else 0
        draft = self._described(self.define("method" if is_method else "function", name, node, flags), node, body)
        saved, outer = (self.results, self.type_variables), self.enter(draft)
        self.locals, self.results = {}, []
        self._declare_templates(draft, tags)
        self.visit(field("attributes"))
        described = [self.documented(tag.text) for tag in tags if tag.name == "param"]
        stated: Locals = {variable: value for value, variable in described if value}
        # Eloquent hands a scope the model's query, and a call of it gives that query.
        is_scope = is_method and _SCOPE.match(draft.name) and (parameters := operands(field("parameters")))
        query = method_result(self.named("static"), "query") if is_scope else None
        if query and (variable := parameters[0].child_by_field_name("name")):
            stated[self.text(variable)[1:]] = query
        draft.parameters = tuple(self._parameter(one, stated, None) for one in operands(field("parameters")))
        results = [self.documented(tag.text)[0] for tag in tags if tag.name == "return"]
        declared = _more_exact(
            results[-1] if results else None, instance(self.lower_type(field("return_type"), RETURNS))
        )
        self.visit(body)
        draft.value = first(query, self._result(draft, declared, field("return_type")))
        self.leave(outer)
        self.results, self.type_variables = saved
        return None

    on_method_declaration = on_function_definition

    def _result(self, function: Draft, declared: Expr, written: Node | None) -> Expr:
        inferred = union(self.results)
        if declared:
            function.flags |= forms.STATES_RESULT
            # Eloquent's relations are declared without the model that they lead to.
            is_relation = written and self.text(written).rpartition("\\")[2] in forms.RELATIONS
            return first(inferred, declared) if is_relation else declared
        if written and not re.search(r"array|iterable|mixed|object", self.text(written)):
            return None
        may_override = function.kind == "method" and self.owner.bases and function.flags & EXPORTED
        return first(forms.INHERITED(function.id) if may_override else None, inferred)

    def on_anonymous_function(self, node: Node) -> Expr:
        field, expected = node.child_by_field_name, self.take_expected()
        results, outer = self.results, self.enter()
        self.results = []
        if node.type == "anonymous_function":
            used = [
                self.text(one).lstrip("& ") for one in operands(child_of_type(node, "anonymous_function_use_clause"))
            ]
            self.locals = {name: self.locals[name] for name in (*used, "$this") if name in self.locals}
        parameters = [
            self._parameter(one, {}, expected and (PARAMETER, expected, position))[1]
            for position, one in enumerate(operands(field("parameters")))
        ]
        declared = instance(self.lower_type(field("return_type")))
        self.results.append(self.visit(field("body")))
        result = declared or union(self.results)
        self.leave(outer)
        self.results = results
        return (FUNCTION, tuple(parameters), result)

    on_arrow_function = on_anonymous_function

    def _parameter(self, node: Node, stated: Locals, expected: Expr) -> Parameter:
        field = node.child_by_field_name
        variable, default = field("name") or node, field("default_value")
        name = self.text(variable).lstrip("& $")
        self.visit(field("attributes"))
        self.visit(default)
        value = _more_exact(stated.get(name), self._declared(node)) or expected
        is_variadic = node.type == "variadic_parameter"
        self.locals[f"${name}"] = COLLECTION.if_known(value, forms.ARRAY) if is_variadic else value
        if node.type == "property_promotion_parameter":
            self._define_property(variable, node).value = value
        return name, value, VARIADIC if is_variadic else OPTIONAL if default else 0

    def _declared(self, node: Node) -> Expr:
        return instance(self.lower_type(node.child_by_field_name("type")))

    def _flags(self, node: Node) -> int:
        flags = EXPORTED
        for child in node.named_children[:5]:
            kind = child.type
            if kind == "visibility_modifier" and self.text(child) == "private":
                flags &= ~EXPORTED
            flags |= STATIC if kind == "static_modifier" else ABSTRACT if kind == "abstract_modifier" else 0
        return flags

    def _described(self, draft: Draft, node: Node, body: Node | None = None) -> Draft:
        draft.signature = self.header(node, body)
        self.document(draft, node)
        return draft


def _more_exact(documented: Expr, declared: Expr) -> Expr:
    return forms.DOCUMENTED(documented, declared) if documented and declared else documented or declared
