"""Lowers functions, classes, interfaces, object literals and variables."""

from tree_sitter import Node

from synapses.extract.builder import EXTENDS, IMPLEMENTS, RETURNS, Draft, FileInfo
from synapses.extract.expressions import bounded, first, instance
from synapses.extract.walker import child_of_type, operands
from synapses.languages.typescript.expressions import FUNCTION_VALUES, ExpressionLowering
from synapses.languages.typescript.types import CALL_SIGNATURE, INDEX_SIGNATURE
from synapses.model.facts import EXPORT_ONLY, OVERLOAD, PRIVATE, PROPERTY, UNLISTED
from synapses.model.forms import APPLY, DEFINITION, INSTANCE, LIBRARY, MEMBER, RECEIVER, SELF, SUPER, TAG, TYPE_OF, Expr
from synapses.model.graph import ABSTRACT, CONSTRUCTOR, EXPORTED, STATIC

# Hidden from look-up by name and never exported, so only the local that is bound to it leads there.
LOCAL = EXPORT_ONLY
_MODIFIERS = {"static": STATIC, "abstract": ABSTRACT, "get": PROPERTY, "set": PROPERTY}
_METHODS = frozenset({"method_definition", "method_signature", "abstract_method_signature"})
_FIELDS = frozenset({"public_field_definition", "property_signature"})
_MAX_LITERAL_MEMBERS = 200


