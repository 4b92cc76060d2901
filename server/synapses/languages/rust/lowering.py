"""Lowers Rust's items."""

import re

from tree_sitter import Node

from synapses.extract.builder import EXTENDS, IMPLEMENTS, IMPORTS, RETURNS, Draft, FileInfo, summary_of
from synapses.extract.expressions import instance, last_name
from synapses.extract.walker import Locals, child_of_type, operands
from synapses.languages.rust import attributes, forms
from synapses.languages.rust.crates import (
    declaration_key,
    file_specifier,
    implementation_key,
    macro_key,
    module_paths,
    renamed_import,
    renaming_key,
    trait_method_key,
)
from synapses.languages.rust.macros import MacroLowering
from synapses.languages.rust.type_syntax import ARRAY, MUTABLE, REFERENCE, UNIT, VISIBLE, standard, trait_with
from synapses.model.facts import EXPORT_ONLY, EXTENSION, RECEIVER_FIRST, UNLISTED, Parameter, extension_key
from synapses.model.forms import APPLY, IMPORT, MEMBER_NAME, OPERAND, SCOPED, SELF, TAG, TYPE_OF, Expr
from synapses.model.graph import ABSTRACT, CONSTRUCTOR, DEFERRED, EXPORTED, STATIC, TEST, TYPE_KINDS

_SKIPPED = ("line_comment", "block_comment", "empty_statement")
_INNER_DOC = re.compile(rb"(?:^[ \t]*//!.*\n){1,8}", re.MULTILINE)
_LAST_NAME = re.compile(r"(?:&|'\w+|\b(?:mut|dyn|const)\b|[\s*(]|\$?\w*::)*(\$?\w*)")


