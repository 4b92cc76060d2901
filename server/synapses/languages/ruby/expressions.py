"""Ruby's expressions: names, calls and blocks."""

import re
from collections import defaultdict
from typing import NamedTuple

from tree_sitter import Node

from synapses.extract.builder import CALLS, REFERENCES, FileInfo
from synapses.extract.expressions import first, method_result, union
from synapses.extract.special_forms import ROOT_NAMESPACE
from synapses.extract.walker import operands
from synapses.languages._scripts.forms import CLASS_OF, COLLECTION, INDEX
from synapses.languages._scripts.walker import FIELD_MARK
from synapses.languages.ruby import forms
from synapses.languages.ruby.statements import Statements
from synapses.model.forms import (
    CALL,
    LIBRARY,
    MEMBER,
    NEW,
    SCOPED,
    TAG,
    TUPLE,
    Call,
    Expr,
    Exprs,
    Keywords,
)
from synapses.model.graph import COLUMN_SHIFT, ERROR_PATH, LENGTH_SHIFT

STRING = (LIBRARY, "String")
_ARRAY = (LIBRARY, "Array")
_HASH = (LIBRARY, "Hash")
_NUMBER = (LIBRARY, "Numeric")
_MAPPING = frozenset({"map", "collect", "filter_map"})
_SENDING = frozenset({"send", "public_send", "__send__", "try", "try!"})
_NAMING = frozenset({"method", "respond_to?", "public_method"})
_RUN_ON_RECEIVER = frozenset({"instance_eval", "instance_exec", "class_eval", "class_exec", "module_eval"})
_LOGIC = frozenset({"&&", "||", "and", "or"})
_COMPARISONS = frozenset({"==", "!=", "<", ">", "<=", ">=", "=~", "!~", "===", "<=>"})
_PLAIN_NAME = re.compile(r"\w+[?!=]?")
_MAX_TUPLE = 4


class CallSyntax(NamedTuple):
    node: Node
    name: str
    name_node: Node
    receiver: Expr
    arguments: list[Node]
    block: Node | None


