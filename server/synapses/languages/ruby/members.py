"""Finds Ruby's constants and methods.

Any file can open any class, so members are found by the key that they are published under, and never by going
through a class's declarations. A file then depends on the members that it uses, however many files open the module.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from synapses.languages.ruby import forms
from synapses.model.facts import EXTENSION, namespace_key
from synapses.model.graph import CALLABLE_KINDS, STATIC, TYPE_KINDS
from synapses.resolve.symbols import Symbol
from synapses.resolve.values import External, Foreign, ForeignMember, Instance, MaybeValue, Named, Variable

if TYPE_CHECKING:
    from synapses.languages.ruby.dialect import Dialect

_ROOTS = ("Object", "Kernel")
_GEMS = ("Minitest", "ActiveSupport", "ActionDispatch", "ActiveRecord")
_OF_THE_CLASS = STATIC | forms.BOTH_LEVELS


class Members:
    def __init__(self, dialect: "Dialect") -> None:
        self._dialect = dialect
        self._program = dialect.program
        self._memo = dialect.program.memo
        self._types = dialect.resolver.types

    # Constants

    def constant(self, namespace: str, name: str) -> MaybeValue:
        """What is defined directly in that class or module."""
        return self._memo.get(self._constant, namespace, name)

    def lexical_constant(self, scope: Symbol, name: str) -> MaybeValue:
        """In the modules that the text is in, then in the ancestors of the innermost, then at the top."""
        enclosing = []
        while scope.parent:
            if scope.namespace is not None and scope.kind != EXTENSION:
                enclosing.append(self._program.touch(scope))
            scope = scope.parent
        for module in enclosing:
            if found := self.constant(module.namespace or "", name):
                return found
        inherited = enclosing and self.inherited_constant(self._types.canonical(enclosing[0]), name)
        return inherited or self._top_constant(name) or Foreign(name)

    def inherited_constant(self, owner: Symbol, name: str) -> MaybeValue:
        # Its own come first, and without its ancestry, which may itself be waiting for one of them.
        if own := self.constant(self._program.touch(owner).namespace or "", name):
            return own
        known = [one.symbol for one in self._types.ancestry(owner) if isinstance(one, Instance)]
        found = (self.constant(one.namespace or "", name) for one in known if one.name not in _ROOTS)
        return next(filter(None, found), None)

    def _top_constant(self, name: str) -> MaybeValue:
        if found := self.constant("", name):
            return found
        included = self._memo.get(self._included_at_the_top) or ()
        return next(filter(None, (self.constant(module.namespace or "", name) for module in included)), None)

    def declarations(self, symbol: Symbol) -> list[Symbol]:
        """The one that stands for the class, then those that give it bases or a constructor."""
        path = self._program.touch(symbol).namespace
        if path is None:
            return [symbol]
        found = self.constant(path.rpartition(".")[0], symbol.name)
        main = found.symbols[0] if isinstance(found, Named) and found.symbols[0].kind in TYPE_KINDS else symbol
        return list(dict.fromkeys((main, *self._program.published(forms.shaping_key(path)))))

    def _constant(self, namespace: str, name: str) -> MaybeValue:
        path, program = forms.path_of(namespace, name), self._program
        standard = program.file(self._dialect.language.library_path) if not namespace else None
        # Opening one of Ruby's own classes does not define it. A project can be one of the gems, though.
        if standard and name not in _GEMS and (own := program.members(standard.root, name)):
            return Named(own)
        found = program.first_published(forms.home_key(path)) or program.first_published(
            namespace_key("ruby", namespace, name)
        )
        if found and found.kind not in CALLABLE_KINDS:
            return Named([found])
        return Foreign(path) if program.has_publisher(forms.implied_key(path)) else None

    def _included_at_the_top(self) -> list[Symbol]:
        roots = [one for one in self._program.published(forms.shaping_key("Object")) if not one.id]
        bases = [self._types.instance_of(base, root) for root in roots for base in root.bases]
        return list(dict.fromkeys(base.symbol for base in bases if isinstance(base, Instance)))

    # Methods and instance variables

    def declared(self, owner: Symbol, name: str) -> list[Symbol]:
        """In any declaration of the class."""
        path = self._program.touch(owner).namespace
        if path is None:
            return self._program.members(owner, name) or []
        return self._program.published(namespace_key("ruby", path, name))

    def top_level(self, name: str) -> Named | None:
        """A method at the top of a file is a private one of every object."""
        found = [one for one in self._program.published(namespace_key("ruby", "", name)) if one.kind == "function"]
        return Named(found) if found else None

    def of_instance(self, owner: Symbol, name: str, skip: int) -> MaybeValue:
        return self._memo.get(self._of_instance, owner, name, skip)

    def of_class(self, owner: Symbol, name: str, skip: int) -> MaybeValue:
        return self._memo.get(self._of_class, owner, name, skip)

    def _of_instance(self, owner: Symbol, name: str, skip: int) -> MaybeValue:
        ancestry, unset = self._types.ancestry(owner)[skip:], None
        for ancestor in ancestry:
            if isinstance(ancestor, Instance):
                declared = self.declared(ancestor.symbol, name)
                if found := [one for one in declared if not one.flags & STATIC and one.kind not in TYPE_KINDS]:
                    if name[:1] != "@":
                        return Named(_preferring_own(found), None, ancestor)
                    if any(field.value for field in found):
                        return Named([field for field in found if field.value], None, ancestor)
                    unset = unset or Named(found, None, ancestor)
        return unset or (None if name.startswith("@") else _of_a_library(ancestry, name))

    def _of_class(self, owner: Symbol, name: str, skip: int) -> MaybeValue:
        ancestry, library = self._types.ancestry(owner), None
        for position, ancestor in enumerate(ancestry):
            if not isinstance(ancestor, Instance):
                continue
            is_mixin = position > 0 and ancestor.symbol.kind == "trait"
            wanted = 0 if position < skip else forms.PASSED_ON if is_mixin else _OF_THE_CLASS
            if found := [one for one in self.declared(ancestor.symbol, name) if one.flags & wanted]:
                return Named(_preferring_own(found), None, ancestor)
            for module in self._memo.get(self._class_level_modules, ancestor.symbol, is_mixin) or ():
                method = self.of_instance(module.symbol, name, 0) if isinstance(module, Instance) else None
                if isinstance(method, Named) and not is_of_every_object(method):
                    return method
                library = library or _of_a_library([module], name)
        every_class = self._dialect.library_instance("Module")
        common = every_class and self.of_instance(every_class.symbol, name, 0)
        return common if isinstance(common, Named) else _of_a_library(ancestry, name) or library

    def _class_level_modules(self, owner: Symbol, is_mixin: bool) -> list[MaybeValue]:
        """Those that a class extends. By a custom that Rails made a rule, a mixin brings its `ClassMethods`."""
        if is_mixin:
            found = self.constant(owner.namespace or "", "ClassMethods")
            return [Instance(found.symbols[0])] if isinstance(found, Named) else []
        extended = self.declared(owner, forms.EXTENDED) if owner.name != "Object" else []
        values = [self._types.instance_of(one.value, one) for one in reversed(extended)]
        return [value.bound if isinstance(value, Variable) else value for value in values]


def _preferring_own(methods: list[Symbol]) -> list[Symbol]:
    return [method for method in methods if not method.file.is_library] or methods


def is_of_every_object(method: Named) -> bool:
    return isinstance(method.owner, Instance) and method.owner.symbol.name in _ROOTS


def _of_a_library(ancestry: Sequence[MaybeValue], name: str) -> MaybeValue:
    """A library's class has more members than are known. A superclass is a likelier owner than a mixin."""
    for ancestor in reversed(ancestry):
        if isinstance(ancestor, External):
            return ForeignMember(f"{ancestor.name}.{name}")
    for ancestor in ancestry:
        if isinstance(ancestor, Instance) and ancestor.symbol.file.is_library and ancestor.symbol.name not in _ROOTS:
            return ForeignMember(f"{ancestor.symbol.namespace}.{name}")
    return None
