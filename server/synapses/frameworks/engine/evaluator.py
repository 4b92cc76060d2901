"""Evaluates an expression of the syntax tree on demand, across files. It names no language and no framework."""

import re
from collections.abc import Callable, Iterable

from synapses.frameworks.ends import DEPLOYED_BASE, HOLE_START
from synapses.frameworks.engine.calls import Calls
from synapses.frameworks.engine.code import Code
from synapses.frameworks.engine.rulebook import UNTYPED, Rulebook, own_function
from synapses.frameworks.engine.source import Source
from synapses.frameworks.engine.syntax import Form, text_of
from synapses.frameworks.engine.texts import concatenations, formatted
from synapses.frameworks.engine.values import (
    NOTHING,
    Definition,
    Entries,
    Expression,
    Frames,
    Instance,
    Items,
    Lambda,
    Library,
    Nothing,
    Operand,
    Parameter,
    Text,
    Value,
    distinct,
    hole,
)
from synapses.frameworks.engine.variables import Variables
from synapses.model.graph import DATA_KINDS

_OWN_MEMBER = re.compile(rb"(?:self|this)(?:\.\w+)+")
# Most holes in the URLs of tests are of this form, and following them finds nothing.
_ID_OF_A_ROW = re.compile(rb"(?:(?:self|this)\.)?[a-z]\w*(?<!self)(?<!this)\.(id|pk|uuid|code|slug)")
_SETTING_OF_A_BASE = re.compile(
    rb"(?i:[\w.]*(?:conf|cfg|setting|env)[\w.]*\.(?:app_?)?(?:(?:base|sub|root|context)_?path|script_?name))"
)
_MAX_DEPTH = 60
_SMALL_TABLE = 16
_STEPS_PER_QUESTION = 3_000


