"""The calls by which Rails define methods or name them. They give rows their types, so they are lowered."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from synapses.extract.builder import CALLS, REFERENCES
from synapses.extract.expressions import instance
from synapses.extract.walker import operands
from synapses.languages._scripts.forms import COLLECTION
from synapses.languages._scripts.inflection import camel_case, singular
from synapses.languages.ruby import forms
from synapses.languages.ruby.definitions import Definitions
from synapses.languages.ruby.expressions import CallSyntax
from synapses.model.facts import PRIVATE
from synapses.model.forms import MEMBER, Expr
from synapses.model.graph import EXPORTED, STATIC

_CALLBACK = re.compile(
    r"((prepend|append)_)?(before|after|around)_(action|filter|validation|save|create|update|destroy|commit|rollback"
    r"|initialize|find|touch|perform|enqueue|deliver|\w+_commit)|validate|setup|teardown"
)
_NAMES_METHODS = re.compile(r"skip_(before|after|around)_\w+|helper_method|validates(_\w+)?")
_RUN_ON_AN_INSTANCE = frozenset({"test", "it", "specify", "before", "after", "rescue_from"})
_ASSOCIATIONS = frozenset({"belongs_to", "has_one", "has_many", "has_and_belongs_to_many"})
_OPTIONS_THAT_CALL = ("if", "unless", "with")
_TAKES_COLUMNS = frozenset(
    """where not find_by find_by! find_or_create_by find_or_create_by! find_or_initialize_by exists? order reorder group
    pluck pick select sum minimum maximum average includes joins left_joins preload eager_load new build create create!
    update update! update_all update_column update_columns update_attribute assign_attributes increment! decrement!
    """.split()  # noqa: SIM905
)
_NO_COLUMNS = frozenset({"index", "check_constraint", "foreign_key", "timestamps", "unique_constraint"})


class RailsMacros(Definitions):
    def bare_call(self, call: CallSyntax) -> bool:
        name, arguments = call.name, call.arguments
        if self.scope is not self.owner:
            return False
        first = self.literal_name(arguments[0]) if arguments else ""
        if name == "create_table" and first and call.block and self.root.name.endswith("schema.rb"):
            self._table(first, call, call.block)
        elif not self.owner.id:
            return False
        elif name in _ASSOCIATIONS and first:
            self._association(first, call)
        elif name == "scope" and first and len(arguments) > 1 and arguments[1].type == "lambda":
            scope = self.define_from_block(first, arguments[0], call.node, arguments[1], STATIC | forms.PASSED_ON)
            scope.value = COLLECTION(self.instance_self, forms.RELATION)
        elif name == "delegate" and (target := self._options(call).get("to")) and self.literal_name(target):
            self._delegate(call, target)
        elif name == "class_methods" and call.block:
            with self.methods_flagged(EXPORTED | STATIC | forms.PASSED_ON):
                self.visit(call.block.child_by_field_name("body"))
        elif name in _RUN_ON_AN_INSTANCE or _CALLBACK.fullmatch(name) or _NAMES_METHODS.fullmatch(name):
            self._callback(call)
        else:
            return False
        return True

    def after_call(self, call: CallSyntax) -> None:
        if call.name in _TAKES_COLUMNS and call.receiver:
            for argument in call.arguments:
                key = argument.child_by_field_name("key") or argument
                if key.type != "string" and (name := self.literal_name(key)):
                    self.site_in_literal(REFERENCES, forms.COLUMN(call.receiver, name), key)

    def on_assignment(self, node: Node) -> Expr:
        if self.scope is self.owner and self.source.startswith(b"self.table_name", node.start_byte):
            self.declare("variable", forms.TABLE).namespace = self.literal_name(node.child_by_field_name("right"))
        return super().on_assignment(node)

    def _options(self, call: CallSyntax) -> dict[str, Node | None]:
        pairs = [argument.child_by_field_name for argument in call.arguments if argument.type == "pair"]
        return {self.literal_name(field("key")): field("value") for field in pairs}

    def _callback(self, call: CallSyntax) -> None:
        """Its symbols name methods of an instance, and its blocks run on one."""
        options, is_run = self._options(call), bool(_CALLBACK.fullmatch(call.name))
        if is_run or _NAMES_METHODS.fullmatch(call.name):
            self._name_methods(call.arguments, CALLS if is_run else REFERENCES)
        self._name_methods([options.get(option) for option in _OPTIONS_THAT_CALL], CALLS)
        self._name_methods([options.get(option) for option in ("only", "except")], REFERENCES)
        outer, self.block_receiver = self.block_receiver, forms.EITHER_SELF(self.instance_self, self.class_self)
        self.ordinary_call(call)
        self.block_receiver = outer

    def _name_methods(self, nodes: Sequence[Node | None], kind: int) -> None:
        for node in filter(None, nodes):
            for symbol in operands(node) if node.type in ("array", "symbol_array") else [node]:
                if symbol.type.endswith("_symbol") and (name := self.literal_name(symbol)):
                    self.own_calls[self.owner.id, name].append(None)
                    self.site_in_literal(kind, (MEMBER, self.instance_self, name), symbol)

    def _association(self, name: str, call: CallSyntax) -> None:
        options, is_many = self._options(call), call.name.endswith("many")
        written = options.get("class_name") or options.get("source_type")
        source = self.literal_name(options.get("source")) or name
        class_name = self.literal_name(written) or camel_case(singular(source) if is_many else source)
        model = None if "polymorphic" in options else forms.MODEL(class_name)
        rows = COLLECTION(instance(model), forms.RELATION) if is_many else instance(model)
        method = self.define_made_method(name, call.arguments[0], call.node, rows, forms.ASSOCIATION)
        self.describe(method, call.node)
        others = [f"{singular(name)}_ids"] if is_many else [f"build_{name}", f"create_{name}", f"create_{name}!"]
        for other in (f"{name}=", *others):
            self.also_named(method, other)
        if model:
            self.site_in_literal(REFERENCES, model, written or call.arguments[0])
        with self.inside_method(method, keeps_locals=True):
            self._name_methods([options.get("through")], REFERENCES)
            self.block_receiver = COLLECTION(instance(model), forms.RELATION)
            self.several(call.arguments[1:])
            if call.block:
                self.visit_block(call.block, None, self.block_receiver)

    def _delegate(self, call: CallSyntax, target: Node) -> None:
        written = self._options(call).get("prefix")
        prefix = f"{self.literal_name(written) or self.literal_name(target)}_" if written else ""
        for name in call.arguments:
            if name.type == "simple_symbol":
                self.define_delegation(prefix + self.literal_name(name), name, target, call.node)

    def _table(self, name: str, call: CallSyntax, block: Node) -> None:
        table = self.define("struct", call.arguments[0], call.node, EXPORTED | PRIVATE, name)
        table.signature = f"create_table {name}"
        for line in operands(block.child_by_field_name("body")):
            method, arguments = line.child_by_field_name("method"), operands(line.child_by_field_name("arguments"))
            if method and self.text(method) not in _NO_COLUMNS and arguments and self.literal_name(arguments[0]):
                column = self.define("field", arguments[0], line, EXPORTED, self.literal_name(arguments[0]), table)
                column.signature = self.header(line)
                self.publish(forms.column_key(name, column.name), column)
