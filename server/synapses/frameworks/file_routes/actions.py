"""A file's place gives the path, and its exports give the methods."""

import re
from collections.abc import Iterator

from synapses.frameworks.ends import End
from synapses.frameworks.engine.handlers import Handler, handler_of
from synapses.frameworks.engine.route_actions import routes
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.engine.values import Definition, Expression

_PARAMETER = re.compile(r"\[+(\.\.\.)?(\w*)[^\]]*\]+")
_NOT_IN_THE_URL = re.compile(r"\(.*\)|@.*|index")


def file_route(use: Use) -> Iterator[End]:
    fields, source = use.rule.fields, use.source
    match = re.fullmatch(fields["pattern"], source.path)
    if match is None or use.owner.is_test:
        return
    if "beside" in fields and not any(use.code.file(match["root"] + name) for name in fields["beside"].split(",")):
        return
    segments = [one for one in match["path"].split("/") if not _NOT_IN_THE_URL.fullmatch(one)]
    path = _PARAMETER.sub(lambda one: f"{{{one[2] or 'rest'}{':*' if one[1] else ''}}}", "/".join(segments))
    for export in fields["exports"].split(","):
        name, _, method = export.partition(":")
        method = (match.groupdict().get("method") or method or name).upper()
        for handler, written in _exported(use, name):
            there = Use(use.evaluator, use.rule, written, use.callee)
            yield from routes(there, [source.path], [method], [path], handler)


def _exported(use: Use, name: str) -> Iterator[tuple[Handler, Expression]]:
    """What serves the route, and where the route stands."""
    whole, file = use.expression, use.code.graph.file_node(use.source.path)
    if name == "file":
        yield Handler(file), whole
        return
    for value in use.code.member(file, name):
        if isinstance(value, Definition) and value.node.kind != "file":
            is_here = value.node.file == file.file
            at = whole.source.name_at(value.node.line, value.node.column) if is_here else None
            yield Handler(value.node), whole.at(at) if at else whole
            return
    if name == "default" and (exported := whole.source.exported_value):
        yield handler_of(use, whole.at(exported)), whole.at(exported)
