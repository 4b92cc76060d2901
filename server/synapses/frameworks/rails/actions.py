"""Rails' routes, path helpers, request tests and jobs."""

import re
from collections.abc import Iterator

from synapses.frameworks.ends import End, Request, named_url_text
from synapses.frameworks.engine import request_actions
from synapses.frameworks.engine.event_actions import Event, event_ends
from synapses.frameworks.engine.handlers import Handler, definition_named
from synapses.frameworks.engine.route_actions import methods_in
from synapses.frameworks.engine.syntax import Form
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.engine.values import Expression
from synapses.frameworks.rails.controllers import method_of
from synapses.frameworks.rails.routing import RoutesFile
from synapses.model.edge_kinds import EdgeKind
from synapses.model.graph import Node, pack_place

_PATH_HELPER = re.compile(r"(?:.*\.)?(\w+)_(?:path|url)")
_OTHER_RECEIVER = re.compile(rb"(?<!helpers)(?<!Routes)(?<!main_app)(?<!self)\.$|&:$")
_FORMAT = re.compile(r"\.(json|xml|rss|html|js|csv|atom)$")
_JOB_BASES = re.compile(r"ApplicationJob|ActiveJob\.Base|Sidekiq\.(Job|Worker)")


def routes_file(use: Use) -> Iterator[End]:
    """A file under config/routes/ is read from where it is drawn, unless it opens a block of its own."""
    source = use.source
    if source.path.endswith("config/routes.rb") or "routes.draw" in source.text:
        yield from RoutesFile(use).routes()


def path_helpers(use: Use) -> Iterator[End]:
    """A call that the project does not define, and that is named like a helper, is one if a route has that name."""
    source = use.source
    lines = source.bytes.split(b"\n")
    for call in use.code.graph.loose_ends_in(source.path):
        helper = _PATH_HELPER.fullmatch(call.name) if call.kind == EdgeKind.CALLS else None
        if helper and not _OTHER_RECEIVER.search(lines[call.line - 1][: call.column]):
            place = pack_place(call.line, call.column, call.length)
            yield Request((), named_url_text(helper[1]), True, call.source, place)


def test_request(use: Use) -> Iterator[End]:
    url = next(iter(use.operands("url")), None)
    if use.expression.receiver() or not isinstance(url, Expression) or definition_named(use, use.expression):
        return
    helper = _PATH_HELPER.fullmatch(url.last_name)
    if helper and not definition_named(use, url) and use.evaluator.variables.local(url) is None:
        yield Request(tuple(methods_in(use)), named_url_text(helper[1]), True, use.owner.id, use.place)
    elif url.node.type != "simple_symbol":
        for request in request_actions.request(use):
            if isinstance(request, Request):
                yield request._replace(url=_FORMAT.sub("", request.url))


def job(use: Use) -> Iterator[End]:
    definition = use.expression.node.parent
    method = (
        use.code.definition_of(use.expression.at(definition)) if definition and definition.type == "method" else None
    )
    owner = use.code.graph.node(method.parent) if method and method.name == "perform" else None
    if method and owner and owner.kind == "class" and _is_job(use, owner):
        yield from event_ends(use, "serves", [_event(use, method)], Handler(method))


def enqueue(use: Use) -> Iterator[End]:
    receiver = use.expression.receiver()
    while receiver and receiver.form is Form.CALL and receiver.last_name == "set":
        receiver = receiver.receiver()
    named = receiver and definition_named(use, receiver)
    if method := method_of(use, named, "perform") if named and named.kind == "class" else None:
        yield from event_ends(use, "sends", [_event(use, method)], Handler())


def _is_job(use: Use, owner: Node) -> bool:
    return any(_JOB_BASES.fullmatch(one if isinstance(one, str) else one.name) for one in use.code.lineage(owner))


def _event(use: Use, perform: Node) -> Event:
    return Event(f"#{perform.id}", use.code.graph.node(perform.parent).name)
