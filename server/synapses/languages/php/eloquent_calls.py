"""The calls by which Laravel defines columns and names them."""

import re

from tree_sitter import Node

from synapses.extract.builder import REFERENCES, Draft, FileInfo
from synapses.extract.walker import operands
from synapses.languages.php import forms
from synapses.languages.php.expressions import Expressions
from synapses.model.facts import EXPORT_ONLY, PRIVATE
from synapses.model.forms import Expr
from synapses.model.graph import EXPORTED

_NAMES_A_COLUMN = re.compile(
    r"(orW|w)here(Not)?(In|Null|Between|Date|Has|DoesntHave)?|orderBy(Desc)?|pluck|value|firstWhere|with|withCount|load"
    r"|create|update|fill|make|firstOrCreate|firstOrNew|updateOrCreate|increment|decrement|sum|select"
)
_ADDS_A_COLUMN = re.compile(
    r"(?i)(unsigned)?(big|medium|small|tiny|long)?(integer|increments|text|decimal)|string|char|boolean|float|double"
    r"|date|(datetime|time|timestamp)(tz)?|year|jsonb?|enum|binary|(foreign)?(id|uuid|ulid)|ipaddress"
)


class EloquentCalls(Expressions):
    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self._table = ""
        """The table that the migration being read creates or alters."""

    def on_scoped_call_expression(self, node: Node) -> Expr:
        listed = operands(node.child_by_field_name("arguments"))
        is_schema = self.source.startswith((b"Schema::create", b"Schema::table"), node.start_byte)
        table = self.plain_text(listed[0].children[-1]) if is_schema and listed and self.scope.name != "down" else None
        outer, self._table = self._table, self.text(table) if table else self._table
        value = self.on_member_call_expression(node)
        self._table = outer
        return value

    def after_call(self, receiver: Expr, name: str, arguments: list[Node]) -> None:
        if self._table:
            if _ADDS_A_COLUMN.fullmatch(name) and (written := self.plain_text(arguments[0])):
                self._define_column(written)
        elif _NAMES_A_COLUMN.fullmatch(name):
            is_array = arguments[0].type == "array_creation_expression"
            for key in [entry.children[0] for entry in operands(arguments[0])] if is_array else arguments[:1]:
                if written := self.plain_text(key):
                    self.site(REFERENCES, forms.COLUMN(receiver, self.text(written)), written)

    def note_table(self, field: Draft, value: Node | None) -> None:
        if field.name == "table" and (written := self.plain_text(value)):
            self.declare("field", forms.TABLE, parent=self.owner).namespace = self.text(written)

    def _define_column(self, written: Node) -> None:
        statement: Node = written
        while statement.parent and statement.type != "expression_statement":
            statement = statement.parent
        column = self.define("field", written, statement, EXPORTED | EXPORT_ONLY | PRIVATE, parent=self.root)
        column.qualified_name, column.signature = f"{self._table}.{column.name}", self.header(statement)
        self.publish(forms.column_key(self._table, column.name), column)
