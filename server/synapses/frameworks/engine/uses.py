"""One place where a rule applies, and the way from the rule's fields to what is written there."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from synapses.frameworks.catalog import Rule
from synapses.frameworks.ends import End, named_url_text
from synapses.frameworks.engine.callers import callers_of
from synapses.frameworks.engine.rulebook import own_function
from synapses.frameworks.engine.source import place_of
from synapses.frameworks.engine.syntax import Form, text_of
from synapses.frameworks.engine.texts import best_known
from synapses.frameworks.engine.values import (
    Definition,
    Entries,
    Expression,
    Frame,
    Instance,
    Items,
    Lambda,
    Library,
    Operand,
    Parameter,
    Text,
    Value,
    distinct,
)
from synapses.model.graph import Node, pack_place

if TYPE_CHECKING:
    from synapses.frameworks.engine.evaluator import Evaluator

Action = Callable[["Use"], Iterable[End]]
_POSITIONS = re.compile(r"(-?\d+)(?::(-?\d*))?")
_MAX_SUBTYPES = 1_000


class Use:
    def __init__(self, evaluator: "Evaluator", rule: Rule, expression: Expression | None, callee: Library) -> None:
        """Without an `expression`, it is about the scanned file as a whole."""
        self.evaluator = evaluator
        self.code = evaluator.code
        self.rule = rule
        self._expression = expression
        self.source = expression.source if expression else evaluator.scanned
        """Unlike `expression`, it costs no parse."""
        self.callee = callee
        self.wanted: list[Parameter] = []
        """An action adds the parameters that it cannot do without. It is then run again for each caller."""
        self.bases: list[Parameter] = []
        """Those of the wanted that only say where the server is. Their callers give a value, and get no edge."""

    @cached_property
    def expression(self) -> Expression:
        """The call, the decorator, or the name that is read."""
        return self._expression or Expression(self.source, self.source.root, {})

    @cached_property
    def site(self) -> Expression:
        """Where its edges stand. In the project's own wrapper, that is the call of the wrapper."""
        return self.expression

    @property
    def word(self) -> str:
        """The last part of the rule's name."""
        return self.rule.name.rpartition(".")[2]

    @property
    def place(self) -> int:
        if self.site.node == self.site.source.root:
            return pack_place(1, 0, 0)
        return place_of(self.site.source.syntax.last_name(self.site.node) or self.site.node)

    @property
    def owner(self) -> Node:
        source, node = self.site.source, self.site.node
        return self.code.owner(source, source.syntax.last_name(node) or node)

    @property
    def decorated(self) -> Expression | None:
        node = self.expression.source.syntax.decorated_by(self.expression.node)
        return node and self.expression.at(node)

    def has(self, field: str) -> bool:
        return field in self.rule.fields

    def operands(self, field: str) -> list[Operand]:
        """What the selector in that field of the rule picks."""
        return self.select(self.rule.fields[field]) if field in self.rule.fields else []

    def values(self, field: str) -> list[Value]:
        return self.evaluator.each(self.operands(field))

    def items(self, field: str) -> list[Operand]:
        return self.evaluator.items(self.operands(field))

    def texts(self, field: str) -> list[Text]:
        """Empty if nothing is written there. A list gives the texts of its items."""
        return [text for item in self.items(field) for text in best_known(self.evaluator.texts(item))]

    def words(self, field: str) -> list[str]:
        """The texts that are wholly known."""
        return [text.text for text in self.texts(field) if text.is_whole]

    def select(self, selector: str) -> list[Operand]:
        """docs/adding-a-framework.md has the grammar."""
        if " + " in selector:
            return [operand for part in selector.split(" + ") for operand in self.select(part)]
        spread: list[Operand] = []
        for alternative in selector.split("|"):
            if spread and "." not in alternative:
                break
            if alternative.startswith("="):
                return [Text(text) for text in alternative[1:].split(",")]
            first, *steps = alternative.split(".")
            found = self._start(first)
            for step in steps:
                found = [inner for operand in found for inner in self._step(operand, step)]
            if steps and first.startswith("$"):
                # A client that is passed in has been set up already, and most have no options.
                found = [operand for operand in found if not isinstance(operand, Parameter)]
            if not all(isinstance(operand, Parameter) for operand in found):
                return found
            # A key that a caller may spread in counts only if no other key is written.
            spread = spread or found
        return spread

    def result(self) -> list[Value]:
        """The call's value, by the rule's `gives`."""
        gives = self.rule.fields["gives"]
        if gives.startswith("new "):
            return [Library(gives.removeprefix("new "), self.expression, self.callee.receiver)]
        if gives.startswith("an "):
            made = self.evaluator.each(self.select(gives.removeprefix("an ")))
            return [Instance(one.node) if isinstance(one, Definition) else one for one in made]
        if gives == "url":
            return [Text(named_url_text(name)) for name in self.words("name")]
        if gives.endswith("()"):
            function: Callable[[Use], list[Value]] = own_function(self.rule, gives)
            return function(self)
        return self.values("gives")

    def for_callers(self, parameter: Parameter) -> Iterator["Use"]:
        """This use again, for each call of the function that has the parameter."""
        for call, frames in callers_of(self.evaluator, parameter, self.expression):
            use = Use(self.evaluator, self.rule, self.expression.with_frames(frames), self.callee)
            use.site = self.site if parameter in self.bases else call
            yield use

    def for_subtypes(self) -> Iterator["Use"]:
        """This use again, for each type that inherits the method that it is in."""
        expression = self.expression
        method = next(reversed([*expression.source.syntax.around(expression.node, Form.FUNCTION)]), None)
        node = method and self.code.definition_of(expression.at(method))
        if not method or not node or node.kind != "method" or expression.frames:
            return
        owners = [self.code.graph.node(node.parent)]
        for owner in owners:
            owners += [one for one in self.code.subtypes(owner) if one not in owners][: _MAX_SUBTYPES - len(owners)]
        for owner in owners[1:]:
            frames = {expression.at(method).key: Frame(None, Instance(owner))}
            yield Use(self.evaluator, self.rule, expression.with_frames(frames), self.callee)

    def passed(self, operands: Iterable[Operand], depth: int = 4) -> list[Value]:
        """The operands' values, with each parameter replaced by all that its function's callers pass."""
        found: list[Value] = []
        for operand in operands:
            for value in self.evaluator.values(operand):
                if isinstance(value, Parameter) and isinstance(operand, Expression) and depth:
                    callers = callers_of(self.evaluator, value, operand)
                    found += self.passed([operand.with_frames(frames) for _, frames in callers], depth - 1) or [value]
                else:
                    found += self.evaluator.variables.exported(value) or [value]
        return distinct(found)

    def _start(self, name: str) -> list[Operand]:
        expression, syntax = self.expression, self.expression.source.syntax
        if name == "$name":
            return [Text(self.word)]
        if name == "$self":
            return [Library(self.callee.name, expression)]
        if name == "$receiver":
            # `get`, taken out of its object or imported by itself, has no receiver in the text.
            return [*filter(None, [expression.receiver() or self.callee.receiver])]
        if name == "$callee":
            return [*filter(None, [expression.part("callee")])]
        if name == "$decorated":
            return [*filter(None, [self.decorated])]
        if name == "$class":
            inner = self.decorated or expression
            around = [inner.node] if inner.form is Form.CLASS else list(syntax.around(inner.node, Form.CLASS))
            return [expression.at(node) for node in around[:1]]
        if name in ("$member", "$index"):
            parent = expression.node.parent
            return self._keys_read(expression.at(parent), name == "$index") if parent else []
        return self._arguments(expression, name) if expression.form is Form.CALL else []

    def _step(self, operand: Operand, name: str) -> list[Operand]:
        found: list[Operand] = []
        for value in self.evaluator.values(operand):
            if name == "$result":
                found += self.evaluator.calls.returned(value, None) if isinstance(value, Lambda | Definition) else ()
            elif isinstance(value, Library | Instance) and value.maker:
                found += self._arguments(value.maker, name)
            elif isinstance(value, Entries) and name in value.entries:
                found.append(value.entries[name])
            elif isinstance(value, Entries):
                found += [one for one in value.rest if isinstance(one, Parameter)]
            elif isinstance(value, Items) and _POSITIONS.fullmatch(name):
                found += _at_positions(list(value.items), name)
            elif isinstance(value, Parameter):
                found.append(value)
        return found

    def _arguments(self, call: Expression, name: str) -> list[Operand]:
        positional, keywords = call.arguments()
        if _POSITIONS.fullmatch(name):
            return _at_positions([*positional], name)
        if name in keywords:
            return [] if keywords[name].form is Form.NOTHING else [keywords[name]]
        spread = self.evaluator.each(one for one in positional if one.form is Form.SPREAD)
        return [one.entries[name] for one in spread if isinstance(one, Entries) and name in one.entries]

    def _keys_read(self, around: Expression, by_index: bool) -> list[Operand]:
        """`X` of `env["X"]`, or else of `env.X` and `const { X } = env`."""
        if by_index:
            is_read = around.form is Form.INDEX and around.part("receiver") == self.expression
            return [*filter(None, [around.part("key")])] if is_read else []
        if around.form is Form.MEMBER and (name := around.part("name")):
            is_called = around.source.syntax.expression_named_by(name.node) != around.node
            return [] if is_called else [Text(text_of(name.node))]
        target = around.part("target") if around.form is Form.DECLARATION else None
        parts = target.operands() if target and target.form is Form.MAPPING else []
        keys = [part.part("key") or part.part("target") or part for part in parts if part.form is not Form.SPREAD]
        return [Text(text_of(key.node)) for key in keys]


def _at_positions(operands: list[Operand], selector: str) -> list[Operand]:
    match = _POSITIONS.fullmatch(selector)
    assert match
    first = int(match[1])
    if match[2] is None:
        return operands[first : first + 1 or None]
    return operands[first : int(match[2]) if match[2] else None]
