"""The base of the lowerings that walk a whole tree and follow local variables through it."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache

from tree_sitter import Node

from synapses.extract.builder import CALLS, REFERENCES, Draft, FactBuilder, FileInfo
from synapses.extract.expressions import union
from synapses.extract.grammars import grammar
from synapses.model.facts import AS_TYPE
from synapses.model.forms import CALL, EXPECTED, MEMBER, NAME, Call, CallTag, Expr, Member
from synapses.model.graph import ERROR_PATH

Locals = dict[str, Expr]
# Tree-sitter's own ids for `ERROR` and for its repetition, which no grammar counts among its kinds.
_ERROR_KINDS = (0xFFFF, 0xFFFE)


class Walker(FactBuilder):
    """A method `on_<node type>` lowers such a node and returns its value. Other nodes are only walked through."""

    contextual_types: frozenset[str] = frozenset()
    """Nodes whose meaning depends on what is expected of them, such as lambdas. They read `expected`."""

    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self.locals: Locals = {}
        """What each local name holds at this point of the walk."""
        self.expected: Expr = None
        """A value of the type that the contextual node being visited should have."""
        self.unreachable = False
        """Set by a return, a throw and the like, so that their branch does not count after a join."""
        walker: Callable[[FileInfo], Walker] = type(self)
        self._handlers = _handlers(walker, file.language.grammar)
        self._names: dict[str, Expr] = {}

    def leave_to_base(self, base: "Callable[[FileInfo], Walker]", methods: frozenset[str]) -> None:
        """Lowers this file with the base's versions of those methods."""
        walker: Callable[[FileInfo], Walker] = type(self)
        self._handlers = _handlers(walker, self.file.language.grammar, base, methods)

    def lower(self, root: Node) -> None:
        self.visit(root)

    def visit(self, node: Node | None) -> Expr:
        if node is None:
            return None
        return self._handlers[node.kind_id](self, node)

    def visit_children(self, node: Node) -> Expr:
        handlers = self._handlers
        for child in node.named_children:
            handlers[child.kind_id](self, child)
        return None

    def visit_expecting(self, node: Node | None, expected: Expr) -> Expr:
        if node is None or node.type not in self.contextual_types:
            return self.visit(node)
        outer, self.expected = self.expected, expected
        value = self.visit(node)
        self.expected = outer
        return value

    def take_expected(self) -> Expr:
        """Clears it, so that what is nested inside a contextual node does not take it for its own."""
        expected, self.expected = self.expected, None
        return expected

    def visit_flagged(self, node: Node, flags: int) -> None:
        outer, self.site_flags = self.site_flags, self.site_flags | flags
        self.visit_children(node)
        self.site_flags = outer

    def name(self, name: str) -> Expr:
        """What a name stands for here, with no site."""
        if name in self.locals:
            return self.locals[name]
        return self._names.get(name) or self._names.setdefault(name, (NAME, name))

    def read_name(self, node: Node) -> Expr:
        """What a name stands for here. Unless it is a local variable, that is a reference."""
        name = self.source[node.start_byte : node.end_byte].decode()
        if name in self.locals:
            return self.locals[name]
        expr = self._names.get(name) or self._names.setdefault(name, (NAME, name))
        self.site(REFERENCES, expr, node)
        return expr

    def read_member(self, receiver: Expr, name_node: Node, flags: int = 0) -> Expr:
        if receiver is None:
            return None
        expr: Member = (MEMBER, receiver, self.source[name_node.start_byte : name_node.end_byte].decode())
        self.site(REFERENCES, expr, name_node, flags)
        return expr

    def use_type(self, expr: Expr, name_node: Node, kind: int = REFERENCES) -> Expr:
        if expr:
            self.site(kind, expr, name_node, AS_TYPE)
        return expr

    def call(
        self,
        callee: Expr,
        name_node: Node | None,
        arguments: Sequence[Node],
        keywords: tuple[str | None, ...] | None = None,
        type_arguments: tuple[Expr, ...] = (),
        tag: CallTag = CALL,
        assigned_to: str = "",
    ) -> Call | None:
        """Lowers the arguments, adds a site at the callee's name if it has one, and returns the call's result.

        `assigned_to` is the variable that will hold the result, which callbacks among the arguments may use.
        """
        values: list[Expr] = []
        later = []
        handlers, contextual = self._handlers, self.contextual_types
        for argument in arguments:
            if argument.type in contextual:
                later.append(len(values))
                values.append(None)
            else:
                values.append(handlers[argument.kind_id](self, argument))
        for position in later:
            so_far: Call = (tag, callee, tuple(values), keywords, type_arguments)
            if assigned_to:
                self.locals[assigned_to] = so_far
            values[position] = self.visit_expecting(arguments[position], callee and (EXPECTED, so_far, position))
        expr: Call = (tag, callee, tuple(values), keywords, type_arguments)
        if name_node:
            self.site(CALLS, expr, name_node)
        return expr if callee else None

    def enter(self, scope: Draft | None = None) -> tuple[Draft, Locals, bool]:
        """Starts a definition's body, or with no argument a lambda's. Pass what it returns to `leave`."""
        outer = self.scope, self.locals, self.unreachable
        self.scope, self.locals, self.unreachable = scope or self.scope, self.locals.copy(), False
        return outer

    def leave(self, outer: tuple[Draft, Locals, bool]) -> None:
        self.scope, self.locals, self.unreachable = outer

    def branch(self, node: Node | None, start: Locals, narrowed: Locals | None = None) -> Locals | None:
        """Walks one way that control can take. Returns the locals at its end; None if control does not get there."""
        self.locals, self.unreachable = {**start, **narrowed} if narrowed else start.copy(), False
        self.visit(node)
        return None if self.unreachable else self.locals

    def join(self, ends: Iterable[Locals | None]) -> None:
        """Goes on from where several branches meet: a variable holds whatever it held in any of them."""
        reached = [end for end in ends if end is not None]
        self.unreachable = not reached
        if reached:
            self.locals = joined = reached[0]
            for other in reached[1:]:
                for name, value in other.items():
                    if name not in joined:
                        joined[name] = value
                    elif joined[name] is not value:
                        joined[name] = self.merged(joined[name], value)

    def merged(self, one: Expr, other: Expr) -> Expr:
        return union((one, other))

    def visit_throw(self, node: Node) -> Expr:
        self.visit_flagged(node, ERROR_PATH)
        self.unreachable = True
        return None


def operands(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def child_of_type(node: Node, *types: str) -> Node | None:
    for child in node.children:
        if child.type in types:
            return child
    return None


@cache
def _handlers(
    walker: object, grammar_name: str, base: object = None, left_to_base: frozenset[str] = frozenset()
) -> dict[int, Callable[[Walker, Node], Expr]]:
    """The method that lowers each kind of node."""
    language = grammar(grammar_name)
    handlers: dict[int, Callable[[Walker, Node], Expr]] = dict.fromkeys(_ERROR_KINDS, Walker.visit_children)
    for kind_id in range(language.node_kind_count):
        name = f"on_{language.node_kind_for_id(kind_id)}"
        handlers[kind_id] = getattr(base if name in left_to_base else walker, name, None) or Walker.visit_children
    return handlers
