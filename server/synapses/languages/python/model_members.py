"""The types of an ORM's rows, and the members that it makes up while it runs."""

import re
from collections.abc import Callable

from synapses.languages._templates.dialect import TemplateDialect
from synapses.languages._templates.keys import nearest_to
from synapses.languages.python import forms
from synapses.languages.python.model_keys import (
    ANY_USER_MODEL,
    RELATION_TO_USER_KEY,
    USER_MODEL_KEY,
    detached_name,
    manager_key,
    model_key,
    reverse_accessor_key,
    reverse_lookup_key,
)
from synapses.model.forms import Expr
from synapses.model.graph import DATA_KINDS
from synapses.resolve.special_forms import evaluates
from synapses.resolve.symbols import CALLEE, TYPE, VALUE, Symbol
from synapses.resolve.values import (
    External,
    Instance,
    Intersection,
    MaybeValue,
    Named,
    Signature,
    Type,
    Variable,
    alternatives,
    is_own,
    union_of,
)

_ROWS = "QuerySet"
_MODEL_BASE = re.compile(
    r"(?!pydantic)(.*\.models\..*(Model|User)|(flask_)?sql(alchemy|model)\b.*\.(SQLModel|Model|DeclarativeBase))"
)
_MANAGER_BASE = re.compile(r"django\..*(Manager|QuerySet)")
_STOCK_USER = "django.contrib.auth.models.User"
_ALL_ROWS = frozenset(["objects", "_default_manager", "_base_manager", "query"])


