"""Moves function values across definitions: into parameters, out of results, and through fields.

Order is ignored. A result goes back only to the call that the value came in by. moves.py has the steps within one
expression.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node as Tree

from synapses.frameworks.engine.syntax import Form, text_of
from synapses.function_values import library
from synapses.function_values.code import CodeFile, CodeFiles, Spot, declared_name, flow_syntax
from synapses.function_values.moves import Argument, Carried, Function, Moves
from synapses.function_values.starts import is_decorated, is_local_value, is_read_like_a_field, mentions_as_value
from synapses.graph.graph import Graph
from synapses.model.cancellation import stop_if_cancelled
from synapses.model.graph import CALLABLE_KINDS, DATA_KINDS, WRITE, Edge, EdgeKind, Node
from synapses.query.dependants import overridden_by, overriders_of

_DEEPEST_CONTAINER = 4
_DEEPEST_CALL = 3
_MOST_OVERRIDES = 8
_MOST_SITES = 200


class Bounds(NamedTuple):
    characters: int
    """Of the files that are parsed."""
    steps: int
    steps_for_each_function: int
    finds_callees: bool
    """Whether to look for what a call through a value calls, when the value followed is among its arguments."""


class Flow(Moves):
    def __init__(self, graph: Graph, bounds: Bounds) -> None:
        self.graph = graph
        self.calls: dict[Function, dict[Spot, Spot]] = defaultdict(dict)
        """For each function, the calls that it reaches, each with where it was passed."""
        self.times_bounded = 0
        self._bounds = bounds
        self._files: dict[str, CodeFile] = {}
        self._characters = 0
        self._queue: deque[tuple[Spot, Carried]] = deque()
        self._seen: set[object] = set()
        self._steps: Counter[Function] = Counter()
        self._steps_left = bounds.steps
        self._followed: set[Function] = set()
        self._callees: dict[Spot, list[Function]] = defaultdict(list)
        self._arguments: dict[Spot, list[tuple[Argument, Carried]]] = defaultdict(list)
        self._results: dict[Function, list[Carried]] = defaultdict(list)
        self._searched_for_callees: set[str] = set()
        self._run_by_library: set[Spot] = set()
        self._reads: dict[int, list[Spot]] = {}

    def file(self, path: str) -> CodeFile | None:
        """None where the language has no table, or the bounds are reached."""
        if path not in self._files:
            if not flow_syntax(self.graph.files[path].language).is_known:
                return None
            if self._characters > self._bounds.characters:
                self.times_bounded += 1
                return None
            self._files[path] = self.graph.derived(CodeFiles).open(path)
            self._characters += len(self._files[path].text)
        return self._files[path]

    def follow(self, function: Function) -> None:
        """Starts at each place where the function is a value. `run` does the work."""
        if function in self._followed or self._is_spent(function):
            return
        self._followed.add(function)
        if isinstance(function, Spot):
            self.reach(function, Carried(function, function))
            return
        for spot in self._spots(mentions_as_value(self.graph, function)):
            self.reach(spot, Carried(function, spot))
        if is_local_value(self.graph, function) and (local := self._written(function)):
            scope = next(local.file.syntax.around(local.node, Form.FUNCTION), None)
            for read in local.file.variable_reads(function.name, scope) if scope else ():
                self.reach(Spot(local.file, read), Carried(function, Spot(local.file, read)))
        is_wrapped = is_decorated(self.graph, function)
        if (is_wrapped or function.file in self._files) and (written := self._written(function)):
            if is_wrapped:
                self._decorate(written, written.node, Carried(function, written))
            elif written.file.syntax.form(written.node.parent) in (Form.PAIR, Form.MAPPING, Form.RETURN):
                self.reach(written, Carried(function, written))

    def run(self) -> None:
        while self._queue:
            stop_if_cancelled()
            self.move(*self._queue.popleft())

    def reach(self, spot: Spot, value: Carried) -> None:
        state = spot, value.function, value.keys, value.entered
        if state in self._seen or len(value.keys) > _DEEPEST_CONTAINER:
            return
        if self._is_spent(value.function):
            return
        self._seen.add(state)
        self._steps_left -= 1
        self._steps[value.function] += 1
        self._queue.append((spot, value))

    def store(self, holder: Node, value: Carried) -> None:
        if self._is_spent(value.function):
            return
        if holder.id not in self._reads:
            uses = (edge for one in self._with_redeclarations(holder) for edge in self.graph.incoming(one.id))
            edges = [edge for edge in uses if edge.kind.is_use and not edge.flags & WRITE]
            reads = self._reads[holder.id] = list(self._spots(edges))
            if holder.kind in ("field", "property") and (file := self.file(holder.file)):
                reads += [Spot(file, member) for member in file.unresolved_members(holder.name)]
        for spot in self._reads[holder.id]:
            self.reach(spot, value._replace(entered=()))

    def call(self, call: Spot, value: Carried, by_library: bool = False) -> None:
        function = value.function
        if call in self.calls[function]:
            return
        self.calls[function][call] = value.passed
        if by_library:
            self._run_by_library.add(call)
        else:
            self._callees[call].append(function)
            for argument, given in list(self._arguments[call]):
                self._enter(function, call, argument, given)
        for result in list(self._results[function]):
            self._give_result(call, result)

    def pass_to(self, callee: Node, call: Spot, argument: Argument, value: Carried) -> None:
        if callee.kind in CALLABLE_KINDS:
            others = overriders_of(self.graph, callee)[:_MOST_OVERRIDES]
            if callee.kind == "function":  # C's prototypes
                others += [one.source for one in self.graph.incoming(callee.id) if one.kind == EdgeKind.IMPLEMENTS]
            for function in callee, *self.graph.nodes(others).values():
                self._enter(function, call, argument, value)
        elif callee.kind == "type":
            self.reach(call, value)
        else:
            fields = [child for child in self.graph.children(callee) if child.kind in DATA_KINDS]
            for position, field in enumerate(fields):
                if field.name == argument.keyword if argument.keyword else position == argument.position:
                    self.store(field, value)

    def pass_to_unknown(self, call: Spot, argument: Argument, value: Carried) -> None:
        if (state := (call, argument, value.function, value.keys)) in self._seen:
            return
        self._seen.add(state)
        self._arguments[call].append((argument, value))
        for function in list(self._callees[call]):
            self._enter(function, call, argument, value)
        if self._bounds.finds_callees and call.file.path not in self._searched_for_callees:
            self._searched_for_callees.add(call.file.path)
            self._follow_all_that_enter(call.file)

    def give_back(self, written: Spot, value: Carried) -> None:
        if value.entered and value.entered[-1].function == written.node:
            self._give_result(value.entered[-1].call, value._replace(entered=value.entered[:-1]))
            return
        function, value = written.file.definition_of(written.node) or written, value._replace(entered=())
        if (state := (written, value.function, value.keys)) in self._seen:
            return
        self._seen.add(state)
        self._results[function].append(value)
        for call in list(self.calls[function]):
            self._give_result(call, value)
        if isinstance(function, Node):
            ids = function.id, *overridden_by(self.graph, function)
            is_read = is_read_like_a_field(self.graph, function)
            uses = (edge for one in ids for edge in self.graph.incoming(one) if edge.kind.is_use)
            for file, name in self._spots([edge for edge in uses if is_read or edge.kind.runs_target]):
                parent = name.parent
                is_called = not is_read and parent and file.syntax.form(parent) in (Form.CALL, Form.DECORATOR)
                self._give_result(Spot(file, parent if parent and is_called else name), value)
        self.follow(function)

    def unnamed_function_around(self, site: Edge) -> Spot | None:
        for file, name in self._spots([site]):
            function = next(file.syntax.around(name, Form.FUNCTION), None)
            if function and not file.definition_of(function):
                return Spot(file, function)
        return None

    def store_by_position(self, literal: Spot, position: int, value: Carried) -> None:
        for file, name in self._type_names(literal):
            for struct in file.targets(name, EdgeKind.REFERENCES, EdgeKind.CALLS):
                if struct.kind in ("struct", "class"):
                    self.pass_to(struct, literal, Argument(position), value)

    @staticmethod
    def _type_names(literal: Spot) -> Iterator[Spot]:
        """The type that is written before a list in braces, or before the lists around it."""
        file, node = literal.file, literal.node.parent
        while (
            node
            and file.syntax.form(node) in (Form.LIST, Form.SAME, Form.DECLARATION, Form.PAIR)
            and not node.child_by_field_name("type")
        ):
            node = node.parent
        written = node and node.child_by_field_name("type")
        while written and written.named_child_count:
            written = written.child_by_field_name("name") or written.named_children[-1]
        if written:
            yield Spot(file, written)

    def position_of(self, field: Node) -> int:
        siblings = self.graph.children(self.graph.node(field.parent))
        return [one for one in siblings if one.kind in DATA_KINDS].index(field)

    def _with_redeclarations(self, holder: Node) -> list[Node]:
        """A field that both a class and its subclass set has two nodes, and is one place."""
        graph = self.graph
        if holder.kind != "field":
            return [holder]
        related = [edge.target for edge in graph.outgoing(holder.parent) if edge.kind == EdgeKind.EXTENDS]
        related += [edge.source for edge in graph.incoming(holder.parent) if edge.kind == EdgeKind.EXTENDS]
        namesakes = graph.nodes_named(holder.name) if related else []
        return [holder, *(one for one in namesakes if one.kind == "field" and one.parent in related)]

    def _is_spent(self, function: Function) -> bool:
        is_spent = not self._steps_left or self._steps[function] >= self._bounds.steps_for_each_function
        self.times_bounded += is_spent
        return is_spent

    def _enter(self, function: Function, call: Spot, argument: Argument, value: Carried) -> None:
        if self._is_spent(value.function) or not (written := self._written(function)):
            return
        file, syntax = written.file, written.file.syntax
        inside = value.entering(call, written.node, _DEEPEST_CALL)
        for position, parameter in enumerate(file.parameters(written.node)):
            target = syntax.part(parameter, "target") or parameter
            text = text_of(parameter)
            if syntax.form(target) is Form.SPREAD or "variadic" in parameter.type or "spread" in parameter.type:
                if bool(argument.keyword) == text.startswith("**") and (
                    argument.keyword or position <= argument.position
                ):
                    name = syntax.part(target, "value") if syntax.form(target) is Form.SPREAD else target
                    key = argument.keyword or argument.position - position
                    self.assign(Spot(file, name or target), inside.inside(key))
                    return
            elif (
                text_of(declared_name(target)) == argument.keyword
                if argument.keyword
                else position == argument.position
            ):
                self.assign(Spot(file, target), inside)
                return

    def _give_result(self, call: Spot, value: Carried) -> None:
        file, syntax = call.file, call.file.syntax
        if call in self._run_by_library:
            if text_of(syntax.last_name(call.node)).lower() in library.COLLECTS_RESULTS:
                self.reach(call, value.inside(None))
        elif syntax.form(call.node) is not Form.DECORATOR:
            self.reach(call, value)
        elif decorated := syntax.decorated_by(call.node):
            self._decorate(Spot(file, decorated), call.node, value)

    def _decorate(self, decorated: Spot, below: Tree, value: Carried) -> None:
        """Hands the value to the next decorator up. What the topmost returns is what the name stands for."""
        file, above = decorated.file, below.prev_named_sibling
        while above and above.is_extra:
            above = above.prev_named_sibling
        if above and file.syntax.form(above) is Form.DECORATOR:
            call, name = Spot(file, above), file.syntax.last_name(above)
            callees = file.targets(name, EdgeKind.CALLS, EdgeKind.REFERENCES) if name else []
            if value.passed == decorated:
                value = value._replace(passed=call)
            if not callees:  # a library's decorator is taken to keep the function
                self._decorate(decorated, above, value)
            elif file.syntax.form(file.syntax.part(above, "value")) is Form.CALL:
                self.pass_to_unknown(call, Argument(0), value)
                for factory in filter(None, map(self._written, callees)):
                    self._follow_results_of(factory)
            else:
                self.give_argument(call, Argument(0), value)
        elif (definition := file.definition_of(decorated.node)) and definition != value.function:
            self.store(definition, value)

    def _follow_results_of(self, factory: Spot) -> None:
        for inner in factory.file.functions_within(factory.file.syntax.part(factory.node, "body") or factory.node):
            self.follow(factory.file.definition_of(inner) or Spot(factory.file, inner))

    def _follow_all_that_enter(self, file: CodeFile) -> None:
        """The functions that a file names as values, and those in the arguments of calls into it."""
        graph = self.graph
        named = [edge for edge in graph.edges_in(file.path) if edge.kind == EdgeKind.REFERENCES]
        calls = [e for node in graph.nodes_in(file.path) for e in graph.incoming(node.id) if e.kind == EdgeKind.CALLS]
        for caller, name in self._spots(calls):
            if name.parent and (arguments := caller.syntax.part(name.parent, "arguments")):
                for line in range(arguments.start_point[0] + 1, arguments.end_point[0] + 2):
                    named += [edge for edge in caller.edges_on_line(line) if edge.kind == EdgeKind.REFERENCES]
                for inner in caller.functions_within(arguments):
                    self.follow(Spot(caller, inner))
        for node in graph.nodes(edge.target for edge in named).values():
            if node.kind in CALLABLE_KINDS:
                self.follow(node)

    def _written(self, function: Function) -> Spot | None:
        if isinstance(function, Spot):
            return function
        file = self.file(function.file)
        node = file and file.function_of(function)
        return Spot(file, node) if file and node else None

    def _spots(self, edges: list[Edge]) -> Iterator[Spot]:
        self.times_bounded += len(edges) > _MOST_SITES
        for edge in edges[:_MOST_SITES]:
            file = None if edge.is_import or edge.manual else self.file(self.graph.path_of(edge.source))
            if file and (node := file.expression_at(edge.line, edge.column)):
                yield Spot(file, node)
