"""Finds `package:` imports through the names in pubspec.yaml files."""

from posixpath import join

from synapses.languages.dart.manifest import package_key
from synapses.model.paths import shared_folders
from synapses.resolve.symbols import Symbol
from synapses.resolve.table_dialect import TableDialect
from synapses.resolve.values import Foreign, MaybeValue, Module


class Dialect(TableDialect):
    def find_module(self, specifier: str, scope: Symbol) -> MaybeValue:
        if not specifier.startswith("package:"):
            return super().find_module(specifier, scope)
        package, _, path = specifier.removeprefix("package:").partition("/")
        folders = [manifest.file.folder for manifest in self.program.published(package_key(package))]
        if not folders:
            return Foreign(specifier)
        nearest = max(folders, key=lambda folder: (shared_folders(f"{folder}/", scope.file.path), -len(folder)))
        file = self.program.file(join(nearest, "lib", path))
        return Module(file.root) if file else None
