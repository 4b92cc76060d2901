"""What the resolver needs to know of Rust."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from synapses.languages.catalog import Language
from synapses.languages.rust.crates import (
    CargoManifest,
    crate_named,
    crate_root,
    enclosing_module,
    is_inside,
    macro_key,
    parent_module,
    paths_in,
    renaming_key,
)
from synapses.languages.rust.implementations import Implementations
from synapses.languages.rust.methods import Methods
from synapses.languages.rust.overloads import Overloads
from synapses.languages.rust.projections import ProjectingBindings
from synapses.languages.rust.special_forms import SpecialForms, collected
from synapses.languages.rust.standard_types import PLAIN, StandardTypes
from synapses.languages.rust.type_syntax import PRIMITIVES, VISIBLE
from synapses.model.facts import EXPORT_ONLY
from synapses.model.forms import ARGUMENTS, FUNCTION, TAG, TYPE_ARGUMENTS, Call, Expr
from synapses.model.graph import EXPORTED, EdgeKind
from synapses.resolve import dialect
from synapses.resolve.special_forms import evaluators_of
from synapses.resolve.symbols import ANY_ROLE, CALLEE, TYPE, VALUE, Symbol
from synapses.resolve.values import External, Foreign, ForeignMember, Instance, MaybeValue, Module, Named, Type

if TYPE_CHECKING:
    from synapses.resolve.resolver import Resolver

MACRO = ANY_ROLE + 1
"""The role of a macro, whose name no other definition hides."""

_STANDARD_CRATES = ("std", "core", "alloc")
_PRELUDE = frozenset(
    """AsMut AsRef Box Clone Copy Default DoubleEndedIterator Drop Eq Err ExactSizeIterator Extend Fn FnMut FnOnce From
    FromIterator Future Into IntoIterator Iterator None Ok Option Ord PartialEq PartialOrd Result Send Sized Some String
    Sync ToOwned ToString TryFrom TryInto Unpin Vec drop size_of size_of_val align_of str""".split()  # noqa: SIM905
)
_PLAIN_OWNERS = (
    *(f"std.{module}." for module in ("path", "fs", "env", "time", "process", "ffi", "net", "str")),
    *("str.", "String.", f"{PLAIN.name}."),
)
_GENERIC_METHODS = (".new", ".from", ".map", "_map", ".and_then", ".map_err", ".collect", ".zip", ".parse", ".fold")
_COMMON_METHODS = frozenset(
    """all and_then any as_bytes as_mut as_ptr as_ref as_slice as_str borrow borrow_mut chain chars clear clone
    cloned cmp collect contains contains_key copied copy_from_slice count display drain ends_with entry
    enumerate eq err expect extend extend_from_slice filter filter_map find first flat_map flush fmt fold
    for_each get get_mut hash insert into into_iter is_empty is_err is_none is_ok is_some iter iter_mut join
    keys last len lines lock map map_err map_or max min next ok ok_or ok_or_else or_else parse partial_cmp pop
    position push push_str remove replace rev skip sort split starts_with sum take to_owned to_string to_vec
    trim try_into unwrap unwrap_or unwrap_or_default unwrap_or_else values write_all write_str zip""".split()  # noqa: SIM905
)


class Dialect(dialect.Dialect):
    roles = {  # noqa: RUF012
        **dict.fromkeys(("function", "method", "constant", "variable"), VALUE | CALLEE),
        **dict.fromkeys(("module", "trait", "enum", "type"), TYPE),
        "field": VALUE,
        "macro": MACRO,
    }
    modules_see_outer_names = False
    has_extensions = True
    inherits_constructors = False
    methods_override_bases = False
    common_methods = _COMMON_METHODS

    def __init__(self, resolver: "Resolver", language: Language) -> None:
        super().__init__(resolver, language)
        self.standard_types = StandardTypes(self)
        self.implementations = Implementations(self)
        self.methods = Methods(self)
        self._overloads = Overloads(self)
        self.special_forms = evaluators_of(SpecialForms(self))
        self.new_bindings = partial(ProjectingBindings, self)

    def find_module(self, specifier: str, scope: Symbol) -> MaybeValue:
        if paths := paths_in(specifier):
            file = self.program.first_file(paths)
            return Module(file.root) if file else None
        if specifier == "self":
            return Module(scope)
        if specifier == "super":
            parent = self.program.memo.get(parent_module, self.program, scope)
            return Module(parent) if parent else None
        if specifier == "crate":
            return Module(self.crate_root(scope))
        name = specifier.removeprefix("::")
        if name in _STANDARD_CRATES:
            return Foreign("std")
        # Before the 2018 edition, `::name` started at the crate's root. `extern crate` asks from its own scope.
        in_root = None if scope.value else self.resolver.names.own_member(self.crate_root(scope), name, ANY_ROLE)
        return self._crate(name, scope) or in_root or Foreign(name)

    def import_name(self, specifier: str, scope: Symbol) -> str:
        return next(iter(paths_in(specifier)), specifier.removeprefix("::"))

    def module_member(self, module: Symbol, name: str, role: int) -> MaybeValue:
        if name == "super":
            return self.find_module(name, module)
        # `#[macro_export]` puts a macro at the crate's root, and `use` imports macros along with all else.
        return self._macro_by_name(name, module, same_crate=True) if role in (ANY_ROLE, MACRO) else None

    def wildcard_offers(self, module: Symbol, name: str, importer: Symbol) -> bool:
        """What is private to a module is seen only from the modules inside it."""
        symbols = self.program.members(module, name) or self.program.members(module, "*")
        if not symbols:
            return False
        if importer.kind == "block" or any(symbol.flags & VISIBLE for symbol in symbols):
            return True
        return is_inside(self.program, importer, module)

    def is_importable(self, symbol: Symbol, by_wildcard: bool) -> bool:
        return not symbol.flags & EXPORT_ONLY

    def other_names(self, symbol: Symbol) -> list[str]:
        renamings = () if symbol.file.is_library else self.program.published(renaming_key(symbol.name))
        return [alias.name for alias in renamings]

    def foreign_member(self, foreign: Foreign, name: str, role: int) -> MaybeValue:
        if foreign.name.rpartition(".")[2][:1].isupper():
            found = self.resolver.members.of(Type(External(foreign.name)), name, role, self.library_root())
            return found if isinstance(found, Named) and not found.symbols[0].file.is_library else None
        if foreign.name.partition(".")[0] == "std":
            return self.library(name if name[:1].isupper() else f"{foreign.name}.{name}", role)
        return None

    def missing_name(self, name: str, role: int, scope: Symbol) -> MaybeValue:
        if role == MACRO:
            return self._macro_by_name(name, scope, same_crate=False)
        if name in _PRELUDE:
            return self.library(name, role) or Foreign(f"std.{name}")
        if name in PRIMITIVES:
            return Type(External(name))
        if not role & TYPE:
            return None
        if crate := self._crate(name, scope):
            return crate
        if name[:1].isupper():
            return None
        # The 2015 edition's `use` starts at the crate's root, where `extern crate` names are too.
        root = self.crate_root(scope)
        found = self.resolver.names.own_member(root, name, role) if root is not scope else None
        has_manifest = self.program.nearest(scope.file.folder, "Cargo.toml")
        return found or (None if has_manifest and self.program.members(scope, "*") else Foreign(name))

    def macro(self, path: Expr, name: str, scope: Symbol) -> MaybeValue:
        found = self.resolver.meaning(path, scope, MACRO) if path else self.resolver.names.lookup(scope, name, MACRO)
        if isinstance(found, Named) and found.symbols[0].kind == "macro":
            return found
        return Foreign(f"{found.name if isinstance(found, Foreign) and path else name}!")

    def missing_member(self, receiver: MaybeValue, name: str, role: int, scope: Symbol) -> MaybeValue:
        return self.methods.missing(receiver, name, role, scope)

    def choose_overloads(self, callee: Named, call: Call, scope: Symbol) -> Sequence[Symbol] | None:
        return self._overloads.choose(callee, call, scope)

    def preferred(self, symbols: Sequence[Symbol]) -> Sequence[Symbol]:
        """A struct with named fields is no value, so a function can have its name."""
        return sorted(symbols, key=lambda symbol: symbol.kind == "struct")

    def order_ancestors(self, lineages: list[list[MaybeValue]]) -> list[MaybeValue]:
        """The project's traits come first: a library's trait is known only in part."""
        ancestors = [ancestor for lineage in lineages for ancestor in lineage]
        return sorted(ancestors, key=lambda one: not isinstance(one, Instance) or one.symbol.file.is_library)

    def call_result(self, callee: MaybeValue, call: Call, scope: Symbol) -> MaybeValue:
        if isinstance(callee, Foreign | ForeignMember) and callee.name.startswith(_PLAIN_OWNERS):
            is_generic = call[TYPE_ARGUMENTS] or any(
                argument and argument[TAG] == FUNCTION for argument in call[ARGUMENTS]
            )
            if not is_generic and not callee.name.endswith(_GENERIC_METHODS):
                return PLAIN
        if isinstance(callee, Foreign):
            owner, _, name = callee.name.rpartition(".")
            if name in ("new", "default") and owner.rpartition(".")[2][:1].isupper() and owner != "std.Default":
                holding = External(owner, tuple(self.resolver.evaluate(one, scope) for one in call[ARGUMENTS][:1]))
                is_lock = owner.endswith(("Mutex", "RwLock"))
                return holding if is_lock else External(owner)
        elif isinstance(callee, Named) and callee.symbols[0].name == "collect":
            # With no type named, the iterator stands for the collection until a declaration says more.
            wanted = self.resolver.types.instance_of(call[TYPE_ARGUMENTS][0], scope) if call[TYPE_ARGUMENTS] else None
            items = self.standard_types.viewed_as(callee.owner, "Iterator")
            if isinstance(wanted, Instance) and items and items.arguments:
                return collected(wanted, items.arguments[0])
            return wanted or items
        return None

    def base_edge(self, derived: Symbol, base: Symbol) -> EdgeKind:
        return EdgeKind.EXTENDS

    def _crate(self, name: str, scope: Symbol) -> MaybeValue:
        file, is_known = self.program.memo.get(crate_named, self.program, name, scope.file.folder) or (None, False)
        return Module(file.root) if file else Foreign(name) if is_known else None

    def crate_root(self, scope: Symbol) -> Symbol:
        return self.program.memo.get(crate_root, self.program, scope.file) or scope.file.root

    def library_root(self) -> Symbol:
        file = self.program.file(self.language.library_path)
        assert file
        return file.root

    def _macro_by_name(self, name: str, scope: Symbol, same_crate: bool) -> MaybeValue:
        """A macro's scope is not its module's, and `#[macro_use]` brings in those of other crates."""
        macros = self.program.published(macro_key(name))
        root = self.crate_root(scope) if macros else None
        found = [macro for macro in macros if macro.file is scope.file]
        found = found or [macro for macro in macros if self.crate_root(macro) is root]
        if not found and not same_crate:
            found = [macro for macro in macros if macro.flags & EXPORTED and self._depends_on(scope, macro)]
        return Named(found[:1]) if found else None

    def _depends_on(self, scope: Symbol, symbol: Symbol) -> bool:
        manifest = self.program.nearest(symbol.file.folder, "Cargo.toml")
        data = self.program.data(manifest, CargoManifest) if manifest else None
        return data is not None and isinstance(self._crate(data.library_name, enclosing_module(scope)), Module)
