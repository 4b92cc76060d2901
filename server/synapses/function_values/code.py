"""The code as a value moves through it: syntax trees, joined to the graph by the positions of names."""

import json
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Node as Tree

from synapses.extract.walker import operands
from synapses.frameworks.engine.source import Source
from synapses.frameworks.engine.syntax import Form, Syntax, text_of
from synapses.graph.graph import Graph
from synapses.languages.catalog import FOLDER, language_named
from synapses.model.graph import CALLABLE_KINDS, DATA_KINDS, IMPLIED, WIRED, Edge, EdgeKind, LooseEnd, Node

Key = str | int | None
"""Where a container holds a value: under a name, at a position, or anywhere."""
_Position = tuple[int, int]
_FILES_KEPT = 64


class FlowSyntax(Syntax):
    """A language's `values.json`, with the rows of its `function_values.json` laid over it."""

    def __init__(self, folders: tuple[str, ...]) -> None:
        table, own = _table(folders, "values.json"), _table(folders, "function_values.json")
        rows = [(kinds, row) for one in (table, own) for kinds, row in json.loads(one).get("nodes", {}).items()]
        nodes = {kind: row for kinds, row in rows for kind in kinds.split()}
        super().__init__(json.dumps(json.loads(table) | {"nodes": nodes}).encode())
        self.any_method_calls: bool = json.loads(own).get("any_method_calls", False)
        """Whether a function value is an object whose one method can have any name."""
        self.is_known = bool(nodes)


def _table(folders: tuple[str, ...], name: str) -> str:
    files = (Path(FOLDER, folder, name) for folder in folders)
    return next((file.read_text(encoding="utf-8") for file in files if file.exists()), "{}")


@cache
def flow_syntax(language_name: str) -> FlowSyntax:
    language = language_named(language_name)
    return FlowSyntax((language.folder, language.family))


