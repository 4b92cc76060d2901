"""Applies the frameworks' rules to one file, and gives the ends that they find."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from tree_sitter import Node

from synapses.frameworks.catalog import WHOLE_FILE
from synapses.frameworks.ends import End, packed
from synapses.frameworks.engine import event_actions, message_actions, request_actions, route_actions
from synapses.frameworks.engine.code import Code
from synapses.frameworks.engine.evaluator import Evaluator
from synapses.frameworks.engine.rulebook import Rulebook, own_function
from synapses.frameworks.engine.source import Source
from synapses.frameworks.engine.syntax import Form
from synapses.frameworks.engine.uses import Action, Use
from synapses.frameworks.engine.values import Expression, Library
from synapses.graph.graph import Graph
from synapses.languages.catalog import language_named
from synapses.model.faults import FaultRow, fault_row
from synapses.model.graph import SourceFile
from synapses.model.wiring import Scan
from synapses.resolve.resolver import Resolver

ACTIONS: dict[str, Action] = {
    "route": route_actions.route,
    "router": route_actions.router,
    "mount": route_actions.mount,
    "middleware": route_actions.middleware,
    "request": request_actions.request,
    "named_url": request_actions.named_url,
    "declares": event_actions.declares,
    "handles": event_actions.handles,
    "sends": event_actions.sends,
    "sends_message": message_actions.sends_message,
    "setting": event_actions.setting,
    "link": event_actions.link,
}
_MAX_WRAPPERS = 4
_MAX_CALLERS = 5_000
_KEY = re.compile(rb"""\w+\(\s*(?:\)|["'][\w-]+["']\s*[,)]|(?!url|path)\w+\s*=)""")


class Scanner:
    """Serves one state of the code."""

    def __init__(
        self, graph: Graph, resolver: Resolver, in_use: tuple[str, ...], read: Callable[[SourceFile], str | None]
    ) -> None:
        self._in_use = in_use
        self._changed: set[int] = set()
        self._code = Code(graph, resolver, lambda file: self._noting_changes(file, read(file)))

    def scan(self, path: str, marked: Sequence[str]) -> Scan:
        """`marked` are the frameworks that the file itself is marked with."""
        ends: list[End] = []
        faults: list[FaultRow] = []
        if source := self._code.source(path):
            family = language_named(source.file.language).family
            evaluator = Evaluator(self._code, _rulebook(family, self._in_use), source)
            for name in self._names_with_rules(source, evaluator.rulebook, marked):
                try:
                    for use in self._uses(evaluator, source, name, marked):
                        ends += _run(use, _MAX_WRAPPERS, iter(range(_MAX_CALLERS)))
                except (RecursionError, LookupError, TypeError, ValueError, AttributeError, AssertionError) as error:
                    # As in the resolver, code that would not compile costs one site only.
                    faults.append(fault_row(error, name.start_point[0] + 1 if name else 1))
        return Scan(packed(ends), self._code.finish_file(), tuple(self._changed), faults)

    def _names_with_rules(self, source: Source, rulebook: Rulebook, marked: Sequence[str]) -> list[Node | None]:
        """None stands for the file as a whole. The file is not parsed unless there is something to look at."""
        found: dict[int, Node | None] = {}
        if any(rule.framework in marked for rule in rulebook.rules_on(WHOLE_FILE)):
            found[-1] = None
        for name, line, column in self._code.calls_that_leave(source, rulebook.may_apply_to_call):
            if not _is_lookup(source, name, line, column) and (node := source.name_at(line, column)):
                found[node.start_byte] = node
        for word, following in rulebook.words(tuple(marked)):
            matches = _word_pattern(word, following).finditer(source.bytes) if word in source.text else ()
            for match in matches:
                start, end = match.start(), match.start() + len(word.encode())
                node = (
                    None
                    if source.bytes[start - 1 : start].isalnum()
                    else source.root.named_descendant_for_byte_range(start, end)
                )
                if node and node.byte_range == (start, end):
                    found[start] = node
        return [found[start] for start in sorted(found)]

    def _uses(self, evaluator: Evaluator, source: Source, name: Node | None, marked: Sequence[str]) -> list[Use]:
        if name is None:
            rules = [rule for rule in evaluator.rulebook.rules_on(WHOLE_FILE) if rule.framework in marked]
            return [Use(evaluator, rule, None, Library(WHOLE_FILE)) for rule in rules]
        if source.syntax.form(name) is not Form.NAME:
            return []
        expression = Expression(source, source.syntax.expression_named_by(name), {})
        return [use for use in evaluator.calls.uses(expression, marked) if use.rule.action]

    def _noting_changes(self, file: SourceFile, text: str | None) -> str | None:
        if text is None:
            self._changed.add(file.id)
        return text


def _is_lookup(source: Source, name: str, line: int, column: int) -> bool:
    """Most calls of `get` read a dictionary or a table, and telling so from the text spares a parse."""
    return source.syntax.methods.get(name) == "get" and bool(_KEY.match(source.lines[line - 1], column))


def _run(use: Use, wrappers: int, allowance: Iterator[int]) -> Iterator[End]:
    """What the callers of a wrapper find takes the place of what the wrapper finds by itself."""
    action: Action = ACTIONS.get(use.rule.action) or own_function(use.rule, use.rule.action)
    own = list(action(use))
    of_callers: list[End] = []
    for parameter in use.wanted if wrappers else ():
        callers = zip(allowance, use.for_callers(parameter), strict=False)
        if of_callers := [end for _, caller in callers for end in _run(caller, wrappers - 1, allowance)]:
            break
    yield from of_callers or own


@cache
def _word_pattern(word: str, following: str) -> re.Pattern[bytes]:
    return re.compile(rf"{re.escape(word)}(?!\w){following}".encode())


@cache
def _rulebook(family: str, in_use: tuple[str, ...]) -> Rulebook:
    return Rulebook(family, in_use)
