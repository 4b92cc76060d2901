"""One state of the code as the check reads it: through the resolver and, where a site looks wrong, as text."""

import sys
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from tree_sitter import Node as Syntax

from synapses.extract.extractor import parse
from synapses.graph.graph import Graph
from synapses.languages.catalog import language_named
from synapses.model.facts import EXTENSION, Interface, Site
from synapses.model.forms import Expr
from synapses.model.graph import LINE_SHIFT, EdgeKind, Node, file_id_of, unpack_place
from synapses.model.limits import MAX_NESTING
from synapses.query.decorators import decorators_of
from synapses.resolve.certainty import Certainty
from synapses.resolve.program import Program
from synapses.resolve.resolver import Resolver
from synapses.resolve.symbols import File, Symbol
from synapses.resolve.values import External, Instance, MaybeValue

_MAX_SUBTYPES = 300
_DERIVING = (EdgeKind.EXTENDS, EdgeKind.IMPLEMENTS, EdgeKind.EMBEDS)


class Use(NamedTuple):
    """A site, with its scope."""

    kind: int
    expr: Expr
    scope: Symbol
    place: int

    @property
    def path(self) -> str:
        return self.scope.file.path


class CodeState:
    """Get it as `graph.derived(CodeState)`. Only `subtypes` needs the graph's edges."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.syntax = cache(self._syntax)
        self.text = cache(self._text)
        self.is_open = cache(self._is_open)
        self.is_open_file = cache(self._is_open_file)
        self._certainties: dict[str, Certainty] = {}

    @cached_property
    def resolver(self) -> Resolver:
        sys.setrecursionlimit(max(sys.getrecursionlimit(), 4 * MAX_NESTING))
        return Resolver(Program(self.graph.reader, self.graph.source_files, self.graph.overlay, {}))

    @cached_property
    def damaged(self) -> set[str]:
        """The files of code in which the parser stumbled."""
        graph = self.graph
        return {path for path in graph.syntax_errors if language_named(graph.files[path].language).tier < 2}

    def finish_file(self) -> None:
        if "resolver" in vars(self):
            self.resolver.finish_file()
            self.resolver.program.memo.finish_file()

    def file(self, path: str) -> File | None:
        return self.resolver.program.file(path) if path in self.graph.files else None

    def interface(self, file_id: int) -> Interface | None:
        if overlaid := self.graph.overlay.files.get(file_id):
            return overlaid.interface
        return self.graph.reader.interface(file_id) if file_id in self.graph.source_files else None

    def sites(self, path: str) -> list[Site]:
        file_id = self.graph.files[path].id
        overlaid = self.graph.overlay.files.get(file_id)
        return overlaid.sites if overlaid else self.graph.reader.sites(file_id)

    def uses_in(self, path: str) -> list[Use]:
        file = self.file(path)
        assert file
        return [Use(kind, expr, file.symbols[owner], place) for kind, expr, owner, place in self.sites(path)]

    def certainty(self, file: File) -> Certainty:
        language = file.dialect.language
        if language.name not in self._certainties:
            module = language.load("certainty")
            self._certainties[language.name] = (module.Certainty if module else Certainty)(self.resolver)
        return self._certainties[language.name]

    def meaning(self, expr: Expr, scope: Symbol, role: int) -> MaybeValue:
        return self.resolver.meaning(expr, scope, role)

    def counterpart(self, symbol: Symbol) -> Symbol | None:
        """This state's version of another state's definition."""
        file = self.file(symbol.file.path)
        found = file.symbols.get(symbol.id) if file else None
        return found if found and found.name == symbol.name else None

    def nearest_counterpart(self, scope: Symbol) -> Symbol | None:
        return next(filter(None, map(self.counterpart, enclosing(scope))), None)

    def node(self, symbol: Symbol) -> Node | None:
        """Of an overload's signature, the node that stands for it."""
        namesakes = symbol.parent.members.get(symbol.name, ()) if symbol.parent else ()
        ids = (
            [one.file.first_node_id + one.id for one in (symbol, *namesakes)]
            if symbol.file.has_nodes and symbol.id >= 0
            else []
        )
        return next((node for node_id in ids if (node := self.graph.nodes([node_id]).get(node_id))), None)

    def symbol(self, node_id: int) -> Symbol | None:
        file = self.resolver.program.load(file_id_of(node_id))
        return file.symbols.get(node_id - file.first_node_id)

    def name_of(self, symbol: Symbol) -> str:
        node = self.node(symbol)
        return node.qualified_name if node else symbol.name

    def signature(self, symbol: Symbol) -> str:
        node = self.node(symbol)
        return node.signature if node else ""

    def text_of(self, symbol: Symbol) -> str:
        node = self.node(symbol)
        return "\n".join(self.graph.lines(node.file)[node.start_line - 1 : node.end_line]) if node else ""

    def head_of(self, symbol: Symbol) -> str:
        """A definition's decorators, and what stands before its name on its line."""
        if (node := self.node(symbol)) is None:
            return ""
        before_name = self.graph.lines(node.file)[node.line - 1].encode()[: node.column].decode(errors="ignore")
        return " ".join([*decorators_of(self.graph, node), before_name])

    def code_at(self, use: Use) -> str:
        line = use.place >> LINE_SHIFT
        return "".join(self.graph.lines(use.path)[line - 1 : line]).strip()

    def written(self, use: Use) -> str:
        line, column, length, _ = unpack_place(use.place)
        text = "".join(self.graph.lines(use.path)[line - 1 : line])
        return text.encode()[column : column + length].decode(errors="ignore")

    def syntax_at(self, use: Use) -> Syntax | None:
        line, column, length, _ = unpack_place(use.place)
        return self.syntax(use.path).descendant_for_point_range((line - 1, column), (line - 1, column + length))

    def is_transformed(self, symbol: Symbol) -> bool:
        """Whether a decorator may have made something else of the definition."""
        node, harmless = self.node(symbol), self.certainty(symbol.file).harmless_decorators
        if node is None or not harmless.pattern:
            return False
        return not all(map(harmless.search, decorators_of(self.graph, node)))

    def has_unseen_members(self, type_symbol: Symbol) -> bool:
        return any(self.is_unseen(ancestor, type_symbol) for ancestor in self.resolver.types.ancestry(type_symbol))

    def is_unseen(self, ancestor: MaybeValue, descendant: Symbol) -> bool:
        """Whether the ancestor may give its descendant members that no definition shows."""
        if not isinstance(ancestor, Instance):
            name = ancestor.name.rpartition(".")[2] if isinstance(ancestor, External) else ""
            return name not in self.certainty(descendant.file).empty_bases
        symbol = ancestor.symbol
        if symbol.file.is_library:
            return symbol.name not in (symbol.file.dialect.root_type, *self.certainty(descendant.file).empty_bases)
        return self.is_open(symbol)

    def subtypes(self, type_symbol: Symbol, *, however_many: bool = False) -> list[Symbol] | None:
        """None if there are too many to look at for one site."""
        found = [type_symbol.file.first_node_id + type_symbol.id]
        for node_id in found:
            sources = {edge.source for edge in self.graph.incoming(node_id) if edge.kind in _DERIVING}
            found += sorted(sources.difference(found))
            if len(found) > _MAX_SUBTYPES and not however_many:
                return None
        return list(filter(None, map(self.symbol, found[1:])))

    def _text(self, path: str) -> str:
        return "\n".join(self.graph.lines(path)) if path in self.graph.files else ""

    def _is_open_file(self, path: str) -> bool:
        file = self.file(path)
        return file is None or bool(self.certainty(file).opens_file.search(self.text(path)))

    def _is_open(self, symbol: Symbol) -> bool:
        certainty = self.certainty(symbol.file)
        return certainty.is_open(symbol) or any(
            self.is_transformed(part) or certainty.opens_type.search(self.text_of(part))
            for part in self.resolver.types.parts(symbol)
            if part.kind != EXTENSION
        )

    def _syntax(self, path: str) -> Syntax:
        return parse(path, self.graph.files[path].language, self.text(path))


def enclosing(scope: Symbol | None) -> Iterator[Symbol]:
    """The scope, and those around it."""
    while scope:
        yield scope
        scope = scope.parent
