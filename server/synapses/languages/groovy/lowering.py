"""Reads Groovy's declarations from its tokens."""

from tree_sitter import Node

from synapses.extract.builder import EXTENDS, IMPLEMENTS, IMPORTS, RETURNS, Draft, summary_of
from synapses.extract.expressions import first, instance
from synapses.extract.type_text import path_expression
from synapses.languages.groovy.expressions import KEYWORDS, Expressions, as_node
from synapses.languages.groovy.tokens import (
    Token,
    between_commas,
    end_of_type,
    end_of_type_arguments,
    statements,
    text_at,
    tokens_of,
)
from synapses.model.facts import INFERRED, OPTIONAL, PRIVATE, VARIADIC
from synapses.model.forms import DEFINITION, Expr
from synapses.model.graph import ABSTRACT, CONSTRUCTOR, EXPORTED, STATIC, TEST, TYPE_KINDS

_MODIFIERS = {
    **dict.fromkeys(("def", "var", "final", "public", "protected", "private", "transient", "volatile"), 0),
    "synchronized": 0,
    "static": STATIC,
    "abstract": ABSTRACT,
}
_PRIMITIVES = ("void", "boolean", "byte", "char", "short", "int", "long", "float", "double")


class Lowering(Expressions):
    def text_to_parse(self) -> bytes:
        return b""

    def lower(self, root: Node) -> None:
        self.root.namespace = ""
        for tokens in statements(tokens_of(self.source)):
            self.statement(tokens)

    def statement(self, tokens: list[Token]) -> None:
        if tokens[0].text in ("package", "import") and len(tokens) > 1:
            return self._package_or_import(tokens)
        start, flags, is_declared = self._modifiers(tokens)
        word = text_at(tokens, start)
        if word in ("class", "interface", "trait", "enum") and tokens[-1].kind == "{" and start + 2 < len(tokens):
            return self._type(tokens, start, flags)
        start = end_of_type_arguments(tokens, start)
        end = end_of_type(tokens, start)
        is_type = word in _PRIMITIVES or any(token.text[:1].isupper() for token in tokens[start:end])
        if not (is_type and end < len(tokens) and tokens[end].kind in ("word", "string")):
            end = start
        name, following = text_at(tokens, end), text_at(tokens, end + 1)
        in_type = self.scope.kind in TYPE_KINDS
        is_declared = (is_declared or end > start or (in_type and name == self.scope.name)) and name not in KEYWORDS
        if is_declared and following == "(" and (in_type or tokens[-1].kind == "{"):
            self._method(tokens, start, end, flags)
        elif is_declared and following in ("=", ",", "") and name.isidentifier():
            self._variables(tokens, start, end, flags)
        elif is_declared and name == "(":
            self.value_of(tokens[end + 1 :])
            self.locals.update(dict.fromkeys(token.text for token in tokens[end].children if token.text.islower()))
        else:
            self._plain_statement(tokens, start, end, word == "return")
        return None

    def _plain_statement(self, tokens: list[Token], start: int, end: int, is_return: bool) -> None:
        """One that declares nothing. Its modifiers end at `start`, and what looked like a type at `end`."""
        name, following = text_at(tokens, end), text_at(tokens, end + 1)
        if is_return and self.scope.flags & INFERRED:
            self.scope.also_holds(self.value_of(tokens[start + 1 :]))
        elif following == "=" and name in self.locals:
            self.locals[name] = first(self.locals[name], self.value_of(tokens[end + 2 :]))
        elif following == ":" and len(tokens) > 2 and name.isidentifier():
            self.statement(tokens[end + 2 :])
        else:
            self.value_of(tokens[start:], may_be_command=True)

    def anonymous_class(self, keyword: Token, base: Token, body: Token) -> Expr:
        draft = self.define("class", as_node(keyword), as_node(keyword.through(body)), PRIVATE)
        draft.bases = (self.type_in(as_node(base), EXTENDS, draft),)
        self._body(draft, body.children)
        return instance((DEFINITION, draft.id))

    def _package_or_import(self, tokens: list[Token]) -> None:
        words = [token.text for token in tokens[1:] if token.text not in (".", "static")]
        if tokens[0].text == "package":
            self.root.namespace = ".".join(words)
        elif parts := [word for word in (words[:-2] if "as" in words else words) if word != "*"]:
            target = path_expression(["", *parts])
            self.site(IMPORTS, target, as_node(tokens[1].through(tokens[-1])))
            self.alias(words[-1], target)

    def _modifiers(self, tokens: list[Token]) -> tuple[int, int, bool]:
        position, flags, has_any = 0, EXPORTED, False
        while (word := text_at(tokens, position)) == "@" or word in _MODIFIERS:
            position += 1
            if word != "@":
                flags, has_any = (flags | _MODIFIERS[word]) & ~(EXPORTED if word == "private" else 0), True
            elif text_at(tokens, position) != "interface":
                flags |= TEST if text_at(tokens, position) == "Test" else 0
                position = end_of_type(tokens, position)
                position += text_at(tokens, position) == "("
        return position, flags, has_any

    def _defined(self, kind: str, name: Token, tokens: list[Token], flags: int) -> Draft:
        whole, body = as_node(tokens[0].through(tokens[-1])), tokens[-1] if tokens[-1].kind == "{" else None
        draft = self.define(kind, as_node(name), whole, flags, name.text.strip("'\""))
        draft.signature = self.header(whole, as_node(body) if body else None)
        draft.summary = summary_of("\n".join(line.strip("/* \t") for line in tokens[0].comment.split("\n")))
        return draft

    def _type(self, tokens: list[Token], start: int, flags: int) -> None:
        draft = self._defined(tokens[start].text, tokens[start + 1], tokens, flags)
        position, edge = end_of_type_arguments(tokens, start + 2), EXTENDS
        while position < len(tokens) - 1:
            edge = IMPLEMENTS if tokens[position].text == "implements" else edge
            end = end_of_type(tokens, position + 1)
            if end > position + 1:
                draft.bases += (self.type_in(as_node(tokens[position + 1].through(tokens[end - 1])), edge, draft),)
            position = end
        self._body(draft, tokens[-1].children)

    def _body(self, draft: Draft, children: list[Token]) -> None:
        outer, self.scope, self.locals = (self.scope, self.locals), draft, self.locals.copy()
        for number, tokens in enumerate(statements(children)):
            if draft.kind == "enum" and not number and text_at(tokens, 1) in ("", ",", "("):
                for constant in between_commas(tokens):
                    self._defined("variant", constant[0], constant, EXPORTED | STATIC)
                    self.value_of(constant[1:2])
            else:
                self.statement(tokens)
        self.scope, self.locals = outer

    def _method(self, tokens: list[Token], start: int, end: int, flags: int) -> None:
        """A script's functions are its own."""
        in_type = self.scope.kind in TYPE_KINDS
        flags |= PRIVATE if not in_type else CONSTRUCTOR if tokens[end].text == self.scope.name else 0
        draft = self._defined("method" if in_type else "function", tokens[end], tokens, flags)
        outer, self.scope = (self.scope, self.locals), draft
        self.locals = self.locals.copy() if in_type else {}
        draft.value = self.instance_of(tokens[start:end], RETURNS)
        draft.flags |= INFERRED if end == start else 0
        for parameter in between_commas(tokens[end + 1].children):
            texts = [token.text for token in parameter]
            kind = VARIADIC if ".." in texts or texts[-2:-1] == ["["] else OPTIONAL if "=" in texts else 0
            draft.parameters += ((*self.bind_parameter(parameter), kind),)
        for statement in statements(tokens[-1].children) if tokens[-1].kind == "{" else ():
            self.statement(statement)
        draft.flags &= ~INFERRED
        self.scope, self.locals = outer

    def _variables(self, tokens: list[Token], start: int, end: int, flags: int) -> None:
        outer = self.scope
        for part in between_commas(tokens[end:]):
            if text_at(part, 1) not in ("=", ""):
                self.value_of(part)
            elif outer.kind in TYPE_KINDS:
                self.scope = field = self._defined("field", part[0], tokens, flags)
                field.value = first(self.instance_of(tokens[start:end]), self.value_of(part[2:], may_be_command=True))
                self.scope = outer
            else:
                value = self.value_of(part[2:], may_be_command=True)
                self.locals[part[0].text] = first(self.instance_of(tokens[start:end]), value)