class ModelMembers(TemplateDialect):
    def made_up(self, receiver: MaybeValue, name: str, role: int, scope: Symbol) -> MaybeValue:
        is_class = isinstance(receiver, Type)
        if isinstance(receiver, External) and receiver.name == _STOCK_USER:
            return self._offered(scope.file.path, reverse_accessor_key(ANY_USER_MODEL, name))
        if isinstance(receiver, Intersection) or (own := _instance_in(receiver)) is None:
            return None
        memo = self.program.memo
        if not memo.get(self._is_model, own.symbol):
            return None if is_class else self._member_of_helper(own, receiver, name, role, scope)
        if is_class:
            return self.rows_of(own) if name in _ALL_ROWS else None
        if name.endswith("_id") or (name.startswith("get_") and name.endswith("_display")):
            bare = name.removesuffix("_id") if name.endswith("_id") else name[len("get_") : -len("_display")]
            return self._declared_field(own, bare)
        return memo.get(self._reverse, own.symbol, reverse_accessor_key, name)

    def rows_of(self, value: MaybeValue) -> MaybeValue:
        row = self._row(value)
        return row and self.library_instance(_ROWS, row)

    @evaluates(forms.ROWS)
    def form_rows(self, scope: Symbol, source: Expr, are_many: bool) -> MaybeValue:
        value = self.resolver.evaluate(source, scope)
        return self.rows_of(value) if are_many else self._row(value)

    @evaluates(forms.MODEL_NAMED)
    def form_model_named(self, scope: Symbol, label: str) -> MaybeValue:
        application, _, name = label.rpartition(".")
        near = None if application else self.resolver.names.lookup(scope.file.root, name, TYPE)
        if isinstance(near, Named):
            return near
        models = [one for one in self.program.published(model_key(name)) if f"/{application}" in f"/{one.file.path}"]
        found = nearest_to(scope.file.path, ((one.file.path, one) for one in models))
        return Named(found) if len(found) == 1 else None

    @evaluates(forms.RELATED)
    def form_related(self, scope: Symbol, made: Expr, model: Expr, how_many: str) -> MaybeValue:
        """Only a library's field is taken for a relation."""
        field = self.resolver.evaluate(made, scope)
        target = self.resolver.types.instance_of(model, scope) or self.resolver.evaluate(model, scope)
        if is_own(field) or target is None:
            return field
        rows = self.library_instance(_ROWS, target)
        return {"one": target, "many": rows}.get(how_many) or Intersection((target, rows))

    @evaluates(forms.MANAGER)
    def form_manager(self, scope: Symbol, made: Expr, model: Expr) -> MaybeValue:
        manager, row = self.resolver.evaluate(made, scope), self.resolver.evaluate(model, scope)
        if self._row(row) is None:
            return manager
        rows = self.library_instance(_ROWS, row)
        return Intersection((manager, rows)) if is_own(manager) else rows

    @evaluates(forms.FIELD)
    def form_field(self, scope: Symbol, rows: Expr, steps: tuple[str, ...]) -> MaybeValue:
        found = self.resolver.evaluate(rows, scope)
        for step in steps:
            if (row := self._row(self.resolver.value_of(found))) is None:
                return None
            found = self._declared_field(row, step) or self._declared_field(row, step.removesuffix("_id"))
            found = found or self.program.memo.get(self._reverse, row.symbol, reverse_lookup_key, step)
        return found

    @evaluates(forms.USER)
    def form_user(self, scope: Symbol, written: Expr) -> MaybeValue:
        known = self.resolver.evaluate(written, scope)
        if any(map(is_own, alternatives(known))):
            return known
        return self.program.memo.get(self._user_near, scope.file.root) or known

    @evaluates(forms.DECLARED_IN)
    def form_declared_in(self, scope: Symbol, helper: Expr, name: str) -> MaybeValue:
        own = _instance_in(self.resolver.evaluate(helper, scope))
        found = self._declared_field(own, name) if own else None
        return found if found and found.symbols[0].kind in DATA_KINDS else None

    @evaluates(forms.BEHIND_FIELD)
    def form_behind_field(self, scope: Symbol, helper: Expr, name: str, field: Expr) -> MaybeValue:
        own = _instance_in(self.resolver.evaluate(helper, scope))
        declared = self._declared_field(own, name) if own else None
        holder = declared.symbols[0].parent if declared else None
        return (
            None
            if holder and self.program.members(holder, detached_name(name))
            else self.resolver.meaning(field, scope)
        )

    def _user_near(self, module: Symbol) -> MaybeValue:
        """Other libraries' requests have a user too, so the project must show that it uses Django's."""
        if self.program.published(USER_MODEL_KEY):
            return self._offered(module.file.path, USER_MODEL_KEY)
        return External(_STOCK_USER) if self.program.published(RELATION_TO_USER_KEY) else None

    def _offered(self, path: str, key: str) -> MaybeValue:
        found = nearest_to(path, ((one.file.path, one) for one in self.program.published(key)))
        return self.resolver.declared_value(found[0]) if found else None

    def _declared_field(self, row: Instance, name: str) -> Named | None:
        found = self.resolver.members.of(row, name, VALUE, row.symbol, extended=False)
        return found if isinstance(found, Named) and not found.symbols[0].file.is_library else None

    def _row(self, value: MaybeValue) -> Instance | None:
        """The model that a class, a row, a manager or a query is about."""
        if isinstance(value, Intersection):
            return self._row(value.parts[-1])
        if len(options := alternatives(value)) > 1:
            rows = union_of(map(self._row, options))
            return rows if isinstance(rows, Instance) else None
        if isinstance(value, Instance) and value.symbol.file.is_library and value.symbol.name == _ROWS:
            return self._row(value.arguments[0]) if value.arguments else None
        if (own := _instance_in(value)) is None:
            return None
        memo = self.program.memo
        return own if memo.get(self._is_model, own.symbol) else memo.get(self._managed_model, own.symbol)

    def _is_model(self, symbol: Symbol) -> bool:
        return any(
            self.program.members(one.symbol, "__tablename__") if is_own(one) else _is_named(one, _MODEL_BASE)
            for one in self.resolver.types.ancestry(symbol)
        )

    def _managed_model(self, manager: Symbol) -> Instance | None:
        if not any(_is_named(one, _MANAGER_BASE) for one in self.resolver.types.ancestry(manager)):
            return None
        models = self.program.published(manager_key(manager.name))
        return Instance(models[0]) if len(models) == 1 else None

    def _member_of_helper(self, own: Instance, receiver: MaybeValue, name: str, role: int, scope: Symbol) -> MaybeValue:
        """Of a manager, or of a form or a serializer."""
        members = self.resolver.members
        if row := self.program.memo.get(self._managed_model, own.symbol):
            if name == "model":
                return Type(row)
            found = members.of(self.rows_of(row), name, role, scope, extended=False)
            return Named(found.symbols, receiver, found.owner) if isinstance(found, Named) else None
        if name == "instance" or (name == "save" and role == CALLEE):
            meta = self.resolver.value_of(members.of(own, "Meta", VALUE, scope, extended=False))
            row = self._row(self.resolver.value_of(members.of(meta, "model", VALUE, scope, extended=False)))
            return Signature((row,)) if row and name == "save" else row
        return None

    def _reverse(self, model: Symbol, key: Callable[[str, str], str], name: str) -> MaybeValue:
        for ancestor in filter(is_own, self.resolver.types.ancestry(model)):
            if found := self._offered(model.file.path, key(ancestor.symbol.name, name)):
                return found
        user = self.program.memo.get(self._user_near, model.file.root)
        is_user = isinstance(user, Instance) and user.symbol is model
        return self._offered(model.file.path, key(ANY_USER_MODEL, name)) if is_user else None


def _instance_in(value: MaybeValue) -> Instance | None:
    value = value.of if isinstance(value, Type) else value
    value = value.bound if isinstance(value, Variable) else value
    return value if is_own(value) else None


def _is_named(ancestor: MaybeValue, pattern: re.Pattern[str]) -> bool:
    return isinstance(ancestor, External) and bool(pattern.fullmatch(ancestor.name))