class Evaluator:
    """Serves the scan of one file. What it remembers must not outlive that, or the next scan would not record it."""

    def __init__(self, code: Code, rulebook: Rulebook, scanned: Source) -> None:
        self.scanned = scanned
        self.code = code
        self.rulebook = rulebook
        self.variables = Variables(self)
        self.calls = Calls(self)
        self._known: dict[tuple[object, ...], list[Value]] = {}
        self._frames: dict[int, Frames] = {}
        self._depth = self._steps = 0
        self._forms: dict[Form, Callable[[Expression], Iterable[Value]]] = {
            Form.NAME: self._name,
            Form.SELF: self.variables.receiver_around,
            Form.NOTHING: lambda expression: [NOTHING],
            Form.LITERAL: lambda expression: [Text(text_of(expression.node))],
            Form.STRING: self._string,
            Form.JOINED: lambda expression: concatenations(map(self.texts, expression.operands())),
            Form.OPERATOR: self._operator,
            Form.CHOICE: self._choice,
            Form.SAME: self._inner,
            Form.SPREAD: self._inner,
            Form.DECLARATION: self._inner,
            Form.ASSIGNMENT: self._inner,
            Form.MEMBER: self.named,
            Form.INDEX: self._index,
            Form.CALL: self.calls.result,
            Form.LIST: self._list,
            Form.MAPPING: self._mapping,
            Form.FUNCTION: self._definition,
            Form.CLASS: self._definition,
        }

    def values(self, operand: Operand | None) -> list[Value]:
        if not isinstance(operand, Expression):
            return [operand] if operand else []
        key = self._key(operand)
        if key in self._known:
            return self._known[key]
        self._steps = self._steps + 1 if self._depth else 0
        form = self._forms.get(operand.form)
        if form is None or self._depth > _MAX_DEPTH or self._steps > _STEPS_PER_QUESTION:
            return []
        self._known[key] = []  # what a question gets that leads back to itself
        self._depth += 1
        try:
            found = distinct(form(operand))
        finally:
            self._depth -= 1
        self._known[key] = found
        return found

    def each(self, operands: Iterable[Operand | None]) -> list[Value]:
        return distinct(value for operand in operands for value in self.values(operand))

    def texts(self, operand: Operand | None) -> list[Text]:
        """The operand as a string. There is always one, if only a hole."""
        found = []
        if isinstance(operand, Expression) and (
            row := _ID_OF_A_ROW.fullmatch(operand.source.bytes, *operand.node.byte_range)
        ):
            return [Text(hole(row[1].decode()))]
        for value in self.values(operand):
            if isinstance(value, Text):
                found.append(value)
            elif isinstance(value, Parameter):
                found.append(Text(hole(value.name), (value,)))
        return found or [Text(hole(_name_of_hole(operand) if isinstance(operand, Expression) else ""))]

    def items(self, operands: Iterable[Operand], depth: int = 4) -> list[Operand]:
        """The operands, with each list replaced by what it holds."""
        found: list[Operand] = []
        for operand in operands:
            lists = [value for value in self.values(operand) if isinstance(value, Items)] if depth else []
            found += self.items([item for one in lists for item in one.items], depth - 1) if lists else [operand]
        return found

    def truth(self, condition: Expression | None) -> bool | None:
        """None unless it is certain."""
        if condition is None:
            return None
        form, parts = condition.form, condition.operands()
        if form is Form.SAME:
            return self.truth(condition.part("value"))
        if form is Form.NOT:
            inner = self.truth(parts[-1]) if text_of(condition.node.children[0]) in ("!", "not") else None
            return None if inner is None else not inner
        if form is Form.CALL and condition.source.syntax.methods.get(condition.last_name) == "starts":
            return self._starts(condition)
        if not condition.frames:
            # Without a chosen caller, a condition is about the outside world.
            return None
        operator = self._operator_of(condition) if form is Form.OPERATOR else ""
        if operator in ("equal", "unequal"):
            left, right = self._certain(parts[0]), self._certain(parts[-1])
            if right == NOTHING and left is None and self.variables.is_given(parts[0]):
                return operator == "unequal"
            return None if left is None or right is None else (left == right) == (operator == "equal")
        value = None if operator else self._certain(condition)
        if value is None and not operator and self.variables.is_given(condition):
            return True
        return None if value is None else value not in (NOTHING, Text(""))

    def named(self, expression: Expression) -> list[Value]:
        """The value of a member, or of the method that a call names."""
        source, name = expression.source, expression.part("name")
        receiver = expression.part("receiver")
        if name is None or receiver is None:
            return self.values(name)
        name = name.at(source.syntax.last_name(name.node) or name.node) if name.form is Form.SAME else name
        word, meant = text_of(name.node), self.code.meaning_at(source, name.node) or []
        # The resolver takes `f.apply` for `f`.
        meant = [one for one in meant if not isinstance(one, Library) or one.name.endswith(word)]
        known = [one for one in self.libraries(meant) if self.rulebook.knows(one.name)]
        receivers = self.values(receiver)
        found = distinct(member for value in receivers for member in self.member(value, word))
        if known and not any(isinstance(one, Library) and one.name == known[0].name for one in found):
            return [Library(known[0].name, None, next(iter(receivers), None))]
        if all(isinstance(one, Library) and not self.rulebook.knows(one.name) for one in found):
            # A function that returns what a library made can declare that to be of the project's type.
            found = self.followed([one for one in meant if not found or isinstance(one, Definition)]) or found
        if not found:
            typed = self.code.receiver_at(source, name.node)
            typed = [held for one in typed for held in self.followed([one]) or self._typed(one)]
            typed += (
                [] if typed else self.libraries(self.each(one.type for one in receivers if isinstance(one, Parameter)))
            )
            found = distinct(member for value in typed for member in self.member(value, word))
        if not any(isinstance(one, Library) and self.rulebook.knows(one.name) for one in found) and (
            not found or all(isinstance(one, Library) for one in found)
        ):
            guess = self.rulebook.usual_name(f"{UNTYPED}{receiver.last_name}.{word}")
            if self.rulebook.knows(guess) and not any(isinstance(one, Items | Entries) for one in receivers):
                return [Library(guess, None, next(iter(receivers), None), is_guess=True)]
        return found

    def member(self, value: Value, name: str) -> list[Value]:
        if isinstance(value, Library):
            for rule in self.rulebook.rules_on(value.name):
                if "members" in rule.fields:
                    members: Callable[[Evaluator, str], list[Value]] = own_function(rule, rule.fields["members"])
                    return self.followed(members(self, name))
            return [Library(self.rulebook.usual_name(f"{value.name}.{name}"), None, value)]
        if isinstance(value, Entries):
            if name in value.entries:
                held = self.values(value.entries[name])
                is_open = name in value.defaults and any(isinstance(one, Text) for one in held)
                return [*held, Text(hole(name))] if is_open else held
            return [] if value.rest else [NOTHING]
        if isinstance(value, Items) and name.isdecimal():
            return self.each(value.items[int(name) : int(name) + 1])
        if isinstance(value, Instance | Definition):
            return self.variables.member(value, name)
        if isinstance(value, Parameter):
            # Callers pass ids in objects too, but only these members are worth asking them for.
            return [Parameter(value.function, name)] if name in ("url", "path", "method", "endpoint") else []
        return []

    def followed(self, meant: Iterable[Value]) -> list[Value]:
        """What the resolver named, with each variable replaced by its value."""
        found: list[Value] = [*self.libraries(meant)]
        for value in meant:
            if isinstance(value, Definition) and value.node.kind in DATA_KINDS:
                found += self.variables.defined(value.node)
            elif not isinstance(value, Library):
                found.append(value)
        return found

    def libraries(self, meant: Iterable[Value]) -> list[Library]:
        """Of the spellings that the resolver offers, the one that the rules know."""
        names = [self.rulebook.usual_name(value.name) for value in meant if isinstance(value, Library)]
        return [Library(name) for name in [name for name in names if self.rulebook.knows(name)] or names[:1]]

    def added(self, left: list[Value], right: Expression, left_name: str = "") -> list[Value]:
        both = [*left, *self.values(right)]
        if any(isinstance(value, Items) for value in both):
            return [Items(tuple(item for one in both for item in (one.items if isinstance(one, Items) else [one])))]
        texts = [text for value in left for text in self.texts(value) if isinstance(value, Text | Parameter)]
        return [*concatenations([texts or [Text(hole(left_name))], self.texts(right)])]

    def _key(self, expression: Expression) -> tuple[object, ...]:
        """`self.client.get` means the same throughout a class, and a class of tests has it hundreds of times."""
        source, node = expression.source, expression.node
        if expression.frames:
            # Holding the frames keeps their address from being reused.
            return source.path, node.id, id(self._frames.setdefault(id(expression.frames), expression.frames))
        own = _OWN_MEMBER.fullmatch(source.bytes, node.start_byte, node.end_byte)
        owner = next(source.syntax.around(node, Form.CLASS), None) if own else None
        return (source.path, owner.id, own[0]) if own and owner else (source.path, node.id)

    def _typed(self, value: Value) -> list[Value]:
        return self.code.type_of(value.node) if isinstance(value, Definition) else []

    def _starts(self, call: Expression) -> bool | None:
        """A wrapper asks this of a URL, to tell whether it needs the base."""
        starts = self.texts(next(iter(call.arguments()[0]), None)) if call.frames else []
        if len(starts) != 1 or not starts[0].is_whole:
            return None
        start = starts[0].text
        known = [text.text.partition(HOLE_START)[0] for text in self.texts(call.receiver())]
        if all(text.startswith(start) for text in known):
            return True
        return None if any(text.startswith(start) or start.startswith(text) for text in known) else False

    def _certain(self, expression: Expression) -> Value | None:
        values = self.values(expression)
        if len(values) != 1 or isinstance(values[0], Parameter | Library):
            return None
        return None if isinstance(values[0], Text) and not values[0].is_whole else values[0]

    def _name(self, expression: Expression) -> list[Value]:
        source, node = expression.source, expression.node
        if source.is_self(node):
            return self.variables.receiver_around(expression)
        if "." in (word := text_of(node)):
            return [Library(word)]  # a keyword such as `import.meta`
        meant = self.code.meaning_at(source, node)
        if meant and self.variables.is_set_again(expression, meant[0]) and (held := self.variables.local(expression)):
            return held
        if meant and (found := self.followed(meant)):
            return found
        if (local := self.variables.local(expression)) is not None:
            return local
        return self.followed(self.code.lookup(source, node, word)) if meant is None else []

    def _inner(self, expression: Expression) -> list[Value]:
        return self.values(expression.part("value"))

    def _definition(self, expression: Expression) -> list[Value]:
        node = None if expression.frames else self.code.definition_of(expression)
        return [Definition(node)] if node else [Lambda(expression)] if expression.form is Form.FUNCTION else []

    def _string(self, expression: Expression) -> list[Text]:
        pieces = [piece for piece in expression.operands() if piece.form is not Form.OTHER]
        if not pieces:
            return [Text(text_of(expression.node).lstrip("rRbBuUfF@$").strip(":\"'`#"))]
        is_template = expression.source.bytes[expression.node.start_byte] in b"fF$"
        parts = []
        for piece in pieces:
            if piece.form is not Form.CONTENT:
                parts.append(self.texts(piece.part("value") if piece.form is Form.HOLE else piece))
            else:
                text = text_of(piece.node).replace("\\\\", "\\")
                parts.append([Text(text.replace("{{", "{").replace("}}", "}") if is_template else text)])
        return concatenations(parts)

    def _operator_of(self, expression: Expression) -> str:
        words = " ".join(text_of(child) for child in expression.node.children if not child.is_named)
        return expression.source.syntax.operators.get(words, "")

    def _operator(self, expression: Expression) -> list[Value]:
        operator, parts = self._operator_of(expression), expression.operands()
        if len(parts) != 2 or operator in ("", "equal", "unequal"):
            return []
        if operator == "and":
            return self.values(parts[1])
        left = self.values(parts[0])
        if operator == "add":
            return self.added(left, parts[1], _name_of_hole(parts[0]))
        if operator == "otherwise":
            given = [value for value in left if value not in (NOTHING, Text(""))]
            is_certain = given == left and left and all(isinstance(value, Text) and value.is_whole for value in left)
            return given if is_certain else [*given, *self.values(parts[1])]
        named = [value.entries for value in self.values(parts[1]) if isinstance(value, Entries)]
        by_name = {name: self.texts(entry) for entries in named for name, entry in entries.items()}
        positional = [self.texts(item) for item in self.items([parts[1]], 1)]
        return [text for one in left if isinstance(one, Text) for text in formatted(one, positional, by_name)]

    def _choice(self, expression: Expression) -> list[Value]:
        truth = self.truth(expression.part("condition"))
        taken = [expression.part(name) for name, skipped in (("then", False), ("otherwise", True)) if truth != skipped]
        found = [self.values(branch) for branch in taken]
        if any(isinstance(value, Text) for values in found for value in values):
            return [
                value for branch, values in zip(taken, found, strict=True) for value in values or self.texts(branch)
            ]
        return [value for values in found for value in values]

    def _index(self, expression: Expression) -> list[Value]:
        keys = [key.text for key in self.texts(expression.part("key")) if key.is_whole]
        containers = [one for one in self.values(expression.part("receiver")) if isinstance(one, Entries | Items)]
        if not keys:
            # An unknown key can pick any entry of a small table.
            tables = [one.entries for one in containers if isinstance(one, Entries) and not one.rest]
            return self.each(entry for table in tables if len(table) <= _SMALL_TABLE for entry in table.values())
        return [value for container in containers for key in keys for value in self.member(container, key)]

    def _list(self, expression: Expression) -> list[Value]:
        parts = expression.operands()
        if any(part.form is Form.PAIR for part in parts):
            return self._mapping(expression)
        items = [item for part in parts for item in (self.items([part], 1) if part.form is Form.SPREAD else [part])]
        return [Items(tuple(items))]

    def _mapping(self, expression: Expression) -> list[Value]:
        entries: dict[str, Operand] = {}
        rest: list[Operand] = []
        defaults = frozenset[str]()
        for part in expression.operands():
            if part.form is Form.PAIR and (key := part.part("key")) and (value := part.part("value")):
                entries[text_of(key.node) if self._is_bare_key(key) else self.texts(key)[0].text] = value
            elif part.form is Form.NAME:
                entries[text_of(part.node)] = part
            elif part.form is Form.FUNCTION and (name := part.part("name")):
                entries[text_of(name.node)] = part
            else:
                spread = self.values(part)
                if not spread or any(isinstance(one, Library) for one in spread):
                    defaults = frozenset(entries)
                for one in spread:
                    entries.update(one.entries if isinstance(one, Entries) else {})
                    rest += one.rest if isinstance(one, Entries) else () if isinstance(one, Nothing) else [one]
                rest += () if spread else [part]
        return [Entries(entries, tuple(rest), defaults)]

    def _is_bare_key(self, key: Expression) -> bool:
        return key.form is Form.NAME and key.source.syntax.has_bare_keys


def _name_of_hole(unknown: Expression) -> str:
    is_base = _SETTING_OF_A_BASE.fullmatch(unknown.source.bytes, *unknown.node.byte_range)
    return DEPLOYED_BASE if is_base else unknown.last_name
