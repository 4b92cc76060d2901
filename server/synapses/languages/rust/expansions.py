"""Works out what an invocation of a `macro_rules!` stands for: a value, a type, or the types that it defines."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from synapses.languages.rust.crates import invocation_key
from synapses.languages.rust.macro_rules import Tokens, listed_metavariables, match, repeated_after
from synapses.model.facts import NAME, SPECIAL, TYPE_PARAMETER, Expr
from synapses.model.graph import TYPE_KINDS
from synapses.resolve.symbols import ANY_ROLE, Symbol
from synapses.resolve.values import Bindings, External, Instance, Known, Module, Named, Type, substitute

if TYPE_CHECKING:
    from synapses.languages.rust.dialect import Dialect

_MAX_NESTING = 3


class Expansions:
    """The special forms that macros leave in facts."""

    def __init__(self, dialect: "Dialect") -> None:
        self._dialect = dialect
        self._resolver = dialect.resolver
        self._types = dialect.resolver.types

    def macro(self, scope: Symbol, path: Expr, name: str) -> Known:
        return self._dialect.macro(path, name, scope)

    def invoker(self, scope: Symbol, macro: str) -> Known:
        """The names in a macro's body mean what they do where it is invoked. The first such module stands for all."""
        modules = self._dialect.program.published(invocation_key(macro, ""))
        root = self._dialect.crate_root(scope)
        return next((Module(module) for module in modules if self._dialect.crate_root(module) is root), None)

    def expansion(self, scope: Symbol, rule_id: int) -> Known:
        return self._resolver.declared_value(self._dialect.program.touch(scope.file.symbols[rule_id]))

    def expanded(self, scope: Symbol, call: Any, arguments: tuple[Expr, ...], nesting: int) -> Known:
        """The value of the first rule that takes that many arguments, with them in the place of its metavariables."""
        for pattern, rule in self._rules(call[1], scope) if nesting < _MAX_NESTING else ():
            names = listed_metavariables(pattern)
            if len(names) == len(arguments):
                given = {
                    name: (SPECIAL, "argument", one, scope) for name, one in zip(names, arguments, strict=True) if one
                }
                return self._resolver.evaluate(_replaced(rule.value, given, nesting + 1), rule)
        return self._resolver.evaluate(call, scope)

    def metavariable(self, scope: Symbol, origin: Expr, name: str) -> Known:
        return None

    def argument(self, scope: Symbol, written: Expr, where: Symbol) -> Known:
        return self._resolver.evaluate(written, where)

    def named_argument(self, scope: Symbol, written: Any, where: Symbol) -> Known:
        is_path = written[:2] == (SPECIAL, "value")
        return self._resolver.meaning(written[2] if is_path else written, where, ANY_ROLE)

    def expanded_type(self, scope: Symbol, macro: Expr, tokens: Tokens) -> Known:
        rule = next((rule for pattern, rule in self._rules(macro, scope) if match(pattern, tokens) is not None), None)
        value = self._resolver.declared_value(rule) if rule else None
        return Type(value) if isinstance(value, Instance) else value

    def generated(self, scope: Symbol, macro: Expr, tokens: Tokens, name: str, before: str) -> Known:
        """The type of that name, if an invocation with these tokens defines one. `before` is the token before it."""
        for pattern, rule in self._rules(macro, scope):
            if (bound := match(pattern, tokens)) is not None:
                keys = [key for key in bound if bound[key] == (name,)] or repeated_after(pattern, before)
                defined = (self._dialect.program.members(rule, key) for key in keys)
                template = next((symbols[0] for symbols in defined if symbols and symbols[0].kind in TYPE_KINDS), None)
                return self._instantiated(template, bound, name, scope) if template else None
        return None

    def _rules(self, macro: Expr, scope: Symbol) -> Iterator[tuple[Tokens, Symbol]]:
        found = self._resolver.meaning(macro, scope)
        if isinstance(found, Named):
            definition = found.symbols[0]
            for _, _, pattern, rule_id in filter(None, definition.bases):
                yield tuple(pattern.split()), self._dialect.program.touch(definition.file.symbols[rule_id])

    def _instantiated(self, template: Symbol, bound: dict[str, Tokens], name: str, scope: Symbol) -> Known:
        bindings: Bindings = {template.name: External(name)}
        for key, tokens in bound.items():
            if key not in bindings and len(tokens) == 1 and tokens[0].isidentifier():
                bindings[key] = self._types.instance_of((NAME, tokens[0]), scope)
        if template.value:
            return Type(substitute(self._resolver.as_instance(self._resolver.declared_value(template)), bindings))
        variables = self._types.parameters(template)
        is_generic = any(not variable.name.startswith("$") for variable in variables)
        return Type(Instance(template, () if is_generic else tuple(bindings.get(one.name) for one in variables)))


def _replaced(expr: Any, given: dict[str, Any], nesting: int) -> Any:
    if type(expr) is not tuple or not expr:
        return expr
    if expr[:2] == (SPECIAL, "metavariable"):
        return given.get(expr[3])
    if expr[0] == TYPE_PARAMETER and len(expr) == 3 and expr[1] in given:
        return (SPECIAL, "named_argument", *given[expr[1]][2:])
    parts = tuple([_replaced(part, given, nesting) for part in expr])
    return (*parts[:-1], nesting) if expr[:2] == (SPECIAL, "expanded") else parts
