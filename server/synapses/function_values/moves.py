"""Where a value goes from the expression that holds it: one step, told by the syntax around it."""

import re
from abc import ABC, abstractmethod
from typing import NamedTuple

from tree_sitter import Node as Tree

from synapses.extract.walker import operands
from synapses.frameworks.engine.syntax import Form, text_of
from synapses.function_values import library
from synapses.function_values.code import Key, Spot, declared_name
from synapses.graph.graph import Graph
from synapses.graph.possible import possible_targets
from synapses.model.graph import DATA_KINDS, EdgeKind, Node, Outcome

Function = Node | Spot
"""A definition, or a function that is written in place and has no node."""
_MOST_NAMESAKES = 2
_CONSTANT_SLICE = re.compile(r"([0-9]{0,9})(?::|\.\.)([0-9]{0,9})")


class Argument(NamedTuple):
    position: int
    keyword: str = ""


class Entry(NamedTuple):
    call: Spot
    function: Tree


class Carried(NamedTuple):
    """A function, or containers around one."""

    function: Function
    passed: Spot
    keys: tuple[Key, ...] = ()
    """The way to the function, from the outermost container."""
    entered: tuple[Entry, ...] = ()
    """The calls that it came in by, and has not yet left."""

    def inside(self, *keys: Key) -> "Carried":
        return self._replace(keys=(*keys, *self.keys))

    def item(self, key: Key = None) -> "Carried | None":
        if self.keys and (key is None or self.keys[0] in (None, key)):
            return self._replace(keys=self.keys[1:])
        return None

    def reordered(self) -> "Carried | None":
        return self._replace(keys=(None, *self.keys[1:])) if self.keys else None

    def sliced(self, bounds: str) -> "Carried | None":
        numbers, position = _CONSTANT_SLICE.fullmatch(bounds), self.keys[0] if self.keys else None
        if not numbers or not isinstance(position, int):
            return self.reordered()
        start, end = int(numbers[1] or 0), int(numbers[2] or position + 1)
        return self._replace(keys=(position - start, *self.keys[1:])) if start <= position < end else None

    def entering(self, call: Spot, function: Tree, deepest: int) -> "Carried":
        return self._replace(entered=(*self.entered, Entry(call, function))[-deepest:])


