"""C#'s implicit conversions, and its rules for choosing among overloads and extension methods."""

import re
from collections.abc import Sequence
from typing import ClassVar

from synapses.extract.special_forms import EACH
from synapses.languages._nominal.conversions import BOXES, Conversions, is_array, is_standard
from synapses.languages._nominal.flags import CONVERSION
from synapses.languages._nominal.selection import Match, Selection
from synapses.model.facts import RECEIVER_FIRST, extension_member_key
from synapses.model.forms import CALLED, MEMBER, TAG, TYPE_ARGUMENTS, Call
from synapses.model.graph import CONSTRUCTOR
from synapses.resolve.dialect import CONVERTS, EXACT, LOOSE, MISFIT, UNDECIDED
from synapses.resolve.symbols import CALLEE, Symbol
from synapses.resolve.values import (
    LIBRARY_RESULT,
    External,
    Instance,
    MaybeValue,
    Named,
    Signature,
    Type,
    Value,
    Variable,
    variables_in,
)

# Library types that a string or an interpolated one converts to.
_FROM_TEXT = ("FormattableString", "IFormattable", "StringHandler", "XName", "StringValues", "PathString")
# Library types that no lambda converts to: interfaces, and the structs and classes that overloads usually take.
_NO_DELEGATE = re.compile(r"\bI[A-Z][a-z]\w*$|(?:Token|TimeSpan|DateTime|Guid|Uri|Stream|Exception|Options|Info)$")
_REAL = ("float", "double", "decimal")


class CSharpConversions(Conversions):
    widenings: ClassVar[dict[str, tuple[str, ...]]] = {
        "boolean": (),
        "sbyte": ("short", "int", "nint", "long", *_REAL),
        "byte": ("short", "ushort", "int", "uint", "nint", "nuint", "long", "ulong", *_REAL),
        "short": ("int", "nint", "long", *_REAL),
        "ushort": ("int", "uint", "nint", "nuint", "long", "ulong", *_REAL),
        "char": ("ushort", "int", "uint", "nint", "nuint", "long", "ulong", *_REAL),
        "int": ("nint", "long", *_REAL),
        "uint": ("nuint", "long", "ulong", *_REAL),
        "nint": ("long", *_REAL),
        "nuint": ("ulong", *_REAL),
        "long": _REAL,
        "ulong": _REAL,
        "float": ("double",),
        "double": (),
        "decimal": (),
    }

    def fit(self, parameter: Value, argument: Value) -> int | None:
        if isinstance(parameter, Instance) and parameter.symbol.kind == "record":
            return UNDECIDED
        if isinstance(argument, Instance) and is_standard(argument, "CollectionLiteral"):
            return self._fit_collection(parameter, argument)
        if isinstance(parameter, External) and parameter.name.endswith(_FROM_TEXT) and is_standard(argument, "String"):
            return BOXES
        if isinstance(argument, Signature | Named) and is_standard(parameter, "Delegate"):
            return BOXES
        if isinstance(argument, Signature) and isinstance(parameter, External) and _NO_DELEGATE.search(parameter.name):
            return MISFIT
        if isinstance(parameter, Instance | External) and isinstance(argument, Instance | External):
            for side in (parameter, argument):
                if isinstance(side, Instance) and self._converts(side.symbol, parameter, argument):
                    return BOXES
        return super().fit(parameter, argument)

    def widen(self, given: str, wanted: str) -> int:
        fit = super().widen(given, wanted)
        # A constant converts to any integer type that can hold it.
        return LOOSE + 1 if fit == MISFIT and given == "int" and wanted not in ("boolean", "char") else fit

    def fit_null(self, parameter: Instance | External) -> int:
        """A value type may have been declared nullable, which types here do not record."""
        is_value = isinstance(parameter, Instance) and parameter.symbol.kind in ("struct", "enum")
        return LOOSE if is_value or self.primitive(parameter) else CONVERTS

    def box(self, parameter: Instance | External, given: str) -> int:
        name = parameter.name if isinstance(parameter, External) else parameter.symbol.name
        is_standard = isinstance(parameter, External) or parameter.symbol.file.is_library
        if is_standard and name.endswith(("IComparable", "IEquatable", "IFormattable", "IConvertible", "ValueType")):
            return BOXES
        return super().box(parameter, given)

    def _fit_collection(self, parameter: Value, literal: Instance) -> int | None:
        if not isinstance(parameter, Instance):
            return MISFIT if self.primitive(parameter) else UNDECIDED if isinstance(parameter, External) else None
        element = self.dialect.element(parameter, parameter.symbol)
        if element is None:
            return UNDECIDED if parameter.arguments or parameter.symbol.bases else MISFIT
        if self.resolver.overloads.fit(element, literal.arguments[0], self.dialect) == MISFIT:
            return MISFIT
        return EXACT if parameter.symbol.name.endswith("Span") else EXACT - 1 if is_array(parameter) else CONVERTS

    def _converts(self, owner: Symbol, parameter: MaybeValue, argument: MaybeValue) -> bool:
        """Whether one of the type's implicit operators leads from the argument to the parameter."""
        resolver = self.resolver
        same = resolver.overloads.same_erasure
        operators = resolver.program.memo.get(self._operators, owner)
        if not operators or same(parameter, argument):
            return False
        for source, target in operators:
            accepts = (
                same(source, argument)
                or (isinstance(source, Variable) and not isinstance(argument, Variable))
                or self.primitive(source) in self.widenings.get(self.primitive(argument), ())
                or (isinstance(source, Instance) and resolver.types.viewed_as(argument, source.symbol))
            )
            if accepts and (same(target, parameter) or isinstance(target, Variable)):
                return True
        return False

    def _operators(self, owner: Symbol) -> list[tuple[MaybeValue, MaybeValue]]:
        resolver = self.resolver
        found = resolver.members.declared(owner, CONVERSION, CALLEE)
        operators = [one for one in found.symbols if one.parameters] if isinstance(found, Named) else []
        return [(resolver.parameter_values(one)[0], resolver.declared_value(one)) for one in operators]


