"""Lowers a module's statements: variables, imports and exports, in both the ES and the CommonJS style."""

import re

from tree_sitter import Node

from synapses.extract.builder import IMPORTS, REFERENCES, Draft, FileInfo
from synapses.extract.expressions import first, instance
from synapses.extract.walker import child_of_type, operands
from synapses.languages.typescript import forms
from synapses.languages.typescript.auto_imports import auto_import_key
from synapses.languages.typescript.expressions import FUNCTION_VALUES
from synapses.languages.typescript.grammar_gaps import parsable
from synapses.languages.typescript.modules import WHOLE_EXPORT, ambient_module_key
from synapses.languages.typescript.named_in_arguments import NamedInArguments
from synapses.languages.typescript.prototypes import RE_EXPORT
from synapses.model.facts import AS_TYPE_OR_VALUE, EXPORT_ONLY, INFERRED
from synapses.model.forms import DEFINITION, IMPORT, MEMBER, NAME, OPERAND, TAG, Expr
from synapses.model.graph import EXPORTED, TYPE_ONLY, WRITE

_NAMES_THE_EXPORTS = re.compile(rb"(?:exports\s*=\s*)?(?:module\.)?exports\s*(?:$|=\s*(?:exports\s*=\s*)?\{\s*\}$)")
_READS_EXPORTS = re.compile(rb"exports\.[\w$]+\s*[(.]")
_DECLARES_EXPORTS = re.compile(rb"\n(?:const|let|var) exports\b")
_AUTO_IMPORTED = re.compile(r"(?:^|/)(?:composables|stores|utils)/[^/]+$")
_HOISTED = {
    "function_declaration": "function",
    "generator_function_declaration": "function",
    "class_declaration": "class",
}


