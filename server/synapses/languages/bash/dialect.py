"""A script sees what it sources, and what the scripts that source it see. Any other function is only possible."""

from synapses.model.facts import namespace_key
from synapses.resolve.symbols import CALLEE, Symbol
from synapses.resolve.table_dialect import TableDialect
from synapses.resolve.values import Foreign, MaybeValue, Module, Named

_MAX_SOURCING_SCRIPTS = 50


class Dialect(TableDialect):
    def missing_name(self, name: str, role: int, scope: Symbol) -> MaybeValue:
        namesakes = self.program.published(namespace_key("bash", "function", name))
        if not namesakes or role != CALLEE:
            return Foreign(name)
        return Named(self._in_reach(name, scope.file.root) or namesakes)

    def is_guess(self, function: Symbol, scope: Symbol) -> bool:
        return function.file is not scope.file and function not in self._in_reach(function.name, scope.file.root)

    def _in_reach(self, name: str, script: Symbol) -> list[Symbol]:
        found: dict[Symbol, None] = {}
        for one in self.program.memo.get(self._with_sourcing_scripts, script) or ():
            meaning = self.resolver.names.module_member(one, name, CALLEE)
            if isinstance(meaning, Named):
                found.update(dict.fromkeys(meaning.symbols))
                if one is script:
                    break
        return list(found)

    def _with_sourcing_scripts(self, script: Symbol) -> list[Symbol]:
        scripts = [script]
        for sourced in scripts:
            for other in self.program.published(namespace_key("bash", "sources", sourced.name)):
                if len(scripts) < _MAX_SOURCING_SCRIPTS and other not in scripts and self._sources(other, sourced):
                    scripts.append(other)
        return scripts

    def _sources(self, script: Symbol, sourced: Symbol) -> bool:
        modules = (self.resolver.evaluate(one.value, script) for one in self.program.members(script, "*") or ())
        return any(isinstance(module, Module) and module.symbol is sourced for module in modules)
