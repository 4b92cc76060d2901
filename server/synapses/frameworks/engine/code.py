"""The engine's only window on the project. Whatever is read through it is recorded, as the resolver's look-ups are."""

from array import array
from collections.abc import Callable
from functools import lru_cache

from tree_sitter import Node as SyntaxNode

from synapses.frameworks.engine.source import Source
from synapses.frameworks.engine.syntax import Form, syntax_of
from synapses.frameworks.engine.values import Definition, Expression, Instance, Library, Value
from synapses.graph.graph import Graph
from synapses.model import facts, forms
from synapses.model.edge_kinds import EdgeKind
from synapses.model.facts import UNLISTED, Site, lookup_key
from synapses.model.graph import (
    COLUMN_SHIFT,
    LINE_SHIFT,
    LOCAL_ID_MASK,
    WRITE,
    Edge,
    Node,
    SourceFile,
    file_id_of,
    unpack_place,
)
from synapses.model.wiring import text_key, users_key
from synapses.resolve import values as resolved
from synapses.resolve.resolver import Resolver
from synapses.resolve.symbols import ANY_ROLE, CALLEE, TYPE, VALUE, Symbol
from synapses.store.graph_reader import id_range

_CACHED_FILES = 200
_COLUMN_BITS = LINE_SHIFT - COLUMN_SHIFT
_CALLS, _RECEIVES = int(EdgeKind.CALLS), int(EdgeKind.RECEIVES)


