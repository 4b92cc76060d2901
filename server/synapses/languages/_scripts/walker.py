"""Follows variables that need no declaration, belong to a whole function, and are narrowed by tests of their class."""

from collections.abc import Iterable
from typing import NamedTuple

from tree_sitter import Node

from synapses.extract.builder import IMPORTS, Draft, FileInfo
from synapses.extract.expressions import union
from synapses.extract.walker import Locals, Walker
from synapses.languages._scripts.forms import COLLECTION, NARROWED
from synapses.languages.table import file_name_key
from synapses.model.facts import INFERRED
from synapses.model.forms import FIRST, IMPORT, LIBRARY, OPERAND, TAG, UNION, Expr
from synapses.model.graph import CALLABLE_KINDS, DEFERRED, EXPORTED

FIELD_MARK = "@"
"""Starts the name of a local that stands for a field, for as long as a test or an assignment says more of it."""


class Condition(NamedTuple):
    value: Expr
    if_true: Locals
    """The variables that are narrower where it holds."""
    if_false: Locals

    def negated(self) -> "Condition":
        return Condition(None, self.if_false, self.if_true)


class ScriptWalker(Walker):
    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self.owner = self.root
        """The innermost type."""
        self.results: list[Expr] = []
        """What the current function has returned so far."""
        self.fields: dict[tuple[int, str], Draft] = {}
        self.publish(file_name_key(file.language.family, self.root.name), self.root)

    def condition(self, node: Node | None) -> Condition:
        raise NotImplementedError

    def class_test(self, variable: str, value: Expr, tested: Expr) -> Condition:
        if not variable or not tested:
            return Condition(None, {}, {})
        return Condition(
            None, {variable: NARROWED(value, tested, True)}, {variable: NARROWED.if_known(value, tested, False)}
        )

    def conjunction(self, left: Node | None, right: Node | None) -> Condition:
        one = self.condition(left)
        other = self._condition_where(right, one.if_true, one.if_false)
        return Condition(other.value, self._still_true(one.if_true) | other.if_true, {})

    def disjunction(self, left: Node | None, right: Node | None) -> Condition:
        one = self.condition(left)
        other = self._condition_where(right, one.if_false, one.if_true)
        either = {
            name: union((held, other.if_true[name])) for name, held in one.if_true.items() if name in other.if_true
        }
        return Condition(union((one.value, other.value)), either, self._still_true(one.if_false) | other.if_false)

    def choose(self, test: Condition, taken: Node | None, otherwise: Node | None) -> Expr:
        """Walks the two ways on from a test, and gives the value of either."""
        start = self.locals
        ways = [self.way(taken, start, test.if_true), self.way(otherwise, start, test.if_false)]
        return self.meet(ways)

    def way(self, node: Node | None, start: Locals, narrowed: Locals) -> tuple[Expr, Locals | None]:
        """Like `branch`, and gives the node's value too."""
        self.locals, self.unreachable = start | narrowed, False
        value = self.visit(node)
        return (None, None) if self.unreachable else (value, self.locals)

    def meet(self, ways: list[tuple[Expr, Locals | None]]) -> Expr:
        self.join(end for _, end in ways)
        return union(value for value, _ in ways)

    def repeat(self, body: Node | None, bound: Locals) -> None:
        """A body that may not run at all."""
        start = self.locals
        self.join((start, self.branch(body, start, bound) or self.locals))

    def join(self, ends: Iterable[Locals | None]) -> None:
        reached = [end for end in ends if end is not None]
        if len(reached) > 1:
            for name in {name for end in reached for name in end if name[0] == FIELD_MARK}:
                if not all(name in end for end in reached):
                    for end in reached:
                        end.pop(name, None)
        super().join(reached)

    def merged(self, one: Expr, other: Expr) -> Expr:
        """Two narrowings of one value are that value again."""
        wider = _widenings(one)
        for candidate in _widenings(other):
            if any(candidate is known for known in wider):
                return candidate
        return union((one, other))

    def set_field(self, name: str, name_node: Node, assignment: Node, value: Expr) -> None:
        """A field that nothing declares is defined where it is first set."""
        field = self.fields.get((self.owner.id, name))
        if field is None:
            field = self.define("field", name_node, assignment, EXPORTED | INFERRED, name, self.owner)
            self.fields[self.owner.id, name] = field
            field.signature = self.header(assignment)
            self.document(field, assignment)
        if field.flags & INFERRED:
            field.also_holds(value)

    def import_file(self, path: str, at: Node) -> None:
        self.site(IMPORTS, (IMPORT, path), at, DEFERRED if self.scope.kind in CALLABLE_KINDS else 0)

    def skip(self, node: Node) -> Expr:
        return None

    def _condition_where(self, node: Node | None, narrowed: Locals, otherwise: Locals) -> Condition:
        """The right side of `&&` or `||`, which may not run, or may leave the function."""
        start, unreachable = self.locals, self.unreachable
        self.locals, self.unreachable = start | narrowed, False
        found = self.condition(node)
        self._assigned = {name for name, value in narrowed.items() if self.locals.get(name) is not value}
        self.join((start | otherwise, None) if self.unreachable else (start, self.locals))
        self.unreachable = unreachable
        return found

    def _still_true(self, narrowed: Locals) -> Locals:
        """Without the variables that the right side just set again."""
        return {name: value for name, value in narrowed.items() if name not in self._assigned}


def grown(held: Expr, item: Expr, collection: str) -> Expr:
    """What a variable holds once the item is put in it. That only adds to a collection which is written out."""
    options = held[OPERAND] if held and held[TAG] == UNION else (held,)
    items, others = [], []
    for option in options:
        earlier, name = COLLECTION.operands(option) or (None, "")
        if name == collection or (option and option[TAG] == LIBRARY and option[OPERAND] == collection):
            items.append(earlier)
        else:
            others.append(option)
    return union((COLLECTION(union((*items, item)), collection), *others)) if items and item else held


def settled(value: Expr) -> Expr:
    """For a variable that is set to a narrowed one. It does not widen again where the test ends."""
    return (FIRST, (value,)) if NARROWED.matches(value) else value


def _widenings(value: Expr) -> list[Expr]:
    found = [value]
    while narrowing := NARROWED.operands(found[-1]):
        found.append(narrowing[0])
    return found