class CSharpSelection(Selection):
    def choose(self, callee: Named, call: Call, scope: Symbol) -> Sequence[Symbol]:
        if callee.symbols[0].flags & RECEIVER_FIRST:
            callee = self._without_unlikely_extensions(callee)
        return super().choose(callee, call, scope) if callee.symbols else ()

    def candidates(self, callee: Named, call: Call, scope: Symbol) -> list[tuple[Symbol, list[int]]]:
        found = super().candidates(callee, call, scope)
        if len(callee.symbols) == 1 or callee.symbols[0].flags & CONSTRUCTOR:
            return found
        if call[TYPE_ARGUMENTS]:
            return [one for one in found if len(one[0].type_parameters) == len(call[TYPE_ARGUMENTS])]
        return [one for one in found if not one[0].type_parameters or self._can_infer(one[0])] or found

    def rank(self, match: Match) -> tuple[int, ...]:
        method = match.method
        return (
            -match.fits.count(MISFIT),
            match.closeness,
            not method.type_parameters,
            not match.expanded,
            -len(method.parameters),
        )

    def fit(self, parameter: MaybeValue, argument: MaybeValue) -> int:
        """A type parameter becomes exactly the type of its argument."""
        fit = super().fit(parameter, argument)
        inferred = isinstance(parameter, Variable) and fit != MISFIT
        if inferred and (isinstance(argument, Signature) or is_standard(argument, "CollectionLiteral")):
            return LOOSE
        return (UNDECIDED if argument is None or argument is LIBRARY_RESULT else EXACT) if inferred else fit

    def collection(self, method: Symbol, element: MaybeValue) -> MaybeValue:
        _, each, _ = method.parameters[-1]
        (collection,) = EACH.operands(each) or (None,)
        declared = self.resolver.evaluate(collection, method)
        return Instance(declared.symbol, (element,)) if isinstance(declared, Instance) else declared

    def may_have_others(self, callee: Named) -> bool:
        key = extension_member_key(self.dialect.family, callee.symbols[0].name)
        extensions = self.resolver.program.published(key)
        return super().may_have_others(callee) or any(one not in callee.symbols for one in extensions)

    def instead(self, callee: Named, call: Call, scope: Symbol) -> Sequence[Symbol]:
        first = callee.symbols[0]
        if first.flags & (RECEIVER_FIRST | CONSTRUCTOR) or isinstance(callee.receiver, Type):
            return ()
        if not call[CALLED] or call[CALLED][TAG] != MEMBER:
            return ()
        extensions = self.resolver.members.extension_methods(callee.receiver, first.name, scope)
        best = self.best(self.candidates(extensions, call, scope), extensions, call, scope) if extensions else []
        return [match.method for match in best if MISFIT not in match.fits]

    def _without_unlikely_extensions(self, callee: Named) -> Named:
        """A type's name takes no extension methods, and an unknown value's `Add` or `Where` is the standard one."""
        receiver, name = callee.receiver, callee.symbols[0].name
        is_foreign_type = isinstance(receiver, Type) and callee.owner is receiver
        if not is_foreign_type and not (receiver is LIBRARY_RESULT and name in self.dialect.common_methods):
            return callee
        kept = [one for one in callee.symbols if one.file.is_library or not one.flags & RECEIVER_FIRST]
        return Named(kept, receiver, callee.owner)

    def _can_infer(self, method: Symbol) -> bool:
        resolver = self.resolver
        mentioned = {variable.name for value in resolver.parameter_values(method) for variable in variables_in(value)}
        return all(variable.name in mentioned for variable in resolver.types.parameters(method))
