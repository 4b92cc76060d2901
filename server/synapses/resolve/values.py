"""What an expression can evaluate to."""

from collections.abc import Iterable, Sequence
from typing import TypeGuard

from synapses.resolve.symbols import Symbol

SELF_TYPE = "Self"
_MAX_ALTERNATIVES = 12
_MAX_SIZE = 400


class Value:
    __slots__ = ()
    generic = False
    """Whether a type parameter occurs in it. Most values have none, and substitution skips them."""
    size = 1
    """How many values it is made of."""


MaybeValue = Value | None
"""None where the value is not known."""
Bindings = dict[str, MaybeValue]


class Instance(Value):
    """A value of a type that the project, or a language's library file, defines."""

    __slots__ = ("arguments", "generic", "size", "symbol")

    def __init__(self, symbol: Symbol, arguments: tuple[MaybeValue, ...] = ()) -> None:
        self.symbol = symbol
        self.arguments, self.generic, self.size = _measured(arguments) if arguments else ((), False, 1)


class External(Value):
    """A value of a type that is known only by its name."""

    __slots__ = ("arguments", "generic", "name", "size")

    def __init__(self, name: str, arguments: tuple[MaybeValue, ...] = ()) -> None:
        self.name = name
        self.arguments, self.generic, self.size = _measured(arguments) if arguments else ((), False, 1)


class Type(Value):
    """A type as a value: what a class's name stands for. `parameters` are those of a generic alias."""

    __slots__ = ("generic", "of", "parameters", "size")

    def __init__(self, of: MaybeValue, parameters: tuple[str, ...] = ()) -> None:
        self.of = of
        self.parameters = parameters
        self.size = of.size if of else 1
        self.generic = of is not None and of.generic and not parameters


class Variable(Value):
    """A value whose type is a type parameter."""

    __slots__ = ("bound", "name")
    generic = True

    def __init__(self, name: str, bound: MaybeValue) -> None:
        self.name = name
        self.bound = bound


class Compound(Value):
    __slots__ = ("generic", "parts", "size")

    def __init__(self, parts: tuple[MaybeValue, ...]) -> None:
        self.parts, self.generic, self.size = _measured(parts)


class Union(Compound):
    __slots__ = ()


class Intersection(Compound):
    __slots__ = ()


class Tuple(Compound):
    __slots__ = ()


class Signature(Compound):
    """A lambda, or a value of a function type. Its parts are the parameters, then the result."""

    __slots__ = ()


class Super(Value):
    """The receiver, with member look-up starting after its own type."""

    __slots__ = ("of", "skipped")

    def __init__(self, of: Instance, skipped: int = 1) -> None:
        self.of = of
        self.skipped = skipped


class Module(Value):
    """A file, or a module declared inside one."""

    __slots__ = ("symbol",)

    def __init__(self, symbol: Symbol) -> None:
        self.symbol = symbol


class Foreign(Value):
    """A dotted name that is no definition of the project: a library's, or a namespace that may hold some.

    `others` are further namespaces that a relative name could mean.
    """

    __slots__ = ("name", "others")

    def __init__(self, name: str, others: Sequence[str] = ()) -> None:
        self.name = name
        self.others = others

    @property
    def is_folder(self) -> bool:
        """A name that starts with a slash is a folder of the project. What it lacks is unknown, and not a library's."""
        return self.name.startswith("/")


class ForeignMember(Value):
    """A member of a library's value. Calling it is external, but what it holds could be anything."""

    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name = name


class Named(Value):
    """The definitions that a name refers to. For functions this is also their value.

    A member has the `receiver` that it was reached through, and `owner`: that receiver as the declaring type.
    """

    __slots__ = ("is_guess", "owner", "receiver", "symbols")

    def __init__(
        self, symbols: Sequence[Symbol], receiver: MaybeValue = None, owner: MaybeValue = None, is_guess: bool = False
    ) -> None:
        self.is_guess = is_guess
        """Whether only some other build of the code means these, so that a call of them is only possible."""
        self.symbols = symbols
        self.receiver = receiver
        self.owner = owner


