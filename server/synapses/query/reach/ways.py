"""The ways in which control can come to a definition, each with the doubt that it does."""

import re
from collections.abc import Iterator
from itertools import islice
from posixpath import basename, dirname
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.graph.possible import possible_callers
from synapses.model.graph import (
    CALLABLE_KINDS,
    CONSTRUCTOR,
    ERROR_PATH,
    OUTLINE_KINDS,
    STATIC,
    TYPE_KINDS,
    TYPE_ONLY,
    WIRED_KINDS,
    WRITE,
    Edge,
    EdgeKind,
    Node,
)
from synapses.model.paths import shared_folders
from synapses.query.dependants import uses_of
from synapses.query.library_bases import library_bases
from synapses.query.members import with_bases, with_members
from synapses.query.reach import instances
from synapses.query.reach.site_text import branches_around, is_required
from synapses.query.reach.suite import is_set_up, is_test_case, tests_in
from synapses.query.reach.written_names import WrittenNames
from synapses.query.unseen_callers import active_decorators, is_called_by_convention, is_special

# The doubt that each kind of step adds. A plain call has none.
_READ = 1
_AMONG_MANY = 2
_BY_CONVENTION = 2
_BY_NAME = 1
_ON_AN_ERROR = 2
_IMPORT = 2
_MOST_FOR_BRANCHES = 2
# Django, Rails and the like run the file `commands/NAME` when they are given NAME.
_RUN_BY_NAME = re.compile(r"(?:^|/)commands/(\w+)\.\w+$")
_PURPOSE_OF_A_TYPE = re.compile(
    r"__(post_init|attrs_post_init|a?enter|a?exit|a?iter|a?next|await|call|get|set|set_name|init_subclass|getitem)__"
    r"|__invoke|\[Symbol\..*|next|each|Dispose(Async)?|GetEnumerator|ServeHTTP|~.*|operator ?\(\)"
)
# In a string, on a value of unknown type, or as the value of another member: `visit_Block = _visit_all`.
_BEFORE_A_MEMBER = r"(?:[\"'.]|= )"
_ASKS_FOR_A_FIXTURE = r"(?:usefixtures|getfixturevalue)\(.*[\"']"
# Standard libraries call these through an interface that the type need not name.
_CALLED_ON_ANY_OBJECT = re.compile(
    r"(?i:read|write|close|seek|flush)\w{0,5}|Len|Less|Swap|Push|Pop|Scan|Value|Format|RoundTrip|(Unm|M)arshal\w+"
)
_AROUND_REQUESTS = re.compile(r"middleware|context_processors", re.IGNORECASE)
_MIGRATION = re.compile(r"/migrations/\d{4}_\w+\.py$")
_HAS_A_DATABASE = re.compile(r"(?<!Simple)(?<!unittest\.)TestCase$")


class Way(NamedTuple):
    """Ends are points: a node's id for "it runs", and that id's negative for "an object of it is made".

    For a member, that is an object of any type that has the member.
    """

    source: int
    doubt: int
    condition: int = 0
    """A second point, which the same test must reach too."""
    is_guess: bool = False


