"""Lowers C#'s namespaces, usings and declarations."""

import re
from html import unescape

from tree_sitter import Node, Parser

from synapses.extract.builder import EXTENDS, IMPORTS, RETURNS, Draft, FileInfo
from synapses.extract.expressions import last_name
from synapses.extract.grammars import grammar
from synapses.extract.special_forms import EACH
from synapses.extract.walker import child_of_type, operands
from synapses.languages._nominal import forms
from synapses.languages._nominal.flags import CONVERSION, DECONSTRUCT, EXPLICIT, INDEXER, OVERRIDING, PARTIAL, SEALED
from synapses.languages._nominal.walker import constructed, standard_type
from synapses.languages.csharp.expressions import ExpressionLowering
from synapses.languages.csharp.usings import GLOBAL_NAMESPACE, GLOBAL_USINGS
from synapses.model.facts import OPTIONAL, PRIVATE, RECEIVER_FIRST, VARIADIC, Parameter, extension_member_key
from synapses.model.forms import APPLY, DEFINITION, GENERIC, IMPORT, NAME, NEW, RECEIVER, SCOPED, SUPER, TAG, Expr
from synapses.model.graph import ABSTRACT, CONSTRUCTOR, EXPORTED, STATIC, TEST, TYPE_KINDS

_INTERNAL = OVERRIDING << 1
_MODIFIER_FLAGS = {
    b"public": EXPORTED,
    b"protected": EXPORTED,
    b"internal": _INTERNAL,
    b"private": PRIVATE,
    b"static": STATIC,
    b"const": STATIC | SEALED,
    b"abstract": ABSTRACT,
    b"sealed": SEALED,
    b"partial": PARTIAL,
    b"override": OVERRIDING,
}
_TEST_ATTRIBUTE = re.compile(r"(?:Fact|Theory|Test|TestCase|TestCaseSource|TestMethod)(?:Attribute)?$")
_DOCUMENTATION_MARKUP = re.compile(r"""<\w+\s+(?:cref|name|langword)=["'](?:\w:)?([^"']*)["']\s*/>|</?\w+[^>]*>""")
_CONDITIONAL = re.compile(rb"^[ \t]*#[ \t]*(?:if|elif|else|endif)\b.*", re.MULTILINE)
_BODIES = ("block", "arrow_expression_clause")


