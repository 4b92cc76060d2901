"""Turns one file's sites into edges."""

import struct
import sys
from collections.abc import Iterator, Sequence

from synapses.extract.expressions import last_name
from synapses.model import facts
from synapses.model.facts import AS_TYPE, AS_TYPE_OR_VALUE, OVERLOAD, PRIVATE, UNLISTED, UNWRITTEN, Resolution
from synapses.model.faults import FaultRow, fault_row
from synapses.model.forms import (
    APPLY,
    ARGUMENTS,
    CALL,
    CALLED,
    FIRST,
    FROM_IMPORT,
    IMPORT,
    INSTANCE,
    ITEM,
    MEMBER,
    MEMBER_NAME,
    NEW,
    OPERAND,
    RECEIVER,
    SCOPED,
    SPECIAL,
    TAG,
    UNION,
    Call,
    Expr,
    Form,
    is_form,
)
from synapses.model.graph import (
    CONSTRUCTOR,
    IMPLIED,
    IN_IMPORT,
    LINE_SHIFT,
    POSSIBLE,
    PUBLIC_EDGE_FLAGS,
    STATIC,
    WRITE,
    EdgeKind,
    EdgeRow,
    LooseEndRow,
    Outcome,
)
from synapses.model.limits import MAX_NESTING
from synapses.resolve.calls import Callee
from synapses.resolve.program import Program
from synapses.resolve.resolver import Resolver
from synapses.resolve.symbols import ANY_ROLE, OWNER_KINDS, TYPE, VALUE, File, Symbol
from synapses.resolve.values import (
    LIBRARY_RESULT,
    External,
    Foreign,
    ForeignMember,
    Instance,
    MaybeValue,
    Module,
    Named,
    Variable,
    alternatives,
)

# Rows hold plain integers, which `marshal` can write.
CALLS = int(EdgeKind.CALLS)
IMPORTS = int(EdgeKind.IMPORTS)
REFERENCES = int(EdgeKind.REFERENCES)
EXTENDS = int(EdgeKind.EXTENDS)
IMPLEMENTS = int(EdgeKind.IMPLEMENTS)
OVERRIDES = int(EdgeKind.OVERRIDES)
RECEIVES = int(EdgeKind.RECEIVES)
DATA_FLOWS = int(EdgeKind.DATA_FLOWS)
EXTERNAL = int(Outcome.EXTERNAL)
UNKNOWN = int(Outcome.UNKNOWN)
UNTYPED = int(Outcome.UNTYPED)
FROM_LIBRARY = int(Outcome.FROM_LIBRARY)
_FLAGS_OF_SITES = UNWRITTEN | AS_TYPE | AS_TYPE_OR_VALUE
_CARRY_RESULTS = frozenset({CALL, NEW, UNION, FIRST, ITEM, SPECIAL})


class Linker:
    def __init__(self, program: Program) -> None:
        sys.setrecursionlimit(max(sys.getrecursionlimit(), 4 * MAX_NESTING))
        self.files_linked = 0
        self.program = program
        self._resolver = Resolver(program)

    def link(self, file_id: int, sites: list[facts.Site]) -> Resolution:
        self.files_linked += 1
        linking = _FileLinker(self._resolver, self.program.load(file_id))
        linking.link(sites)
        self._resolver.finish_file()
        keys = self.program.memo.finish_file()
        lookups = struct.pack(f"{len(keys)}I", *keys)
        return Resolution(sorted(linking.edges), linking.loose_ends, lookups, linking.resolved_calls, linking.faults)


