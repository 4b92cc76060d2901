"""The members that Rails makes up while it runs: columns, scopes on relations, and mailers' class methods."""

import re
from typing import TYPE_CHECKING

from synapses.languages._scripts.inflection import plural, snake_case
from synapses.languages.ruby import forms
from synapses.resolve.symbols import CALLEE, Symbol
from synapses.resolve.values import External, Instance, MaybeValue, Named, Type, Variable

if TYPE_CHECKING:
    from synapses.languages.ruby.dialect import Dialect

_MODEL = "ActiveRecord.Base"
_AROUND_A_COLUMN = re.compile(
    r"^(saved_change_to_|will_save_change_to_|find_by_)|(_changed\?|_was|_before_last_save|_previously_changed\?|[=?!])$"
)


class RailsMembers:
    def __init__(self, dialect: "Dialect") -> None:
        self._dialect = dialect
        self._program = dialect.program
        self._resolver = dialect.resolver

    def made_up(self, value: Instance, receiver: MaybeValue, name: str, library_class: str) -> MaybeValue:
        """`library_class` is the one that would otherwise be taken to have the member."""
        if library_class == forms.RELATION:
            row = self.row(value)
            found = row and self._resolver.members.of(Type(value.arguments[0]), name, CALLEE, value.symbol)
            return found if isinstance(found, Named) else None
        if library_class == "ActionMailer.Base" and isinstance(receiver, Type):
            found = self._resolver.members.of(value, name, CALLEE, value.symbol)
            return found if isinstance(found, Named) else None
        if isinstance(receiver, Type) != name.startswith("find_by_"):
            return None
        return self._program.memo.get(self._column_behind, value.symbol, name)

    def row(self, value: MaybeValue) -> Instance | None:
        value = value.of if isinstance(value, Type) else value
        if isinstance(value, Instance) and value.symbol.file.is_library:
            value = value.arguments[0] if value.symbol.name == forms.RELATION and value.arguments else None
        value = value.bound if isinstance(value, Variable) else value
        return value if isinstance(value, Instance) else None

    def column_or_association(self, value: MaybeValue, name: str) -> MaybeValue:
        row = self.row(value)
        if row is None or not self._program.memo.get(self._tables, row.symbol):
            return None
        found = self._dialect.members.of_instance(row.symbol, name, 0)
        is_association = isinstance(found, Named) and found.symbols[0].flags & forms.ASSOCIATION
        return found if is_association else self._column(row.symbol, name)

    def _column_behind(self, model: Symbol, method: str) -> MaybeValue:
        return self._column(model, method) or self._column(model, _AROUND_A_COLUMN.sub("", method))

    def _column(self, model: Symbol, name: str) -> MaybeValue:
        for table in self._program.memo.get(self._tables, model) or ():
            if found := self._program.published(forms.column_key(table, name)):
                return Named(found[:1])
        return None

    def _tables(self, model: Symbol) -> list[str]:
        """The names that its table may have, or none if it is no model. A subclass shares its base's table."""
        found: list[str] = []
        for ancestor in self._resolver.types.ancestry(model):
            if isinstance(ancestor, External) and ancestor.name == "ApplicationRecord":
                return found
            if isinstance(ancestor, Instance) and ancestor.symbol.kind == "class":
                path = ancestor.symbol.namespace or ""
                if path == _MODEL:
                    return found
                if named := self._dialect.members.declared(ancestor.symbol, forms.TABLE):
                    found.append(named[0].namespace or "")
                elif not found or path != "ApplicationRecord":
                    found += dict.fromkeys(
                        plural(snake_case(one)) for one in (path.replace(".", ""), ancestor.symbol.name)
                    )
        return []