class Moves(ABC):
    graph: Graph

    @abstractmethod
    def reach(self, spot: Spot, value: Carried) -> None: ...
    @abstractmethod
    def store(self, holder: Node, value: Carried) -> None: ...
    @abstractmethod
    def call(self, call: Spot, value: Carried, by_library: bool = False) -> None: ...
    @abstractmethod
    def pass_to(self, callee: Node, call: Spot, argument: Argument, value: Carried) -> None: ...
    @abstractmethod
    def pass_to_unknown(self, call: Spot, argument: Argument, value: Carried) -> None: ...
    @abstractmethod
    def give_back(self, written: Spot, value: Carried) -> None: ...
    @abstractmethod
    def store_by_position(self, literal: Spot, position: int, value: Carried) -> None: ...
    @abstractmethod
    def position_of(self, field: Node) -> int: ...

    def move(self, spot: Spot, value: Carried) -> None:
        file, node = spot
        syntax, parent = file.syntax, node.parent
        if parent is None:
            return
        form, outer, around = syntax.form(parent), parent.parent, Spot(file, parent)
        if outer and (call := file.call_with_arguments(parent)):
            keyword = text_of(syntax.part(node, "name")) if syntax.form(node) is Form.KEYWORD else ""
            self.give_argument(Spot(file, call), Argument(operands(parent).index(node), keyword), value)
        elif _has_value_of(around, node):
            self.reach(around, value)
        elif form is Form.OPERATOR:
            self._operand(around, node, value)
        elif form in (Form.LIST, Form.MAPPING, Form.PAIR, Form.SPREAD):
            self._collect(around, node, value)
        elif form is Form.MEMBER and syntax.part(parent, "name") == node:
            self.reach(around, value)
        elif form in (Form.MEMBER, Form.INDEX, Form.CALL) and syntax.part(parent, "receiver") == node:
            self._select(around, value)
        elif form is Form.DECORATOR or (form is Form.CALL and syntax.part(parent, "callee") == node):
            if text_of(syntax.part(parent, "arguments")) == "(...)":  # PHP names a function so
                self.reach(around, value)
            elif not value.keys:
                self.call(around, value)
        elif form in (Form.DECLARATION, Form.ASSIGNMENT, Form.ADDITION, Form.EACH, Form.PARAMETER):
            if syntax.part(parent, "default" if form is Form.PARAMETER else "value") == node:
                self._set(around, value)
        elif form is Form.RETURN or (form is Form.FUNCTION and syntax.part(parent, "body") == node):
            if function := next(syntax.around(node, Form.FUNCTION), None):
                self.give_back(Spot(file, function), value.inside(None) if "yield" in parent.type else value)
        elif form is Form.BLOCK and syntax.returns_last_value and operands(parent)[-1] == node:
            self.reach(around, value)

    def assign(self, target: Spot, value: Carried | None) -> None:
        if value is None:
            return
        file, node = target.file, declared_name(target.node)
        syntax, form = file.syntax, file.syntax.form(node)
        if form is Form.NAME:
            self._set_variable(Spot(file, node), value)
        elif form in (Form.MEMBER, Form.INDEX) and (receiver := syntax.part(node, "receiver")):
            name = syntax.part(node, "name")
            holders = file.holders(name) if name else []
            for holder in holders:
                self.store(holder, value)
            if name and not holders:
                for member in file.unresolved_members(text_of(name)):
                    self.reach(Spot(file, member), value._replace(entered=()))
            if not holders and not file.is_self(receiver):
                self.assign(Spot(file, receiver), value.inside(text_of(name) or file.key(syntax.part(node, "key"))))
        elif form is Form.LIST and not _is_lone_expression(node):
            is_past_rest = False
            for position, part in enumerate(operands(node)):
                is_rest = syntax.form(part) is Form.SPREAD
                self.assign(
                    Spot(file, part), value.reordered() if is_rest else value.item(None if is_past_rest else position)
                )
                is_past_rest |= is_rest
        elif form is Form.MAPPING:
            for part in operands(node):
                is_pair = syntax.form(part) is Form.PAIR
                key = syntax.part(part, "key" if is_pair else "target") or part
                inner = syntax.part(part, "value") if is_pair else key
                self.assign(Spot(file, inner or part), value.item(file.key(key, is_bare=True)))
        elif form is Form.CALL:
            # What is added to `table.get(key)` is added to an item of the table.
            receiver, name = self._receiver_and_name(Spot(file, node))
            word = text_of(name).lower()
            if receiver and (word in library.GIVES_ITEM or word in ("setdefault", "computeifabsent")):
                self.assign(Spot(file, receiver), value.inside(None))
            elif receiver and word in library.KEEPS_VALUE:
                self.assign(Spot(file, receiver), value)
        elif inner := syntax.part(node, "target") or syntax.part(node, "value"):
            self.assign(Spot(file, inner), value)

    def give_argument(self, call: Spot, argument: Argument, value: Carried) -> None:
        file = call.file
        receiver, name = self._receiver_and_name(call)
        kind = EdgeKind.REFERENCES if file.syntax.form(call.node) is Form.DECORATOR else EdgeKind.CALLS
        callees = file.targets(name, EdgeKind.CALLS, kind) if name else []
        word, loose = text_of(name).lower(), file.loose_end(name) if name and not callees else None
        if (
            loose
            and word not in library.ADDS_ITEM
            and len(guesses := possible_targets(self.graph, loose)) <= _MOST_NAMESAKES
        ):
            callees = [self.graph.node(guess.target) for guess in guesses]
        if word == "__init__" and file.syntax.form(receiver) is not Form.CALL:
            argument = argument._replace(position=argument.position - 1)
        for callee in callees:
            if callee.kind not in DATA_KINDS:
                self.pass_to(callee, call, argument, value)
        if not callees and self._give_to_library(call, receiver, word, argument, value):
            return
        if receiver and word == "call" and file.file.language != "ruby":  # its first argument is the receiver
            argument = argument._replace(position=argument.position - 1)
        is_library = loose and loose.outcome == Outcome.EXTERNAL and word not in library.CALLS_RECEIVER
        is_computed = not is_library and (not callees or callees[0].kind in DATA_KINDS)
        if is_computed or file.syntax.any_method_calls:
            self.pass_to_unknown(call, argument, value)

    def _give_to_library(
        self, call: Spot, receiver: Tree | None, word: str, argument: Argument, value: Carried
    ) -> bool:
        file = call.file
        if receiver and word in library.ADDS_ITEM:
            has_key = word in library.TAKES_KEY_FIRST and argument.position == 1
            key = file.key(_arguments(call)[0]) if has_key else None
            self.assign(Spot(file, receiver), value.inside(key if isinstance(key, str) else None))
        elif receiver and word in library.ADDS_ALL:
            self.assign(Spot(file, receiver), value if word == "update" else value.reordered())
        elif word in library.RUNS_ARGUMENT and not value.keys and (receiver or word not in ("run", "execute")):
            self.call(call, value, by_library=True)
        elif word in library.KEEPS_VALUE:
            self.reach(call, value)
        elif word in library.MAKES_LIST:
            is_the_list = word == "append" and not argument.position
            self.reach(call, value if is_the_list else value.inside(None))
        else:
            return self._transform(call, word, value)
        return True

    def _transform(self, call: Spot, word: str, container: Carried, key: Key = None) -> bool:
        """A library's function or method that reads a container."""
        if word in library.GIVES_ITEM:
            result = container.item(key if isinstance(key, str) else None)
        elif word in library.GIVES_PAIRS:
            result = (item := container.item()) and item.inside(None, 1)
        else:
            result = container.reordered() if word in library.KEEPS_ITEMS else None
        if result:
            self.reach(call, result)
        return result is not None

    def _select(self, selection: Spot, value: Carried) -> None:
        """The value is the receiver of a member, an index or a method."""
        file, node = selection
        syntax = file.syntax
        if syntax.form(node) is Form.INDEX:
            key = syntax.part(node, "key")
            is_slice = key and key.type in ("slice", "range_expression")
            if found := value.sliced(text_of(key)) if is_slice else value.item(file.key(key)):
                self.reach(selection, found)
            return
        name, call = syntax.part(node, "name"), node if syntax.form(node) is Form.CALL else node.parent
        if (name := syntax.last_name(name) or name) is None:
            return
        if value.keys and value.keys[0] == text_of(name):
            self.reach(selection, value._replace(keys=value.keys[1:]))
        elif value.keys and isinstance(value.keys[0], int) and (fields := file.holders(name)):
            if found := value.item(self.position_of(fields[0])):
                self.reach(selection, found)
        elif call and syntax.form(call) is Form.CALL and (call == node or syntax.part(call, "callee") == node):
            self._method(Spot(file, call), text_of(name).lower(), value)
        elif text_of(name) in library.PROPERTIES_OF_ALL_ITEMS:
            self.reach(selection, value)
        elif value.keys and value.keys[0] is None:
            self.reach(selection, value._replace(keys=value.keys[1:]))

    def _method(self, call: Spot, word: str, receiver: Carried) -> None:
        file, arguments = call.file, _arguments(call)
        if word in library.KEEPS_VALUE or (word == "take" and not receiver.keys):
            self.reach(call, receiver)
        elif not receiver.keys:
            if word in library.CALLS_RECEIVER or (
                file.syntax.any_method_calls and word not in library.NEVER_CALLS_RECEIVER
            ):
                self.call(call, receiver)
        elif word in library.VISITS_ITEMS:
            visitor = arguments[0] if arguments else file.syntax.part(call.node, "block")
            for function in file.functions_within(visitor) if visitor else ():
                position = int(word.startswith("reduce"))
                for parameter in file.parameters(function)[position : position + 1]:
                    self.assign(Spot(file, parameter), receiver.item())
        elif word == "trygetvalue" and arguments:
            self.assign(Spot(file, arguments[-1]), receiver.item(file.key(arguments[0])))
        else:
            self._transform(call, word, receiver, file.key(arguments[0]) if arguments else None)

    def _collect(self, container: Spot, part: Tree, value: Carried) -> None:
        file, node = container
        syntax, form, outer = file.syntax, file.syntax.form(node), node.parent
        if form is Form.SPREAD and outer:
            if syntax.form(outer) in (Form.LIST, Form.MAPPING):
                self.reach(
                    Spot(file, outer), value if syntax.form(outer) is Form.MAPPING else value.reordered() or value
                )
            elif (item := value.item()) and outer.parent and syntax.form(outer.parent) is Form.CALL:
                held, start = value.keys[0], operands(outer).index(node)
                argument = Argument(start, held) if isinstance(held, str) else Argument(start + (held or 0))
                self.give_argument(Spot(file, outer.parent), argument, item)
        elif form is Form.PAIR and outer:
            if syntax.part(node, "value") == part and (key := syntax.part(node, "key")):
                name = syntax.last_name(key)
                fields = [one for one in (file.holders(name) if name else ()) if one.kind in ("field", "property")]
                for field in fields:
                    self.store(field, value)
                is_bare = bool(fields) or "identifier" in key.type.partition("_")[2] or key.type == "field_designator"
                self.reach(Spot(file, outer), value.inside(file.key(key, is_bare)))
        elif form is Form.MAPPING:
            name = syntax.part(part, "name") or part
            for field in file.holders(name):
                if field.kind == "field":
                    self.store(field, value)
            self.reach(container, value.inside(text_of(name)))
        elif _is_lone_expression(node):
            self.reach(container, value)
        elif form is Form.LIST:
            parts = operands(node)
            if node.type in ("initializer_list", "literal_value") and not value.keys:
                self.store_by_position(container, parts.index(part), value)
            is_counted = not any(syntax.form(one) in (Form.SPREAD, Form.EACH) for one in parts)
            self.reach(container, value.inside(parts.index(part) if is_counted else None))

    def _operand(self, operation: Spot, operand: Tree, value: Carried) -> None:
        file, node = operation
        sign = text_of(node.child_by_field_name("operator"))
        meaning = file.syntax.operators.get(sign)
        if meaning == "otherwise" or (meaning == "and" and operands(node)[-1] == operand):
            self.reach(operation, value)
        elif meaning == "add" and (items := value.reordered()):
            self.reach(operation, items)
        elif sign == "<<" and operands(node)[-1] == operand:
            self.assign(Spot(file, operands(node)[0]), value.inside(None))

    def _set(self, statement: Spot, value: Carried) -> None:
        file, node = statement
        form, target = file.syntax.form(node), file.syntax.part(node, "target")
        if target is None:
            return
        if form is Form.EACH:
            # Go names the key first, with no pair to take apart.
            self.assign(Spot(file, operands(target)[-1] if node.type == "range_clause" else target), value.item())
        else:
            self.assign(Spot(file, target), (value.reordered() or value) if form is Form.ADDITION else value)
            self.reach(statement, value)

    def _set_variable(self, name: Spot, value: Carried) -> None:
        file, node = name
        holders, scope = file.holders(node), file.scope_of(node)
        for holder in holders:
            self.store(holder, value)
        if scope or not any(holder.kind in ("field", "property") for holder in holders):
            within = scope or (None if holders else next(file.syntax.around(node, Form.FUNCTION), None))
            reads = file.variable_reads(text_of(node), scope)
            for read in reads:
                if within is None or within.start_byte <= read.start_byte < within.end_byte:
                    self.reach(Spot(file, read), value if within else value._replace(entered=()))

    @staticmethod
    def _receiver_and_name(call: Spot) -> tuple[Tree | None, Tree | None]:
        """The name is None where the callee is computed."""
        syntax, node = call.file.syntax, call.node
        callee = syntax.part(node, "value" if syntax.form(node) is Form.DECORATOR else "callee")
        while callee and syntax.form(callee) is Form.SAME:
            callee = syntax.part(callee, "value")
        if callee is None:
            return syntax.part(node, "receiver"), syntax.last_name(node)
        if syntax.form(callee) is Form.CALL:
            return None, None
        return syntax.part(callee, "receiver"), syntax.last_name(callee)


def _has_value_of(whole: Spot, part: Tree) -> bool:
    syntax, form = whole.file.syntax, whole.file.syntax.form(whole.node)
    if form in (Form.CHOICE, Form.IF):
        return syntax.part(whole.node, "condition") != part
    return form is Form.SAME or (form is Form.KEYWORD and syntax.part(whole.node, "value") == part)


def _arguments(call: Spot) -> list[Tree]:
    return operands(call.file.syntax.part(call.node, "arguments"))


def _is_lone_expression(node: Tree) -> bool:
    """Go puts each side of an assignment in a list, even a single value."""
    return node.type == "expression_list" and node.child_count == 1