class Lowering(NamedInArguments):
    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self._shadowed: list[tuple[str, bool, Expr]] = []
        self._declared_types: dict[str, Expr] = {}
        self._exported_names: set[str] = set()
        self._declaring: Node | None = None

    def text_to_parse(self) -> bytes:
        return parsable(self.source) if self.is_typed else self.source

    def lower(self, root: Node) -> None:
        if self.file.path.endswith((".d.ts", ".d.mts", ".d.cts")):
            self.export_flag = EXPORTED
            if not child_of_type(root, "import_statement", "export_statement"):
                self.root.namespace = ""
        if not self.is_typed and _READS_EXPORTS.search(self.source) and not _DECLARES_EXPORTS.search(self.source):
            self.locals["exports"] = self.locals["module.exports"] = forms.REQUIRE((DEFINITION, 0))
            self.narrows_members = True
        self.visit_children(root)
        for name in self._exported_names:
            for draft in self.named.get((0, name), ()):
                draft.flags |= EXPORTED
        if _AUTO_IMPORTED.search(self.file.path):
            for (scope_id, name), drafts in self.named.items():
                if not scope_id and drafts[0].flags & EXPORTED:
                    self.publish(auto_import_key(name), drafts[0])

    def on_statement_block(self, node: Node) -> Expr:
        outer, self._shadowed = self._shadowed, []
        statements = node.named_children
        self.depth += 1
        for statement in statements:
            self._hoist(statement)
        for statement in statements:
            self.visit(statement)
        self.depth -= 1
        self.restore(self._shadowed)
        self._shadowed = outer
        return None

    def _hoist(self, statement: Node) -> None:
        """A block's names hold from its start, and its functions can be called from above where they stand."""
        kind = _HOISTED.get(statement.type)
        if statement.type in ("lexical_declaration", "variable_declaration") and statement.named_child_count:
            statement = statement.named_children[0]
            value = statement.child_by_field_name("value")
            kind = "function" if value and value.type in FUNCTION_VALUES else "variable"
        if kind and (name_node := statement.child_by_field_name("name")) and name_node.type.endswith("identifier"):
            self._shadow(self.text(name_node))
            if kind == "variable":
                self.locals[self.text(name_node)] = None
            else:
                self.hoisted[name_node.start_byte] = self.begin(kind, name_node, statement)

    def _shadow(self, name: str) -> None:
        self._shadowed.append((name, name in self.locals, self.locals.get(name)))

    def on_lexical_declaration(self, node: Node) -> Expr:
        statement, self.statement = self.statement, self.statement or node
        for declarator in node.named_children:
            if declarator.type == "variable_declarator":
                self._variable(declarator, node)
        self.statement = statement
        return None

    on_variable_declaration = on_lexical_declaration

    def _variable(self, node: Node, declaration: Node) -> None:
        pattern, value = node.named_children[0], node.child_by_field_name("value")
        is_name = pattern.type == "identifier"
        if value and is_name and value.type in FUNCTION_VALUES:
            self.function_value("function", pattern, node, value)
            return
        if value and is_name and value.type == "class":
            self.on_class_declaration(value, pattern)
            return
        is_import = value is not None and self.source.startswith(b"require(", value.start_byte)
        draft = self.begin("variable", pattern, node) if is_name and not self.depth and not is_import else None
        outer, self.scope = self.scope, draft or self.scope
        declared = instance(self.type(node.child_by_field_name("type")))
        if self.reads_docs:
            declared = self.stated_value(declaration if self.depth else self.statement or declaration)
        if value and is_name and self.depth and value.type in ("call_expression", "new_expression"):
            self._shadow(self.text(pattern))
            self.initialised[value.id] = self.text(pattern)
        if draft and value and _NAMES_THE_EXPORTS.match(self.source, value.start_byte, value.end_byte):
            self.scope, value = outer, None
            self.alias(WHOLE_EXPORT, (NAME, draft.name), RE_EXPORT)
        held = self.visit_expecting(value, declared)
        self.scope = outer
        if draft:
            draft.signature, draft.value = self.header(node), declared or held
            draft.flags |= 0 if declared else INFERRED
            return
        if is_name:
            self._declared_types[self.text(pattern)] = declared or (held if self.is_typed else None)
        outer_declaration, self._declaring = self._declaring, declaration
        self.bind(pattern, first(declared, held))
        self._declaring = outer_declaration

    def bind_name(self, name_node: Node, value: Expr) -> None:
        name, declaration = self.text(name_node), self._declaring
        if declaration is None or self.depth:
            if declaration and declaration.type == "lexical_declaration":
                self._shadow(name)
            self.locals[name] = value
        elif b"require(" in self.source[declaration.start_byte : declaration.end_byte]:
            self.alias(name, value, self.export_flag)
        else:
            draft = self.begin("variable", name_node, name_node)
            draft.signature, draft.value = self.header(declaration), value

    def on_assignment_expression(self, node: Node) -> Expr:
        children = node.named_children
        target, right = children[0], children[-1]
        if target.type == "member_expression":
            return self.set_member(node, target, right)
        if target.type == "subscript_expression" and (method := self.set_computed_method(node, target, right)):
            return method
        name = self.text(target)
        if target.type != "identifier":
            value = self.visit(right)
            self.bind(target, value)
            return value
        value = self.visit_expecting(right, self.name(name))
        if name == "exports" and not self.depth:
            return value
        if name in self.locals:
            # A variable keeps the type that it was declared with.
            declared = self._declared_types.get(name)
            self.locals[name] = first(declared, value) if declared else first(value, self.locals[name])
        else:
            self.site(REFERENCES, (NAME, name), target, WRITE)
            for draft in self.named.get((0, name), ()):
                if draft.flags & INFERRED and not draft.value:
                    draft.value = value
        return value

    def on_augmented_assignment_expression(self, node: Node) -> Expr:
        if node.children[1].type in ("??=", "||="):
            return self.on_assignment_expression(node)
        target = node.named_children[0]
        if target.type == "member_expression":
            self.read_member(self.visit(target.named_children[0]), target.named_children[-1], WRITE)
        else:
            self.visit(target)
        return self.visit(node.named_children[-1])

    def set_member(self, node: Node, target: Node, right: Node) -> Expr:
        if self.source.startswith((b"module.", b"exports."), target.start_byte):
            name_node, written = target.named_children[-1], self.text(target)
            if written == "module.exports":
                return self._export_value(WHOLE_EXPORT, name_node, node, right)
            if self.text(target.named_children[0]) in ("exports", "module.exports"):
                return self._export_value(self.text(name_node), name_node, node, right, written)
        return super().set_member(node, target, right)

    def _export_value(self, name: str, name_node: Node, node: Node, value: Node, written: str = "") -> Expr:
        """Exports an expression. A function or class without a name of its own takes that of the export."""
        own_name = value.child_by_field_name("name") if value.type in (*FUNCTION_VALUES, "class") else None
        shown = "" if own_name or name != WHOLE_EXPORT else "exports"
        flags = EXPORTED if own_name else RE_EXPORT
        held: Expr
        if value.type in FUNCTION_VALUES:
            draft = self.begin("function", own_name or name_node, node, flags, shown)
            draft.signature = self.header(node, value.child_by_field_name("body")).removesuffix(" =>")
            held = (DEFINITION, self.function(draft, value).id)
        elif value.type == "class":
            held = self.on_class_declaration(value, own_name or name_node, shown)
        else:
            # A name that is only handed on is no more used than one that is imported.
            outer_flags = self.site_flags
            self.site_flags |= AS_TYPE_OR_VALUE if value.type == "identifier" and name == "default" else 0
            held = self.visit(value)
            self.site_flags = outer_flags
            exported = [value] if value.type == "identifier" else operands(value) if value.type == "object" else []
            self._exported_names.update(self.text(part) for part in exported if part.type.endswith("identifier"))
        outer, self.scope = self.scope, self.root if name == WHOLE_EXPORT or self.depth else self.scope
        exported_as = self.alias(name, held, RE_EXPORT)
        if written:
            self.assigned[written] = self.draft(held[OPERAND]) if held and held[TAG] == DEFINITION else exported_as
        self.scope = outer
        return held

    def on_import_statement(self, node: Node) -> Expr:
        clause = child_of_type(node, "import_clause", "import_require_clause")
        source = node.child_by_field_name("source") or (clause and clause.child_by_field_name("source"))
        if source is None:
            return None
        module, bound = (IMPORT, self.text(source)[1:-1]), []
        for part in operands(clause):
            if part.type == "named_imports":
                bound += [self._specifier(specifier, module, 0) for specifier in operands(part)]
            elif part.type != "string":
                default = (
                    (MEMBER, module, "default") if clause and clause.type == "import_clause" else forms.REQUIRE(module)
                )
                self.alias(
                    self.text(part.named_children[0] if part.named_children else part),
                    module if part.type == "namespace_import" else default,
                )
                if part.type == "identifier":
                    self.site(REFERENCES, default, part, AS_TYPE_OR_VALUE)
                bound.append(False)
        self._import_site(node, module, source, bound)
        return None

    def _specifier(self, node: Node, module: Expr, flags: int) -> bool:
        """Binds one imported or exported name, and says whether it is marked as a type."""
        parts = operands(node) or [node]
        name, as_name = (self.text(part).strip("'\"") for part in (parts[0], parts[-1]))
        target = (MEMBER, module, name) if module else (NAME, name)
        is_type = node.child_count > 1 and node.children[0].type == "type"
        self.alias(as_name, target, flags)
        if module:
            self.site(REFERENCES, target, parts[0], AS_TYPE_OR_VALUE)
        elif name == as_name:
            self._exported_names.add(name)
        return is_type

    def _import_site(self, statement: Node, module: Expr, source: Node, marked_as_types: list[bool]) -> None:
        is_marked = statement.children[1].type == "type" or self.source.startswith(b"export type", statement.start_byte)
        type_only = is_marked or (bool(marked_as_types) and all(marked_as_types))
        self.site(IMPORTS, module, source, TYPE_ONLY if type_only else 0)

    def on_import_alias(self, node: Node) -> Expr:
        parts = operands(node)
        self.alias(self.text(parts[0]), self.type(parts[-1]), self.export_flag)
        return None

    def on_export_statement(self, node: Node) -> Expr:
        default, declaration = child_of_type(node, "default"), node.child_by_field_name("declaration")
        saved, self.export_flag, self.statement = (self.export_flag, self.statement), EXPORTED, node
        if declaration:
            self.visit(declaration)
            if default and (name_node := declaration.child_by_field_name("name")):
                self.alias("default", (NAME, self.text(name_node)), RE_EXPORT)
        elif default or child_of_type(node, "="):
            self._export_value(
                "default" if default else WHOLE_EXPORT, default or node.children[0], node, operands(node)[-1]
            )
        else:
            self._export_names(node)
        self.export_flag, self.statement = saved
        return None

    def _export_names(self, node: Node) -> None:
        source, clause = node.child_by_field_name("source"), child_of_type(node, "export_clause", "namespace_export")
        module = source and (IMPORT, self.text(source)[1:-1])
        bound = []
        if clause and clause.type == "export_clause":
            bound = [self._specifier(specifier, module, RE_EXPORT) for specifier in operands(clause)]
        elif module:
            self.alias(self.text(clause.children[-1]) if clause else "*", module, RE_EXPORT)
        if source:
            self._import_site(node, module, source, bound)

    def on_ambient_declaration(self, node: Node) -> Expr:
        statement, self.statement = self.statement, self.statement or node
        if block := child_of_type(node, "statement_block"):
            globals_ = self.declare("module", "", EXPORT_ONLY)
            globals_.namespace = ""
            self._module_body(globals_, block, EXPORTED)
        elif self.export_flag or not child_of_type(
            node, "lexical_declaration", "variable_declaration", "function_signature"
        ):
            # What is left out describes something that the host provides.
            self.visit_children(node)
        self.statement = statement
        return None

    def on_internal_module(self, node: Node) -> Expr:
        name_node, body = node.named_children[0], node.child_by_field_name("body")
        is_package = name_node.type == "string"
        outer, is_ambient = (
            self.scope,
            is_package or b"declare" in self.source[(self.statement or node).start_byte : node.start_byte],
        )
        for name in [self.text(name_node)[1:-1]] if is_package else self.text(name_node).split("."):
            earlier = [draft for draft in self.named.get((self.scope.id, name), ()) if draft.kind == "module"]
            draft = (
                earlier[0]
                if earlier
                else self.begin("module", name_node, node, 0 if self.scope is outer else EXPORTED, name)
            )
            draft.signature, self.scope = self.header(node, body), draft
        # The library describes only parts of packages, and so does not stand for them.
        if is_package and not self.file.path.startswith("\0"):
            self.publish(ambient_module_key(self.scope.name), self.scope)
        draft, self.scope = self.scope, outer
        if body:
            self._module_body(draft, body, EXPORTED if is_ambient or self.file.path.endswith(".d.ts") else 0)
        return None

    on_module = on_internal_module

    def _module_body(self, draft: Draft, body: Node, export_flag: int) -> None:
        saved, self.export_flag, self.statement = (self.export_flag, self.statement), export_flag, None
        outer = self.enter(draft)
        self.visit_children(body)
        self.leave(outer)
        self.export_flag, self.statement = saved