class _FileLinker:
    def __init__(self, resolver: Resolver, file: File) -> None:
        self.edges: set[EdgeRow] = set()
        self.loose_ends: list[LooseEndRow] = []
        self.resolved_calls = 0
        self.faults: list[FaultRow] = []
        self._resolver = resolver
        self._file = file
        self._targets: dict[int, list[int]] = {}
        self._namespace_imports: list[tuple[Foreign, int]] = []
        self._used: set[Symbol] = set()

    def link(self, sites: list[facts.Site]) -> None:
        symbols = self._file.symbols
        owner, scope, source = -1, self._file.root, 0
        for kind, expr, local_id, place in sites:
            if local_id != owner:
                owner, scope = local_id, symbols[local_id]
                source = self._source(scope)
            try:
                # Any other expression is a call that is not written out. It gets an edge, but never a loose end.
                if kind == CALLS and expr and expr[TAG] in (CALL, NEW):
                    self._call(expr, scope, source, place)
                elif kind == IMPORTS:
                    self._import(expr, scope, place)
                elif kind == RECEIVES:
                    self._method(scope, source, place)
                elif expr is None:
                    self._structural_type(scope, source, place)
                else:
                    self._reference(kind, expr, scope, source, place)
            except (RecursionError, LookupError, TypeError, ValueError, AttributeError, AssertionError) as error:
                # Code that no compiler would accept can trip a language's rules. That costs this site only.
                self.faults.append(fault_row(error, place >> LINE_SHIFT))
                self.loose_ends.append((source, place, kind, UNKNOWN, _name_in(expr), 0))
        for namespace, place in self._namespace_imports:
            self._namespace_import(namespace, place)

    def _reference(self, kind: int, expr: Expr, scope: Symbol, source: int, place: int) -> None:
        # A base is looked up from outside the type, whose own members are not known until its bases are.
        role = TYPE if place & AS_TYPE else ANY_ROLE if place & AS_TYPE_OR_VALUE else VALUE
        # At a file's top level, only an import or an export reads a name without saying whether it is a type.
        flags = IN_IMPORT if role == ANY_ROLE and scope is self._file.root and not place & WRITE else 0
        flags |= IMPLIED if place & UNWRITTEN else 0
        is_base = kind != REFERENCES and kind != CALLS and scope.kind in OWNER_KINDS
        if kind == IMPLEMENTS and scope.kind == facts.EXTENSION and self._source(scope.parent or scope) == source:
            kind = REFERENCES  # the type is not in this file, and has the edge in its own
        meaning = self._resolver.meaning(expr, scope.parent or scope if is_base else scope, role)
        for one in alternatives(meaning) if meaning else ():
            if type(one) is Named:
                symbol = one.symbols[0] if len(one.symbols) == 1 else self._referent(one, place)
                if is_base and symbol.kind not in OWNER_KINDS:
                    value = self._resolver.as_instance(self._resolver.value_of(one, TYPE))
                    symbol = value.symbol if isinstance(value, Instance) else symbol
                if target := self._node(symbol):
                    edge_kind = int(self._file.dialect.base_edge(scope, symbol)) if kind == EXTENDS else kind
                    self.edges.add((source, edge_kind, target, place & ~_FLAGS_OF_SITES | flags, 0))

    def _referent(self, named: Named, place: int) -> Symbol:
        wants_type = bool(place & AS_TYPE)
        return min(
            named.symbols,
            key=lambda symbol: (
                (symbol.kind in OWNER_KINDS) != wants_type,
                symbol.flags & UNLISTED,
                bool(symbol.type_parameters),
            ),
        )

    def _call(self, call: Call, scope: Symbol, source: int, place: int) -> None:
        callees = self._resolver.calls.callees(call, scope)
        if not callees:
            self.loose_ends.append((source, place, CALLS, *self._outcome(call, callees, scope), len(call[ARGUMENTS])))
            return
        proven: list[int] = []
        possible: list[int] = []
        if self._file.dialect.calls_read_fields and callees[0].holder and callees[0].holder.kind == "field":
            self._reference(REFERENCES, call[CALLED], scope, source, place)
            return
        for callee in callees:
            called = self._called(callee, source, place) if callee.holder or callee.constructed else callee.chosen
            if called:
                targets = {self._node(called[0])} if len(called) == 1 else set(map(self._node, called))
                targets.discard(0)
                is_guess = self._file.dialect.makes_guesses and self._file.dialect.is_guess(called[0], scope)
                is_guess = is_guess or (type(callee.value) is Named and callee.value.is_guess)
                (proven if len(targets) == 1 and not is_guess else possible).extend(targets)
        for target in possible:
            self.edges.add((source, CALLS, target, place | POSSIBLE, 0))
        if proven:
            self.resolved_calls += 1
            self._targets[id(call)] = proven
            origins: list[int] = []
            for argument in call[ARGUMENTS]:
                if argument and argument[TAG] in _CARRY_RESULTS:
                    origins += self._origins(argument, 3)
            for target in proven:
                self.edges.add((source, CALLS, target, place, 0))
                for origin in origins:
                    self.edges.add((source, DATA_FLOWS, target, place, origin))
        elif not possible:
            outcome, name = self._outcome(call, callees, scope)
            self.loose_ends.append((source, place, CALLS, outcome, name, len(call[ARGUMENTS])))

    def _called(self, callee: Callee, source: int, place: int) -> Sequence[Symbol]:
        holder, made = callee.holder, callee.constructed
        # A field can be set to something else at any time; a plain alias of a function or a class stands for it.
        if holder and not (_is_plain_alias(holder) and (made or callee.chosen) and not _is_call_member(callee)):
            return [holder]
        if made is None:
            return callee.chosen
        made = made.bound if isinstance(made, Variable) else made
        if not isinstance(made, Instance):
            return [holder] if holder else []
        own = [
            s for s in callee.chosen if s.parent in self._resolver.types.parts(made.symbol) and not s.flags & UNLISTED
        ]
        for other in [made.symbol] if own else callee.chosen:
            if target := self._node(other):
                self.edges.add((source, REFERENCES, target, place, 0))
        return own or [made.symbol]

    def _origins(self, expr: Form, depth: int) -> Iterator[int]:
        """The targets of the calls whose result this expression is, or is taken out of."""
        if expr[TAG] in (CALL, NEW):
            yield from self._targets.get(id(expr), ())
        elif depth:
            for source in _sources_of_data(expr):
                if is_form(source):
                    yield from self._origins(source, depth - 1)

    def _outcome(self, call: Call, callees: list[Callee], scope: Symbol) -> tuple[int, str]:
        called = call[CALLED]
        name = _name_in(called)
        for callee in callees:
            value = callee.constructed or callee.value
            if isinstance(value, (Foreign, ForeignMember, External)):
                return EXTERNAL, value.name
            if isinstance(value, Named) and isinstance(value.receiver, External):
                return EXTERNAL, f"{value.receiver.name}.{name}"
            named = (callee.chosen or value.symbols)[0] if isinstance(value, Named) else None
            symbol = named or getattr(value, "symbol", callee.holder)
            # A method with no node is one that the compiler makes, such as a delegate's `Invoke`.
            if symbol and (symbol.file.is_library or (symbol.kind == "method" and symbol.flags & UNLISTED)):
                if symbol.parent and symbol.parent.id:
                    return EXTERNAL, f"{symbol.parent.name}.{symbol.name}"
                return EXTERNAL, symbol.name if "." in symbol.name else name or symbol.name
        from_library = any(callee.value is LIBRARY_RESULT for callee in callees)
        if not called or called[TAG] != MEMBER or name in self._file.dialect.common_methods:
            return EXTERNAL if from_library else UNKNOWN, name
        if from_library:
            return FROM_LIBRARY, name
        return UNKNOWN if isinstance(self._resolver.evaluate(called[RECEIVER], scope), Module) else UNTYPED, name

    def _import(self, expr: Expr, scope: Symbol, place: int) -> None:
        resolver, source = self._resolver, self._file.first_node_id
        place_of_origin = place
        if expr and expr[TAG] == FROM_IMPORT:
            _, expr, place_of_origin = expr
            place_of_origin |= place & PUBLIC_EDGE_FLAGS
        meaning = resolver.meaning(expr, scope, ANY_ROLE)
        origin = resolver.evaluate(expr[RECEIVER], scope, ANY_ROLE) if expr and expr[TAG] in (MEMBER, SCOPED) else None
        if isinstance(meaning, Named):
            symbol = self._referent(meaning, 0)
            if target := self._node(symbol):
                self.edges.add((self._source(scope), REFERENCES, target, place | IN_IMPORT, 0))
            if symbol.kind == "module":
                meaning = resolver.value_of(meaning)
        imported: File | None
        edge_place = place
        if isinstance(meaning, Module) and not (isinstance(origin, Module) and self._is_reexport(origin, meaning)):
            imported = meaning.symbol.file
        elif isinstance(origin, Module):
            imported = origin.symbol.file
            edge_place = place_of_origin
        else:
            imported = meaning.symbols[0].file if isinstance(meaning, Named) else None
        if imported and imported.has_nodes and imported is not self._file:
            self.edges.add((source, IMPORTS, imported.first_node_id, edge_place, 0))
        if meaning is None:
            self.loose_ends.append((source, place, IMPORTS, UNKNOWN, self._import_name(expr, scope), 0))
        elif imported is None and isinstance(meaning, Foreign) and self._file.dialect.has_namespaces:
            self._namespace_imports.append((meaning, place))
        elif (imported is None or imported.is_library) and not (isinstance(meaning, Foreign) and meaning.is_folder):
            name = meaning.name if isinstance(meaning, Foreign | ForeignMember) else self._import_name(expr, scope)
            self.loose_ends.append((source, place, IMPORTS, EXTERNAL, name, 0))

    def _is_reexport(self, origin: Module, module: Module) -> bool:
        """Whether `from a import b` gives a module that `a` merely imported, rather than one inside it."""
        return not module.symbol.file.path.startswith(origin.symbol.file.folder)

    def _namespace_import(self, namespace: Foreign, place: int) -> None:
        """An import of a namespace leads to those of its files that this one uses."""
        source, names = self._file.first_node_id, {namespace.name, *namespace.others}
        files = set()
        for symbol in self._used:
            scope: Symbol | None = symbol.parent
            while scope and scope.namespace is None:
                scope = scope.parent
            if scope and scope.namespace in names and symbol.file is not self._file:
                files.add(symbol.file)
        for file in files or self._file.dialect.files_of_unused_import(namespace):
            self.edges.add((source, IMPORTS, file.first_node_id, place, 0))
            files = {file}
        if not files:
            self.loose_ends.append((source, place, IMPORTS, EXTERNAL, namespace.name, 0))

    def _import_name(self, expr: Expr, scope: Symbol) -> str:
        if expr and expr[TAG] in (MEMBER, SCOPED):
            origin = self._import_name(expr[RECEIVER], scope)
            return f"{origin}.{expr[MEMBER_NAME]}" if origin else expr[MEMBER_NAME]
        return self._file.dialect.import_name(expr[OPERAND], scope) if expr and expr[TAG] == IMPORT else _name_in(expr)

    def _method(self, method: Symbol, source: int, place: int) -> None:
        types = self._resolver.types
        owner: MaybeValue = (
            types.self_value(method.parent) if method.parent and method.parent.kind in OWNER_KINDS else None
        )
        owner = owner.bound if isinstance(owner, Variable) else owner
        if isinstance(owner, Instance) and not method.flags & STATIC and (target := self._node(owner.symbol)):
            self.edges.add((source, RECEIVES, target, place, 0))
        if not method.flags & (PRIVATE | CONSTRUCTOR):
            for overridden in types.overridden_by(method, owner):
                if not overridden.flags & PRIVATE and (target := self._node(overridden)):
                    self.edges.add((source, OVERRIDES, target, place | IMPLIED, 0))

    def _structural_type(self, symbol: Symbol, source: int, place: int) -> None:
        """The interfaces that a type has without its own file saying so."""
        types = self._resolver.types
        for part in types.parts(symbol) if self._file.dialect.has_extensions else ():
            for base in part.bases if part.kind == facts.EXTENSION and part.file is not self._file else ():
                value = types.instance_of(base, part.parent or part)
                if isinstance(value, Instance) and (target := self._node(value.symbol)):
                    self.edges.add((source, IMPLEMENTS, target, place | IMPLIED, 0))
        if self._file.dialect.has_structural_interfaces and symbol.kind != "interface":
            for interface in self._resolver.types.structural_interfaces(symbol):
                if (
                    not self._resolver.types.viewed_as(Instance(symbol), interface)
                    or not self._file.dialect.methods_override_bases
                ):
                    self.edges.add((source, IMPLEMENTS, self._node(interface), place | IMPLIED, 0))

    def _source(self, scope: Symbol) -> int:
        """The node that a site in this scope belongs to."""
        while scope.flags & UNLISTED and scope.parent:
            if scope.flags & OVERLOAD and (node := self._node(scope)):
                return node
            if scope.kind == facts.EXTENSION:
                extended = self._resolver.types.extended_type(scope)
                if isinstance(extended, Instance) and extended.symbol.file is self._file:
                    return self._source(extended.symbol)
            scope = scope.parent
        return self._file.first_node_id + scope.id

    def _node(self, symbol: Symbol) -> int:
        """The id of the symbol's node; 0 if it has none."""
        if symbol.flags & UNLISTED:
            namesakes = symbol.parent.members.get(symbol.name, ()) if symbol.parent and symbol.flags & OVERLOAD else ()
            listed = next(
                (other for other in namesakes if not other.flags & UNLISTED and other.kind == symbol.kind), None
            )
            if listed is None:
                return 0
            symbol = listed
        if symbol.file.is_library:
            return 0
        self._used.add(symbol)
        return symbol.file.first_node_id + symbol.id


def _is_plain_alias(symbol: Symbol) -> bool:
    return symbol.kind in ("variable", "constant") and not (symbol.value and symbol.value[TAG] in (CALL, INSTANCE))


def _is_call_member(callee: Callee) -> bool:
    return bool(callee.chosen) and callee.chosen[0].name == callee.chosen[0].file.dialect.call_member


def _sources_of_data(expr: Form) -> Sequence[object]:
    if expr[TAG] in (UNION, FIRST):
        return expr[OPERAND]
    if expr[TAG] == ITEM:
        _, whole, _, _ = expr
        return (whole,)
    if expr[TAG] == SPECIAL:
        _, _, *operands = expr
        return operands[:1]
    return ()


def _name_in(expr: Expr) -> str:
    while expr and expr[TAG] in (CALL, NEW, APPLY, FROM_IMPORT):
        _, expr, *_ = expr
    return last_name(expr)
