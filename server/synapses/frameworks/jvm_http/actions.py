"""Requests whose URL is a template, such as `/owners/{id}`, and whose method is a call in a chain."""

import re
from collections.abc import Iterable, Iterator, Sequence

from synapses.frameworks.ends import End, Request
from synapses.frameworks.engine.annotated import Annotated, route_at, texts_picked
from synapses.frameworks.engine.chains import calls_after, calls_before
from synapses.frameworks.engine.request_actions import request
from synapses.frameworks.engine.route_actions import HTTP_METHODS, http_method, words_of
from synapses.frameworks.engine.texts import joined_paths
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.engine.values import Expression, Text, hole

_VARIABLE = re.compile(r"\$?\{([\w.-]*)[^{}]*\}")
_ASSURED_STARTS = ("given", "when", "with")


def templated_request(use: Use) -> Iterator[End]:
    chain = calls_before(use, use.expression)
    # A client that is made with a base URL has it in one of these.
    bases = texts_picked(use, [call for call in chain if call.last_name in ("baseUrl", "rootUri", "create")], "0")
    for end in request(use):
        if isinstance(end, Request):
            methods = end.methods or methods_in_chain(use, chain)
            yield end._replace(methods=methods, url=_url([*bases[-1:], end.url]))


def built_request(use: Use) -> Iterator[End]:
    chain = [*calls_before(use, use.expression), *calls_after(use.expression)]
    is_whole = any(call.last_name in ("build", "body", "to_request") for call in chain)
    methods = methods_in_chain(use, chain) or (("GET",) if is_whole else ())
    return (end._replace(methods=methods) for end in request(use) if isinstance(end, Request))


def assured_request(use: Use) -> Iterator[End]:
    receiver = use.expression.receiver()
    chain = [call.last_name for call in calls_before(use, receiver)]
    is_sent = any(word in _ASSURED_STARTS for word in chain) and not set(chain) & {
        "then",
        *map(str.lower, HTTP_METHODS),
    }
    if is_sent or receiver is None or receiver.last_name == "RestAssured":
        yield from templated_request(use)


def methods_in_chain(use: Use, chain: Iterable[Expression]) -> tuple[str, ...]:
    """From `.post()`, or from `.method(POST)`."""
    for call in chain:
        if call.last_name.upper() in HTTP_METHODS:
            return (call.last_name.upper(),)
        if call.last_name == "method":
            return tuple(filter(None, map(http_method, words_of(use, call.arguments()[0][:1]))))
    return ()


def declared_request(
    annotation: Expression, method: Sequence[Annotated], verbs: Sequence[str], parts: Iterable[str]
) -> Request:
    """What a method of a client's interface sends. Its host is not known, unless the parts start with one."""
    site = route_at(annotation, method, "", verbs, "", ())
    return Request(site.methods, _url([hole("host"), *parts]), False, site.source, site.place)


def _url(parts: Iterable[str]) -> str:
    return _VARIABLE.sub(lambda match: hole(match[1]), joined_paths([Text(part)] for part in parts)[0].text)