class Expressions(Statements):
    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self.block_receiver: Expr = None
        """What `self` is in a block that starts here, where that differs."""
        self.yields: list[Exprs] = []
        self.own_calls: dict[tuple[int, str], list[Call | None]] = defaultdict(list)
        """The calls on `self`, by class and name. None stands for a symbol, by which anything may call the method."""
        self.block_parameter = ""

    def bare_call(self, call: CallSyntax) -> bool:
        """Lowers a call with no receiver that defines or imports something. False if it is an ordinary one."""
        raise NotImplementedError

    def after_call(self, call: CallSyntax) -> None:
        """Adds the sites that the arguments of an ordinary call imply."""

    # Names

    def on_identifier(self, node: Node) -> Expr:
        name = self.source[node.start_byte : node.end_byte].decode(errors="replace")
        if name in self.locals:
            return self.locals[name]
        return self._call(CallSyntax(node, name, node, self.receiver, [], None), is_bare=True)

    def on_constant(self, node: Node) -> Expr:
        return self.read_name(node)

    def on_scope_resolution(self, node: Node) -> Expr:
        outer, name = node.child_by_field_name("scope"), node.children[-1]
        expr: Expr = (SCOPED, self.visit(outer) if outer else ROOT_NAMESPACE(), self.text(name))
        self.site(REFERENCES, expr, name)
        return expr

    def on_self(self, node: Node) -> Expr:
        return self.receiver

    def on_instance_variable(self, node: Node) -> Expr:
        member = self.read_member(self.receiver, node)
        return self.locals.get(self.text(node), member)

    def literal_name(self, node: Node | None) -> str:
        """The name that a symbol or a plain string spells."""
        is_literal = node and node.type in ("simple_symbol", "string", "hash_key_symbol", "bare_symbol", "bare_string")
        name = self.text(node).strip(":\"'") if node and is_literal else ""
        return "" if "#{" in name else name

    def site_in_literal(self, kind: int, expr: Expr, literal: Node) -> None:
        """A site at the name inside a symbol or a string."""
        marks = {"simple_symbol": 1, "string": 2}.get(literal.type, 0)
        place = self.place(literal) + (bool(marks) << COLUMN_SHIFT) - (marks << LENGTH_SHIFT)
        self.sites.append((kind, expr, self.scope.id, place))

    # Literals

    def on_string(self, node: Node) -> Expr:
        if self.source.find(b"#{", node.start_byte, node.end_byte) >= 0:
            self.visit_children(node)
        return STRING

    on_chained_string = on_heredoc_beginning = on_delimited_symbol = on_string

    def on_simple_symbol(self, node: Node) -> Expr:
        return (LIBRARY, "Symbol")

    def on_integer(self, node: Node) -> Expr:
        return _NUMBER

    on_float = on_integer

    def on_array(self, node: Node) -> Expr:
        parts = operands(node)
        items = [self.visit(part) for part in parts]
        if 1 < len(items) <= _MAX_TUPLE and any(items) and all(part.type != "splat_argument" for part in parts):
            return (TUPLE, tuple(items))
        return COLLECTION(union(items), "Array") if any(items) else _ARRAY

    def on_hash(self, node: Node) -> Expr:
        item = union([self.visit(part) for part in operands(node)])
        return COLLECTION(item, "Hash") if item and item[TAG] == NEW else _HASH

    def on_pair(self, node: Node) -> Expr:
        key, value = node.child_by_field_name("key"), node.child_by_field_name("value")
        if key and not value:
            return self.on_identifier(key)
        self.visit(key)
        return self.visit(value)

    # Operators

    def on_binary(self, node: Node) -> Expr:
        field = node.child_by_field_name
        operator = field("operator") or node
        if operator.type in _LOGIC:
            return self.condition(node).value
        left, right = self.visit(field("left")), self.visit(field("right"))
        self.implied_call(left, operator.type, operator)
        if operator.type == "<<":
            self.grow(field("left"), right, "Array")
        if left is STRING or left is _NUMBER or operator.type in _COMPARISONS:
            return None if operator.type in _COMPARISONS else left
        return left and (CALL, (MEMBER, left, operator.type), (), None, ())

    def on_element_reference(self, node: Node) -> Expr:
        holder, *keys = operands(node)
        value = self.visit(holder)
        self.several(keys)
        self.implied_call(value, "[]", node.children[1])
        is_slice = keys and keys[0].type == ("range" if len(keys) == 1 else "integer") and holder.type != "constant"
        return value if is_slice else INDEX.if_known(value)

    # Calls

    def on_call(self, node: Node) -> Expr:
        field = node.child_by_field_name
        receiver_node, name_node = field("receiver"), field("method")
        receiver = self.visit(receiver_node) if receiver_node else self.receiver
        name = self.text(name_node) if name_node else "call"
        if name_node and name_node.type == "super":
            receiver, name = forms.ABOVE(receiver), self.scope.name
        call = CallSyntax(node, name, name_node or node, receiver, operands(field("arguments")), field("block"))
        value = self._call(call, is_bare=receiver_node is None)
        _, last, _, _ = self.sites[-1] if receiver_node and not call.block else (0, None, 0, 0)
        if receiver_node and last and last[TAG] == CALL:
            _, _, arguments, _, _ = last
            if name in ("push", "unshift", "append") and arguments:
                self.grow(receiver_node, arguments[0], "Array")
            elif name == "call" and self.block_parameter and self.text(receiver_node) == self.block_parameter:
                self.yields.append(arguments)
        return value

    def on_super(self, node: Node) -> Expr:
        return self._call(CallSyntax(node, self.scope.name, node, forms.ABOVE(self.receiver), [], None), is_bare=False)

    def on_yield(self, node: Node) -> Expr:
        self.yields.append(tuple([self.visit(one) for one in operands(next(iter(operands(node)), None))]))
        return None

    def on_lambda(self, node: Node) -> Expr:
        body = node.child_by_field_name("body")
        results, self.results = self.results, []
        self.visit_block(body or node, None, self.block_receiver, node.child_by_field_name("parameters"))
        self.results = results
        return (LIBRARY, "Proc")

    def visit_block(self, block: Node, call: Expr, receiver: Expr, parameters: Node | None = None) -> Expr:
        """Gives the block's result. It may run at any time, or never."""
        start, unreachable, outer = self.locals, self.unreachable, (self.receiver, self.block_receiver)
        self.locals, self.unreachable = start.copy(), False
        if receiver:
            self.receiver, self.block_receiver = receiver, None
        listed = operands(parameters or block.child_by_field_name("parameters"))
        own = set()
        for position, parameter in enumerate(listed):
            self.visit(parameter.child_by_field_name("value"))
            value = forms.YIELDED.if_known(call, position) if "splat" not in parameter.type else None
            self.assign(parameter.child_by_field_name("name") or parameter, value, block)
            own.add(self.text(parameter.child_by_field_name("name") or parameter))
        if not listed and call:
            # In RSpec, `it "works"` has arguments, and is therefore never taken for this.
            self.locals["_1"] = self.locals["it"] = forms.YIELDED(call, 0)
        result = self.visit(block.child_by_field_name("body"))
        for name, held in start.items():
            if name not in own and name[:1] != FIELD_MARK and (inner := self.locals.get(name, held)) is not held:
                start[name] = self.merged(held, inner)
        self.locals, self.unreachable, (self.receiver, self.block_receiver) = start, unreachable, outer
        return result

    def ordinary_call(self, call: CallSyntax, block_receiver: Expr = None) -> Expr:
        _, name, name_node, receiver, argument_nodes, block = call
        passed = argument_nodes[-1] if argument_nodes and argument_nodes[-1].type == "block_argument" else None
        arguments, keywords = self._arguments(argument_nodes[:-1] if passed else argument_nodes)
        expr: Call = (CALL, (MEMBER, receiver, name), arguments, keywords, ())
        if name == "new":
            expr = (NEW, receiver, arguments, keywords, ())
        self.site(CALLS, expr, name_node)
        if receiver is self.receiver:
            self.own_calls[self.owner.id, name].append(expr)
        if argument_nodes:
            self.after_call(call)
            if (name in _SENDING or name in _NAMING) and (named := self._method_named(call, arguments, keywords)):
                return named
        known = receiver and expr
        if block or passed:
            inside = receiver if name in _RUN_ON_RECEIVER else block_receiver or self.block_receiver
            result = self.visit_block(block, known, inside) if block else self._passed_block(passed, known)
            if name in _MAPPING:
                return COLLECTION(result, "Array") if result else None
            if name in ("then", "yield_self"):
                return result
        if name.startswith("find_by_") and name != "find_by_sql" and receiver:
            # Active Record makes up a finder for each column, which gives what `find_by` does.
            return first(known, method_result(receiver, "find_by"))
        if name == "class" and not arguments:
            return CLASS_OF.if_known(receiver)
        return known

    def _call(self, call: CallSyntax, is_bare: bool) -> Expr:
        if is_bare and self.bare_call(call):
            return None
        if is_bare and call.name in ("raise", "fail"):
            outer, self.site_flags = self.site_flags, self.site_flags | ERROR_PATH
            self.ordinary_call(call)
            self.site_flags, self.unreachable = outer, True
            return None
        return self.ordinary_call(call)

    def _arguments(self, nodes: list[Node]) -> tuple[Exprs, Keywords]:
        if not nodes:
            return (), None
        values = tuple([self.visit(node) for node in nodes])
        if nodes[-1].type not in ("pair", "hash_splat_argument"):
            return values, None
        keys = [node.child_by_field_name("key") for node in nodes]
        return values, tuple([key and (self.literal_name(key) or "=>") for key in keys])

    def _method_named(self, call: CallSyntax, arguments: Exprs, keywords: Keywords) -> Expr:
        """`send(:name)` calls the method and gives its result. `method(:name)` only refers to it."""
        name = self.literal_name(call.arguments[0])
        if not _PLAIN_NAME.fullmatch(name):
            return None
        member: Expr = (MEMBER, call.receiver, name)
        self.own_calls[self.owner.id, name].append(None)
        if call.name in _NAMING:
            self.site_in_literal(REFERENCES, member, call.arguments[0])
            return None
        sent: Call = (CALL, member, arguments[1:], keywords and keywords[1:], ())
        self.site_in_literal(CALLS, sent, call.arguments[0])
        return None if call.block else sent

    def _passed_block(self, argument: Node | None, call: Expr) -> Expr:
        """`&:name` calls that method of each item."""
        value = next(iter(operands(argument)), None)
        if value is None or value.type != "simple_symbol":
            self.visit(value)
            return None
        item = forms.YIELDED.if_known(call, 0)
        sent: Call = (CALL, (MEMBER, item, self.literal_name(value)), (), None, ())
        self.site_in_literal(CALLS, sent, value)
        return item and sent
