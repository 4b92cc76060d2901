"""How well a value fits a type, where the general rule of inheritance does not say: numbers, null and lambdas."""

from typing import TYPE_CHECKING, ClassVar

from synapses.languages._nominal.flags import SEALED
from synapses.resolve.dialect import CONVERTS, EXACT, LOOSE, MISFIT, UNDECIDED
from synapses.resolve.values import (
    LIBRARY_RESULT,
    External,
    Foreign,
    Instance,
    MaybeValue,
    Named,
    Signature,
    Value,
    Variable,
)

if TYPE_CHECKING:
    from synapses.languages._nominal.dialect import NominalDialect

BOXES = CONVERTS // 2
"""Worse than any conversion between references, but better than one to the root type."""


class Conversions:
    """A primitive is an External whose name is its keyword."""

    widenings: ClassVar[dict[str, tuple[str, ...]]] = {}
    """Each primitive, with those that it converts to, the best first."""

    def __init__(self, dialect: "NominalDialect") -> None:
        self.dialect = dialect
        self.resolver = dialect.resolver

    def fit(self, parameter: Value, argument: Value) -> int | None:
        if not isinstance(parameter, Instance | External):
            return None
        wanted = self.primitive(parameter)
        if isinstance(argument, External):
            if argument.name == "null":
                return self.fit_null(parameter)
            if argument.name in self.widenings:
                return self.widen(argument.name, wanted) if wanted else self.box(parameter, argument.name)
        if isinstance(argument, Signature | Named):
            return MISFIT if wanted else self._fit_function(parameter, argument)
        if isinstance(argument, Foreign):
            return self._fit_constant(parameter, argument)
        if not isinstance(argument, Instance | External):
            return None
        if wanted:
            return self.unbox(wanted, argument)
        if isinstance(parameter, External):
            return self._fit_external(parameter, argument)
        same = isinstance(argument, Instance) and argument.symbol is parameter.symbol
        if parameter.symbol.flags & SEALED and not same:
            return MISFIT
        if is_array(parameter) and isinstance(argument, Instance) and parameter.arguments and argument.arguments:
            return self._fit_elements(parameter.arguments[0], argument.arguments[0])
        return None

    def primitive(self, value: MaybeValue) -> str:
        return value.name if isinstance(value, External) and value.name in self.widenings else ""

    def widen(self, given: str, wanted: str) -> int:
        wider = self.widenings[given]
        return EXACT if given == wanted else EXACT - 1 - wider.index(wanted) if wanted in wider else MISFIT

    def fit_null(self, parameter: Instance | External) -> int:
        return MISFIT if self.primitive(parameter) else CONVERTS

    def box(self, parameter: Instance | External, given: str) -> int:
        """A primitive, given for a type that is none."""
        return LOOSE if self.is_root(parameter) else MISFIT

    def unbox(self, wanted: str, argument: Instance | External) -> int:
        return MISFIT

    def is_root(self, value: MaybeValue) -> bool:
        return is_standard(value, self.dialect.root_type)

    def promoted(self, operator: str, left: MaybeValue, right: MaybeValue) -> MaybeValue:
        """The result of an arithmetic operator."""
        for operand in (left, right):
            if is_standard(operand, "String"):
                return operand
        names = [name for operand in (left, right) if (name := self.numeric(operand))]
        if not names:
            return left if isinstance(left, Instance) and left.symbol.kind == "enum" else left and LIBRARY_RESULT
        if operator in ("<<", ">>", ">>>"):
            names = [self.numeric(left) or "int"]
        widest = names[-1] if names[-1] in self.widenings[names[0]] else names[0]
        return External("int" if "int" in self.widenings[widest] else widest)

    def numeric(self, value: MaybeValue) -> str:
        return self.primitive(value)

    def _fit_external(self, parameter: External, argument: Instance | External) -> int | None:
        if isinstance(argument, Instance) and argument.symbol.file.is_library:
            # A standard type derives from standard types alone.
            third_party = "." in parameter.name and not parameter.name.startswith(self.dialect.standard_namespaces)
            if third_party or argument.symbol.flags & SEALED or self.is_root(argument):
                return MISFIT
        return None

    def _fit_constant(self, parameter: Instance | External, constant: Foreign) -> int:
        """A library's static field has no type of the project, and often that of its own class, as in an enum."""
        if isinstance(parameter, Instance):
            return UNDECIDED if parameter.symbol.file.is_library else MISFIT
        owners = [name.split(".")[-2] for name in (constant.name, *constant.others) if "." in name]
        return EXACT if parameter.name.rpartition(".")[2] in owners else UNDECIDED

    def _fit_elements(self, wanted: MaybeValue, given: MaybeValue) -> int:
        if self.primitive(wanted) != self.primitive(given) and given and not isinstance(wanted, Variable):
            return MISFIT
        fit = self.resolver.overloads.fit(wanted, given, self.dialect)
        return fit if fit <= UNDECIDED else max(fit, CONVERTS)

    def _fit_function(self, parameter: Instance | External, function: Signature | Named) -> int | None:
        overloads = self.resolver.overloads
        wanted = overloads.as_signature(parameter, self.dialect)
        if wanted is None:
            return UNDECIDED if self.is_root(parameter) else None
        if isinstance(function, Named):
            picked = self.dialect.method_for(function, parameter)
            own = self.dialect.as_function(picked) if isinstance(picked, Named) else None
        else:
            own = function
        if own is None:
            return UNDECIDED
        if len(own.parts) != len(wanted.parts):
            return MISFIT if isinstance(parameter, Instance) else UNDECIDED
        result, wanted_result = own.parts[-1], wanted.parts[-1]
        if _is_void(result) or _is_void(wanted_result):
            return EXACT if _is_void(result) == _is_void(wanted_result) else MISFIT if _is_void(result) else CONVERTS
        fit = overloads.fit(wanted_result, result, self.dialect)
        return LOOSE if fit == MISFIT else CONVERTS + fit // 2


def is_standard(value: MaybeValue, name: str) -> bool:
    return isinstance(value, Instance) and value.symbol.name == name and value.symbol.file.is_library


def is_array(value: MaybeValue) -> bool:
    return is_standard(value, "ArrayOf")


def _is_void(value: MaybeValue) -> bool:
    return isinstance(value, External) and value.name == "void"
