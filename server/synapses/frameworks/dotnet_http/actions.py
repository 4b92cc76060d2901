"""One class is both the client of other services and, in tests, that of the project's own application."""

from collections.abc import Iterator

from synapses.frameworks.ends import End, Request
from synapses.frameworks.engine.annotated import annotated, texts_picked
from synapses.frameworks.engine.request_actions import request
from synapses.frameworks.engine.route_actions import methods_in
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.jvm_http.actions import declared_request


def client_request(use: Use) -> Iterator[End]:
    for end in request(use):
        if isinstance(end, Request):
            yield end._replace(is_test_client=use.owner.is_test and "://" not in end.url)


def declared(use: Use) -> Iterator[End]:
    if method := annotated(use, use.decorated and use.code.definition_of(use.decorated)):
        yield declared_request(use.expression, [method], methods_in(use), texts_picked(use, [use.expression], "0"))
