"""What the resolver needs to know of Python."""

import builtins
import sys
from collections.abc import Sequence

from synapses.extract.special_forms import EACH
from synapses.languages.python import forms
from synapses.languages.python.fixtures import fixture_named, provided_by
from synapses.languages.python.flags import ANNOTATED, DECORATED
from synapses.languages.python.model_members import ModelMembers
from synapses.languages.python.modules import PublicNames, module_named, package_at
from synapses.model.facts import STRUCTURAL, WILDCARD
from synapses.model.forms import ARGUMENTS, KEYWORDS, Call, Expr, Exprs
from synapses.model.graph import EdgeKind
from synapses.resolve.special_forms import evaluates
from synapses.resolve.symbols import CALLEE, VALUE, Symbol
from synapses.resolve.values import (
    LIBRARY_RESULT,
    SELF_TYPE,
    External,
    Foreign,
    Instance,
    MaybeValue,
    Module,
    Named,
    Tuple,
    Type,
    Variable,
    alternatives,
    is_own,
    substitute,
    union_of,
    variables_in,
)

_DESCRIBED_MODULES = frozenset(
    [
        "typing",
        "typing_extensions",
        "collections",
        "collections.abc",
        "copy",
        "itertools",
        "functools",
        "contextlib",
        "weakref",
        "queue",
        "asyncio",
        "dataclasses",
    ]
)
_TRANSPARENT = frozenset(
    ["Optional", "Union", "ClassVar", "Final", "Required", "NotRequired", "ReadOnly", "InitVar", "Awaitable"]
)
_QUERY_TYPES = frozenset(["QuerySet", "Query", "Select", "ScalarResult"])
_SAME_AS = {
    "List": "list",
    "Dict": "dict",
    "Set": "set",
    "FrozenSet": "frozenset",
    "Tuple": "tuple",
    "Type": "type",
    "Deque": "deque",
    "DefaultDict": "defaultdict",
}


