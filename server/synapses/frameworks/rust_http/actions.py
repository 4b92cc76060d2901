"""Requests that are built and handed to a service, and URLs that `format!` puts together."""

import re
from collections.abc import Iterator

from synapses.frameworks.ends import End, Request
from synapses.frameworks.engine.syntax import Form, text_of
from synapses.frameworks.engine.texts import formatted
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.engine.values import Expression, Text, Value, hole
from synapses.frameworks.jvm_http.actions import built_request

_CAPTURED = re.compile(r"\{([A-Za-z_]\w*)")


def built(use: Use) -> Iterator[End]:
    for end in built_request(use):
        if isinstance(end, Request):
            yield end._replace(is_test_client=use.owner.is_test and "://" not in end.url)


def format_macro(use: Use) -> list[Value]:
    """A macro's arguments are only tokens, so just those that are one name or one string have a value."""
    tokens = use.expression.part("arguments")
    arguments: list[list[Expression]] = [[]]
    for token in map(use.expression.at, tokens.node.children[1:-1] if tokens else ()):
        if token.node.type == ",":
            arguments.append([])
        elif token.node.type != "&":
            arguments[-1].append(token)
    if not arguments[0]:
        return []
    positional = [_texts(use, one) for one in arguments[1:] if one]
    written = arguments[0][0]
    named = {name: _captured(use, written, name) for name in _CAPTURED.findall(text_of(written.node))}
    return [text for template in use.evaluator.texts(written) for text in formatted(template, positional, named)]


def _texts(use: Use, tokens: list[Expression]) -> list[Text]:
    names = [one.last_name for one in tokens if one.form is Form.NAME]
    return use.evaluator.texts(tokens[0]) if len(tokens) == 1 else [Text(hole(names[-1] if names else ""))]


def _captured(use: Use, at: Expression, name: str) -> list[Text]:
    values = use.evaluator.variables.local(at, name)
    values = use.evaluator.followed(use.code.lookup(at.source, at.node, name)) if values is None else values
    return [text for value in values for text in use.evaluator.texts(value)] or [Text(hole(name))]