class Ways:
    """Get it with `graph.derived(Ways)`."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._ways: dict[int, list[Way]] = {}
        self._sites_making: dict[int, list[Edge]] = {}
        self._made_unseen: dict[int, bool] = {}
        self._written = WrittenNames(graph)
        self._manual_edges = graph.manual_edges

    def refresh(self) -> None:
        """Manual links change while the code does not."""
        if self._manual_edges != self._graph.manual_edges:
            self._ways, self._sites_making, self._made_unseen = {}, {}, {}
            self._written = WrittenNames(self._graph)
            self._manual_edges = self._graph.manual_edges

    def into(self, point: int) -> list[Way]:
        if point not in self._ways:
            node = self._graph.node(abs(point))
            self._ways[point] = list(dict.fromkeys(self._to_run(node) if point > 0 else self._to_make(node)))
            if self._ways[point]:
                self._graph.nodes(abs(way.source) for way in self._ways[point])
        return self._ways[point]

    def importing(self, file: Node) -> list[Way]:
        """For a change to a file's top level, which runs for every test of the files that import it."""
        edges = self._graph.incoming(file.id)
        users = self._graph.nodes(edge.source for edge in edges if edge.kind == EdgeKind.IMPORTS).values()
        return [Way(user.id, _IMPORT) for user in users if user.is_test]

    def _to_run(self, node: Node) -> Iterator[Way]:
        graph = self._graph
        if is_test_case(graph, node):
            # A subtest can be run without the others, so it does not lead to the test around it.
            yield from (self._way(edge) for edge in graph.incoming(node.id) if edge.kind.is_use and not edge.is_import)
        elif node.kind in WIRED_KINDS:
            edges = [edge for edge in graph.incoming(node.id) if edge.kind.is_use]
            users = graph.nodes(edge.source for edge in edges)
            # What else sends a request is another program, or a page that nobody clicks on.
            yield from (self._way(edge) for edge in edges if node.kind != "route" or users[edge.source].is_test)
            if node.is_test:
                yield Way(graph.node_at(node.file, node.line).id, _READ)
        elif not node.parent or node.kind in OUTLINE_KINDS or node.kind == "module":
            yield from (self._way(edge) for edge in graph.incoming(node.id) if edge.kind.runs_target)
            if node.is_test:
                yield from (Way(test.id, 0) for test in with_members(graph, node) if is_test_case(graph, test))
            elif node.kind in OUTLINE_KINDS:
                yield Way(node.parent, 0)
        elif node.kind in TYPE_KINDS:
            yield from map(self._way, self._uses(node))
            yield Way(-node.id, 0)
        elif owner := instances.owner_of(graph, node):
            yield from self._to_run_member(node, owner)
        else:
            yield from self._to_run_function(node)

    def _to_run_function(self, node: Node) -> Iterator[Way]:
        graph, uses = self._graph, self._uses(node)
        yield from map(self._way, uses + possible_callers(graph, node))
        if graph.node(node.parent).kind in CALLABLE_KINDS:
            yield Way(node.parent, 0)
        elif node.kind == "method":
            # Of an object that is written in place, which has no type to be made.
            yield Way(node.parent, _BY_CONVENTION, is_guess=True)
        elif node.is_test:
            if is_set_up(graph, node):
                yield from (Way(graph.file_node(path).id, 0) for path in self._files_set_up_by(node))
            elif active_decorators(graph, node):
                yield from (Way(user, 0) for user in self._naming(node.name, _ASKS_FOR_A_FIXTURE, node))
        elif _MIGRATION.search(node.file):
            yield from (Way(test, 0, is_guess=True) for test in self._one_file_of_database_tests())
        elif node.kind in CALLABLE_KINDS and not any(edge.kind.runs_target for edge in uses):
            yield from self._to_run_unseen(node)

    def _to_run_member(self, node: Node, owner: Node) -> Iterator[Way]:
        graph, uses, made = self._graph, self._uses(node), -node.id
        if node.kind not in CALLABLE_KINDS and node.kind != "property":
            yield from (self._way(edge) for edge in uses)
            if all(edge.flags & WRITE for edge in uses) or library_bases(graph, owner):
                yield Way(made, _BY_CONVENTION, is_guess=True)
            return
        guesses = possible_callers(graph, node)
        is_overridden = any(edge.kind == EdgeKind.OVERRIDES for edge in graph.incoming(node.id))
        is_read = node.kind == "property"
        is_bound_late = is_overridden or guesses or is_read or any(edge.target != node.id for edge in uses)
        condition = made if is_bound_late and self._is_seen_made(node, owner) else 0
        unless_made = 0 if condition else _AMONG_MANY
        for edge in uses:
            if edge.target != node.id:
                way = self._way(edge)
                yield way._replace(doubt=way.doubt + unless_made, condition=condition)
            elif is_overridden and graph.node(edge.source).name != node.name:
                yield self._way(edge)._replace(condition=condition)
            else:
                yield self._way(edge)
        yield from (self._way(edge)._replace(condition=condition) for edge in guesses)
        # Many types have `__invoke`, so such a name alone says nothing of which is meant.
        may_be_named = (is_read or not (uses or guesses)) and (condition or not is_special(node))
        naming = self._naming(node.name, _BEFORE_A_MEMBER, node) if may_be_named else []
        yield from (Way(user, _BY_NAME, condition, True) for user in naming)
        is_used = bool(uses or ((naming or guesses) and not library_bases(graph, owner)))
        if node.is_test and is_set_up(graph, node):
            yield Way(made, 0)
        elif node.flags & CONSTRUCTOR:
            yield Way(made, 0 if not uses else _BY_CONVENTION, is_guess=bool(uses))
        elif is_special(node):
            yield Way(made, _doubt_of_syntax(node.name), is_guess=True)
        elif is_called_by_convention(graph, node, owner, is_used=is_used or not self._may_be_a_hook(node, owner)):
            yield Way(made, _BY_CONVENTION, is_guess=True)

    def _to_make(self, node: Node) -> Iterator[Way]:
        graph = self._graph
        if node.kind not in TYPE_KINDS:
            owner = instances.owner_of(graph, node)
            yield from (Way(-each.id, 0) for each in (instances.inheritors_of(graph, node, owner) if owner else ()))
            return
        sites = self._making(node)
        yield from map(self._way, sites)
        if (outer := graph.node(node.parent)).kind in CALLABLE_KINDS:
            yield Way(outer.id, 0)
        elif outer.kind in TYPE_KINDS and not sites:
            yield Way(-outer.id, _BY_CONVENTION, is_guess=True)
        if node.is_test:
            # A runner makes an object of a test's class.
            members = (
                one for base in graph.nodes(with_bases(graph, [node])).values() for one in with_members(graph, base)
            )
            yield from (Way(member.id, 0) for member in members if is_test_case(graph, member))
        elif command := _RUN_BY_NAME.search(node.file):
            yield from (Way(user, 0) for user in self._naming(command[1], "[\"']", None))
        elif not sites:
            yield from self._to_run_unseen(node)
        elif not any(site.kind.runs_target for site in sites):
            yield from (
                Way(user, _BY_NAME, is_guess=True) for user in self._naming(node.name, r"[\"'][\w.]+[.:]", node)
            )

    def _to_run_unseen(self, node: Node) -> Iterator[Way]:
        """For what only a library calls or makes."""
        yield from (Way(user, _BY_NAME, is_guess=True) for user in self._naming(node.name, "[\"'`.:]", node))
        if _AROUND_REQUESTS.search(node.key):
            yield from (Way(one.id, 0, is_guess=True) for one in self._graph.wired_nodes if one.kind == "route")
        elif active_decorators(self._graph, node) or library_bases(self._graph, node):
            yield from (Way(file, _BY_CONVENTION, is_guess=True) for file in self._tests_named_after(node.file))

    def _may_be_a_hook(self, method: Node, owner: Node) -> bool:
        """Otherwise a method that nothing names is just untested, however many tests have an object with it."""
        graph = self._graph
        return bool(
            _CALLED_ON_ANY_OBJECT.fullmatch(method.name)
            or library_bases(graph, owner)
            or not self._is_seen_made(method, owner)
            or (method.kind != "property" and active_decorators(graph, method))
        )

    def _uses(self, node: Node) -> list[Edge]:
        edges = uses_of(self._graph, node)
        self._graph.nodes(edge.source for edge in edges)
        edges = [edge for edge in edges if not (edge.is_import or edge.flags & TYPE_ONLY or edge.source == node.id)]
        return [edge for edge in edges if not is_required(self._graph, edge)]

    def _making(self, type_node: Node) -> list[Edge]:
        if type_node.id not in self._sites_making:
            self._sites_making[type_node.id] = instances.sites_making(self._graph, type_node)
        return self._sites_making[type_node.id]

    def _is_seen_made(self, member: Node, owner: Node) -> bool:
        """Whether the graph shows all that makes an object with the member."""
        if member.flags & (STATIC | CONSTRUCTOR):
            return False
        types = instances.inheritors_of(self._graph, member, owner)
        for each in (each for each in types if not each.is_test):
            if each.id not in self._made_unseen:
                self._made_unseen[each.id] = self._is_made_unseen(each)
            if self._made_unseen[each.id]:
                return False
        return True

    def _is_made_unseen(self, type_node: Node) -> bool:
        sites = self._making(type_node)
        if instances.is_made_unseen(self._graph, type_node, sites):
            return True
        # A base that nothing makes is only there to be inherited, unless product code has its name in a string.
        naming = () if sites else self._naming(type_node.name, r"(?<!: )(?<!-> )(?<!\[)[\"']", type_node)
        return any(not self._graph.node(user).is_test for user in naming)

    def _naming(self, name: str, lead: str, meant: Node | None) -> list[int]:
        """The definitions that write the name after `lead`, on a line where the graph gives it no meaning."""
        return [holder.id for holder in self._written.writers_of(name, lead) if holder != meant]

    def _files_set_up_by(self, function: Node) -> list[str]:
        folder = dirname(function.file)
        if function.file.endswith("conftest.py"):
            paths = [path for path in self._graph.files if not folder or path.startswith(f"{folder}/")]
        elif function.language == "go":
            paths = [path for path in self._graph.files if dirname(path) == folder]
        else:
            return [function.file]
        return [path for path in paths if self._graph.file_node(path).is_test]

    def _way(self, edge: Edge) -> Way:
        is_plain = edge.kind.runs_target or self._graph.node(edge.source).is_test
        doubt = (
            _BY_NAME if edge.possible else 0 if is_plain or self._graph.node(edge.target).kind != "function" else _READ
        )
        doubt += max(
            min(branches_around(self._graph, edge), _MOST_FOR_BRANCHES), _ON_AN_ERROR * bool(edge.flags & ERROR_PATH)
        )
        return Way(edge.source, doubt, 0, edge.possible)

    def _tests_named_after(self, path: str) -> list[int]:
        """The nearest files such as `test_admin.py`, for `admin.py`."""
        stem = re.escape(basename(path).partition(".")[0])
        named = re.compile(rf"(?:^|/)(?:test_{stem}|{stem}[._-]?(?:[Tt]ests?|[Ss]pec))\.\w+$")
        nearness = {other: shared_folders(path, other) for other in self._graph.files if named.search(other)}
        return [self._graph.file_node(other).id for other in nearness if nearness[other] == max(nearness.values())]

    def _one_file_of_database_tests(self) -> list[int]:
        """Django builds its test database by the migrations, so any tests that have a database run them all."""
        graph = self._graph
        tests = (
            test
            for path in graph.files
            if path.endswith(".py") and graph.file_node(path).is_test
            for test in tests_in(graph, path)
        )
        with_database = (
            graph.file_node(test.file).id
            for test in tests
            if any(map(_HAS_A_DATABASE.search, library_bases(graph, graph.node(test.parent))))
        )
        return list(islice(with_database, 1))


def _doubt_of_syntax(name: str) -> int:
    """Whoever has an object with `__enter__` or `__iter__` uses it. Few print or compare the objects that they have."""
    return 0 if _PURPOSE_OF_A_TYPE.fullmatch(name) else 2 * _BY_CONVENTION
