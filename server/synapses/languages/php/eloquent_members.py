"""The members that Eloquent makes up while it runs: columns, accessors, relations as properties, and scopes."""

from typing import TYPE_CHECKING

from synapses.languages._scripts.inflection import camel_case, plural, snake_case
from synapses.languages.php import forms
from synapses.resolve.symbols import CALLEE, Symbol
from synapses.resolve.values import Instance, MaybeValue, Named, Type, Variable

if TYPE_CHECKING:
    from synapses.languages.php.dialect import Dialect


_QUERIES = ("Builder", "Relation", *forms.RELATIONS)


class EloquentMembers:
    def __init__(self, dialect: "Dialect") -> None:
        self._dialect = dialect
        self._program = dialect.program
        self._resolver = dialect.resolver

    def made_up(self, receiver: MaybeValue, name: str, role: int) -> MaybeValue:
        row = self._row(receiver)
        if row is None:
            return None
        if role == CALLEE:
            scope = self._own(row, f"scope{name[:1].upper()}{name[1:]}")
            return scope or self._of_query(receiver, row, name)
        return self._own(row, f"get{camel_case(name)}Attribute") or self.column_or_relation(row, name)

    def column_or_relation(self, receiver: MaybeValue, name: str) -> MaybeValue:
        row = self._row(receiver)
        for table in self._program.memo.get(self._tables, row.symbol) if row else ():
            if found := self._program.published(forms.column_key(table, name)):
                return Named(found[:1])
        studly = camel_case(name)
        return row and self._own(row, studly[:1].lower() + studly[1:])

    def read(self, method: Named, scope: Symbol) -> MaybeValue:
        """The value of a property that a method stands behind."""
        result = self._resolver.calls.method_result(method.receiver, method.symbols[0].name, scope)
        is_relation = isinstance(result, Instance) and result.symbol.file.is_library and self._row(result)
        return self._resolver.calls.method_result(result, "getResults", scope) if is_relation else result

    def _of_query(self, receiver: MaybeValue, row: Instance, name: str) -> MaybeValue:
        """A model hands what it lacks to a query. `whereSlug(...)` is `where("slug", ...)`."""
        query = self._resolver.calls.method_result(Type(row), "query", row.symbol)
        for wanted in (name, "where") if name.startswith("where") else (name,):
            if isinstance(found := self._resolver.members.of(query, wanted, CALLEE, row.symbol, extended=False), Named):
                return found
        return None

    def _own(self, row: Instance, method: str) -> Named | None:
        found = self._resolver.members.of(row, method, CALLEE, row.symbol, extended=False)
        return found if isinstance(found, Named) and not found.symbols[0].file.is_library else None

    def _row(self, value: MaybeValue) -> Instance | None:
        value = value.of if isinstance(value, Type) else value
        if isinstance(value, Instance) and value.symbol.file.is_library and value.symbol.name.endswith(_QUERIES):
            value = value.arguments[0] if value.arguments else None
        value = value.bound if isinstance(value, Variable) else value
        is_model = isinstance(value, Instance) and self._program.memo.get(self._tables, value.symbol)
        return value if isinstance(value, Instance) and is_model else None

    def _tables(self, model: Symbol) -> list[str]:
        """The names that its table may have, or none if it is no model."""
        found: list[str] = []
        for ancestor in self._resolver.types.ancestry(model):
            if isinstance(ancestor, Instance) and ancestor.symbol.kind == "class":
                if ancestor.symbol.file.is_library and ancestor.symbol.name == "Model":
                    return found
                named = self._program.members(ancestor.symbol, forms.TABLE)
                found.append(named[0].namespace or "" if named else plural(snake_case(ancestor.symbol.name)))
        return []
