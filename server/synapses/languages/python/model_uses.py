"""Lowers what Django's ORM and SQLAlchemy say in keywords and strings: relations, look-ups and lists of fields."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from synapses.extract.builder import REFERENCES, Draft, FileInfo
from synapses.extract.expressions import first, instance, last_name
from synapses.extract.walker import operands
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
from synapses.languages.python.named_in_strings import NamedInStrings
from synapses.model.facts import INFERRED
from synapses.model.forms import ARGUMENTS, CALL, CALLED, DEFINITION, KEYWORDS, MEMBER, RECEIVER, SELF, TAG, Call, Expr
from synapses.model.graph import WRITE

_CUES = (b"models", b"django", b"sqlalchemy", b"sqlmodel", b".objects", b".filter", b"AUTH_USER_MODEL")
_RELATIONS = {"ForeignKey": "one", "OneToOneField": "one", "ManyToManyField": "many", "relationship": "either"}
_BACK_REFERENCE = re.compile(r"""(?:[\w.]*backref\(\s*)?["'](\w+)""")
_MANAGER = re.compile(r"(?:[\w.]+\.)?(\w*Manager)\(|(\w+)\.as_manager\(")
_FILTERS_TEXT = """
    get aget get_or_create aget_or_create update_or_create aupdate_or_create create acreate update aupdate
    filter exclude filter_by
"""
_TAKES_NAMES_TEXT = """
    order_by values values_list only defer distinct select_related prefetch_related annotate alias dates datetimes
    latest alatest earliest aearliest aggregate aaggregate save asave bulk_update abulk_update
    refresh_from_db arefresh_from_db
"""
_FILTERS, _TAKES_NAMES = frozenset(_FILTERS_TEXT.split()), frozenset(_TAKES_NAMES_TEXT.split())
_WRITES = re.compile(r"a?(create|update|save|bulk_update)|[A-Z]\w*")
_SHORTCUTS = frozenset(["get_object_or_404", "aget_object_or_404", "get_list_or_404", "aget_list_or_404"])
_EXPRESSIONS = frozenset(["F", "Count", "Sum", "Avg", "Min", "Max", "Lower", "Upper", "Length", "Prefetch"])
_LISTS_OF_FIELDS = re.compile(
    r"(\w+_)?fields|exclude|ordering|unique_together|lookup_field|date_hierarchy|list_(display|filter|select_related)"
)
_LOOKUP = re.compile(rb"""["'][-=^@]?([A-Za-z]\w*)["']""")
_REGISTERED_MODEL = re.compile(r"@(?:admin\.)?register\((\w+)")
_SESSION_METHODS = {
    **dict.fromkeys(("query", "execute", "exec", "scalars"), True),
    **dict.fromkeys(("get", "get_one", "scalar", "get_or_404"), False),
}
_OF_AN_ORM = _SHORTCUTS.union(_FILTERS, _TAKES_NAMES, _SESSION_METHODS)
_USER_MODEL = re.compile(r"(.*\.)?(AUTH_USER_MODEL|get_user_model\(\)|User|UserModel)")
_USER_OF_A_REQUEST = re.compile(rb"""\brequest(?:["'][\])])?\.user$""")
_SESSION = re.compile(r"(session|\bdb|\bsess)(\(\))?$", re.IGNORECASE)


class ModelUses(NamedInStrings):
    watched_names = NamedInStrings.watched_names | _OF_AN_ORM

    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self._may_use_models = any(cue in file.source for cue in _CUES)
        self.looks_at_calls |= self._may_use_models
        self._published_models: set[Draft] = set()
        self._lists_of_fields: list[tuple[Draft, Node]] = []

    def link_lists_of_fields(self) -> None:
        """They wait for the end, since a class may name its model after them."""
        for owner, listed in self._lists_of_fields:
            self.scope = owner
            model = self._model_described_by(owner, listed)
            if (
                owner.name == "Meta"
                and (owner.id, "model") in self.named
                and owner.parent
                and owner.parent.kind == "class"
            ):
                self._fields_of_helper(owner.parent, model, listed)
            else:
                self._names_in(model, listed, 0)
        self.scope, self._lists_of_fields = self.root, []

    def on_attribute(self, node: Node) -> Expr:
        value = super().on_attribute(node)
        is_user = self.source.endswith(b".user", 0, node.end_byte) and _USER_OF_A_REQUEST.search(
            self.source, node.start_byte, node.end_byte
        )
        return forms.USER(value) if is_user else value

    def on_assignment(self, node: Node) -> Expr:
        value = super().on_assignment(node)
        if self.source.startswith(b"AUTH_USER_MODEL", node.start_byte) and node.named_children[-1].type == "string":
            setting = self.declare("variable", "<user model>")
            setting.value = forms.ROWS(forms.MODEL_NAMED(self.text(node.named_children[-1]).strip("\"'")), False)
            self.publish(USER_MODEL_KEY, setting)
        if self._may_use_models and self.scope.kind == "class" and (right := node.child_by_field_name("right")):
            field = self.named.get((self.scope.id, self.text(node.named_children[0])))
            if field and _LISTS_OF_FIELDS.fullmatch(field.name):
                self._lists_of_fields.append((self.scope, right))
            elif field and value and value[TAG] == CALL and right.type == "call":
                self._field(field, value, right)
        return value

    def after_call(self, node: Node, call: Call, name: str) -> Expr:
        may_name_fields = bool(call[KEYWORDS]) if name[:1].isupper() else name in _OF_AN_ORM
        if not (self._may_use_models and may_name_fields):
            return super().after_call(node, call, name)
        callee = call[CALLED]
        receiver = callee[RECEIVER] if callee and callee[TAG] == MEMBER else None
        arguments, flags = operands(node.named_children[-1]), WRITE if _WRITES.fullmatch(name) else 0
        if name in _SESSION_METHODS and _SESSION.search(self.text(node.named_children[0]).rpartition(".")[0]):
            return first(forms.ROWS.if_known(call[ARGUMENTS][0], _SESSION_METHODS[name]), call)
        if name in _SHORTCUTS:
            self._lookups_in(call[ARGUMENTS][0], arguments[1:], 0)
            return first(forms.ROWS.if_known(call[ARGUMENTS][0], "list" in name), call)
        if name[:1].isupper():
            for keyword in (one.named_children[0] for one in arguments if one.type == "keyword_argument"):
                self._lookup(callee, keyword, 0, keyword.end_byte - keyword.start_byte, flags)
        elif receiver and name in _FILTERS:
            self._lookups_in(receiver, arguments, flags)
        elif receiver and name in _TAKES_NAMES:
            for argument in arguments:
                self._names_in(receiver, argument, flags)
        return super().after_call(node, call, name)

    def _field(self, field: Draft, call: Call, written: Node) -> None:
        owner, name = self.scope, last_name(call[CALLED])
        if owner.bases and owner not in self._published_models:
            self._published_models.add(owner)
            self.publish(model_key(owner.name), owner)
        if name in _RELATIONS and call[ARGUMENTS]:
            self._relation(field, call, written)
        elif name == "SerializerMethodField":
            self._method_field(field, written)
        elif (source := self._keywords_in(written).get("source")) and self.text(source)[1:-1] != field.name:
            self.declare("variable", detached_name(field.name))
        elif manager := _MANAGER.match(self.text(written)):
            own = call[CALLED][RECEIVER] if manager[2] and call[CALLED] and call[CALLED][TAG] == MEMBER else None
            field.value = forms.MANAGER(instance(own) or call, (SELF, owner.id))
            self.publish(manager_key(manager[1] or manager[2]), owner)

    def _method_field(self, field: Draft, written: Node) -> None:
        self.declare("variable", detached_name(field.name))
        serializer, arguments = (SELF, self.scope.id), operands(written.named_children[-1])
        named = self._keywords_in(written).get("method_name") or next(
            (one for one in arguments if one.type == "string"), None
        )
        if named is None:
            self.site(REFERENCES, (MEMBER, serializer, f"get_{field.name}"), written.named_children[0], 0, field)
        elif named.type == "string":
            method = self.text(named)[1:-1]
            self.site_in_string((MEMBER, serializer, method), named, 1, len(method), 0, field)

    def _keywords_in(self, call: Node) -> dict[str, Node]:
        arguments = operands(call.named_children[-1])
        return {self.text(one.children[0]): one.children[-1] for one in arguments if one.type == "keyword_argument"}

    def _fields_of_helper(self, helper: Draft, model: Expr, listed: Node) -> None:
        """A name in the `Meta` of a serializer or a form can mean its own field, which may read the model's."""
        for item in operands(listed) if listed.type in ("list", "tuple") else [listed]:
            name = self.text(item)[1:-1]
            if item.type == "string" and name.isidentifier() and "__" not in name:
                own, behind = (SELF, helper.id), forms.FIELD(model, (name,))
                self.site_in_string(forms.BEHIND_FIELD(own, name, behind), item, 1, len(name))
                self.site_in_string(forms.DECLARED_IN(own, name), item, 1, len(name))
            else:
                self._names_in(model, item, 0)

    def _relation(self, field: Draft, call: Call, written: Node) -> None:
        owner, sort = self.scope, last_name(call[CALLED])
        arguments = operands(written.named_children[-1])
        stated = self._keywords_in(written)
        target_node = stated.get("to", arguments[0])
        if target_node.type == "keyword_argument":
            return
        target_name = self.text(target_node).strip("\"'")
        target = self._dotted(target_node)
        if target_node.type == "string":
            target = (DEFINITION, owner.id) if target_name == "self" else forms.MODEL_NAMED(target_name)
            self.site_in_string(target, target_node, 1, len(target_name), 0, field)
        is_to_user = sort != "relationship" and bool(_USER_MODEL.fullmatch(target_name))
        if is_to_user and (target_name == "auth.User" or not target_name.endswith("User")):
            target = forms.USER(None)
        if field.flags & INFERRED:
            field.value = forms.RELATED(call, target, _RELATIONS[sort])
        model = owner.name if target_name == "self" else target_name.rpartition(".")[2]
        if "backref" in stated and (back_name := _BACK_REFERENCE.match(self.text(stated["backref"]))):
            back = self.declare("variable", f"<back {field.name}>")
            back.value = forms.RELATED(call, (DEFINITION, owner.id), _RELATIONS["relationship"])
            self.publish(reverse_accessor_key(model, back_name[1]), back)
        elif sort != "relationship":
            own_name = self.text(stated["related_name"]).strip("\"'") if "related_name" in stated else ""
            back = self.declare("variable", f"<back {field.name}>")
            back.value = forms.ROWS((DEFINITION, owner.id), sort != "OneToOneField")
            accessor = own_name or owner.name.lower() + ("" if sort == "OneToOneField" else "_set")
            for one in (model, ANY_USER_MODEL) if is_to_user else (model,):
                self.publish(reverse_accessor_key(one, accessor), back)
                self.publish(reverse_lookup_key(one, own_name or owner.name.lower()), back)
            if is_to_user:
                self.publish(RELATION_TO_USER_KEY, back)

    def _model_described_by(self, owner: Draft, inner: Node) -> Expr:
        """That of a form's or a serializer's `Meta`, of a view, of an admin class, or of a model's own `Meta`."""
        for name in ("model", "queryset"):
            if stated := self.named.get((owner.id, name)):
                return stated.value
        if owner.name == "Meta" and owner.parent and owner.parent.kind == "class":
            return (DEFINITION, owner.parent.id)
        around = next((one for one in _ancestors(inner) if one.type == "decorated_definition"), None)
        registered = _REGISTERED_MODEL.match(self.text(around.children[0])) if around else None
        return self.name(registered[1]) if registered else None

    def _lookups_in(self, rows: Expr, arguments: list[Node], flags: int) -> None:
        for argument in arguments:
            parts = operands(argument)
            if argument.type == "keyword_argument" and self.text(parts[0]) == "defaults":
                for pair in operands(parts[-1]):
                    self._names_in(rows, pair.children[0] if pair.type == "pair" else pair, WRITE)
            elif argument.type == "keyword_argument":
                self._lookup(rows, parts[0], 0, parts[0].end_byte - parts[0].start_byte, flags)
                self._lookups_in(rows, parts[-1:], 0)
            elif argument.type == "call":
                name = self.text(parts[0]).rpartition(".")[2]
                inner = operands(parts[-1])
                if name in ("Q", "When"):
                    self._lookups_in(rows, inner, 0)
                elif name in _EXPRESSIONS and inner:
                    self._names_in(rows, inner[0], 0)
            elif argument.type in ("binary_operator", "unary_operator", "parenthesized_expression"):
                self._lookups_in(rows, parts, 0)

    def _names_in(self, rows: Expr, node: Node, flags: int) -> None:
        if node.type == "string" and (name := _LOOKUP.fullmatch(self.source, node.start_byte, node.end_byte)):
            self._lookup(rows, node, name.start(1) - node.start_byte, len(name[1]), flags)
        elif node.type in ("list", "tuple", "keyword_argument"):
            for part in operands(node):
                self._names_in(rows, part, flags)
        else:
            self._lookups_in(rows, [node], 0)

    def _lookup(self, rows: Expr, node: Node, offset: int, length: int, flags: int) -> None:
        """A site for each step of `a__b__c`."""
        steps = self.text(node)[offset : offset + length].split("__") if rows else []
        for count, step in enumerate(steps, 1):
            self.site_in_string(forms.FIELD(rows, tuple(steps[:count])), node, offset, len(step), flags)
            offset += len(step) + 2


def _ancestors(node: Node) -> Iterator[Node]:
    while parent := node.parent:
        yield (node := parent)