class Dialect(ModelMembers):
    has_structural_interfaces = True
    last_wildcard_wins = True
    call_member = "__call__"
    root_type = "object"
    tuple_type = "tuple"
    common_methods = frozenset(name for standard in (str, bytes, list, dict, set) for name in dir(standard))

    def find_module(self, specifier: str, scope: Symbol) -> MaybeValue:
        return self.program.memo.get(self._find_module, specifier, scope.file.folder)

    def _find_module(self, specifier: str, folder: str) -> MaybeValue:
        dotted = specifier.lstrip(".")
        if levels := len(specifier) - len(dotted):
            folders = folder.split("/") if folder else []
            path = "/".join([*folders[: len(folders) - levels + 1], *filter(None, dotted.split("."))])
            return package_at(self.program, path)
        if file := module_named(self.program, dotted, folder):
            return Module(file.root)
        top, _, rest = dotted.partition(".")
        if rest and (outermost := module_named(self.program, top, folder)):
            return self.module_member(outermost.root, rest.replace(".", "/"), VALUE)
        return Foreign(dotted, () if top in sys.stdlib_module_names else [folder])

    def module_member(self, module: Symbol, name: str, role: int) -> MaybeValue:
        is_package = module.file.path.rpartition("/")[2].startswith("__init__.")
        return package_at(self.program, f"{module.file.folder}/{name}".lstrip("/")) if is_package else None

    def foreign_member(self, foreign: Foreign, name: str, role: int) -> MaybeValue:
        if foreign.name in _DESCRIBED_MODULES:
            return (
                Type(Variable(SELF_TYPE, None))
                if name == "Self"
                else LIBRARY_RESULT
                if name == "Any"
                else self.library(_SAME_AS.get(name, name))
            )
        if foreign.is_folder:
            return self.program.memo.get(package_at, self.program, f"{foreign.name}/{name}".lstrip("/"))
        if not foreign.others:
            return None
        return self.program.memo.get(self._in_namespace_package, f"{foreign.name}.{name}", foreign.others[0])

    def _in_namespace_package(self, dotted: str, importer_folder: str) -> MaybeValue:
        # An outermost folder without `__init__.py` passes for foreign until a module in it is named.
        file = module_named(self.program, dotted, importer_folder)
        return Module(file.root) if file else Foreign(dotted, [importer_folder])

    def missing_name(self, name: str, role: int, scope: Symbol) -> MaybeValue:
        if not hasattr(builtins, name):
            return None
        return self.library(name) or Foreign(name)

    def is_importable(self, symbol: Symbol, by_wildcard: bool) -> bool:
        if not by_wildcard or symbol.kind == WILDCARD:
            return True
        public = self.program.data(symbol.file, PublicNames)
        return not symbol.name.startswith("_") if public is None else symbol.name in public.names

    def preferred(self, symbols: Sequence[Symbol]) -> Sequence[Symbol]:
        return symbols[-1:] if symbols[-1].kind == "class" else symbols

    def base_edge(self, derived: Symbol, base: Symbol) -> EdgeKind:
        return EdgeKind.IMPLEMENTS if base.flags & STRUCTURAL and not derived.flags & STRUCTURAL else EdgeKind.EXTENDS

    def apply(self, generic: MaybeValue, arguments: tuple[MaybeValue, ...]) -> MaybeValue:
        if isinstance(generic, Foreign):
            name = generic.name.rpartition(".")[2]
            if name in _QUERY_TYPES and arguments and is_own(arguments[0]):
                return Type(self.rows_of(arguments[0]) or External(generic.name, arguments))
            if name in _TRANSPARENT or name == "Mapped":
                return Type(union_of(arguments))
            return (
                Type(arguments[0 if name == "Annotated" else -1])
                if name in ("Annotated", "Coroutine") and arguments
                else None
            )
        if not isinstance(generic, Type):
            return None
        of = generic.of
        if isinstance(of, Instance) and of.symbol.file.is_library and not of.arguments:
            if of.symbol.name == "type":
                return Type(union_of([Type(one) for one in alternatives(arguments[0])])) if arguments else None
            if of.symbol.name == "tuple" and not (len(arguments) == 2 and arguments[1] is None):
                return Type(Tuple(arguments))
        elif variables := variables_in(of):
            names = dict.fromkeys(variable.name for variable in variables)
            return Type(substitute(of, dict(zip(names, arguments, strict=False))))
        return None

    def call_result(self, callee: MaybeValue, call: Call, scope: Symbol) -> MaybeValue:
        resolver, arguments = self.resolver, call[ARGUMENTS]
        name = callee.name.rpartition(".")[2] if isinstance(callee, Foreign) else ""
        if name == "TypeVar":
            bound = dict(zip(call[KEYWORDS] or (), arguments, strict=False)).get("bound")
            return Type(Variable(scope.name, bound and resolver.types.instance_of(bound, scope)))
        if name == "cast" and arguments:
            return resolver.types.instance_of(arguments[0], scope)
        if name == "select" and len(arguments) == 1:
            return self.rows_of(resolver.evaluate(arguments[0], scope))
        if name == "NewType" and len(arguments) == 2:
            return resolver.evaluate(arguments[1], scope)
        return External(callee.name) if isinstance(callee, Foreign) and name[:1].isupper() else None

    def missing_member(self, receiver: MaybeValue, name: str, role: int, scope: Symbol) -> MaybeValue:
        resolver = self.resolver
        if name == "__class__":
            return Type(receiver)
        if type(receiver) is Named:
            decorated = resolver.value_of(resolver.names.own_member(receiver.symbols[-1], DECORATED, VALUE))
            return resolver.members.of(decorated, name, role, scope) if is_own(decorated) else None
        if made_up := self.made_up(receiver, name, role, scope):
            return made_up
        if role == VALUE and is_own(receiver):
            getter = resolver.members.of(receiver, "__getattr__", CALLEE, scope, extended=False)
            if isinstance(getter, Named) and getter.symbols[-1].flags & ANNOTATED:
                return resolver.calls.method_result(receiver, "__getattr__", scope, (None,))
        return None

    @evaluates(forms.CONTAINER)
    def form_container(self, scope: Symbol, name: str, items: Exprs) -> MaybeValue:
        return self.library_instance(name, *(self.resolver.evaluate(item, scope) for item in items))

    @evaluates(forms.DOTTED)
    def form_dotted(self, scope: Symbol, path: str) -> MaybeValue:
        top, *names = path.split(".")
        found = self.find_module(top, scope)
        for name in names:
            found = self.resolver.members.of(self.resolver.value_of(found), name, VALUE, scope, extended=False)
        return found

    @evaluates(forms.FIXTURE)
    def form_fixture(self, scope: Symbol, name: str) -> MaybeValue:
        return self.program.memo.get(fixture_named, self.resolver, name, scope)

    @evaluates(forms.PROVIDED)
    def form_provided(self, scope: Symbol, result: Expr) -> MaybeValue:
        return provided_by(self.resolver.evaluate(result, scope))

    @evaluates(forms.DEFAULT)
    def form_default(self, scope: Symbol, default: Expr) -> MaybeValue:
        # A caller will pass something of the same type, but hardly the same function.
        value = self.resolver.evaluate(default, scope)
        return value if is_own(value) else None

    @evaluates(forms.INHERITED)
    def form_inherited(self, scope: Symbol, receiver: Expr, method: str, parameter: str) -> MaybeValue:
        overridden = self.resolver.members.of(self.resolver.evaluate(receiver, scope), method, CALLEE, scope)
        return self._inherited_parameter(overridden, parameter)

    @evaluates(forms.NARROW)
    def form_narrow(self, scope: Symbol, subject: Expr, tested: Expr, holds: bool) -> MaybeValue:
        evaluate = self.resolver.evaluate
        return self.resolver.types.narrowed(evaluate(subject, scope), evaluate(tested, scope), holds)

    @evaluates(forms.ASSIGN)
    def form_assign(self, scope: Symbol, assigned: Expr, declared: Expr) -> MaybeValue:
        value = self.resolver.evaluate(assigned, scope)
        is_vague = value is None or value is LIBRARY_RESULT or _lacks_arguments(value)
        return self.resolver.evaluate(declared, scope) if is_vague else value

    @evaluates(EACH)
    def form_each(self, scope: Symbol, collection: Expr) -> MaybeValue:
        value = self.resolver.evaluate(collection, scope)
        if value is None or value is LIBRARY_RESULT:
            return value
        return union_of([self._element(one, scope) for one in alternatives(value)])

    @evaluates(forms.INDEX)
    def form_index(self, scope: Symbol, collection: Expr, keys: Exprs) -> MaybeValue:
        value = self.resolver.evaluate(collection, scope)
        return value if isinstance(value, Type) else self._operator_result(value, "__getitem__", keys, scope)

    @evaluates(forms.OPERATOR)
    def form_operator(self, scope: Symbol, left: Expr, method: str, right: Expr) -> MaybeValue:
        return self._operator_result(self.resolver.evaluate(left, scope), method, (right,), scope)

    def _operator_result(self, value: MaybeValue, method: str, arguments: Exprs, scope: Symbol) -> MaybeValue:
        if value is None or value is LIBRARY_RESULT:
            return value
        result = self.resolver.calls.method_result(value, method, scope, arguments)
        return result or (LIBRARY_RESULT if isinstance(value, External) else None)

    def _inherited_parameter(self, overridden: MaybeValue, name: str) -> MaybeValue:
        """A parameter with no annotation has the type that it has in the nearest base that gives it one."""
        resolver = self.resolver
        receiver = overridden.receiver if isinstance(overridden, Named) else None
        owner = receiver.bound if isinstance(receiver, Variable) else None
        if not isinstance(overridden, Named) or not isinstance(owner, Instance):
            return None
        for base in resolver.types.ancestry(owner.symbol)[1:]:
            methods = self.program.members(base.symbol, overridden.symbols[0].name) if is_own(base) else None
            for method in methods[-1:] if methods else ():
                for (own, _, _), value in zip(method.parameters, resolver.parameter_values(method), strict=True):
                    if own == name and value:
                        return substitute(
                            value, resolver.calls.receiver_bindings(Named([method], receiver, base), method)
                        )
        return None

    def _element(self, iterable: MaybeValue, scope: Symbol) -> MaybeValue:
        if isinstance(iterable, Type):
            return iterable.of
        result = self.resolver.calls.method_result
        found = result(result(iterable, "__iter__", scope), "__next__", scope)
        return found or result(result(iterable, "__aiter__", scope), "__anext__", scope)


def _lacks_arguments(value: MaybeValue) -> bool:
    return isinstance(value, Instance) and value.symbol.file.is_library and not any(value.arguments)
