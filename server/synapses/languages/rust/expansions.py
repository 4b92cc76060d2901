"""Works out what an invocation of a `macro_rules!` stands for: a value, a type, or the types that it defines."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from synapses.languages.rust import forms
from synapses.languages.rust.crates import invocation_key
from synapses.languages.rust.macro_rules import Tokens, listed_metavariables, match, repeated_after
from synapses.model.forms import CALLED, NAME, TAG, TYPE_PARAMETER, Call, Expr, is_form
from synapses.model.graph import TYPE_KINDS
from synapses.resolve.special_forms import evaluates
from synapses.resolve.symbols import ANY_ROLE, Symbol
from synapses.resolve.values import Bindings, External, Instance, MaybeValue, Module, Named, Type, substitute

if TYPE_CHECKING:
    from synapses.languages.rust.dialect import Dialect

_MAX_NESTING = 3


class Expansions:
    """The special forms that macros leave in facts."""

    def __init__(self, dialect: "Dialect") -> None:
        self._dialect = dialect
        self._resolver = dialect.resolver
        self._types = dialect.resolver.types

    @evaluates(forms.MACRO)
    def macro(self, scope: Symbol, path: Expr, name: str) -> MaybeValue:
        return self._dialect.macro(path, name, scope)

    @evaluates(forms.INVOKER)
    def invoker(self, scope: Symbol, macro: str) -> MaybeValue:
        """The names in a macro's body mean what they do where it is invoked. The first such module stands for all."""
        modules = self._dialect.program.published(invocation_key(macro, ""))
        root = self._dialect.crate_root(scope)
        return next((Module(module) for module in modules if self._dialect.crate_root(module) is root), None)

    @evaluates(forms.EXPANSION)
    def expansion(self, scope: Symbol, rule_id: int) -> MaybeValue:
        return self._resolver.declared_value(self._dialect.program.touch(scope.file.symbols[rule_id]))

    @evaluates(forms.EXPANDED)
    def expanded(self, scope: Symbol, call: Call, arguments: tuple[Expr, ...], nesting: int) -> MaybeValue:
        """The value of the first rule that takes that many arguments, with them in the place of its metavariables."""
        for pattern, rule in self._rules(call[CALLED], scope) if nesting < _MAX_NESTING else ():
            names = listed_metavariables(pattern)
            if len(names) == len(arguments):
                given = {name: one for name, one in zip(names, arguments, strict=True) if one}
                body = _replaced(rule.value, given, scope, nesting + 1)
                return self._resolver.evaluate(body if is_form(body) else None, rule)
        return self._resolver.evaluate(call, scope)

    @evaluates(forms.ARGUMENT)
    def argument(self, scope: Symbol, written: Expr, where: Symbol) -> MaybeValue:
        return self._resolver.evaluate(written, where)

    @evaluates(forms.NAMED_ARGUMENT)
    def named_argument(self, scope: Symbol, written: Expr, where: Symbol) -> MaybeValue:
        (path,) = forms.VALUE.operands(written) or (written,)
        return self._resolver.meaning(path, where, ANY_ROLE)

    @evaluates(forms.EXPANDED_TYPE)
    def expanded_type(self, scope: Symbol, macro: Expr, tokens: Tokens) -> MaybeValue:
        rule = next((rule for pattern, rule in self._rules(macro, scope) if match(pattern, tokens) is not None), None)
        value = self._resolver.declared_value(rule) if rule else None
        return Type(value) if isinstance(value, Instance) else value

    @evaluates(forms.GENERATED)
    def generated(self, scope: Symbol, macro: Expr, tokens: Tokens, name: str, before: str) -> MaybeValue:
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
            for pattern, rule_id in filter(None, map(forms.RULE.operands, definition.bases)):
                yield tuple(pattern.split()), self._dialect.program.touch(definition.file.symbols[rule_id])

    def _instantiated(self, template: Symbol, bound: dict[str, Tokens], name: str, scope: Symbol) -> MaybeValue:
        bindings: Bindings = {template.name: External(name)}
        for key, tokens in bound.items():
            if key not in bindings and len(tokens) == 1 and tokens[0].isidentifier():
                bindings[key] = self._types.instance_of((NAME, tokens[0]), scope)
        if template.value:
            return Type(substitute(self._resolver.as_instance(self._resolver.declared_value(template)), bindings))
        variables = self._types.parameters(template)
        is_generic = any(not variable.name.startswith("$") for variable in variables)
        return Type(Instance(template, () if is_generic else tuple(bindings.get(one.name) for one in variables)))


def _replaced(operand: object, given: Mapping[str, Expr], where: Symbol, nesting: int) -> object:
    """A part of a rule's body, with the arguments that were written in `where` in the place of its metavariables."""
    if type(operand) is not tuple:
        return operand
    form = operand if is_form(operand) else None
    if metavariable := forms.METAVARIABLE.operands(form):
        (name,) = metavariable
        return forms.ARGUMENT.if_known(given.get(name), where)
    if form and form[TAG] == TYPE_PARAMETER:
        _, name, _ = form
        if name in given:
            return forms.NAMED_ARGUMENT(given[name], where)
    parts = tuple([_replaced(part, given, where, nesting) for part in operand])
    if is_form(parts) and (expanded := forms.EXPANDED.operands(parts)):
        call, arguments, _ = expanded
        return forms.EXPANDED(call, arguments, nesting)
    return parts