class _LibraryResult(Value):
    __slots__ = ()


LIBRARY_RESULT = _LibraryResult()
"""Whatever a library returned."""


def union_of(values: Iterable[MaybeValue]) -> MaybeValue:
    distinct: dict[object, Value] = {}
    for value in values:
        for one in value.parts if isinstance(value, Union) else (value,):
            if one is not None:
                distinct.setdefault(identity(one), one)
    if len(distinct) > 1:
        distinct.pop(LIBRARY_RESULT, None)
    if len(distinct) < 2:
        return next(iter(distinct.values()), None)
    return Union(tuple(distinct.values())[:_MAX_ALTERNATIVES])


def is_own(value: MaybeValue) -> TypeGuard[Instance]:
    """Whether it is an instance of one of the project's types, and not of a standard one."""
    return isinstance(value, Instance) and not value.symbol.file.is_library


def alternatives(value: MaybeValue) -> tuple[MaybeValue, ...]:
    return value.parts if type(value) is Union else (value,)


def identity(value: MaybeValue) -> object:
    """Equal for two values of the same type."""
    if isinstance(value, Instance):
        return (value.symbol, *map(identity, value.arguments)) if value.arguments else value.symbol
    if isinstance(value, (External, Variable)):
        return value.name
    if isinstance(value, Type):
        return (Type, identity(value.of))
    if isinstance(value, Named):
        return (Named, value.symbols[0])
    return value


def exact_identity(value: MaybeValue) -> object:
    """Equal only for two values that nothing can tell apart."""
    if type(value) is Instance:
        return (value.symbol, *map(exact_identity, value.arguments)) if value.arguments else value.symbol
    if type(value) is External:
        return (value.name, *map(exact_identity, value.arguments))
    if type(value) is Type:
        return (Type, exact_identity(value.of), value.parameters)
    if type(value) is Foreign:
        return (Foreign, value.name, *value.others)
    return (type(value), *map(exact_identity, value.parts)) if isinstance(value, Compound) else value


def substitute(value: MaybeValue, bindings: Bindings) -> MaybeValue:
    """Replaces type parameters. One with no binding becomes its bound."""
    if value is None or not value.generic:
        return value
    if isinstance(value, Variable):
        return bindings.get(value.name) or substitute(value.bound, bindings)
    if isinstance(value, Instance):
        return Instance(value.symbol, tuple([substitute(argument, bindings) for argument in value.arguments]))
    if isinstance(value, External):
        return External(value.name, tuple([substitute(argument, bindings) for argument in value.arguments]))
    if isinstance(value, Type):
        return Type(substitute(value.of, bindings))
    assert isinstance(value, Compound)
    parts = tuple([substitute(part, bindings) for part in value.parts])
    return union_of(parts) if isinstance(value, Union) else type(value)(parts)


def variables_in(value: MaybeValue) -> list[Variable]:
    if value is None or not value.generic:
        return []
    if isinstance(value, Variable):
        return [value]
    inner = (
        value.parts
        if isinstance(value, Compound)
        else (value.of,)
        if isinstance(value, Type)
        else getattr(value, "arguments", ())
    )
    return [variable for part in inner for variable in variables_in(part)]


def _measured(values: tuple[MaybeValue, ...]) -> tuple[tuple[MaybeValue, ...], bool, int]:
    """The parts of a new value, whether any is generic, and its size. Parts are dropped if it would grow unbounded."""
    generic, size = False, 1
    for value in values:
        if value is not None:
            generic, size = generic or value.generic, size + value.size
    if size <= _MAX_SIZE or len(values) > _MAX_SIZE // 2:
        return values, generic, size
    return _measured(tuple([None if value and value.size * len(values) >= _MAX_SIZE else value for value in values]))
