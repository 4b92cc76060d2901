"""What a call gives: by a framework's rule, by a standard function of the language, or by the function's own body."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING

from synapses.frameworks.engine.callers import callers_of
from synapses.frameworks.engine.syntax import Form, text_of
from synapses.frameworks.engine.texts import concatenations, formatted, joined_paths
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.engine.values import (
    NOTHING,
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
)
from synapses.model.graph import CALLABLE_KINDS, TYPE_KINDS

if TYPE_CHECKING:
    from synapses.frameworks.engine.evaluator import Evaluator

_MAX_NESTED_CALLS = 6
_MAX_PASSES = 3
_MAX_FUNCTION_LINES = 400
_FORMAT_FIELD = re.compile(r"[{:]\w+\}?")


class Calls:
    def __init__(self, evaluator: "Evaluator") -> None:
        self._evaluator = evaluator

    def callees(self, call: Expression) -> list[Value]:
        callee = call.part("callee")
        return self._evaluator.values(callee) if callee else self._evaluator.named(call)

    def uses(self, expression: Expression, marked: Sequence[str] = (), *, any_name: bool = False) -> list[Use]:
        """The rules that apply to a call or a name. `marked` are the frameworks that its file is marked with.

        A name that is not called has only the rules that are found as words, unless `any_name` is set.
        """
        evaluator, rulebook = self._evaluator, self._evaluator.rulebook
        if by_spelling := rulebook.rules_by_spelling(expression.last_name, marked):
            rules = [rule for rule in by_spelling if expression.form is Form.CALL or rule.fields.get("as") == "word"]
            spelt = [Use(evaluator, rule, expression, Library(rule.name)) for rule in rules]
            return spelt + (self.uses(expression) if self._is_of_a_library(expression) else [])
        callees = self.callees(expression) if expression.form is Form.CALL else evaluator.values(expression)
        if not callees and expression.form is Form.CALL and self._may_be_for_a_framework(expression):
            callees = self._callees_by_caller(expression, _MAX_PASSES)
        libraries = {callee.name: callee for callee in reversed(callees) if isinstance(callee, Library)}
        return [
            Use(evaluator, rule, expression, callee)
            for name, callee in sorted(libraries.items())
            for rule in rulebook.rules_on(name)
            if expression.form is Form.CALL or ((rule.is_word or any_name) and not callee.maker)
        ]

    def result(self, call: Expression) -> list[Value]:
        evaluator, syntax = self._evaluator, call.source.syntax
        receiver = call.receiver()
        if receiver and (operation := syntax.methods.get(call.last_name)):
            if operation == "each":
                callbacks = [one for one in evaluator.each(call.arguments()[0][:1]) if isinstance(one, Lambda)]
                if callbacks:
                    return [Items(tuple(self.returned(callbacks[0], None)))]
            subjects = [one for one in evaluator.values(receiver) if not isinstance(one, Instance | Definition)]
            if subjects and (found := self._method(operation, receiver, [*subjects], call)):
                return found
        if syntax.list_types and (callee := call.part("callee")) and callee.node.type in syntax.list_types:
            return [Items(tuple(call.arguments()[0]))]
        if call.last_name in syntax.imports and (specifier := next(iter(call.arguments()[0]), None)):
            modules = evaluator.followed(evaluator.code.meaning_at(call.source, specifier.node) or ())
            return [value for module in modules for value in evaluator.variables.exported(module) or [module]]
        return [value for one in self.callees(call) for value in self._result(one, call)]

    def returned(self, callee: Definition | Lambda, call: Expression | None) -> list[Value]:
        if isinstance(callee, Definition):
            is_long = callee.node.end_line - callee.node.line > _MAX_FUNCTION_LINES
            function, receiver = None if is_long else self._evaluator.code.syntax_of(callee.node), callee.receiver
        else:
            function, receiver = callee.function, None
        if function is None or function.form is not Form.FUNCTION or self._nesting(call) > _MAX_NESTED_CALLS:
            return []
        inside = function.with_frames({**function.frames, function.key: Frame(call, receiver)})
        return self._evaluator.each(map(inside.at, function.source.results(function.node)))

    def passed_to_callback(self, call: Expression) -> list[Value]:
        uses = [use for use in self.uses(call) if "passes" in use.rule.fields]
        return [Library(use.rule.fields["passes"], call, use.callee.receiver) for use in uses]

    def _is_of_a_library(self, call: Expression) -> bool:
        """Whether the resolver leads a method's call to a name that has rules, which a spelling must not hide."""
        evaluator, source = self._evaluator, call.source
        if call.form is not Form.CALL or not evaluator.rulebook.may_apply_to_call(call.last_name):
            return False
        name = source.syntax.last_name(call.node) if call.receiver() else None
        meant = evaluator.code.meaning_at(source, name) if name else None
        return any(evaluator.rulebook.rules_on(one.name) for one in evaluator.libraries(meant or ()))

    def _may_be_for_a_framework(self, call: Expression) -> bool:
        """Asking callers is slow, and most calls of `get` on a parameter only read a dictionary."""
        first = next(iter(call.arguments()[0]), None)
        is_lookup = call.source.syntax.methods.get(call.last_name) == "get"
        return first is not None and (not is_lookup or "/" in text_of(first.node))

    def _callees_by_caller(self, call: Expression, passes: int) -> list[Value]:
        """A parameter with no type is what its first few callers pass."""
        for parameter in self._evaluator.values(call.receiver()) if passes else ():
            if isinstance(parameter, Parameter) and not parameter.type:
                for _, frames in islice(callers_of(self._evaluator, parameter, call), _MAX_PASSES):
                    called = call.with_frames(frames)
                    if found := self.callees(called) or self._callees_by_caller(called, passes - 1):
                        return found
        return []

    def _nesting(self, call: Expression | None) -> int:
        return 1 + max((self._nesting(frame.call) for frame in call.frames.values()), default=0) if call else 0

    def _result(self, callee: Value, call: Expression) -> list[Value]:
        evaluator = self._evaluator
        if isinstance(callee, Library):
            if operation := call.source.syntax.functions.get(callee.name):
                return self._function(operation, call.arguments()[0])
            for rule in evaluator.rulebook.rules_on(callee.name):
                if "gives" in rule.fields and (given := Use(evaluator, rule, call, callee).result()):
                    return given
            return [Library(callee.name, call, callee.receiver)]
        if isinstance(callee, Definition) and callee.node.kind in TYPE_KINDS:
            return [Instance(callee.node, call)]
        if isinstance(callee, Lambda) or (isinstance(callee, Definition) and callee.node.kind in CALLABLE_KINDS):
            return self.returned(callee, call)
        exported = evaluator.variables.exported(callee)
        return [value for one in exported if one != callee for value in self._result(one, call)]

    def _function(self, operation: str, arguments: Sequence[Operand]) -> list[Value]:
        evaluator = self._evaluator
        if operation == "same" or not arguments:
            return evaluator.each(arguments[:1])
        if operation == "merge":
            merged = [value for value in evaluator.each(arguments) if isinstance(value, Entries)]
            return [Entries({name: held for one in merged for name, held in one.entries.items()}, tuple(arguments))]
        if operation == "list":
            return [Items(tuple(arguments))]
        if operation == "join":
            return self._joined(arguments[-1], arguments[0])
        texts = [evaluator.texts(argument) for argument in arguments]
        if operation == "format":
            return [text for template in texts[0] for text in formatted(template, texts[1:], {})]
        return [*joined_paths(texts[::-1] if operation == "url" else texts)]

    def _method(self, operation: str, receiver: Expression, subjects: list[Value], call: Expression) -> list[Value]:
        evaluator, (arguments, keywords) = self._evaluator, call.arguments()
        texts = [subject for subject in subjects if isinstance(subject, Text)]
        if operation == "same":
            return [subject for subject in subjects if not isinstance(subject, Library)]
        if operation == "add" and arguments:
            return evaluator.added(subjects, arguments[0], receiver.last_name)
        if operation == "get" and arguments:
            tables = [subject for subject in subjects if isinstance(subject, Entries)]
            keys = [key.text for key in evaluator.texts(arguments[0]) if key.is_whole] if tables else []
            found = [value for table in tables for key in keys for value in evaluator.member(table, key)]
            return [value for value in found if value != NOTHING]
        if operation in ("upper", "lower"):
            changed = [Text(text.text.upper() if operation == "upper" else text.text.lower()) for text in texts]
            return (
                [*changed]
                if texts and all(text.is_whole for text in texts)
                else self._method("same", receiver, subjects, call)
            )
        if operation == "format":
            named = {name: evaluator.texts(value) for name, value in keywords.items()}
            positional = [evaluator.texts(argument) for argument in arguments]
            return [text for template in texts for text in formatted(template, positional, named)]
        if operation == "replace" and len(arguments) == 2:
            old, new = evaluator.texts(arguments[0])[0], evaluator.texts(arguments[1])[0]
            if old.is_whole and (new.is_whole or _FORMAT_FIELD.fullmatch(old.text)):
                return [Text(text.text.replace(old.text, new.text), text.parameters) for text in texts]
            return [*texts]
        if operation == "join" and arguments:
            return self._joined(arguments[0], receiver) if texts else self._joined(receiver, arguments[0])
        return []

    def _joined(self, listed: Operand, separator: Operand) -> list[Value]:
        evaluator = self._evaluator
        between, items = evaluator.texts(separator), evaluator.items([listed], 1)
        if items == [listed]:
            return []
        return [*concatenations([part for item in items for part in (between, evaluator.texts(item))][1:])]
