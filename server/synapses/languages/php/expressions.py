"""PHP's expressions."""

import re

from tree_sitter import Node

from synapses.extract.builder import CALLS, REFERENCES
from synapses.extract.expressions import instance, last_name, union
from synapses.extract.walker import child_of_type, operands
from synapses.languages._scripts.forms import COLLECTION, INDEX
from synapses.languages.php import forms
from synapses.languages.php.names import NAMES, last_part
from synapses.languages.php.statements import EMPTY_ARRAY, Statements
from synapses.model.facts import AS_TYPE_OR_VALUE
from synapses.model.forms import (
    ARGUMENTS,
    CALL,
    INTERSECTION,
    MEMBER,
    NEW,
    SELF,
    SUPER,
    TAG,
    TUPLE,
    TYPE_OF,
    CallTag,
    Expr,
)

_STRINGS = ("string", "encapsed_string")
_PLAIN_NAME = re.compile(r"\w+")
_MAX_TUPLE = 4


class Expressions(Statements):
    contextual_types = frozenset({"anonymous_function", "arrow_function"})

    def anonymous_class(self, node: Node) -> Expr:
        raise NotImplementedError

    def after_call(self, receiver: Expr, name: str, arguments: list[Node]) -> None:
        """Adds the sites that a method's arguments imply."""

    def plain_text(self, node: Node | None) -> Node | None:
        """The content of a string with nothing interpolated."""
        is_plain = node and node.type in _STRINGS and node.named_child_count == 1
        return child_of_type(node, "string_content") if node and is_plain else None

    # Names

    def on_variable_name(self, node: Node) -> Expr:
        name = self.source[node.start_byte : node.end_byte].decode(errors="replace")
        if name == "$this" and name not in self.locals:
            return (SELF, self.owner.id) if self.owner.id else None
        return self.locals.get(name)

    def on_name(self, node: Node) -> Expr:
        expr = self.named(self.text(node))
        if expr:
            self.site(REFERENCES, expr, last_part(node))
        return expr

    on_qualified_name = on_relative_name = on_name
    on_string = on_nowdoc = on_text = on_declare_statement = Statements.skip
    on_goto_statement = on_named_label_statement = on_global_declaration = Statements.skip

    def member_of(self, node: Node, flags: int = 0) -> Expr:
        receiver, name = self._receiver(node), node.child_by_field_name("name")
        if name and name.type == "variable_name" and node.type.startswith("scoped"):
            name = name.named_children[0]
        if name is None or name.type != "name":
            self.visit(name)
            return None
        return self.read_member(receiver, name, flags)

    def on_member_access_expression(self, node: Node) -> Expr:
        member = self.member_of(node)
        is_own = (
            self.source.startswith(b"$this->", node.start_byte) and (self.owner.id, last_name(member)) in self.fields
        )
        return self.locals.get(self.variable_name(node), member if is_own else forms.PROPERTY.if_known(member))

    on_nullsafe_member_access_expression = on_scoped_property_access_expression = on_member_access_expression

    def on_class_constant_access_expression(self, node: Node) -> Expr:
        owner, name = node.named_children[0], node.named_children[-1]
        named = self._class_in(owner)
        return named if self.text(name) == "class" else self.read_member(named, name)

    def _receiver(self, node: Node) -> Expr:
        if scope := node.child_by_field_name("scope"):
            is_parent = self.owner.id and self.text(scope) == "parent"
            return (SUPER, self.owner.id, self.last_trait) if is_parent else self._class_in(scope)
        return self.visit(node.child_by_field_name("object"))

    def _class_in(self, node: Node) -> Expr:
        """The class, as a value, that stands before `::`."""
        if node.type not in NAMES:
            return forms.CLASS_IN.if_known(self.visit(node))
        # `self::make()` passes on which class was called, as `static::make()` does.
        named = self.named("static") if self.text(node) == "self" else self.class_named(node)
        return named and (TYPE_OF, instance(named))

    # Values

    def on_parenthesized_expression(self, node: Node) -> Expr:
        return self.visit(next(iter(operands(node)), None))

    on_clone_expression = on_error_suppression_expression = on_parenthesized_expression

    def on_binary_expression(self, node: Node) -> Expr:
        field = node.child_by_field_name
        operator = (field("operator") or node).type
        if operator in ("&&", "and", "||", "or", "instanceof"):
            self.condition(node)
            return None
        left = self.visit(field("left"))
        if operator == "??":
            start = self.locals
            return self.meet([(left, start), self.way(field("right"), start, {})])
        self.visit(field("right"))
        return left if operator == "+" else None

    def on_subscript_expression(self, node: Node) -> Expr:
        collection, *_ = [self.visit(part) for part in operands(node)]
        return self.locals.get(self.variable_name(node), INDEX.if_known(collection))

    def on_array_creation_expression(self, node: Node) -> Expr:
        entries = [operands(entry) for entry in operands(node)]
        items = [[self.visit(part) for part in entry][-1] for entry in entries if entry]
        is_list = all(len(entry) == 1 for entry in entries)
        if not any(items):
            return None if items else EMPTY_ARRAY
        if is_list and len(items) == 2 and items[0] and (method := self.plain_text(entries[1][0])):
            self.site(REFERENCES, (MEMBER, forms.METHODS(items[0]), self.text(method)), method)
        if is_list and 1 < len(items) <= _MAX_TUPLE:
            return (TUPLE, tuple(items))
        # Where there are names for keys, each entry has a type of its own.
        return COLLECTION(union(items), forms.ARRAY) if is_list or all(items) else None

    def on_yield_expression(self, node: Node) -> Expr:
        for entry in operands(node):
            is_item = entry.type == "array_element_initializer"
            values = [self.visit(part) for part in (operands(entry) if is_item else [entry])]
            self.results.append(COLLECTION.if_known(values[-1], "Generator") if is_item else values[-1])
        return None

    def on_require_expression(self, node: Node) -> Expr:
        """Of `__DIR__ . '/a.php'` and its like, the string at the end says most."""
        written = operands(node)[0]
        self.visit(written)
        while written.type in ("parenthesized_expression", "binary_expression"):
            written = operands(written)[-1]
        if path := self.plain_text(written):
            self.import_file(self.text(path), path)
        return None

    on_require_once_expression = on_include_expression = on_include_once_expression = on_require_expression

    # Calls

    def on_function_call_expression(self, node: Node) -> Expr:
        function = node.child_by_field_name("function")
        listed = node.child_by_field_name("arguments")
        if function is None or function.type not in NAMES:
            value = self.visit(function)
            if value:
                self.site(CALLS, (MEMBER, forms.METHODS(value), "__invoke"), function or node)
            return self.invoke(value, None, listed)
        name = self.text(last_part(function))
        if name == "assert" and (arguments := operands(listed)):
            self.locals |= self.condition(arguments[0].named_children[-1]).if_true
            for message in arguments[1:]:
                self.visit(message.named_children[-1])
            return None
        result = self.invoke(self.named(self.text(function)), last_part(function), listed)
        if name == "uses" and not self.owner.id and result and result[TAG] == CALL:
            # Pest runs the closures of a file on an object that has these classes and traits.
            classes = [instance(forms.CLASS_IN.if_known(argument)) for argument in result[ARGUMENTS]]
            self.locals["$this"] = (INTERSECTION, (self.locals.get("$this"), *classes))
        return result

    def on_member_call_expression(self, node: Node) -> Expr:
        receiver, name = self._receiver(node), node.child_by_field_name("name")
        listed = node.child_by_field_name("arguments")
        if name is None or name.type != "name":
            self.visit(name)
            return self.invoke(None, None, listed)
        word = self.text(name)
        value = self.invoke((MEMBER, receiver, word), name, listed)
        if receiver and listed and listed.named_child_count:
            self.after_call(receiver, word, [one.children[-1] for one in operands(listed)])
        return receiver and value

    on_nullsafe_member_call_expression = on_scoped_call_expression = on_member_call_expression

    def on_object_creation_expression(self, node: Node) -> Expr:
        made = operands(node)[0]
        if made.type == "anonymous_class":
            keyword = child_of_type(made, "class")
            return self.invoke(self.anonymous_class(made), keyword, child_of_type(made, "arguments"), NEW)
        if made.type in NAMES:
            return self.invoke(self.named(self.text(made)), last_part(made), child_of_type(node, "arguments"), NEW)
        return self.invoke(forms.CLASS_IN.if_known(self.visit(made)), None, child_of_type(node, "arguments"), NEW)

    def on_attribute(self, node: Node) -> Expr:
        name = node.named_children[0]
        return self.invoke(self.named(self.text(name)), last_part(name), child_of_type(node, "arguments"), NEW)

    def invoke(self, callee: Expr, name: Node | None, listed: Node | None, tag: CallTag = CALL) -> Expr:
        arguments = operands(listed)
        if arguments and arguments[0].type == "variadic_placeholder":
            if callee and name:
                self.site(REFERENCES, callee, name, AS_TYPE_OR_VALUE)
            return None
        keywords = None
        if arguments and arguments[-1].child_by_field_name("name"):
            labels = [argument.child_by_field_name("name") for argument in arguments]
            keywords = tuple([label and self.text(label) for label in labels])
        return self.call(
            callee,
            name,
            [argument.children[-1] if argument.child_count else argument for argument in arguments],
            keywords,
            tag=tag,
        )