class Code:
    def __init__(self, graph: Graph, resolver: Resolver, read: Callable[[SourceFile], str | None]) -> None:
        """`read` gives a file's text as it was indexed, or None if that is no longer to be had."""
        self.graph = graph
        self._resolver = resolver
        self._program = resolver.program
        self._read = read
        self._source = lru_cache(_CACHED_FILES)(self._load_source)
        self._sites = lru_cache(_CACHED_FILES)(self._load_sites)
        self._definitions = lru_cache(_CACHED_FILES)(self._load_definitions)

    def finish_file(self) -> bytes:
        """The keys of all that was read since the last call."""
        self._resolver.finish_file()
        return array("I", sorted(self._program.memo.finish_file())).tobytes()

    def source(self, path: str) -> Source | None:
        self._program.memo.reads.add(text_key(path))
        return self._source(path)

    def file(self, path: str) -> Node | None:
        self._program.memo.reads.add(lookup_key(path, facts.EXISTS))
        return self.graph.file_node(path) if path in self.graph.files else None

    def nearest(self, path: str, name: str) -> Node | None:
        """The file of that name beside the path, or in the closest folder above it."""
        file = self._program.nearest(path.rpartition("/")[0], name)
        return self.file(file.path) if file else None

    def dotted(self, source: Source, name: str) -> Node | None:
        """The module or the definition that a name such as `shop.tasks.train` means, in Python's manner."""
        parts = name.split(".")
        for length in range(len(parts), 0, -1) if all(part.isidentifier() for part in parts) else ():
            found = self.module(source, ".".join(parts[:length]))
            for part in parts[length:]:
                found = [
                    one for owner in found if isinstance(owner, Definition) for one in self.member(owner.node, part)
                ]
            if found and isinstance(found[0], Definition):
                return found[0].node
        return None

    def published(self, key: str) -> list[Node]:
        return list(filter(None, map(self._node, self._program.published(key))))

    def meaning_at(self, source: Source, name: SyntaxNode) -> list[Value] | None:
        """What the resolver takes a name for. None where it has no site, as for a local variable."""
        site = self._site_at(source, name)
        if site is None:
            return None
        kind, expr, _, place = site
        scope = self._scope(source, site)
        if kind == _CALLS and expr and (expr[0] == forms.CALL or expr[0] == forms.NEW):
            role = CALLEE if expr[0] == forms.CALL else scope.file.dialect.new_role
            find = scope.file.dialect.find_callee
            called = self._values(
                find(expr, scope) if find else self._resolver.meaning(expr[forms.CALLED], scope, role)
            )
            # Where `new` takes a type rather than a value, only its result says which.
            made = self._values(self._resolver.evaluate(expr, scope)) if not called and expr[0] == forms.NEW else []
            return called or [Definition(one.of) if isinstance(one, Instance) else one for one in made]
        expr = expr[1] if expr and expr[0] == forms.FROM_IMPORT else expr
        return self._values(self._resolver.meaning(expr, scope, TYPE if place & facts.AS_TYPE else ANY_ROLE))

    def receiver_at(self, source: Source, name: SyntaxNode) -> list[Value]:
        """What the resolver knows of the value whose member this name is."""
        site = self._site_at(source, name)
        expr = site[1] if site else None
        expr = expr[forms.CALLED] if expr and expr[0] == forms.CALL else expr
        if site is None or not expr or expr[0] != forms.MEMBER:
            return []
        scope = self._scope(source, site)
        return self._values(self._resolver.meaning(expr[forms.RECEIVER], scope)) or self._values(
            self._resolver.evaluate(expr[forms.RECEIVER], scope)
        )

    def type_of(self, variable: Node) -> list[Value]:
        """What the resolver knows of a variable's value."""
        return self._values(self._resolver.value_of(resolved.Named([self._symbol(variable)])))

    def is_property(self, method: Node) -> bool:
        return bool(self._symbol(method).flags & facts.PROPERTY)

    def lookup(self, source: Source, at: SyntaxNode, name: str) -> list[Value]:
        """What a name would mean if it were written there."""
        return self._values(self._resolver.names.lookup(self._symbol(self.owner(source, at)), name, ANY_ROLE))

    def module(self, source: Source, specifier: str) -> list[Value]:
        """What importing it in that file would give."""
        root = self._program.load(source.file.id).root
        return self._values(root.file.dialect.find_module(specifier, root))

    def member(self, owner: Node, name: str) -> list[Value]:
        """Of a module, or of a type and its ancestors."""
        symbol, resolver = self._symbol(owner), self._resolver
        is_module = owner.kind in ("file", "module")
        value = resolved.Module(symbol) if is_module else resolver.value_of(resolved.Named([symbol]))
        return self._values(resolver.members.of(value, name, VALUE | CALLEE, symbol))

    def lineage(self, owner: Node) -> list[Node | str]:
        """A type and its ancestors, nearest first. Those of libraries are dotted names."""
        found: list[Node | str | None] = []
        for ancestor in self._resolver.types.ancestry(self._symbol(owner)):
            if isinstance(ancestor, resolved.External):
                found.append(ancestor.name)
            elif isinstance(ancestor, resolved.Instance):
                found.append(self._node(ancestor.symbol) or _library_name(ancestor.symbol))
        return list(filter(None, found))

    def callers(self, function: Node) -> list[Expression]:
        """The calls that are proven to reach it."""
        found = []
        for edge in self._users(function, (EdgeKind.CALLS,)):
            source = self.source(self.graph.path_of(edge.source))
            if source and (name := source.name_at(edge.line, edge.column)):
                call = Expression(source, source.syntax.expression_named_by(name), {})
                found += [call] if call.form is Form.CALL and call not in found else []
        return found

    def overridden(self, method: Node) -> list[Node]:
        """The methods that it directly overrides or implements."""
        self._program.memo.reads.add(text_key(method.file))
        edges = self.graph.outgoing(method.id) if method.kind == "method" else ()
        return [self.graph.node(edge.target) for edge in edges if edge.kind == EdgeKind.OVERRIDES]

    def assigned_to(self, field: Node) -> list[Expression]:
        """What assignments and literals outside tests put in it."""
        found: list[Expression] = []
        for edge in self._users(field, (EdgeKind.REFERENCES,)):
            counts = edge.flags & WRITE and not self.graph.node(edge.source).is_test
            source = self.source(self.graph.path_of(edge.source)) if counts else None
            name = source.name_at(edge.line, edge.column) if source else None
            setting = next(source.syntax.around(name, Form.ASSIGNMENT, Form.KEYWORD), None) if source and name else None
            if source and setting:
                statement = Expression(source, setting, {})
                target = statement.part("target") or statement.part("name")
                if target and source.syntax.last_name(target.node) == name:
                    found += filter(None, [statement.part("value")])
        return found

    def subtypes(self, owner: Node) -> list[Node]:
        """The types that derive directly from it."""
        edges = self._users(owner, (EdgeKind.EXTENDS, EdgeKind.IMPLEMENTS))
        return [self.graph.node(edge.source) for edge in edges]

    def calls_that_leave(self, source: Source, is_wanted: Callable[[str], bool]) -> list[tuple[str, int, int]]:
        """The name, line and column of each call that has no target in the project, and a name that is wanted."""
        resolution = self.graph.overlay.resolutions.get(source.file.id)
        rows = resolution.loose_ends if resolution else self.graph.reader.loose_ends_from(*id_range(source.file.id))
        calls = [(name, place) for _, place, kind, _, name, _ in rows if kind == _CALLS and is_wanted(name)]
        return [(name, *unpack_place(place)[:2]) for name, place in calls]

    def edges_inside(self, expression: Expression) -> list[Edge]:
        """The resolver's edges whose sites are in it."""
        first, last = (tuple(point) for point in (expression.node.start_point, expression.node.end_point))
        edges = self.graph.edges_in(expression.source.path)
        return [edge for edge in edges if first <= (edge.line - 1, edge.column) < last]

    def children(self, owner: Node) -> list[Node]:
        """The definitions directly inside it."""
        self._program.memo.reads.add(text_key(owner.file))
        return self.graph.children(owner)

    def definition_of(self, expression: Expression) -> Node | None:
        """The node of a function, class or declaration in the tree, if the graph has one."""
        name = expression.source.syntax.name_of_definition(expression.node)
        return name and self._definitions(expression.source.path).get(_position_of(name))

    def syntax_of(self, definition: Node) -> Expression | None:
        """The function, class or declaration in the tree that a node stands for."""
        source = self.source(definition.file)
        name = source.name_at(definition.line, definition.column) if source else None
        if source is None or name is None:
            return None
        forms = (Form.FUNCTION, Form.CLASS, Form.DECLARATION, Form.ASSIGNMENT, Form.PAIR, Form.EXPORT)
        node = name if source.syntax.form(name) in forms else next(source.syntax.around(name, *forms), None)
        found = node and Expression(source, node, {})
        value = found.part("value") if found and found.form not in (Form.FUNCTION, Form.CLASS) else None
        return value if value and value.form in (Form.FUNCTION, Form.CLASS) else found

    def owner(self, source: Source, at: SyntaxNode) -> Node:
        """The definition that an edge from this place starts at."""
        site = self._site_at(source, at)
        if site is None:
            return self.graph.node_at(source.path, at.start_point[0] + 1)
        scope = self._scope(source, site)
        while scope.flags & UNLISTED and scope.parent:
            scope = scope.parent
        return self.graph.node(scope.file.first_node_id + scope.id)

    def _users(self, target: Node, kinds: tuple[EdgeKind, ...]) -> list[Edge]:
        edges = [edge for edge in self.graph.incoming(target.id) if edge.kind in kinds and not edge.possible]
        self._program.memo.reads.add(users_key(target.id))
        self._program.memo.reads.update(text_key(self.graph.path_of(edge.source)) for edge in edges)
        return edges

    def _site_at(self, source: Source, name: SyntaxNode) -> Site | None:
        return self._sites(source.file.id).get(_position_of(name))

    def _scope(self, source: Source, site: Site) -> Symbol:
        return self._program.load(source.file.id).symbols[site[2]]

    def _symbol(self, node: Node) -> Symbol:
        return self._program.touch(self._program.load(file_id_of(node.id)).symbols[node.id & LOCAL_ID_MASK])

    def _node(self, symbol: Symbol) -> Node | None:
        if symbol.flags & UNLISTED or not symbol.file.has_nodes:
            return None
        return self.graph.node(symbol.file.first_node_id + self._program.touch(symbol).id)

    def _values(self, meaning: resolved.MaybeValue) -> list[Value]:
        found: list[Value] = []
        for one in resolved.alternatives(meaning):
            one = one.bound if isinstance(one, resolved.Variable) else one
            if isinstance(one, resolved.Foreign):
                # A name that a wildcard import may have brought has one spelling for each.
                found += [Library(name) for name in (one.name, *one.others) if name.endswith(one.name.split(".")[-1])]
            elif isinstance(one, resolved.ForeignMember | resolved.External):
                found.append(Library(one.name))
            elif isinstance(one, resolved.Named | resolved.Module | resolved.Instance):
                symbols = one.symbols if isinstance(one, resolved.Named) else [one.symbol]
                if node := next(filter(None, map(self._node, symbols)), None):
                    found.append(Instance(node) if isinstance(one, resolved.Instance) else Definition(node))
                elif symbols[0].file.is_library:
                    found.append(Library(_library_name(symbols[0])))
        return found

    def _load_source(self, path: str) -> Source | None:
        file = self.graph.files.get(path)
        text = self._read(file) if file else None
        return Source(file, text, syntax_of(file.language)) if file and text is not None else None

    def _load_sites(self, file_id: int) -> dict[int, Site]:
        overlaid = self.graph.overlay.files.get(file_id)
        sites = overlaid.sites if overlaid else self.graph.reader.sites(file_id)
        # A loop's call of `__iter__` stands at a name, but does not say what that name means.
        written = (site for site in sites if not site[3] & facts.UNWRITTEN)
        return {site[3] >> COLUMN_SHIFT: site for site in written if site[1] and site[0] != _RECEIVES}

    def _load_definitions(self, path: str) -> dict[int, Node]:
        return {node.line << _COLUMN_BITS | node.column: node for node in self.graph.nodes_in(path)[1:]}


def _position_of(name: SyntaxNode) -> int:
    """The line and the column, as a place holds them."""
    row, column = name.start_point
    return (row + 1) << _COLUMN_BITS | column


def _library_name(symbol: Symbol) -> str:
    return f"{_library_name(symbol.parent)}.{symbol.name}" if symbol.parent and symbol.parent.id else symbol.name
