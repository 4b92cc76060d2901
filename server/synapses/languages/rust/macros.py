"""Lowers what is passed to macros, which the grammar leaves as tokens, by parsing it again as ordinary code."""

import re
from functools import cache
from itertools import pairwise

from tree_sitter import Node, Parser, Range

from synapses.extract.builder import CALLS, Draft, FileInfo
from synapses.extract.grammars import grammar
from synapses.extract.walker import Locals, operands
from synapses.languages.rust import forms
from synapses.languages.rust.crates import invocation_key
from synapses.languages.rust.expressions import ExpressionLowering
from synapses.languages.rust.macro_rules import Tokens, outer_tokens
from synapses.languages.rust.type_syntax import PRIMITIVES, VISIBLE
from synapses.model.forms import (
    APPLY,
    CALL,
    DEFINITION,
    LIBRARY,
    MEMBER,
    NAME,
    OPERAND,
    SCOPED,
    TAG,
    TUPLE,
    TYPE_PARAMETER,
    Call,
    Expr,
)
from synapses.model.graph import ERROR_PATH

_NOT_CODE = frozenset(
    {"cfg", "stringify", "quote", "quote_spanned", "parse_quote", "concat", "env", "include_str", "include_bytes"}
)
_RESULTS: dict[str, Expr] = {
    "format": (LIBRARY, "String"),
    **dict.fromkeys(("stringify", "concat", "env", "include_str"), (LIBRARY, "str")),
}
_FAILING = frozenset({"panic", "unreachable", "bail"})
_MATCHING = frozenset({"matches", "assert_matches", "debug_assert_matches"})
_RETURNING_ARGUMENT = frozenset({"dbg", "pin", "addr_of", "addr_of_mut"})
_DECLARING = frozenset({"lazy_static", "thread_local"})
_UNWRAPPING = frozenset({"try", "ready"})
_ONLY_TEXT = re.compile(rb'.\s*(?:"[^"\\]*")?\s*.')
_STATIC_REF = re.compile(rb"(?<=static )ref\b")
_MARK = re.compile(rb"^[ \t]*@\w[^\n{}]*$|(?<=\s)#\w+(?=\s)", re.MULTILINE)
# These follow the source in the text that is parsed again, to complete a fragment.
_END_OF_STATEMENT, _END_OF_MATCH = b";", b"=>()}"
_ENDINGS = b"\n" + _END_OF_STATEMENT + _END_OF_MATCH
_MAX_RETRIES = 4
_MAX_OFFERED = 200
_METAVARIABLE = re.compile(r"(\$\w+)\s*:\s*(\w+)")
_DEFINED_TYPE = re.compile(r"\b(?:struct|enum|type)\s+(\$\w+)\b(?!\s*<)")
_NAMING = ("ident", "ty", "path", "tt")
_STAND_INS = {"vis": b"", "item": b"", "block": b"{}", "lifetime": b"'a"}


