"""Ranks how well an argument converts to a parameter: exactly, by promotion, by a standard conversion or a class's."""

from typing import TYPE_CHECKING

from synapses.languages._c_family.dialect import is_pointer, pointed_to
from synapses.languages._c_family.forms import EXPLICIT_CONVERSION
from synapses.languages._nominal.conversions import Conversions
from synapses.model.facts import OPTIONAL, VARIADIC
from synapses.resolve.dialect import CONVERTS, EXACT, MISFIT, UNDECIDED
from synapses.resolve.symbols import Symbol
from synapses.resolve.values import (
    SELF_TYPE,
    External,
    Instance,
    MaybeValue,
    Named,
    Signature,
    Union,
    Value,
    Variable,
    is_own,
    substitute,
)

if TYPE_CHECKING:
    from synapses.languages.cpp.dialect import Dialect

PROMOTES = 30
BY_CLASS = 8
"""Through a constructor or a conversion operator."""
_SMALL = ("bool", "char", "unsigned char", "short", "unsigned short", "wchar_t", "char16_t", "char32_t")
_WIDE = (
    "int",
    "unsigned",
    "long",
    "unsigned long",
    "long long",
    "unsigned long long",
    "float",
    "double",
    "long double",
)
NUMBERS = frozenset((*_SMALL, *_WIDE))


