"""Finds the calls in a run of Groovy tokens, and what the run's value is."""

from typing import cast

from tree_sitter import Node

from synapses.extract.builder import CALLS, REFERENCES
from synapses.extract.expressions import instance
from synapses.extract.query_expressions import QueryExpressions
from synapses.extract.special_forms import EACH
from synapses.languages.groovy.tokens import Token, between_commas, end_of_type, statements, text_at
from synapses.model.forms import CALL, LIBRARY, MEMBER, NAME, NEW, RECEIVER, TAG, TYPE_OF, Call, Expr

_KEYWORDS = """
    as assert break case catch class continue def default do else false finally for if in instanceof null return switch
    synchronized throw throws true try while
"""
KEYWORDS = frozenset(_KEYWORDS.split())
_DOTS = (".", "?.", ".@", ".&", "*.")


def as_node(token: Token) -> Node:
    return cast("Node", token)


class Expressions(QueryExpressions):
    def statement(self, tokens: list[Token]) -> None:
        raise NotImplementedError

    def anonymous_class(self, keyword: Token, base: Token, body: Token) -> Expr:
        raise NotImplementedError

    def value_of(self, tokens: list[Token], may_be_command: bool = False) -> Expr:
        """`may_be_command` allows a call without parentheses, such as `println x`."""
        values: list[Expr] = []
        position, is_single = 0, True
        while position < len(tokens):
            token = tokens[position]
            if token.text in ("as", "instanceof") and (end := end_of_type(tokens, position + 1)) > position + 1:
                values[-1:] = [self.instance_of(tokens[position + 1 : end]) if token.text == "as" else None]
                position = end
            elif token.text in ("for", "catch") and text_at(tokens, position + 1) == "(":
                self._loop_or_catch(tokens[position + 1].children)
                position += 2
            elif token.kind in ("operator", "end") or token.text in KEYWORDS:
                position, is_single = position + 1, is_single and token.text == "?:"
            elif token.kind == "word" and text_at(tokens, position + 1) == ":" and not position:
                position += 2
            else:
                value, position = self._chain(tokens, position, may_be_command and not position)
                values.append(value)
        return values[0] if values and is_single else None

    def instance_of(self, tokens: list[Token], edge: int = REFERENCES) -> Expr:
        if not tokens or tokens[0].text in ("def", "var", "Object"):
            return None
        return instance(self.type_in(as_node(tokens[0].through(tokens[-1])), edge))

    def bind_parameter(self, tokens: list[Token]) -> tuple[str, Expr]:
        """Declares `[Type] name [= default]` as a local."""
        texts = [token.text for token in tokens]
        end = texts.index("=") if "=" in texts else len(tokens)
        self.value_of(tokens[end + 1 :])
        start = 0
        while text_at(tokens, start) in ("@", "final"):
            start += 1 if texts[start] == "final" else 2 + (text_at(tokens, start + 2) == "(")
        if start >= end:
            return "", None
        value = self.instance_of(tokens[start : min(end_of_type(tokens, start), end - 1)])
        self.locals[texts[end - 1]] = None if ".." in texts else value
        return texts[end - 1], value

    def _loop_or_catch(self, head: list[Token]) -> None:
        split = next((n for n, token in enumerate(head) if token.text in ("in", ":", ";")), len(head))
        items = self.value_of(head[split + 1 :])
        name, value = self.bind_parameter(head[:split])
        if not value and text_at(head, split) != ";":
            self.locals[name] = EACH.if_known(items)

    def _chain(self, tokens: list[Token], position: int, may_be_command: bool) -> tuple[Expr, int]:
        name: Token | None = tokens[position] if tokens[position].kind == "word" else None
        if tokens[position].text == "new":
            (value, position), name = self._construction(tokens, position), None
        else:
            value, position = self._primary(tokens[position]), position + 1
        while position <= len(tokens):
            following = text_at(tokens, position)
            if name and following in ("(", "{"):
                listed = tokens[position].children if following == "(" else []
                position += following == "("
                closure = tokens[position] if text_at(tokens, position) == "{" else None
                value, name = self._called(value, name, listed, closure), None
                position += closure is not None
                continue
            if name and may_be_command and _starts_argument(tokens, position):
                return self._called(value, name, tokens[position:], None), len(tokens)
            if name and _is_path(value) and self._is_written_out(tokens, position):
                self.site(REFERENCES, value, as_node(name))
            if following in _DOTS and text_at(tokens, position + 1).isidentifier():
                name = tokens[position + 1]
                value = (MEMBER, EACH.if_known(value) if following == "*." else value, name.text)
                position += 2
            elif following == "[":
                self.value_of(tokens[position].children)
                value, name, position = EACH.if_known(value), None, position + 1
            else:
                break
        return value, position

    def _is_written_out(self, tokens: list[Token], position: int) -> bool:
        """Whether the name before that position is no local variable."""
        return tokens[position - 1].text not in self.locals or (position > 1 and tokens[position - 2].text in _DOTS)

    def _primary(self, token: Token) -> Expr:
        if token.kind == "word":
            if token.text in ("this", "super"):
                return self._self() if token.text == "this" else self._super()
            return self._value_name(token.text)
        if token.kind == "{":
            return self._closure(token)
        inner = self.value_of(token.children)
        return inner if token.kind == "(" else (LIBRARY, "String") if token.kind == "string" else None

    def _closure(self, block: Token) -> Expr:
        outer, self.locals = self.locals, {**self.locals, "it": None}
        body = [token for token in block.children[:40] if token.text != "\n"]
        arrow = next((n for n, token in enumerate(body) if token.text == "->" or token.kind in "({"), None)
        start = 0
        if arrow is not None and body[arrow].text == "->":
            for parameter in between_commas(body[:arrow]):
                self.bind_parameter(parameter)
            start = block.children.index(body[arrow]) + 1
        for tokens in statements(block.children[start:]):
            self.statement(tokens)
        self.locals = outer
        return None

    def _construction(self, tokens: list[Token], position: int) -> tuple[Expr, int]:
        end = end_of_type(tokens, position + 1)
        if end == position + 1 or text_at(tokens, end) != "(":
            return None, end
        written = tokens[position + 1].through(tokens[end - 1])
        arguments = self._arguments(tokens[end].children)
        if text_at(tokens, end + 1) == "{":
            return self.anonymous_class(tokens[position], written, tokens[end + 1]), end + 2
        made: Call = (NEW, self.type_in(as_node(written)), arguments, None, ())
        self.site(CALLS, made, as_node(written))
        return made, end + 1

    def _called(self, callee: Expr, name: Token, listed: list[Token], closure: Token | None) -> Expr:
        arguments = self._arguments(listed) + ((self._closure(closure),) if closure else ())
        call = (CALL, (TYPE_OF, callee) if name.text == "this" and callee else callee, arguments, None, ())
        self.site(CALLS, call, as_node(name))
        return call

    def _arguments(self, listed: list[Token]) -> tuple[Expr, ...]:
        """Named arguments travel together, as a map in the first place."""
        values = [(text_at(part, 1) == ":", self.value_of(part)) for part in between_commas(listed)]
        positional = tuple([value for is_named, value in values if not is_named])
        return positional if len(positional) == len(values) else (None, *positional)


def _starts_argument(tokens: list[Token], position: int) -> bool:
    return (
        position < len(tokens)
        and tokens[position].kind in ("word", "string", "number")
        and tokens[position].text not in ("as", "in", "instanceof", "else")
    )


def _is_path(expr: Expr) -> bool:
    return expr is not None and (expr[TAG] == NAME or (expr[TAG] == MEMBER and expr[RECEIVER] is not None))
