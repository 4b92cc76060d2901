"""The dialect of a language that has no code of its own: its `table.json` sets the switches."""

import re
from collections.abc import Sequence
from posixpath import normpath
from typing import TYPE_CHECKING

from synapses.extract.special_forms import CONTAINER_TYPE, EACH, ROOT_NAMESPACE
from synapses.languages.catalog import Language
from synapses.languages.table import file_name_key, table_of
from synapses.model.facts import ALIAS, OPTIONAL, PRIVATE, PROTOTYPE, VARIADIC, WILDCARD
from synapses.model.forms import ARGUMENTS, CALLED, KEYWORDS, LIBRARY, NAME, TAG, Call, Expr
from synapses.model.graph import EXPORTED, STATIC
from synapses.model.paths import shared_folders
from synapses.resolve.dialect import EXACT, LOOSE, SEPARATE_ROLES, Dialect
from synapses.resolve.program import Program
from synapses.resolve.special_forms import evaluates
from synapses.resolve.symbols import ANY_ROLE, VALUE, File, Symbol
from synapses.resolve.values import LIBRARY_RESULT, External, Foreign, MaybeValue, Module, Named, Type

if TYPE_CHECKING:
    from synapses.resolve.resolver import Resolver

_CONTAINER = "[]"
_CLOSURE = "closure"


class TableDialect(Dialect):
    roles = {**SEPARATE_ROLES, "interface": ANY_ROLE}  # noqa: RUF012
    # Namesakes that arguments cannot tell apart then give possible edges, instead of one of them winning.
    has_overloads = True
    least_extension_fit = LOOSE

    def __init__(self, resolver: "Resolver", language: Language) -> None:
        super().__init__(resolver, language)
        self.table = table_of(language)
        self.has_namespaces = self.table.names != "file"
        self.common_methods = frozenset(self.table.common_methods)
        vars(self).update(self.table.dialect)

    def find_module(self, specifier: str, scope: Symbol) -> MaybeValue:
        table, folder = self.table, scope.file.folder
        path = specifier.replace(table.import_separator, "/") if table.import_separator else specifier
        for pattern, replacement in table.import_rewrites.items():
            path = re.sub(pattern, replacement, path)
        path_folder, _, path_name = path.rpartition("/")
        for template in table.import_paths:
            wanted = template.format(
                folder=folder or ".", path=path, path_folder=path_folder or ".", path_name=path_name
            )
            file = (
                file_ending_in(self.program, self.family, normpath(wanted[3:]), folder)
                if wanted.startswith("**/")
                else self.program.file(normpath(wanted))
            )
            if file:
                return Module(file.root)
        return None if specifier.startswith(("./", "../")) else Foreign(specifier)

    def is_importable(self, symbol: Symbol, by_wildcard: bool) -> bool:
        return bool(symbol.flags & EXPORTED) if symbol.kind in (ALIAS, WILDCARD) else not symbol.flags & PRIVATE

    def foreign_member(self, foreign: Foreign, name: str, role: int) -> MaybeValue:
        return None if foreign.name else self.library(name, role)

    def missing_name(self, name: str, role: int, scope: Symbol) -> MaybeValue:
        if self.has_namespaces and (found := self.resolver.names.in_namespace("", name, role, self)):
            return found
        # A plain name that holds a value is a variable which the queries did not see being bound.
        could_be_own = self.table.dynamic or role == VALUE
        is_unknown = could_be_own and name not in self.table.builtins and not name[:1].isupper()
        return self.library(name, role) or (None if is_unknown else Foreign(name))

    def choose_overloads(self, callee: Named, call: Call, scope: Symbol) -> Sequence[Symbol] | None:
        symbols = callee.symbols
        if len(symbols) > 1 and callee.receiver:
            on_type = isinstance(callee.receiver, Type) or (
                call[CALLED] and call[CALLED][TAG] == NAME and scope.flags & STATIC
            )
            symbols = [symbol for symbol in symbols if bool(symbol.flags & STATIC) == bool(on_type)] or symbols
        fitting = [symbol for symbol in symbols if self._takes(symbol, call)]
        if not fitting and self.table.strict_arity and call[CALLED]:
            return ()
        fitting = fitting or list(symbols)
        return self.resolver.overloads.best_fitting(Named(fitting, callee.receiver, callee.owner), call, scope)

    def _takes(self, function: Symbol, call: Call) -> bool:
        parameters, given = function.parameters, call[KEYWORDS] or (None,) * len(call[ARGUMENTS])
        required = [name for name, _, flags in parameters if not flags & (OPTIONAL | VARIADIC)]
        if len(given) < len(required):
            return False
        if len(given) > len(parameters) and not any(flags & VARIADIC for _, _, flags in parameters):
            return False
        if not self.table.labels:
            return True
        # A closure after the parentheses drops its label.
        trailing = given[-1:] == (None,) and call[ARGUMENTS][-1] == (LIBRARY, _CLOSURE)
        if given.count(None) - trailing > sum(name == "_" for name, _, _ in parameters):
            return any(flags & VARIADIC and name in ("_", *given) for name, _, flags in parameters)
        labels = {name for name, _, _ in parameters}
        missing = [name for name in required if name != "_" and name not in given]
        return labels.issuperset(filter(None, given)) and len(missing) <= trailing

    def fit(self, parameter: MaybeValue, argument: MaybeValue) -> int | None:
        # Where function types are not read, a parameter of no known type is the one that takes a closure.
        takes_closure = parameter is None and isinstance(argument, External) and argument.name == _CLOSURE
        return EXACT if takes_closure else None

    def preferred(self, symbols: Sequence[Symbol]) -> Sequence[Symbol]:
        defined = [symbol for symbol in symbols if not symbol.flags & PROTOTYPE]
        arities = {len(symbol.parameters) for symbol in defined}
        return [*defined, *(s for s in symbols if s.flags & PROTOTYPE and len(s.parameters) not in arities)]

    def call_result(self, callee: MaybeValue, call: Call, scope: Symbol) -> MaybeValue:
        makes_one = (
            self.table.calls_construct and isinstance(callee, Foreign) and callee.name.rpartition(".")[2][:1].isupper()
        )
        return External(callee.name) if makes_one and isinstance(callee, Foreign) else None

    @evaluates(ROOT_NAMESPACE)
    def form_root_namespace(self, scope: Symbol) -> MaybeValue:
        return Foreign("")

    @evaluates(CONTAINER_TYPE)
    def form_container_type(self, scope: Symbol, item_type: Expr) -> MaybeValue:
        return Type(External(_CONTAINER, (self.resolver.types.instance_of(item_type, scope),)))

    @evaluates(EACH)
    def form_each(self, scope: Symbol, collection: Expr) -> MaybeValue:
        value = self.resolver.evaluate(collection, scope)
        if isinstance(value, External) and value.name == _CONTAINER:
            return value.arguments[0]
        return LIBRARY_RESULT if value is LIBRARY_RESULT else None


def file_ending_in(program: Program, family: str, tail: str, folder: str) -> File | None:
    """The file nearest to the folder among those whose paths end so."""
    named = program.published(file_name_key(family, tail.rpartition("/")[2]))
    files = [symbol.file for symbol in named if f"/{symbol.file.path}".endswith(f"/{tail}")]
    return max(files, key=lambda file: (shared_folders(file.folder, folder), -len(file.path)), default=None)
