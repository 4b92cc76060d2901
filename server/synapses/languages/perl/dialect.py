"""A Perl package is found by its full name, whichever file holds it."""

from collections.abc import Sequence

from synapses.languages.perl.keys import UsedPackages, export_key, package_key
from synapses.model.forms import Call
from synapses.model.paths import shared_folders
from synapses.resolve.symbols import Symbol
from synapses.resolve.table_dialect import TableDialect
from synapses.resolve.values import Foreign, Instance, MaybeValue, Named


class Dialect(TableDialect):
    def find_module(self, specifier: str, scope: Symbol) -> MaybeValue:
        if specifier.endswith((".pl", ".pm")):
            return super().find_module(specifier, scope)
        path = specifier.replace("::", "/") + ".pm"
        # Tests define small packages for their own use, and often give them the names of libraries.
        packages = [
            package
            for package in self.program.published(package_key(specifier))
            if package.file is scope.file or package.file.path.endswith(".pm")
        ]
        best = max(
            packages,
            key=lambda one: (
                one.file.path.endswith(path),
                one.file is scope.file,
                shared_folders(one.file.path, scope.file.path),
            ),
            default=None,
        )
        return Named([best]) if best else Foreign(specifier)

    def missing_name(self, name: str, role: int, scope: Symbol) -> MaybeValue:
        exporters = self.program.published(export_key(name))
        used = self.program.data(scope.file, UsedPackages) if exporters else None
        package = next((exporter for exporter in exporters if used and exporter.name in used.names), None)
        return (package and self.resolver.members.of(Instance(package), name, role, scope)) or Foreign(name)

    def choose_overloads(self, callee: Named, call: Call, scope: Symbol) -> Sequence[Symbol] | None:
        return callee.symbols[-1:]
