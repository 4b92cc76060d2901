"""Finds `package:` imports through the names in pubspec.yaml files."""

from posixpath import join

from synapses.extract.expressions import last_name
from synapses.languages._closures.dialect import ClosureDialect
from synapses.languages.dart.manifest import package_key
from synapses.model.forms import CALLED, TYPE_ARGUMENTS, Call
from synapses.model.paths import shared_folders
from synapses.resolve.symbols import Symbol
from synapses.resolve.values import Foreign, MaybeValue, Module

_ITEM_METHODS = "any every expand firstWhere indexWhere lastWhere listen map removeWhere singleWhere where forEach"
_LOCATORS = frozenset({"find", "get", "getIt", "of", "read", "watch"})


class Dialect(ClosureDialect):
    item_methods = frozenset(_ITEM_METHODS.split())
    item_pair_methods = frozenset({"reduce", "sort"})

    def call_result(self, callee: MaybeValue, call: Call, scope: Symbol) -> MaybeValue:
        """`context.read<Cart>()`, `Provider.of<Cart>(context)` and their like give a `Cart`."""
        if call[TYPE_ARGUMENTS] and last_name(call[CALLED]) in _LOCATORS:
            return self.resolver.types.instance_of(call[TYPE_ARGUMENTS][0], scope)
        return super().call_result(callee, call, scope)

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
