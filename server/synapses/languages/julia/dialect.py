"""Puts a Julia module together from the files that it includes, and gathers a function's methods for dispatch."""

from collections.abc import Sequence

from synapses.languages.julia import forms
from synapses.languages.julia.keys import USING, export_key, include_key, member_key
from synapses.model.facts import ALIAS, EXPORT_ONLY
from synapses.model.forms import ARGUMENTS, Call
from synapses.model.graph import CALLABLE_KINDS, CONSTRUCTOR, TYPE_KINDS
from synapses.model.paths import shared_folders
from synapses.resolve.symbols import ANY_ROLE, CALLEE, Symbol
from synapses.resolve.table_dialect import TableDialect
from synapses.resolve.values import External, Foreign, Instance, MaybeValue, Module, Named


class Dialect(TableDialect):
    def find_module(self, specifier: str, scope: Symbol) -> MaybeValue:
        if specifier.startswith("./"):
            return super().find_module(specifier, scope)
        first, *rest = specifier.lstrip(".").split(".")
        modules = [symbol for symbol in self.program.published(member_key(first)) if symbol.kind == "module"]
        if not specifier.startswith("."):
            modules = [module for module in modules if f"/{module.file.path}".endswith(f"/src/{first}.jl")]
        elif not modules:
            # `import ..name` can also take a function from the enclosing module.
            outer = self._home(scope)
            for _ in range(len(specifier) - len(specifier.lstrip(".")) - 1):
                outer = self._home(outer.parent or outer)
            return None if rest else self.module_member(outer, first, ANY_ROLE)
        if not modules:
            return Foreign(specifier)
        found: MaybeValue = Module(max(modules, key=lambda module: shared_folders(module.file.path, scope.file.path)))
        for name in rest:
            found = self.resolver.members.of(self.resolver.value_of(found), name, ANY_ROLE, scope)
        return found

    def missing_name(self, name: str, role: int, scope: Symbol) -> MaybeValue:
        return self.module_member(self._home(scope), name, role) or Foreign(name)

    def module_member(self, module: Symbol, name: str, role: int) -> MaybeValue:
        return self.program.memo.get(self._member, module, name, role)

    def is_importable(self, symbol: Symbol, by_wildcard: bool) -> bool:
        return not symbol.flags & EXPORT_ONLY

    def preferred(self, symbols: Sequence[Symbol]) -> Sequence[Symbol]:
        """An outer constructor has the name of its type."""
        return [symbol for symbol in symbols if symbol.kind in TYPE_KINDS] or symbols

    def choose_overloads(self, callee: Named, call: Call, scope: Symbol) -> Sequence[Symbol] | None:
        first = callee.symbols[0]
        methods, is_open = list(callee.symbols), False
        named = self.program.published(member_key(first.name))
        if first.flags & CONSTRUCTOR and any(one.kind == "function" and self._takes(one, call) for one in named):
            return ()  # an outer constructor may be meant, so the call goes to the type
        if first.parent and first.parent.kind in ("file", "module"):
            owner = self._owner(first)
            is_open = owner is None
            if types := [one for one in named if one.kind in TYPE_KINDS and self._owner(one) is owner and owner]:
                return types[:1]
            methods = [one for one in named if one.kind in CALLABLE_KINDS and self._owner(one) is owner] or methods
        if first.kind == "macro" or any(forms.SPLAT.matches(argument) for argument in call[ARGUMENTS]):
            return () if is_open else methods
        return self._dispatched(methods, is_open, call, scope)

    def _dispatched(self, methods: list[Symbol], is_open: bool, call: Call, scope: Symbol) -> list[Symbol]:
        """Those that the arguments' types allow. `is_open` says that a library has further methods of the function."""
        arguments = [self.resolver.evaluate(argument, scope) for argument in call[ARGUMENTS]]
        fits = {method: self._fits(method, arguments) for method in methods if self._takes(method, call)}
        fits = {method: fit for method, fit in fits.items() if False not in fit and (True in fit or not is_open)}
        # A method that surely fits by a declared type wins over those that take anything there.
        sure = [method for method, fit in fits.items() if True in fit and None not in fit]
        rivals = [method for method, fit in fits.items() if True in fit or None in fit]
        return sure if len(sure) == len(rivals) == 1 else list(fits)

    def form_root_namespace(self, scope: Symbol) -> MaybeValue:
        """A leading dot is a broadcast, as in `.+(a, b)`."""
        return None

    def _fits(self, method: Symbol, arguments: list[MaybeValue]) -> list[bool | None]:
        """For each parameter with a declared type, whether its argument has that type; None if that is unknown."""
        fits: list[bool | None] = []
        for wanted, given in zip(self.resolver.parameter_values(method), arguments, strict=False):
            if isinstance(wanted, Instance) and isinstance(given, Instance):
                is_wider = self.resolver.types.viewed_as(wanted, given.symbol)
                fits.append(
                    True if self.resolver.types.viewed_as(given, wanted.symbol) else None if is_wider else False
                )
            elif isinstance(wanted, Instance) and isinstance(given, External) and given.name in ("String", "Int"):
                fits.append(False)
            elif wanted:
                fits.append(None)
        return fits

    def _owner(self, method: Symbol) -> Symbol | None:
        """The module whose function the method belongs to; None for a library's."""
        return self.program.memo.get(self._find_owner, method)

    def _find_owner(self, method: Symbol) -> Symbol | None:
        assert method.parent
        home = self._home(method.parent)
        if self.program.touch(method).bases and method.kind in CALLABLE_KINDS:
            module = self.resolver.evaluate(method.bases[0], method.parent)
            return module.symbol if isinstance(module, Module) else None
        imports = [symbol for symbol in self._in_module(home, member_key(method.name)) if symbol.kind == ALIAS]
        if not imports:
            return home
        original = self.resolver.names.meaning_of(imports, CALLEE)
        return self._owner(original.symbols[0]) if isinstance(original, Named) else None

    def _member(self, module: Symbol, name: str, role: int) -> MaybeValue:
        own = [symbol for symbol in self._in_module(module, member_key(name)) if not symbol.flags & EXPORT_ONLY]
        if found := self.resolver.names.meaning_of(own, role):
            return found
        exporters = {self._home(scope) for scope in self.program.published(export_key(name))}
        for using in self._in_module(module, USING) if exporters else ():
            source = self.resolver.evaluate(using.value, using.parent or module)
            if isinstance(source, Module) and source.symbol in exporters:
                return self.module_member(source.symbol, name, role)
        return Module(module) if name == module.name else None

    def _in_module(self, module: Symbol, key: str) -> list[Symbol]:
        return [one for one in self.program.published(key) if one.parent and self._home(one.parent) is module]

    def _home(self, scope: Symbol) -> Symbol:
        """The module that code in the scope is part of, or else the outermost script that includes it."""
        seen = set()
        while scope.kind != "module" and scope not in seen:
            seen.add(scope)
            scope = scope.parent or self._includer(scope)
        return scope

    def _includer(self, root: Symbol) -> Symbol:
        if includers := self.program.published(include_key(root.file.path)):
            return includers[0]
        # `runtests.jl` often includes the other tests by computed names.
        runner = self.program.nearest(root.file.folder, "runtests.jl")
        return runner.root if runner else root
