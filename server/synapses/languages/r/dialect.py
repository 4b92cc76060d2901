"""R matches arguments when a call runs, so only the name and the place decide what a call means."""

from collections.abc import Sequence

from synapses.languages.r.manifest import package_key
from synapses.model.forms import Call
from synapses.model.paths import shared_folders
from synapses.resolve.symbols import Symbol
from synapses.resolve.table_dialect import TableDialect
from synapses.resolve.values import Foreign, MaybeValue, Named


class Dialect(TableDialect):
    def find_module(self, specifier: str, scope: Symbol) -> MaybeValue:
        return super().find_module(specifier, scope) if specifier.lower().endswith(".r") else Foreign(specifier)

    def foreign_member(self, foreign: Foreign, name: str, role: int) -> MaybeValue:
        folders = [
            manifest.file.path.removesuffix("DESCRIPTION")
            for manifest in self.program.published(package_key(foreign.name))
        ]
        found = self.resolver.names.in_namespace("", name, role, self) if folders else None
        symbols = found.symbols if isinstance(found, Named) else ()
        own = [symbol for symbol in symbols if symbol.file.path.startswith(tuple(f"{one}R/" for one in folders))]
        return Named(own) if own else None

    def choose_overloads(self, callee: Named, call: Call, scope: Symbol) -> Sequence[Symbol] | None:
        nearest = max(shared_folders(symbol.file.path, scope.file.path) for symbol in callee.symbols)
        return [symbol for symbol in callee.symbols if shared_folders(symbol.file.path, scope.file.path) == nearest]
