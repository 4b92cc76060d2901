"""Lowers Python's control flow and imports."""

from tree_sitter import Node

from synapses.extract.builder import IMPORTS, Draft
from synapses.extract.expressions import first, instance, method_result
from synapses.extract.special_forms import EACH
from synapses.extract.walker import Locals, operands
from synapses.languages.python import forms
from synapses.languages.python.flags import ANNOTATED
from synapses.languages.python.model_uses import ModelUses
from synapses.languages.python.modules import PublicNames, keys_of_folders, keys_of_module
from synapses.model.forms import FROM_IMPORT, IMPORT, MEMBER, MEMBER_NAME, OPERAND, TAG, TUPLE, UNION, Expr, Member
from synapses.model.graph import DEFERRED, ERROR_PATH, EXPORTED, TYPE_ONLY


class Lowering(ModelUses):
    def lower(self, root: Node) -> None:
        self.skip_what_cannot_apply()
        self.root.summary = self.docstring(root)
        self.visit_children(root)
        self.walk_postponed(0)
        self.hand_over_contexts()
        self.link_lists_of_fields()
        if isinstance(self.data, PublicNames):
            for (scope_id, name), draft in self.named.items():
                if not scope_id:
                    draft.flags = draft.flags | EXPORTED if name in self.data.names else draft.flags & ~EXPORTED
        for key in keys_of_module(self.file.path) + keys_of_folders(self.file.path):
            self.publish(key, self.root)

    def on_block(self, node: Node) -> Expr:
        """Fingerprints ignore white space, but here it says where a block ends."""
        draft: Draft | None = self.scope
        size = node.descendant_count
        while draft:
            draft.fingerprint += size
            draft = draft.parent
        return self.visit_children(node)

    def on_global_statement(self, node: Node) -> Expr:
        self.global_names.update(map(self.text, node.named_children))
        return None

    def on_nonlocal_statement(self, node: Node) -> Expr:
        return None

    on_future_import_statement = on_nonlocal_statement

    def on_return_statement(self, node: Node) -> Expr:
        value = self.on_parenthesized_expression(node)
        if value and self.in_function and not self.scope.flags & ANNOTATED:
            self.scope.also_holds(value)
        self.unreachable = True
        return None

    def on_yield(self, node: Node) -> Expr:
        value = self.on_parenthesized_expression(node)
        if self.in_function and not self.scope.flags & ANNOTATED:
            item = EACH.if_known(value) if node.child_count > 1 and node.children[1].type == "from" else value
            self.scope.also_holds(forms.CONTAINER("Iterator", (item,)))
        return None

    on_raise_statement = ModelUses.visit_throw

    def on_continue_statement(self, node: Node) -> Expr:
        self.unreachable = True
        return None

    def on_assert_statement(self, node: Node) -> Expr:
        self.visit_children(node)
        for condition in node.named_children[:1]:
            self.locals.update(self.narrowing(condition, True))
        return None

    def on_if_statement(self, node: Node) -> Expr:
        ends: list[Locals | None] = []
        for clause in (node, *node.children_by_field_name("alternative")):
            condition = clause.child_by_field_name("condition")
            if condition is None:
                ends.append(self.branch(clause, self.locals))
                break
            self.visit(condition)
            start, flags = self.locals, self.site_flags
            if self.source.endswith(b"TYPE_CHECKING", 0, condition.end_byte) and condition.type != "not_operator":
                self.site_flags |= TYPE_ONLY
            ends.append(self.branch(clause.child_by_field_name("consequence"), start, self.narrowing(condition, True)))
            self.locals, self.site_flags = start, flags
            start.update(self.narrowing(condition, False))
        else:
            ends.append(self.locals)
        self.join(ends)
        return None

    def on_for_statement(self, node: Node) -> Expr:
        items = self.items_of(node.child_by_field_name("right"))
        before = self.locals.copy()
        if target := node.child_by_field_name("left"):
            self.bind(target, items)
        self.join([self.branch(node.child_by_field_name("body"), self.locals), before])
        self.visit(node.child_by_field_name("alternative"))
        self.unreachable = False
        return None

    def on_while_statement(self, node: Node) -> Expr:
        condition = node.child_by_field_name("condition")
        self.visit(condition)
        before = self.locals
        self.join(
            [
                self.branch(node.child_by_field_name("body"), before, condition and self.narrowing(condition, True)),
                before,
            ]
        )
        self.visit(node.child_by_field_name("alternative"))
        self.unreachable = False
        return None

    def on_try_statement(self, node: Node) -> Expr:
        body, *clauses = operands(node)
        main = self.branch(body, self.locals)
        attempted, ends = self.locals, []
        for clause in clauses:
            if clause.type == "else_clause":
                main = self.branch(clause, attempted)
            elif clause.type != "finally_clause":
                ends.append(self.branch(clause, attempted))
        self.join([main, *ends])
        if clauses and clauses[-1].type == "finally_clause":
            self.visit(clauses[-1])
        return None

    def on_except_clause(self, node: Node) -> Expr:
        self.visit_flagged(node, ERROR_PATH)
        return None

    def on_with_item(self, node: Node) -> Expr:
        manager = node.child_by_field_name("value")
        value = self.visit(manager)
        if manager and manager.type != "as_pattern":
            self.imply_calls(value, manager, "__enter__", "__exit__")
        return None

    def on_as_pattern(self, node: Node) -> Expr:
        parts = operands(node)
        value = self.visit(parts[0])
        if node.parent and node.parent.type.startswith("except"):
            value = instance((UNION, value[OPERAND]) if value and value[TAG] == TUPLE else value)
        elif node.parent and node.parent.type != "case_pattern":
            self.imply_calls(value, parts[0], "__enter__", "__exit__")
            value = first(method_result(value, "__enter__"), method_result(value, "__aenter__"))
        self.bind(parts[-1], value)
        return value

    def on_match_statement(self, node: Node) -> Expr:
        subject = node.child_by_field_name("subject")
        self.visit(subject)
        start, ends = self.locals, []
        for case in operands(node.child_by_field_name("body")):
            self.locals, self.unreachable = start.copy(), False
            for part in operands(case):
                matched = self.visit(part)
                if matched and part.type == "case_pattern" and subject and subject.type == "identifier":
                    self.locals[self.text(subject)] = matched
            ends.append(None if self.unreachable else self.locals)
        self.join([*ends, start])
        return None

    def on_case_pattern(self, node: Node) -> Expr:
        return self.on_parenthesized_expression(node)

    def on_class_pattern(self, node: Node) -> Expr:
        name, *rest = operands(node)
        matched = instance(self._path(name))
        for part in rest:
            self.visit(part)
        return matched

    def on_keyword_pattern(self, node: Node) -> Expr:
        for part in node.named_children[1:]:
            self.visit(part)
        return None

    def on_dotted_name(self, node: Node) -> Expr:
        """In a pattern, a single name captures and a dotted one is a constant."""
        if node.named_child_count == 1:
            self.locals[self.text(node)] = None
        else:
            self._path(node)
        return None

    def _path(self, node: Node) -> Expr:
        head, *rest = node.named_children
        expr = self.read_name(head)
        for name in rest:
            expr = self.read_member(expr, name)
        return expr

    def on_import_statement(self, node: Node) -> Expr:
        for dotted, alias in map(self._imported, node.children_by_field_name("name")):
            module = "".join(self.text(dotted).split())
            top = module.partition(".")[0]
            self._import(alias or top, (IMPORT, module if alias else top), (IMPORT, module), dotted)
        return None

    def on_import_from_statement(self, node: Node) -> Expr:
        if module_node := node.child_by_field_name("module_name"):
            module = (IMPORT, "".join(self.text(module_node).split()))
            names = node.children_by_field_name("name")
            for name_node, alias in map(self._imported, names):
                member: Member = (MEMBER, module, self.text(name_node))
                self._import(
                    alias or member[MEMBER_NAME], member, (FROM_IMPORT, member, self.place(module_node)), name_node
                )
            if not names:
                self._import("*", module, module, module_node)
        return None

    def _imported(self, node: Node) -> tuple[Node, str]:
        parts = node.named_children
        return (parts[0], self.text(parts[-1])) if node.type == "aliased_import" else (node, "")

    def _import(self, name: str, value: Expr, imported: Expr, at: Node) -> None:
        self.site(IMPORTS, imported, at, DEFERRED if self.in_function else 0)
        if self.in_function and name != "*":
            self.locals[name] = value
        else:
            self.locals.pop(name, None)
            self.alias(name, value)