class MacroLowering(ExpressionLowering):
    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self.scratch = bytearray(self.source + _ENDINGS)
        """A copy of the source, in which fragments are made parsable without moving anything."""
        self._line_count = self.source.count(b"\n") + 1
        self._retries = 0
        self.in_thread_local = False
        self._items_of_macros: dict[str, list[Draft]] = {}
        """What each macro of this file defines under a name that it spells out."""
        self.metavariables: Locals = {}
        """Those of the macro rule whose body is being walked."""

    def on_macro_invocation(self, node: Node) -> Expr:
        parts = node.named_children
        tokens = parts[-1]
        macro, name_node = self.path(parts[0]) if parts[0].type == "scoped_identifier" else (None, parts[0])
        name = self.identifier(name_node)
        callee = forms.MACRO(macro, name)
        flags = self.site_flags
        self.site_flags |= ERROR_PATH if name in _FAILING else 0
        self.site(CALLS, result := (CALL, callee, (), None, ()), name_node)
        value = None
        if name in _MATCHING:
            self._match(name_node, tokens)
        elif name not in _NOT_CODE and tokens.type == "token_tree":
            value = (
                self.expand(callee, name, tokens) if self.is_among_items() else self._arguments(name, tokens, result)
            )
        self.site_flags = flags
        return _RESULTS.get(name) or value or result

    def note_item(self, item: Draft) -> None:
        macro = self.scope.parent if self.scope.kind == "block" else None
        if macro and item.kind != "macro" and not item.name.startswith("$"):
            self._items_of_macros.setdefault(macro.name, []).append(item)

    def is_among_items(self) -> bool:
        return self.scope.kind in ("file", "module", "extension", "trait")

    def expand(self, macro: Expr, name: str, tokens: Node) -> Expr:
        """A macro among items usually wraps some: `cfg_if!`, `lazy_static!` and their like."""
        start, end = tokens.start_byte, tokens.end_byte
        self.scratch[start:end] = _STATIC_REF.sub(b"   ", self.scratch[start:end])
        root = self.parse_inside(tokens) or self._parse_without_marks(tokens)
        if root and any(child.type.endswith(("_item", "_declaration", "_definition")) for child in root.named_children):
            self.in_thread_local = name == "thread_local"
            self.statements(root)
            self.in_thread_local = False
        elif name == "cfg_if":
            for block in tokens.named_children:
                if self.source.startswith(b"{", block.start_byte):
                    self.expand(macro, name, block)
        elif name not in _DECLARING:
            self._arguments(name, tokens)
            self._offer_types(macro, name, tokens)
        for item in self._items_of_macros.get(name, ()) if self.scope.kind in ("file", "module") else ():
            self.alias(item.name, (DEFINITION, item.id), item.flags & VISIBLE)
        return None

    def macro_type(self, node: Node) -> Expr:
        parts = node.named_children
        macro, name_node = self.path(parts[0]) if parts[0].type == "scoped_identifier" else (None, parts[0])
        callee = forms.MACRO(macro, self.identifier(name_node))
        return forms.EXPANDED_TYPE(callee, outer_tokens(parts[-1], self.source))

    def _parse_without_marks(self, tokens: Node) -> Node | None:
        """Items with marks that only the macro understands: `@section` on a line of its own, or `#word`."""
        start, end = tokens.start_byte, tokens.end_byte
        written = self.scratch[start:end]
        self.scratch[start:end], count = _MARK.subn(lambda mark: b" " * len(mark[0]), written)
        root = self.parse_inside(tokens) if count else None
        if root is None:
            self.scratch[start:end] = written
        return root

    def _offer_types(self, macro: Expr, name: str, tree: Node) -> None:
        """Any capitalised word may be a type that the macro defines. Only the resolver sees whether it is."""
        if self.scope.kind in ("file", "module"):
            self.publish(invocation_key(name, ""), self.scope)
        tokens = outer_tokens(tree, self.source)
        words: dict[str, str] = {}
        for before, token in pairwise(child for child in tree.children if not child.is_extra):
            if token.type in ("identifier", "primitive_type") and len(words) < _MAX_OFFERED:
                word, written = self.text(token), "]" if before.type == "token_tree" else self.text(before)
                words[word] = written if written in ("struct", "enum", "type") else words.get(word, written)
        for word, before_word in words.items():
            if word in PRIMITIVES or (word[:1].isupper() and word.isidentifier()):
                self.publish(invocation_key(name, word), self.root)
                if word not in PRIMITIVES and self.scope.kind in ("file", "module"):
                    self.alias(word, forms.GENERATED(macro, tokens, word, before_word), VISIBLE)

    def macro_rule(self, rule: Node) -> tuple[Tokens, int]:
        """Lowers the body as if it stood here, in a scope of its own. Returns the pattern and that scope's id."""
        pattern, body = rule.named_children[0], rule.named_children[-1]
        fragments = dict(_METAVARIABLE.findall(self.text(pattern)))
        self._make_parsable(body, fragments)
        outer, outer_variables = self.enter(self.declare("block", "")), self.metavariables
        scope = self.scope
        self.alias("*", forms.INVOKER(outer[0].name))
        variables = {name: (TYPE_PARAMETER, name, None) for name, kind in fragments.items() if kind in _NAMING}
        scope.type_parameters = tuple(variables.values())
        self.metavariables = {name: variables.get(name) or forms.METAVARIABLE(name) for name in fragments}
        # A type that the rule defines is generic over the metavariables, so each invocation makes another.
        for name in _DEFINED_TYPE.findall(self.text(body)):
            self.metavariables[name] = (APPLY, (NAME, name), scope.type_parameters)
        self.locals = self.metavariables.copy()
        if root := self.parse_inside(body):
            scope.value = self.on_block(root)
        else:
            self._scan(body)
        self.metavariables = outer_variables
        self.leave(outer)
        return outer_tokens(pattern, self.source), scope.id

    def _make_parsable(self, tokens: Node, fragments: dict[str, str]) -> None:
        """Takes the marks off repetitions, and turns metavariables into something of their kind."""
        for token in tokens.named_children:
            start, end = token.start_byte, token.end_byte
            if token.type == "metavariable":
                name = self.text(token)
                stand_in = b" crate" if name == "$crate" else _STAND_INS.get(fragments.get(name, ""))
                written = b"_" + self.source[start + 1 : end] if stand_in is None else stand_in
                self.scratch[start:end] = written.ljust(end - start)[: end - start]
            elif token.type in ("token_tree", "token_repetition"):
                self._make_parsable(token, fragments)
                if token.type == "token_repetition":
                    opening, closing = self.source.find(b"(", start, end) + 1, self.source.rfind(b")", start, end)
                    for first, last in ((start, opening), (closing, end)) if start < opening <= closing else ():
                        self.scratch[first:last] = re.sub(rb"\S", b" ", self.source[first:last])

    def _arguments(self, name: str, tokens: Node, call: Call | None = None) -> Expr:
        if name != "vec" and _ONLY_TEXT.fullmatch(self.source, tokens.start_byte, tokens.end_byte):
            return None
        if name == "vec":
            self.scratch[tokens.start_byte], self.scratch[tokens.end_byte - 1] = b"[]"
        elif name in _DECLARING:
            return self.expand(None, name, tokens)
        root = self._parse(tokens.range, _END_OF_STATEMENT) if self._retries < _MAX_RETRIES else None
        if root is None:
            self._retries += 1
            self._scan(tokens)
            self._retries -= 1
            return None
        whole = root.named_children[0].named_children[0]
        if whole.type == "array_expression":
            items = self.on_array_expression(whole, "Vec")
            return items if name in ("vec", "smallvec") else None
        value = self.visit(whole)
        if name in _UNWRAPPING:
            return value and forms.UNWRAPPED(value, 0)
        if name in _RETURNING_ARGUMENT or not name:
            return value
        arguments = value[OPERAND] if value and value[TAG] == TUPLE and whole.type == "tuple_expression" else (value,)
        return forms.EXPANDED(call, arguments, 0) if call else None

    def _match(self, name_node: Node, tokens: Node) -> None:
        """Turns `matches!(a, B(c) if d)` into a `match`."""
        children = tokens.children
        commas = [child for child in children if child.type == ","]
        if not commas:
            return
        last = commas[1] if len(commas) > 1 else children[-1]
        start = name_node.start_byte
        self.scratch[start : name_node.end_byte + 1] = b"match".ljust(name_node.end_byte + 1 - start)
        self.scratch[tokens.start_byte], self.scratch[commas[0].start_byte] = b" {"
        if root := self._parse(Range(name_node.start_point, last.start_point, start, last.start_byte), _END_OF_MATCH):
            self.visit_children(root)
        else:
            self._scan(tokens)

    def _scan(self, tokens: Node) -> None:
        """Finds the chains of calls among tokens that are not Rust, such as those of `json!` and `select!`."""
        children = [child for child in tokens.children if not child.is_extra]
        value: Expr = None
        before = ""
        for position, token in enumerate(children[:-1]):
            kind, following = token.type, children[position + 1]
            if kind in ("identifier", "self", "crate", "super") and before != "fn":
                name = self.identifier(token)
                if before in (".", "::"):
                    value = (MEMBER, value, name) if before == "." else (SCOPED, value, name)
                else:
                    value = (
                        self.path_root(name) if following.type == "::" and name not in self.locals else self.name(name)
                    )
                if (
                    following.type == "token_tree"
                    and self.source[following.start_byte] == ord("(")
                    and not name[:1].isupper()
                ):
                    self.site(CALLS, value := (CALL, value, (), None, ()), token)
            elif kind == "token_tree":
                if before != "#":
                    self._arguments("", token)
                value = value if value and value[TAG] == CALL and before == "identifier" else None
            elif kind == "?":
                value = value and forms.UNWRAPPED(value, 0)
            elif kind not in (".", "::", "await"):
                value = None
            before = kind

    def parse_inside(self, tokens: Node) -> Node | None:
        opening, closing = tokens.child(0), tokens.child(tokens.child_count - 1)
        if opening is None or closing is None or opening.end_byte >= closing.start_byte:
            return None
        inside = Range(opening.end_point, closing.start_point, opening.end_byte, closing.start_byte)
        return self._parse(inside, _END_OF_STATEMENT)

    def _parse(self, fragment: Range, ending: bytes) -> Node | None:
        """The fragment's tree, with the positions that it has in the file; None if it is not Rust."""
        column = _ENDINGS.index(ending) - 1
        start, row = len(self.source) + 1 + column, self._line_count
        parser = _parser()
        parser.included_ranges = [
            fragment,
            Range((row, column), (row, column + len(ending)), start, start + len(ending)),
        ]
        root = parser.parse(self.scratch).root_node
        return None if root.has_error or not operands(root) else root


@cache
def _parser() -> Parser:
    return Parser(grammar("rust"))
