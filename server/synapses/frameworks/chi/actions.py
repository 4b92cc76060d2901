"""`Mount` takes any handler, so the router can be inside middleware or a struct."""

from collections.abc import Iterator

from synapses.frameworks.ends import End
from synapses.frameworks.engine.chains import argument_at
from synapses.frameworks.engine.handlers import guards_of
from synapses.frameworks.engine.route_actions import mounts, paths_in, routers_in
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.go_http.served_routers import routers_behind


def mount(use: Use) -> Iterator[End]:
    parents, prefixes = routers_in(use, "router"), paths_in(use, "prefix")
    for children, wrappers in routers_behind(use, argument_at(use.expression, 1)):
        guards = guards_of(use, [call for call in wrappers if call.last_name != "StripPrefix"])
        yield from mounts(use, parents, children, prefixes, guards)