class Lowering(ExpressionLowering):
    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        # The grammar keeps one branch of an `#if`. Without the directives, it reads them all.
        if b"endif" in file.source:
            self.source = _CONDITIONAL.sub(lambda directive: b" " * len(directive[0]), file.source)

    def lower(self, root: Node) -> None:
        self.root.namespace = None if self.file.path.startswith("\0") else ""
        if root.has_error and self.source != self.file.source:
            # Branches that each hold half of a construct cannot be parsed one after the other.
            retried = Parser(grammar(self.file.language.grammar)).parse(self.file.source).root_node
            root = root if retried.has_error else retried
        self.visit_children(root)

    def on_namespace_declaration(self, node: Node) -> Expr:
        name = node.child_by_field_name("name")
        if name is None:
            return self.visit_children(node)
        outer, self.scope = self.scope, self.declare("module", "", PRIVATE | EXPORTED)
        self.scope.namespace = f"{outer.namespace or ''}.{''.join(self.text(name).split())}".lstrip(".")
        for child in node.named_children:
            if child != name:
                self.visit(child)
        if node.type == "namespace_declaration":
            self.scope = outer
        return None

    on_file_scoped_namespace_declaration = on_namespace_declaration

    def on_using_directive(self, node: Node) -> Expr:
        parts, alias = operands(node), node.child_by_field_name("name")
        if not parts:
            return None
        if alias or child_of_type(node, "static"):
            target, _ = self.named_type(parts[-1], None, GLOBAL_NAMESPACE)
        else:
            target = (IMPORT, "".join(self.text(parts[-1]).split()).removeprefix("global::"))
        draft = self.alias(self.text(alias), target) if alias else self.alias("*", forms.OPENED(target))
        if node.children[0].type == "global":
            self.publish(GLOBAL_USINGS, draft)
        imported = target[GENERIC] if target and target[TAG] == APPLY else target
        if imported and imported[TAG] in (IMPORT, SCOPED):
            self.site(IMPORTS, imported, parts[-1])
        return None

    def on_attribute(self, node: Node) -> Expr:
        name_node = node.child_by_field_name("name")
        if name_node:
            named, last = self.named_type(name_node, None)
            named = named[GENERIC] if named and named[TAG] == APPLY else named
            name = f"{last_name(named).removesuffix('Attribute')}Attribute"
            if named and named[TAG] in (NAME, SCOPED):
                self.use_type((NAME, name) if named[TAG] == NAME else (SCOPED, named[RECEIVER], name), last)
        return self.visit(child_of_type(node, "attribute_argument_list"))

    # Types

    def visit_type_declaration(self, node: Node) -> Expr:
        name_node, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name_node is None:
            return self.visit_children(node)
        kind, is_record = node.type.partition("_")[0], node.type.startswith("record")
        if is_record:
            kind = "struct" if child_of_type(node, "struct") else "class"
        draft = self._define(kind, name_node, node, body, SEALED if kind in ("struct", "enum") else 0)
        draft.flags &= ~PRIVATE
        with self.inside(draft, is_type=True):
            self.locals = {}
            self._head(draft, node)
            if listed := child_of_type(node, "parameter_list"):
                self._primary_constructor(draft, listed, body, is_record)
            if kind == "struct" and not (body and any(map(_is_parameterless_constructor, body.named_children))):
                self.declare("method", draft.name, CONSTRUCTOR)
            if kind == "enum":
                draft.bases = (standard_type("Enum"),)
            elif bases := child_of_type(node, "base_list"):
                self._bases(draft, bases)
            if is_record:
                draft.bases += (standard_type("IEquatable", (DEFINITION, draft.id)),)
            self.visit(body)
        return None

    on_class_declaration = on_struct_declaration = on_interface_declaration = visit_type_declaration
    on_enum_declaration = on_record_declaration = on_record_struct_declaration = visit_type_declaration

    def _bases(self, draft: Draft, listed: Node) -> None:
        bases: list[tuple[Expr, Node]] = []
        for part in operands(listed):
            for one in operands(part) if part.type == "primary_constructor_base_type" else (part,):
                if one.type != "argument_list":
                    bases.append(self.named_type(one, EXTENDS))
                elif bases:
                    self.invoke_with((SUPER, draft.id, None), bases[-1][1], one, (), NEW)
        draft.bases = tuple(base for base, _ in bases)

    def _primary_constructor(self, owner: Draft, listed: Node, body: Node | None, is_record: bool) -> None:
        """Its parameters stay in scope as locals, but a record's become properties."""
        parameters = self._parameters(self.declare("method", owner.name, CONSTRUCTOR), listed)
        if not is_record:
            return
        self.declare("method", DECONSTRUCT).parameters = parameters
        written = {self.text(own) for member in operands(body) if (own := member.child_by_field_name("name"))}
        for parameter in operands(listed):
            if (name_node := parameter.child_by_field_name("name")) and self.text(name_node) not in written:
                draft = self.define("property", name_node, parameter, owner.flags & EXPORTED)
                draft.value, draft.signature = self.locals.pop(draft.name, None), self.header(parameter)

    def on_delegate_declaration(self, node: Node) -> Expr:
        if name_node := node.child_by_field_name("name"):
            draft = self._define("type", name_node, node, None, SEALED)
            draft.flags &= ~PRIVATE
            draft.bases = (standard_type("Delegate"),)
            with self.inside(draft):
                self._head(draft, node)
                invoke = self.declare("method", "Invoke")
                invoke.value = self.typed(node.child_by_field_name("type"))
                self._parameters(invoke, node.child_by_field_name("parameters"))
        return None

    def on_enum_member_declaration(self, node: Node) -> Expr:
        if name_node := node.child_by_field_name("name"):
            draft = self._define("variant", name_node, node, None, STATIC | EXPORTED)
            draft.signature = self.header(node) if node.children[0] == name_node else draft.name
            with self.inside(draft):
                self._head(draft, node)
                self.visit(node.child_by_field_name("value"))
        return None

    # Members

    def on_method_declaration(self, node: Node) -> Expr:
        field = node.child_by_field_name
        name_node, name, flags = self._method_name(node)
        if name_node is None:
            return self.visit_children(node)
        body = field("body") or field("accessors") or child_of_type(node, *_BODIES)
        flags |= ABSTRACT if not body and self.scope.kind == "interface" else 0
        draft = self._define(
            "method" if self.scope.kind in TYPE_KINDS else "function", name_node, node, body, flags, name
        )
        with self.inside(draft):
            self._head(draft, node)
            draft.value = self.typed(field("returns") or field("type"), RETURNS)
            is_async = b"async " in self.source[node.start_byte : name_node.start_byte]
            self.returned = forms.AWAIT.if_known(draft.value) if is_async else draft.value
            self._parameters(draft, field("parameters"))
            if flags & CONSTRUCTOR and (initializer := child_of_type(node, "constructor_initializer")):
                self._constructor_initializer(initializer)
            self._body(body, draft.value)
        return None

    on_constructor_declaration = on_destructor_declaration = on_local_function_statement = on_method_declaration
    on_operator_declaration = on_conversion_operator_declaration = on_indexer_declaration = on_method_declaration

    def _method_name(self, node: Node) -> tuple[Node | None, str, int]:
        """Where the name stands; the name, if that does not spell it; and the flags that this form implies."""
        form = node.type
        if form == "indexer_declaration":
            return child_of_type(node, "this"), INDEXER, 0
        if form == "operator_declaration":
            operator = node.child_by_field_name("operator")
            return operator, f"operator {self.text(operator)}" if operator else "", 0
        if form == "conversion_operator_declaration":
            return (
                child_of_type(node, "operator"),
                CONVERSION if child_of_type(node, "implicit") else "explicit operator",
                0,
            )
        if form == "constructor_declaration" and _is_static(node):
            return node.child_by_field_name("name"), f"static {self.owner.name}", 0
        name = f"~{self.owner.name}" if form == "destructor_declaration" else ""
        return node.child_by_field_name("name"), name, CONSTRUCTOR if form == "constructor_declaration" else 0

    def _constructor_initializer(self, node: Node) -> None:
        keyword = child_of_type(node, "this", "base")
        own = keyword is not None and keyword.type == "this"
        callee = constructed((DEFINITION, self.owner.id)) if own else (SUPER, self.owner.id, None)
        self.invoke_with(callee, keyword, child_of_type(node, "argument_list"), (), NEW)

    def _body(self, body: Node | None, value: Expr) -> None:
        """`value` is what a setter is given."""
        if body is None:
            return
        if body.type == "accessor_list":
            for accessor in operands(body):
                with self.inside(None):
                    keyword = accessor.child_by_field_name("name")
                    if keyword and keyword.type != "get":
                        self.locals["value"] = value
                    self._body(accessor.child_by_field_name("body"), value)
        elif body.type == "arrow_expression_clause":
            self.visit_expecting(body.children[-1], self.returned)
        else:
            self.visit_children(body)

    def _parameters(self, draft: Draft, listed: Node | None) -> tuple[Parameter, ...]:
        parameters: list[Parameter] = []
        for parameter in listed.children if listed else ():
            if parameter.type == "parameter":
                children, flags = parameter.children, 0
                value = self.typed(parameter.child_by_field_name("type"))
                for child in children if len(children) > 2 else ():
                    if child.type == "=":
                        flags |= OPTIONAL
                        self.visit(children[-1])
                    elif child.type == "attribute_list":
                        self.visit_children(child)
                    elif child.type == "modifier" and self.text(child) in ("this", "params"):
                        flags |= VARIADIC if self.text(child) == "params" else 0
                        draft.flags |= RECEIVER_FIRST if self.text(child) == "this" else 0
                name_node = parameter.child_by_field_name("name")
            elif listed and parameter.type == "params":
                # The grammar leaves this parameter's type and name in the list itself.
                value, flags = self.typed(listed.child_by_field_name("type")), VARIADIC
                name_node = listed.child_by_field_name("name")
            else:
                continue
            self.declare_local(name_node, value)
            name = self.text(name_node) if name_node else ""
            parameters.append((name, EACH.if_known(value) if flags & VARIADIC else value, flags))
        if draft.flags & RECEIVER_FIRST:
            self.publish(extension_member_key(self.file.language.family, draft.name), draft)
        draft.parameters = tuple(parameters)
        return draft.parameters

    def on_property_declaration(self, node: Node) -> Expr:
        field = node.child_by_field_name
        name_node, accessors, value = field("name"), field("accessors"), field("value")
        if name_node is None:
            return self.visit_children(node)
        draft = self._define("property", name_node, node, accessors or value)
        self.locals.pop(draft.name, None)
        with self.inside(draft):
            self._head(draft, node)
            self.returned = draft.value = self.typed(field("type"))
            self._body(accessors, draft.value)
            self.visit_expecting(value.children[-1] if value and value.type in _BODIES else value, draft.value)
        return None

    on_event_declaration = on_property_declaration

    def on_field_declaration(self, node: Node) -> Expr:
        declaration = child_of_type(node, "variable_declaration")
        declared: Expr = None
        declarators = [child for child in operands(declaration) if child.type == "variable_declarator"]
        for position, declarator in enumerate(declarators):
            name_node, *rest = operands(declarator)
            draft = self._define("field", name_node, node, rest[-1] if rest else None)
            draft.kind = "constant" if draft.flags & SEALED else "field"
            with self.inside(draft):
                if declaration and not position:
                    self._head(draft, node)
                    declared = self.typed(declaration.child_by_field_name("type"))
                draft.value = declared
                self.visit_expecting(rest[-1] if rest else None, declared)
        return None

    on_event_field_declaration = on_field_declaration

    def _define(
        self, kind: str, name_node: Node, node: Node, body: Node | None, flags: int = 0, name: str = ""
    ) -> Draft:
        start = None
        for child in node.children:
            form = child.type
            if form == "attribute_list":
                names = (attribute.child_by_field_name("name") for attribute in child.named_children)
                flags |= TEST if any(one and _TEST_ATTRIBUTE.search(self.text(one)) for one in names) else 0
            elif not child.is_extra:
                start = start or child
                if form == "modifier":
                    flags |= _MODIFIER_FLAGS.get(self.source[child.start_byte : child.end_byte], 0)
                elif form == "explicit_interface_specifier":
                    flags |= EXPLICIT | _INTERNAL
        if (self.scope.kind == "interface" and not flags & PRIVATE) or self.root.namespace is None:
            flags |= EXPORTED
        if flags & PRIVATE and flags & EXPORTED:
            flags &= ~(PRIVATE | EXPORTED)
        elif not flags & (EXPORTED | _INTERNAL):
            flags |= PRIVATE
        draft = self.define(kind, name_node, node, flags & ~EXPORTED | flags & self.scope.flags & EXPORTED, name)
        draft.signature = self.signature(start or node, body, node).removesuffix(" =>")
        self.document(draft, node)
        if "<" in draft.summary or "&" in draft.summary:
            draft.summary = unescape(" ".join(_DOCUMENTATION_MARKUP.sub(r"\1", draft.summary).split()))
        return draft

    def _head(self, draft: Draft, node: Node) -> None:
        """Lowers a declaration's attributes and type parameters."""
        declared: dict[str, list[Node]] = {}
        for child in node.named_children:
            if child.type == "attribute_list":
                self.visit_children(child)
            elif child.type == "type_parameter_list":
                declared = {self.text(one.named_children[-1]): [] for one in operands(child) if one.named_child_count}
            elif child.type == "type_parameter_constraints_clause" and child.named_child_count:
                name, *constraints = operands(child)
                bounds = [bound for one in constraints if (bound := one.child_by_field_name("type"))]
                declared.get(self.text(name), []).extend(bounds)
        if declared:
            self.declare_type_parameters(draft, list(declared.items()))


def _is_parameterless_constructor(member: Node) -> bool:
    is_constructor = member.type == "constructor_declaration" and not _is_static(member)
    return is_constructor and not operands(member.child_by_field_name("parameters"))


def _is_static(member: Node) -> bool:
    return any(child.type == "modifier" and child.text == b"static" for child in member.children)
