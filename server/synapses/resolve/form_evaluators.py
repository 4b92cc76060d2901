"""One method for each form of model/forms.py, apart from names and members, which `Resolver.meaning` looks up."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from synapses.model.forms import (
    APPLY,
    CALL,
    DEFINITION,
    EXPECTED,
    FIRST,
    FROM_IMPORT,
    FUNCTION,
    FUNCTION_TYPE,
    IMPORT,
    INSTANCE,
    INTERSECTION,
    ITEM,
    LIBRARY,
    NEW,
    OPERAND,
    PARAMETER,
    SELF,
    SPECIAL,
    SUPER,
    TUPLE,
    TYPE_OF,
    TYPE_PARAMETER,
    UNION,
    Applied,
    Call,
    CallbackParameter,
    ExpectedArgument,
    Exprs,
    FirstKnown,
    FromImport,
    FunctionType,
    Import,
    InstanceOf,
    IntersectionOf,
    Item,
    Lambda,
    LibraryValue,
    Operands,
    OwnDefinition,
    SelfValue,
    Special,
    SuperValue,
    TupleOf,
    TypeOf,
    TypeParameter,
    UnionOf,
)
from synapses.resolve.dialect import Dialect
from synapses.resolve.symbols import TYPE, VALUE, Symbol
from synapses.resolve.values import (
    LIBRARY_RESULT,
    External,
    Foreign,
    Instance,
    Intersection,
    MaybeValue,
    Named,
    Signature,
    Super,
    Tuple,
    Type,
    Variable,
    alternatives,
    substitute,
    union_of,
)

if TYPE_CHECKING:
    from synapses.resolve.resolver import Resolver

Tag = TypeVar("Tag", bound=int)
Evaluator = Callable[..., MaybeValue]


def _row(tag: Tag, evaluator: Callable[[tuple[Tag, *Operands], Symbol, int], MaybeValue]) -> tuple[int, Evaluator]:
    """Has mypy check that the method takes the form which has that tag."""
    return tag, evaluator


class FormEvaluators:
    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver
        self._types = resolver.types
        self._memo = resolver.program.memo

    def by_tag(self) -> dict[int, Evaluator]:
        return dict(
            [
                _row(CALL, self._call),
                _row(NEW, self._call),
                _row(SELF, self._self),
                _row(INSTANCE, self._instance),
                _row(IMPORT, self._import),
                _row(FROM_IMPORT, self._from_import),
                _row(DEFINITION, self._definition),
                _row(SUPER, self._super),
                _row(APPLY, self._apply),
                _row(UNION, self._union),
                _row(INTERSECTION, self._intersection),
                _row(TUPLE, self._tuple),
                _row(ITEM, self._item),
                _row(FUNCTION, self._lambda),
                _row(FUNCTION_TYPE, self._function_type),
                _row(TYPE_PARAMETER, self._type_parameter),
                _row(PARAMETER, self._parameter),
                _row(EXPECTED, self._expected),
                _row(LIBRARY, self._library),
                _row(TYPE_OF, self._type_of),
                _row(FIRST, self._first),
                _row(SPECIAL, self._special),
            ]
        )

    def _call(self, call: Call, scope: Symbol, role: int) -> MaybeValue:
        return self._resolver.calls.result(call, scope)

    def _self(self, form: SelfValue, scope: Symbol, role: int) -> MaybeValue:
        return self._types.self_value(scope.file.symbols[form[OPERAND]])

    def _instance(self, form: InstanceOf, scope: Symbol, role: int) -> MaybeValue:
        return self._types.instance_of(form[OPERAND], scope)

    def _import(self, form: Import, scope: Symbol, role: int) -> MaybeValue:
        module = scope
        while module.parent and module.kind != "module":
            module = module.parent
        return self._memo.get(scope.file.dialect.find_module, form[OPERAND], module)

    def _from_import(self, form: FromImport, scope: Symbol, role: int) -> MaybeValue:
        _, member, _ = form
        return self._resolver.meaning(member, scope, role)

    def _definition(self, form: OwnDefinition, scope: Symbol, role: int) -> MaybeValue:
        return Named([self._resolver.program.touch(scope.file.symbols[form[OPERAND]])])

    def _super(self, form: SuperValue, scope: Symbol, role: int) -> MaybeValue:
        _, owner_id, after_type = form
        receiver = self._types.self_value(scope.file.symbols[owner_id])
        receiver = receiver.bound if isinstance(receiver, Variable) else receiver
        if not isinstance(receiver, Instance):
            return None
        after = self._types.instance_of(after_type, scope)
        if isinstance(after, Instance):
            for position, ancestor in enumerate(self._types.ancestry(receiver.symbol)):
                if isinstance(ancestor, Instance) and ancestor.symbol is after.symbol:
                    return Super(receiver, position + 1)
        return Super(receiver)

    def _apply(self, form: Applied, scope: Symbol, role: int) -> MaybeValue:
        _, generic_type, argument_types = form
        generic = self._resolver.value_of(self._resolver.meaning(generic_type, scope, TYPE), TYPE, len(argument_types))
        arguments = tuple([self._types.instance_of(argument, scope) for argument in argument_types])
        if own := scope.file.dialect.apply(generic, arguments):
            return own
        if isinstance(generic, Foreign):
            return Type(External(generic.name, arguments))
        if not isinstance(generic, Type):
            return generic
        if generic.parameters:
            return Type(substitute(generic.of, dict(zip(generic.parameters, arguments, strict=False))))
        if isinstance(generic.of, Instance) and not generic.of.arguments:
            return Type(Instance(generic.of.symbol, arguments))
        return generic

    def _union(self, form: UnionOf, scope: Symbol, role: int) -> MaybeValue:
        return union_of(self._values(form[OPERAND], scope, role))

    def _intersection(self, form: IntersectionOf, scope: Symbol, role: int) -> MaybeValue:
        return Intersection(self._values(form[OPERAND], scope, role))

    def _tuple(self, form: TupleOf, scope: Symbol, role: int) -> MaybeValue:
        return Tuple(self._values(form[OPERAND], scope, role))

    def _item(self, form: Item, scope: Symbol, role: int) -> MaybeValue:
        _, whole, position, otherwise = form
        tuples = [one.parts for one in alternatives(self._resolver.evaluate(whole, scope)) if isinstance(one, Tuple)]
        if not tuples:
            return self._resolver.evaluate(otherwise, scope)
        return union_of([parts[position] for parts in tuples if -len(parts) <= position < len(parts)])

    def _lambda(self, form: Lambda, scope: Symbol, role: int) -> MaybeValue:
        _, parameters, result = form
        return Signature(self._values((*parameters, result), scope, VALUE))

    def _function_type(self, form: FunctionType, scope: Symbol, role: int) -> MaybeValue:
        _, parameters, result = form
        return Type(Signature(tuple([self._types.instance_of(part, scope) for part in (*parameters, result)])))

    def _type_parameter(self, form: TypeParameter, scope: Symbol, role: int) -> MaybeValue:
        _, name, bound = form
        return Type(Variable(name, self._types.instance_of(bound, scope)))

    def _parameter(self, form: CallbackParameter, scope: Symbol, role: int) -> MaybeValue:
        _, callback, position = form
        function = self._resolver.evaluate(callback, scope)
        signature = self._resolver.overloads.as_signature(function, scope.file.dialect)
        if signature is None:
            return LIBRARY_RESULT if function is LIBRARY_RESULT else None
        return signature.parts[position] if position < len(signature.parts) - 1 else None

    def _expected(self, form: ExpectedArgument, scope: Symbol, role: int) -> MaybeValue:
        _, call, position = form
        return self._resolver.calls.expected(call, position, scope) if call else None

    def _library(self, form: LibraryValue, scope: Symbol, role: int) -> MaybeValue:
        return self._memo.get(_library_value, scope.file.dialect, form[OPERAND])

    def _type_of(self, form: TypeOf, scope: Symbol, role: int) -> MaybeValue:
        return Type(self._resolver.evaluate(form[OPERAND], scope))

    def _first(self, form: FirstKnown, scope: Symbol, role: int) -> MaybeValue:
        value = None
        for alternative in form[OPERAND]:
            value = self._resolver.evaluate(alternative, scope, role) or value
            if value is not None and value is not LIBRARY_RESULT:
                break
        return value

    def _special(self, form: Special, scope: Symbol, role: int) -> MaybeValue:
        _, name, *operands = form
        evaluate = scope.file.dialect.special_forms.get(name)
        return evaluate(scope, *operands) if evaluate else None

    def _values(self, exprs: Exprs, scope: Symbol, role: int) -> tuple[MaybeValue, ...]:
        return tuple([self._resolver.evaluate(expr, scope, role) for expr in exprs])


def _library_value(dialect: Dialect, name: str) -> MaybeValue:
    return dialect.library_instance(name) or External(name)