class DefinitionLowering(ExpressionLowering):
    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self.export_flag = 0
        self.statement: Node | None = None
        """The `export` or `declare` statement around the declaration being lowered; its comment belongs to that."""
        self.named: dict[tuple[int, str], list[Draft]] = {}
        self.object_path = ""
        """The keys that lead to the object literal about to be lowered. They go into its methods' qualified names."""
        self.hoisted: dict[int, Draft] = {}

    def begin(
        self, kind: str, name_node: Node, node: Node, flags: int = 0, name: str = "", parent: Draft | None = None
    ) -> Draft:
        """Defines a declaration or a member, unless its block has done so in advance."""
        if draft := self.hoisted.pop(name_node.start_byte, None):
            return draft
        name = name or self.text(name_node).strip("'\"")
        is_member = kind in ("method", "field", "variant") or parent is not None
        is_local = self.depth > 0 and not is_member
        if not is_member:
            flags |= LOCAL if is_local else self.export_flag
        draft = self.define(kind, name_node, node, flags, name, parent)
        self.document(draft, node if is_member or is_local else self.statement or node, ("decorator",))
        if is_local:
            for key in {"interface": [f":{name}"], "type": [f":{name}"], "function": [name]}.get(
                kind, [name, f":{name}"]
            ):
                self.locals[key] = (DEFINITION, draft.id)
        else:
            self.named.setdefault(((parent or self.scope).id, name), []).append(draft)
        return draft

    def function(self, draft: Draft, node: Node, this: Expr = None, expected: Expr = None) -> Draft:
        body = node.child_by_field_name("body")
        draft.signature = draft.signature or self.header(node, body or node.next_sibling).removesuffix(" =>")
        outer = self.enter(draft)
        if this or node.type != "arrow_function":
            self.locals["this"] = this
        draft.type_parameters, draft.parameters, draft.value = self.signature_and_body(node, expected, RETURNS)
        self.leave(outer)
        self._merge_overloads(draft)
        return draft

    def _merge_overloads(self, draft: Draft) -> None:
        """The implementation is the node; where there is none, the first signature is."""
        namesakes = self.named.get((draft.parent.id if draft.parent else 0, draft.name), ())
        signatures = [other for other in namesakes if other is not draft and other.flags & OVERLOAD]
        if signatures and draft.flags & OVERLOAD:
            draft.flags |= UNLISTED
        elif signatures:
            signatures[0].flags |= UNLISTED
            draft.summary = draft.summary or next((other.summary for other in signatures if other.summary), "")

    def on_function_declaration(self, node: Node) -> Expr:
        if name_node := node.child_by_field_name("name"):
            self.function(
                self.begin("function", name_node, node, OVERLOAD if node.type == "function_signature" else 0), node
            )
        return None

    on_generator_function_declaration = on_function_signature = on_function_declaration

    def on_class_declaration(self, node: Node, name_node: Node | None = None, name: str = "") -> Expr:
        name_node = name_node or node.child_by_field_name("name")
        abstract = ABSTRACT if node.type == "abstract_class_declaration" else 0
        draft = self.begin("class", name_node, node, abstract, name) if name_node else self.record()
        outer = self.enter(draft)
        tags = self.tags(node)
        draft.type_parameters = self.type_parameters(node) or self.templates(tags) or draft.type_parameters
        bases = []
        for clause in operands(child_of_type(node, "class_heritage")):
            parts = operands(clause)
            if clause.type == "implements_clause":
                bases += [self.type(part, IMPLEMENTS) for part in parts]
            elif parts:
                is_name = (
                    parts[0].type in ("identifier", "member_expression") and self.text(parts[0]) not in self.locals
                )
                base = self.type(parts[0], EXTENDS) if is_name else bounded(self.visit(parts[0]))
                bases.insert(0, (APPLY, base, self.type_arguments(parts[1])) if len(parts) > 1 else base)
        if stated := self.tagged(tags, "extends"):
            bases[:1] = [stated]
        draft.bases = (*bases, *[self.doc_type(tag.type) for tag in tags if tag.kind == "implements"])
        for decorator in (*node.children_by_field_name("decorator"), *self._decorators_of_export(node)):
            self.visit_children(decorator)
        self.locals["super"] = (SUPER, draft.id, None)
        self._body_of_type(draft, node, node.child_by_field_name("body"))
        self.leave(outer)
        return (DEFINITION, draft.id)

    on_abstract_class_declaration = on_class_declaration

    def on_class(self, node: Node) -> Expr:
        outer = self.enter()
        self.depth += 1
        value = self.on_class_declaration(node)
        self.depth -= 1
        self.leave(outer)
        return value

    def _decorators_of_export(self, node: Node) -> list[Node]:
        around = self.statement
        return around.children_by_field_name("decorator") if around and around.end_byte == node.end_byte else []

    def on_interface_declaration(self, node: Node) -> Expr:
        draft = self.begin("interface", node.named_children[0], node)
        outer = self.enter(draft)
        draft.type_parameters = self.type_parameters(node)
        draft.bases = tuple([self.type(base, EXTENDS) for base in operands(child_of_type(node, "extends_type_clause"))])
        self._body_of_type(draft, node, node.child_by_field_name("body"))
        self.leave(outer)
        return None

    def on_type_alias_declaration(self, node: Node) -> Expr:
        draft, value = self.begin("type", node.named_children[0], node), node.child_by_field_name("value")
        outer = self.enter(draft)
        draft.type_parameters = self.type_parameters(node)
        if value and value.type == "object_type":
            self._body_of_type(draft, node, value)
        else:
            draft.signature, draft.value = self.header(node), self.type(value)
        self.leave(outer)
        return None

    def on_enum_declaration(self, node: Node) -> Expr:
        draft, body = self.begin("enum", node.named_children[0], node), node.child_by_field_name("body")
        draft.signature = self.header(node, body)
        outer = self.enter(draft)
        for member in operands(body):
            self.begin(
                "variant", member.child_by_field_name("name") or member, member, EXPORTED
            ).signature = self.header(member)
            self.visit(member.child_by_field_name("value"))
        self.leave(outer)
        return None

    def _body_of_type(self, draft: Draft, node: Node, body: Node | None) -> None:
        draft.signature = self.header(node, body)
        self.locals["this"] = (SELF, draft.id)
        if body:
            self.members(body, listed=True)

    def members(self, body: Node, listed: bool) -> None:
        owner = self.scope
        decorators: list[Node] = []
        for member in body.named_children:
            kind = member.type
            if kind in _METHODS or kind in _FIELDS:
                draft = self.member(member, owner, listed)
                self.scope = draft or owner
                for decorator in (*decorators, *member.children_by_field_name("decorator")):
                    self.visit_children(decorator)
                self.scope, decorators = owner, []
            elif kind == "decorator":
                decorators.append(member)
            elif kind in ("call_signature", "construct_signature"):
                self.function(self.declare("method", CALL_SIGNATURE, OVERLOAD), member, self.locals.get("this"))
            elif kind == "index_signature":
                self.declare("field", INDEX_SIGNATURE).value = instance(self.type(member.child_by_field_name("type")))
            else:
                self.visit(member)

    def member(self, node: Node, owner: Draft, listed: bool, expected: Expr = None) -> Draft | None:
        name_node = node.child_by_field_name("name")
        if name_node is None:
            return None
        flags = 0 if name_node.type == "private_property_identifier" else EXPORTED
        for child in node.children if name_node.start_byte != node.start_byte else ():
            if child.start_byte >= name_node.start_byte:
                break
            flags |= _MODIFIERS.get(child.type, 0)
            if child.type == "accessibility_modifier" and self.text(child) == "private":
                flags = flags & ~EXPORTED | PRIVATE
        expected_owner = expected[RECEIVER] if expected and expected[TAG] == MEMBER else None
        this: Expr = (TYPE_OF, (SELF, owner.id)) if flags & STATIC else first(expected_owner, (SELF, owner.id))
        if node.type in _METHODS:
            flags |= CONSTRUCTOR if self.text(name_node) == "constructor" else 0
            flags |= 0 if node.type == "method_definition" else OVERLOAD
            return self.function(self.begin("method", name_node, node, flags), node, this, expected)
        value = node.child_by_field_name("value")
        if value and value.type in FUNCTION_VALUES:
            return self.function_value("method", name_node, node, value, flags, this)
        draft = self.begin("field", name_node, node, flags) if listed else self.declare("field", self.text(name_node))
        draft.signature = self.header(node) if listed else ""
        outer = self.enter(draft)
        self.locals["this"] = this
        declared = instance(self.type(node.child_by_field_name("type"))) or self.stated_value(node)
        self.depth += 1
        held = self.visit_expecting(value, declared)
        self.depth -= 1
        draft.value = declared or held
        self.leave(outer)
        return draft

    def function_value(
        self,
        kind: str,
        name_node: Node,
        node: Node,
        value: Node,
        flags: int = 0,
        this: Expr = None,
        expected: Expr = None,
        parent: Draft | None = None,
    ) -> Draft:
        """A variable, field or property that holds a function is that function."""
        draft = self.begin(kind, name_node, node, flags, parent=parent)
        draft.signature = self.header(node, value.child_by_field_name("body")).removesuffix(" =>")
        outer, self.scope = self.scope, draft
        expected = instance(self.type(node.child_by_field_name("type"))) or expected
        self.scope = outer
        around = self.enter()
        if own_name := value.child_by_field_name("name"):
            self.locals[self.text(own_name)] = (DEFINITION, draft.id)
        self.function(draft, value, this, expected)
        self.leave(around)
        return draft

    def modified_parameter(self, parameter: Node, pattern: Node, value: Expr) -> None:
        for decorator in parameter.children_by_field_name("decorator"):
            self.visit_children(decorator)
        if child_of_type(parameter, "accessibility_modifier", "readonly") and self.scope.flags & CONSTRUCTOR:
            is_private = b"private" in self.source[parameter.start_byte : pattern.start_byte]
            field = self.begin("field", pattern, parameter, 0 if is_private else EXPORTED, parent=self.scope.parent)
            field.value, field.signature = value, self.header(parameter)

    def on_object(self, node: Node) -> Expr:
        expected, parts = self.take_expected(), node.named_children
        # A function in an argument is a callback; elsewhere it is a method that others may call.
        is_argument = node.prev_sibling is not None and node.parent is not None and node.parent.type == "arguments"
        record: Draft | None = None
        path, self.object_path = self.object_path, ""
        for part in parts:
            kind = part.type
            key, value = (part.named_children[0], part.named_children[-1]) if kind == "pair" else (part, part)
            name = self.text(part.child_by_field_name("name") or key).strip("'\"") if kind != "spread_element" else ""
            wanted = expected and (MEMBER, expected, name)
            if kind == "method_definition" or (value.type in FUNCTION_VALUES and not is_argument):
                record = record or self.record(path)
                outer = self.enter(record)
                if kind == "pair":
                    self.function_value(
                        "method",
                        key,
                        part,
                        value,
                        EXPORTED,
                        None if value.type == "arrow_function" else (SELF, record.id),
                        wanted,
                    )
                else:
                    self.member(part, record, True, wanted)
                self.leave(outer)
                continue
            self.object_path = f"{path}.{name}".lstrip(".") if value.type == "object" else ""
            if key.type == "computed_property_name":
                self.visit(key)
            held = (
                self.visit(part.named_children[-1]) if kind == "spread_element" else self.visit_expecting(value, wanted)
            )
            if held and held[TAG] != LIBRARY and not is_argument and len(parts) < _MAX_LITERAL_MEMBERS:
                record = record or self.record(path)
                if name:
                    outer_scope, self.scope = self.scope, record
                    self.alias(name, held)
                    self.scope = outer_scope
                else:
                    record.bases = ((TYPE_OF, bounded(held)), *record.bases)
        return (INSTANCE, (DEFINITION, record.id)) if record else None