class CppConversions(Conversions):
    dialect: "Dialect"

    def fit(self, parameter: Value, argument: Value) -> int:
        wanted, given = _plain_type(parameter), _plain_type(argument)
        if wanted and given:
            return self.resolver.program.memo.get(self._fit_plain, wanted, given) or UNDECIDED
        return self._fit(parameter, argument)

    def _fit_plain(self, *types: Symbol | str) -> int:
        return self._fit(*[External(one) if isinstance(one, str) else Instance(one) for one in types])

    def _fit(self, parameter: Value, argument: Value) -> int:
        fit = self.standard(parameter, argument)
        return max(fit, self._by_class(parameter, argument)) if fit <= UNDECIDED else fit

    def standard(self, parameter: MaybeValue, argument: MaybeValue) -> int:
        argument = settled(argument)
        if isinstance(argument, Union):
            return max(self.standard(parameter, part) for part in argument.parts)
        if parameter is None or not isinstance(argument, Instance | External | Signature | Named):
            return UNDECIDED
        if isinstance(parameter, Variable):
            return EXACT
        if isinstance(argument, Signature | Named):
            return EXACT if isinstance(parameter, Signature) else UNDECIDED if is_unseen(parameter) else MISFIT
        wanted, given = _name(parameter), _name(argument)
        if given == "null":
            return (
                CONVERTS
                if is_pointer(parameter) or isinstance(parameter, Signature)
                else self._same(parameter, argument)
            )
        if is_pointer(argument):
            if is_pointer(parameter):
                return self._pointer(pointed_to(parameter), settled(pointed_to(argument)))
            return CONVERTS - 2 if wanted == "bool" else self._same(parameter, argument)
        is_enum = isinstance(argument, Instance) and argument.symbol.kind == "enum"
        if wanted in NUMBERS and (given in NUMBERS or is_enum) and wanted != given:
            promotes = wanted == "int" if is_enum or given in _SMALL else (given, wanted) == ("float", "double")
            return PROMOTES if promotes else CONVERTS
        return self._same_or_base(parameter, argument)

    def promoted(self, operator: str, left: MaybeValue, right: MaybeValue) -> MaybeValue:
        """The result of a built-in operator."""
        if is_pointer(left):
            return External("long") if is_pointer(right) else left
        names = [_name(left)] if operator in ("<<", ">>") or right is None else [_name(left), _name(right)]
        if not NUMBERS.issuperset(names):
            return None
        return External(max((name for name in names if name in _WIDE), key=_WIDE.index, default="int"))

    def is_surely_same(self, pattern: MaybeValue, given: MaybeValue) -> bool:
        return self._same(pattern, given) == EXACT

    def _pointer(self, wanted: MaybeValue, given: MaybeValue) -> int:
        if _name(wanted) == "void" and _name(given) != "void":
            return CONVERTS - 1
        return self._same_or_base(wanted, given) if isinstance(given, Instance | External) else UNDECIDED

    def _same_or_base(self, wanted: MaybeValue, given: Instance | External) -> int:
        fit = self._same(wanted, given)
        if fit != EXACT and isinstance(given, Instance):
            for distance, base in enumerate(self.resolver.types.lineage(given)[1:]):
                as_base = self._same(wanted, base)
                if as_base == EXACT:
                    return max(PROMOTES - distance, CONVERTS + 1)
                fit = max(fit, as_base)
        return fit

    def _same(self, wanted: MaybeValue, given: MaybeValue) -> int:
        """EXACT, MISFIT or UNDECIDED. A type parameter among what is wanted takes anything."""
        given = settled(given)
        if not isinstance(given, Instance | External) or wanted is None:
            return UNDECIDED
        if isinstance(wanted, Variable):
            return EXACT
        if not isinstance(wanted, Instance | External):
            return UNDECIDED if is_unseen(given) else MISFIT
        if isinstance(wanted, Instance) and isinstance(given, Instance):
            is_same = wanted.symbol is given.symbol
        else:
            is_same = _name(wanted) == _name(given) != ""
        if not is_same:
            # An unseen name may be an alias of a number or of a library's type, but hardly of the project's.
            could_be = (is_unseen(wanted) and not is_own(given)) or (is_unseen(given) and not is_own(wanted))
            return UNDECIDED if could_be else MISFIT
        pairs = zip(self._arguments(wanted), self._arguments(given), strict=False)
        inner = [self._same(one, other) for one, other in pairs]
        return MISFIT if MISFIT in inner else UNDECIDED if UNDECIDED in inner and is_pointer(given) else EXACT

    def _arguments(self, value: Instance | External) -> tuple[MaybeValue, ...]:
        defaults = self.resolver.types.parameters(value.symbol) if isinstance(value, Instance) else ()
        return (*value.arguments, *(variable.bound for variable in defaults[len(value.arguments) :]))

    def _by_class(self, parameter: Value, argument: Value) -> int:
        resolver, best = self.resolver, MISFIT
        constructors = resolver.members.constructors(parameter) if isinstance(parameter, Instance) else None
        if constructors and isinstance(parameter, Instance):
            bindings = resolver.types.bindings(parameter)
            if any(isinstance(value, Variable) for value in parameter.arguments):
                return MISFIT  # a template's arguments are not deduced through a conversion
            for function in self.dialect.declarations(constructors.symbols):
                required = sum(not flags & (OPTIONAL | VARIADIC) for _, _, flags in function.parameters)
                if function.parameters and required < 2 and not function.flags & EXPLICIT_CONVERSION:
                    wanted = resolver.parameter_values(function)[0]
                    if not (isinstance(wanted, Variable) and function.type_parameters):
                        wanted = substitute(wanted, bindings)
                    is_wrapper = (
                        function.file.is_library and isinstance(wanted, Instance) and wanted.size < parameter.size
                    )
                    best = max(
                        best, self.fit(wanted, argument) if wanted and is_wrapper else self.standard(wanted, argument)
                    )
        given = settled(argument)
        for result in self._conversions_of(given) if isinstance(given, Instance) else ():
            best = max(best, self.standard(parameter, result))
        return BY_CLASS + (best == EXACT) if best > UNDECIDED else best

    def _conversions_of(self, value: Instance) -> list[MaybeValue]:
        resolver = self.resolver
        return [
            substitute(resolver.declared_value(resolver.program.touch(method)), resolver.types.bindings(value))
            for name, method in resolver.types.methods(value.symbol).items()
            if name.startswith("operator ") and not resolver.program.touch(method).flags & EXPLICIT_CONVERSION
        ]


def settled(value: MaybeValue) -> MaybeValue:
    """`*this` has its class's type. Any other type parameter could be anything."""
    return (value.bound if value.name == SELF_TYPE else None) if isinstance(value, Variable) else value


def is_unseen(value: MaybeValue) -> bool:
    """Whether it is of a type that is known only by its name."""
    return isinstance(value, External) and value.name not in NUMBERS and value.name not in ("*", "null", "void")


def _plain_type(value: Value) -> Symbol | str:
    """What stands for a type with no arguments, so that answers about it can be remembered. Empty for any other."""
    if isinstance(value, Instance | External) and not value.arguments:
        return value.symbol if isinstance(value, Instance) else value.name
    return ""


def _name(value: MaybeValue) -> str:
    return value.name.rpartition(".")[2] if isinstance(value, External) else ""