class Lowering(MacroLowering):
    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self._attributes: list[str] = []
        """Those of the item being visited."""
        self._renamed: dict[str, str] = {}
        """The type or trait that each alias in this file stands for, by last names."""
        self._is_configured_out = False
        self._imported: set[tuple[int, str]] = set()
        """The names that the imports under no false `cfg` bind, each with its scope."""
        self._implementations: list[tuple[Draft, str]] = []

    def lower(self, root: Node) -> None:
        if documentation := _INNER_DOC.search(self.source, 0, 4000):
            text = re.sub(r"(?m)^[ \t]*//![ #]*", "", documentation[0].decode(errors="replace"))
            self.root.summary = summary_of(text)
        self.statements(root)
        for block, trait in self._implementations:
            if self._renamed.get(block.name, block.name) != block.name:
                self.publish(extension_key("rust", self._renamed[block.name]), block)
            for name in dict.fromkeys((trait, self._renamed.get(trait, trait))) if trait else ():
                self.publish(implementation_key(name), block)

    def statements(self, node: Node) -> Expr:
        value: Expr = None
        listed: list[str] = []
        configured_out = []
        for child in node.named_children:
            kind = child.type
            if kind == "attribute_item":
                listed.append(self.text(child))
            elif kind not in _SKIPPED:
                if listed and node.type != "block" and attributes.is_configured_out(listed):
                    configured_out.append((child, listed))
                else:
                    self._attributes = listed
                    value = self.visit(child)
                listed = []
        # Of two items with one name, the first is the one that is meant.
        outer = self._is_configured_out
        for child, self._attributes in configured_out:
            self._is_configured_out = True
            self.visit(child)
        self._is_configured_out = outer
        return value

    def _item(self, kind: str, node: Node, flags: int = 0, body: Node | None = None) -> Draft | None:
        name_node = node.child_by_field_name("name")
        if name_node is None:
            return None
        name, parent = self.identifier(name_node), self.scope
        if self.file.path.startswith("\0"):
            name = name.replace("__", ".")
        if self.source.startswith(b"pub ", node.start_byte) or (parent.kind == EXTENSION and parent.bases):
            flags |= EXPORTED
        elif parent.kind in ("trait", "enum"):
            flags |= parent.flags & EXPORTED
        flags |= self._visibility(node) | self._yielding(name)
        flags |= TEST if self._attributes and attributes.marks_test(self._attributes) else 0
        draft = self.define(kind, name_node, node, flags | (UNLISTED if name.startswith("$") else 0), name)
        draft.signature = self.header(node, body)
        self.document(draft, node, ("attribute_item",))
        self.note_item(draft)
        return draft

    def _visibility(self, item: Node) -> int:
        return VISIBLE if self.source.startswith(b"pub", item.start_byte) else 0

    def _yielding(self, name: str) -> int:
        """Hides what stands under a false `cfg` from look-up, if an import has its name."""
        return EXPORT_ONLY if self._is_configured_out and (self.scope.id, name) in self._imported else 0

    def _enter_item(self, draft: Draft, node: Node) -> tuple[Draft, Locals, bool]:
        is_member = self.scope.kind in (EXTENSION, "trait", "enum")
        outer = self.enter(draft)
        if not is_member:
            self.locals = self.metavariables.copy()
        self.generics(draft, node)
        if draft.kind in TYPE_KINDS and (template := self.metavariables.get(draft.name)) and template[TAG] == APPLY:
            _, _, draft.type_parameters = template
        return outer

    def on_function_item(self, node: Node) -> Expr:
        body, listed = node.child_by_field_name("body"), operands(node.child_by_field_name("parameters"))
        owner = self.scope if self.scope.kind in (EXTENSION, "trait") else None
        draft = self._item("method" if owner else "function", node, ABSTRACT if owner and not body else 0, body)
        if draft is None:
            return None
        if owner and owner.kind == "trait":
            self.publish(trait_method_key(draft.name), draft)
        outer, block = self._enter_item(draft, node), self.open_block()
        parameters: list[Parameter] = []
        for parameter in listed:
            if parameter.type == "self_parameter":
                self.locals["self"] = (SELF, owner.id) if owner else None
                parameters.append(("self", None, 0))
            elif pattern := parameter.child_by_field_name("pattern"):
                value = instance(self.type(parameter.child_by_field_name("type")))
                self.bind(pattern, value)
                parameters.append((self.text(pattern), value, 0))
        draft.parameters = tuple(parameters)
        draft.flags |= (
            RECEIVER_FIRST if any(name == "self" for name, _, _ in parameters[:1]) else STATIC if owner else 0
        )
        draft.value = instance(self.type(node.child_by_field_name("return_type"), RETURNS))
        self.visit(body)
        self.shadowed = block
        self.leave(outer)
        return None

    on_function_signature_item = on_function_item

    def on_struct_item(self, node: Node) -> Expr:
        body = node.child_by_field_name("body")
        is_tuple = body is not None and body.type == "ordered_field_declaration_list"
        if draft := self._item("struct", node, 0 if body else UNIT, None if is_tuple else body):
            outer = self._enter_type(draft, node)
            fields = self._fields(body, listed=not is_tuple)
            if is_tuple:
                self.declare("function", draft.name, CONSTRUCTOR).parameters = fields
                for name, value, _ in fields:
                    self.declare("field", name).value = value
            self.leave(outer)
        return None

    on_union_item = on_struct_item

    def on_enum_item(self, node: Node) -> Expr:
        body = node.child_by_field_name("body")
        if draft := self._item("enum", node, 0, body):
            outer = self._enter_type(draft, node)
            self.visit(body)
            self.leave(outer)
        return None

    def on_enum_variant(self, node: Node) -> Expr:
        if draft := self._item("variant", node):
            outer = self.enter(draft)
            draft.parameters = self._fields(node.child_by_field_name("body"), listed=False)
            self.visit(node.child_by_field_name("value"))
            self.leave(outer)
        return None

    def _enter_type(self, draft: Draft, node: Node) -> tuple[Draft, Locals, bool]:
        outer = self._enter_item(draft, node)
        self._attributes = []
        self.locals["Self"] = (TYPE_OF, (SELF, draft.id))
        return outer

    def _fields(self, body: Node | None, listed: bool) -> tuple[Parameter, ...]:
        if body and body.type == "ordered_field_declaration_list":
            types = body.children_by_field_name("type")
            return tuple((str(i), instance(self.type(one)), 0) for i, one in enumerate(types))
        fields, owner = [], self.scope
        for field in operands(body):
            if name_node := field.child_by_field_name("name"):
                self.scope = (self._item("field", field) if listed else None) or owner
                value = instance(self.type(field.child_by_field_name("type")))
                if self.scope is not owner:
                    self.scope.value, self.scope = value, owner
                fields.append((self.identifier(name_node), value, 0))
        return tuple(fields)

    def on_trait_item(self, node: Node) -> Expr:
        body = node.child_by_field_name("body")
        if body and (draft := self._item("trait", node, 0, body)):
            outer = self._enter_type(draft, node)
            # Associated types are treated as further type parameters, which are given by name.
            for member in body.named_children:
                if member.type == "associated_type" and (name_node := member.child_by_field_name("name")):
                    name, bounds = self.text(name_node), member.children_by_field_name("bounds")
                    self.locals[f"Self::{name}"] = variable = self.bounded_by(name, bounds, ())
                    draft.type_parameters += (variable,)
            draft.bases = tuple(self.bounds(node.child_by_field_name("bounds"), EXTENDS))
            self.statements(body)
            self.leave(outer)
        return None

    def on_associated_type(self, node: Node) -> Expr:
        self._item("type", node, ABSTRACT)
        return None

    def on_impl_item(self, node: Node) -> Expr:
        subject, trait_node, body = map(node.child_by_field_name, ("type", "trait", "body"))
        if subject is None or body is None:
            return None
        flags = TEST if attributes.marks_test(self._attributes) else 0
        if subject.type == "reference_type":
            flags |= REFERENCE | (MUTABLE if child_of_type(subject, "mutable_specifier") else 0)
        referent = subject.named_children[-1] if flags & REFERENCE else subject
        flags |= REFERENCE if trait_node and "<&" in self.text(trait_node) else 0
        is_slice = referent.type == "array_type"
        flags |= ARRAY if is_slice and referent.child_by_field_name("length") else 0
        block = self.extension("slice" if is_slice else self._last_name(subject) or "tuple", None, flags)
        outer = self._enter_item(block, node)
        self.locals["Self"] = block.value = self.type(subject)
        trait = self.type(trait_node, IMPLEMENTS) if not child_of_type(node, "!") else None
        block.bases = (trait,) if trait else ()
        self._implementations.append((block, self._last_name(trait_node) if trait_node and trait else ""))
        associated = []
        for member in body.named_children:
            if member.type == "type_item" and (draft := self._type_alias(member)):
                self.locals[f"Self::{draft.name}"] = draft.value
                associated.append((draft.name, draft.value))
        if trait:
            block.bases = (forms.IMPLEMENTED(trait_with(trait, tuple(associated)), block.id),)
        self.statements(body)
        self.leave(outer)
        return None

    def _last_name(self, type_node: Node) -> str:
        match = _LAST_NAME.match(self.text(type_node)) if type_node.type != "tuple_type" else None
        return match[1] if match else ""

    def on_type_item(self, node: Node) -> Expr:
        if self.scope.kind != EXTENSION:
            self._type_alias(node)
        return None

    def _type_alias(self, node: Node) -> Draft | None:
        target = node.child_by_field_name("type")
        if target and (draft := self._item("type", node)):
            outer = self._enter_item(draft, node)
            draft.value = self.type(target) or forms.VALUE(None)
            self.leave(outer)
            if self.scope.kind != EXTENSION:
                self._renamed[draft.name] = self._last_name(target)
                if draft.flags & VISIBLE:
                    self.publish(renaming_key(self._renamed[draft.name]), draft)
            return draft
        return None

    def on_const_item(self, node: Node) -> Expr:
        name_node = node.child_by_field_name("name")
        flags = UNLISTED if name_node and self.text(name_node) == "_" else 0
        if draft := self._item("constant" if node.type == "const_item" else "variable", node, flags):
            outer = self._enter_item(draft, node)
            draft.value = instance(self.type(node.child_by_field_name("type")))
            self.value(node.child_by_field_name("value"), draft.value)
            draft.value = standard("LocalKey", draft.value) if self.in_thread_local else draft.value
            self.leave(outer)
        return None

    on_static_item = on_const_item

    def on_foreign_mod_item(self, node: Node) -> Expr:
        body = node.child_by_field_name("body")
        return body and self.statements(body)

    def on_macro_definition(self, node: Node) -> Expr:
        is_exported = any("macro_export" in attribute for attribute in self._attributes)
        if draft := self._item("macro", node, EXPORTED if is_exported else 0):
            draft.signature = f"macro_rules! {draft.name}"
            self.publish(macro_key(draft.name), draft)
            outer = self.enter(draft)
            rules = [self.macro_rule(rule) for rule in node.named_children if rule.type == "macro_rule"]
            draft.bases = tuple(forms.RULE(" ".join(pattern), scope) for pattern, scope in rules)
            draft.value = forms.EXPANSION(rules[0][1]) if len(rules) == 1 else None
            self.leave(outer)
        return None

    def on_mod_item(self, node: Node) -> Expr:
        body, name_node = node.child_by_field_name("body"), node.child_by_field_name("name")
        if body and (draft := self._item("module", node, 0, body)):
            outer = self._enter_item(draft, node)
            self.statements(body)
            self.leave(outer)
        elif name_node and not self.metavariables:
            inline: list[str] = []
            scope = self.scope
            while scope.parent:
                inline[:0], scope = [scope.name] * (scope.kind == "module"), scope.parent
            name = self.identifier(name_node)
            draft = self.declare("module", name, self._visibility(node) | self._yielding(name))
            paths = module_paths(self.file.path, inline, draft.name, attributes.module_path(self._attributes))
            draft.value = (IMPORT, file_specifier(paths))
            for path in paths:
                self.publish(declaration_key(path), draft)
            self.site(IMPORTS, draft.value, name_node)
        return None

    def on_extern_crate_declaration(self, node: Node) -> Expr:
        if name_node := node.child_by_field_name("name"):
            name = self.text(name_node)
            crate = (IMPORT, "crate" if name == "self" else f"::{name}")
            self.site(IMPORTS, crate, name_node)
            alias = self.text(node.child_by_field_name("alias") or name_node)
            self.declare("module", alias, self._visibility(node)).value = crate
        return None

    def on_use_declaration(self, node: Node) -> Expr:
        if (tree := node.child_by_field_name("argument")) and "$" not in self.text(tree).replace("$crate", ""):
            self._use(tree, None, self._visibility(node))
        return None

    def _use(self, tree: Node, prefix: Expr, flags: int) -> None:
        kind, parts = tree.type, operands(tree)
        if kind == "use_list":
            for part in parts:
                self._use(part, prefix, flags)
        elif kind == "scoped_use_list":
            self._use(parts[-1], self._used_path(parts[0], prefix) if len(parts) > 1 else prefix, flags)
        elif kind == "use_wildcard":
            self._import(
                "*", self._used_path(parts[0], prefix) if parts else prefix, parts[0] if parts else tree, flags
            )
        else:
            path = parts[0] if kind == "use_as_clause" else tree
            target = self._used_path(path, prefix)
            own = target[OPERAND].lstrip(":") if target and target[TAG] == IMPORT else last_name(target)
            name = self.identifier(parts[-1]) if kind == "use_as_clause" else own
            if name != own:
                self._renamed[name] = own
            self._import(name, target, path, flags)

    def _used_path(self, node: Node, prefix: Expr) -> Expr:
        text = self.text(node)
        for name in text.removeprefix("::").split("::"):
            name = name.strip().removeprefix("r#").removeprefix("$")
            if prefix is None:
                prefix = (IMPORT, f"::{name}") if text.startswith("::") else self.path_root(name)
            elif name != "self":
                prefix = (SCOPED, prefix, name)
        return prefix

    def _import(self, name: str, target: Expr, path: Node, flags: int) -> None:
        if target:
            at = path.child_by_field_name("name") or path
            self.site(IMPORTS, target, at, 0 if self.is_among_items() else DEFERRED)
            if name != "_":
                alias = self.alias(name, target, flags | self._yielding(name))
                if not self._is_configured_out and name != "*":
                    self._imported.add((self.scope.id, name))
                if flags & VISIBLE and name[:1].isupper() and target[TAG] == SCOPED and name != target[MEMBER_NAME]:
                    self.publish(renaming_key(target[MEMBER_NAME]), alias)
            if target[TAG] == SCOPED and name not in ("*", target[MEMBER_NAME]) and target[MEMBER_NAME][:1].isupper():
                self.alias(renamed_import(target[MEMBER_NAME]), target, flags)