class CodeFile(Source):
    syntax: FlowSyntax

    def __init__(self, graph: Graph, path: str) -> None:
        file = graph.files[path]
        super().__init__(file, "\n".join(graph.lines(path)), flow_syntax(file.language))
        self._graph = graph
        self._edges: dict[int, list[Edge]] = {}
        self.function_of = cache(self._function_of)
        self.definition_of = cache(self._definition_of)
        self.parameters = cache(self._parameters)
        self.scope_of = cache(self._scope_of)
        self.holders = cache(self._holders)
        self._reads: dict[tuple[str, int], list[Tree]] = {}

    @cached_property
    def _definitions(self) -> dict[_Position, Node]:
        return {(node.line - 1, node.column): node for node in self._graph.nodes_in(self.path) if node.parent}

    @cached_property
    def _loose_ends(self) -> dict[_Position, LooseEnd]:
        return {(end.line - 1, end.column): end for end in self._graph.loose_ends_in(self.path)}

    def loose_end(self, name: Tree) -> LooseEnd | None:
        return self._loose_ends.get(_position(name))

    def edges_on_line(self, line: int) -> list[Edge]:
        if line not in self._edges:
            edges = self._graph.edges_on_line(self.path, line)
            self._edges[line] = [edge for edge in edges if not edge.flags & (WIRED | IMPLIED)]
        return self._edges[line]

    def targets(self, name: Tree, *kinds: EdgeKind) -> list[Node]:
        """What the resolver found that the name means."""
        row, column = _position(name)
        ids = (edge.target for edge in self.edges_on_line(row + 1) if edge.column == column and edge.kind in kinds)
        return list(self._graph.nodes(ids).values())

    def _holders(self, name: Tree) -> list[Node]:
        """The fields and variables of the graph that the name defines or means."""
        defined = self._definitions.get(_position(name))
        found = [defined] if defined else self.targets(name, EdgeKind.REFERENCES)
        return [node for node in found if node.kind in DATA_KINDS]

    def expression_at(self, line: int, column: int) -> Tree | None:
        """The name there, with what qualifies it: all of `a.b` for `b`."""
        node = self.name_at(line, column)
        while node and (parent := node.parent):
            is_member = self.syntax.form(parent) is Form.MEMBER and self.syntax.part(parent, "name") == node
            if not is_member and parent.byte_range != node.byte_range:
                break
            if not is_member and self.syntax.form(parent) is not Form.NAME:
                break
            node = parent
        return node

    def call_with_arguments(self, listed: Tree) -> Tree | None:
        """Kotlin has a node between a call and its arguments."""
        for call in listed.parent, listed.parent and listed.parent.parent:
            if call and self.syntax.form(call) is Form.CALL:
                return call if self.syntax.part(call, "arguments") == listed else None
        return None

    def _function_of(self, definition: Node) -> Tree | None:
        node = self.name_at(definition.line, definition.column)
        while node and (form := self.syntax.form(node)) is not Form.FUNCTION:
            if form in (Form.DECLARATION, Form.ASSIGNMENT, Form.PAIR):
                node = self.syntax.part(node, "value")
                break
            node = node.parent
        return node if node and self.definition_of(node) == definition else None

    def _definition_of(self, function: Tree) -> Node | None:
        """None for a function that has no node."""
        if self.syntax.form(function) is not Form.FUNCTION:
            return None
        for name in self.syntax.part(function, "name"), self.syntax.name_of_definition(function):
            last = name and (self.syntax.last_name(declared_name(name)) or name)
            if last and (found := self._definitions.get(_position(last))) and found.kind in CALLABLE_KINDS:
                return found
        return None

    def owner(self, node: Tree) -> Node:
        """The definition that a call here belongs to."""
        named = filter(None, map(self.definition_of, self.syntax.around(node, Form.FUNCTION)))
        return next(named, None) or self._graph.file_node(self.path)

    def _parameters(self, function: Tree) -> list[Tree]:
        declarator = function.child_by_field_name("declarator")
        while declarator and not declarator.child_by_field_name("parameters"):
            declarator = declarator.child_by_field_name("declarator")
        return (
            operands(declarator.child_by_field_name("parameters")) if declarator else self.syntax.parameters(function)
        )

    def _scope_of(self, name: Tree) -> Tree | None:
        """The function whose local variable or parameter this is."""
        word = text_of(name)
        for function in self.syntax.around(name, Form.FUNCTION):
            bindings = self.variable(word, function)
            if bindings or any(text_of(declared_name(one)) == word for one in self.parameters(function)):
                return function
        return None

    def variable_reads(self, word: str, scope: Tree | None) -> list[Tree]:
        """Where a function's variable is named, or with no scope the file's."""
        key = word, scope.id if scope else 0
        if key not in self._reads:
            names = self.occurrences(word, scope or self.root)
            self._reads[key] = [one for one in names if not self._is_label(one) and self.scope_of(one) == scope]
        return self._reads[key]

    def unresolved_members(self, word: str) -> list[Tree]:
        """Each `a.word` of which the resolver does not know what it is."""
        if (word, -1) not in self._reads:
            self._reads[word, -1] = [
                name.parent
                for name in self.occurrences(word, self.root)
                if name.parent
                and self.syntax.form(name.parent) is Form.MEMBER
                and self._is_label(name)
                and not self.targets(name, EdgeKind.REFERENCES, EdgeKind.CALLS)
            ]
        return self._reads[word, -1]

    def key(self, node: Tree | None, is_bare: bool = False) -> Key:
        form, text = self.syntax.form(node), text_of(node)
        if node and form in (Form.SAME, Form.KEYWORD):
            return self.key(self.syntax.part(node, "value"))
        if node and form is Form.STRING:
            return None if any(self.syntax.form(part) is Form.HOLE for part in operands(node)) else text.strip("\"'`")
        if text.isascii() and text.isdigit() and len(text) < 10:
            return int(text)
        return text.lstrip(".") if is_bare else None

    def functions_within(self, node: Tree) -> Iterator[Tree]:
        """The outermost of the functions that are written in an expression."""
        if self.syntax.form(node) is Form.FUNCTION:
            yield node
        else:
            for child in node.named_children:
                yield from self.functions_within(child)

    def _is_label(self, name: Tree) -> bool:
        parent = name.parent
        is_named = self.syntax.form(parent) in (Form.MEMBER, Form.KEYWORD, Form.CALL)
        return bool(parent and is_named and self.syntax.part(parent, "name") == name)


class Spot(NamedTuple):
    file: CodeFile
    node: Tree

    @property
    def line(self) -> int:
        return self.node.start_point[0] + 1


class CodeFiles:
    """Get it as `graph.derived(CodeFiles)`. It keeps the trees that were used last."""

    def __init__(self, graph: Graph) -> None:
        self.open = lru_cache(_FILES_KEPT)(partial(CodeFile, graph))


def declared_name(node: Tree) -> Tree:
    """The `f` of C's `void (*f[])(int)`. Anything else is its own name."""
    while inner := node.child_by_field_name("declarator") or (
        node.named_children[-1] if node.type.endswith("_declarator") and node.named_child_count else None
    ):
        node = inner
    return node


def _position(node: Tree) -> _Position:
    row, column = node.start_point
    return row, column
