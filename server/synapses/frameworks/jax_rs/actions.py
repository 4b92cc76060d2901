"""A resource is a router. A method with a path and no verb mounts the resource that it returns."""

import re
from collections.abc import Iterator

from synapses.frameworks.configuration.paths import context_path, module_of, path_property
from synapses.frameworks.ends import End, Mount
from synapses.frameworks.engine.annotated import (
    Annotated,
    annotated,
    guards_among,
    methods_of,
    nearest_named,
    route_at,
    texts_picked,
    types_in_file,
    with_ancestors,
)
from synapses.frameworks.engine.chains import makers
from synapses.frameworks.engine.message_actions import types_of
from synapses.frameworks.engine.route_actions import HTTP_METHODS, paths_in
from synapses.frameworks.engine.syntax import text_of
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.engine.values import Expression
from synapses.frameworks.jvm_http.actions import declared_request
from synapses.frameworks.route_paths import route_path

_APPLICATION_PATHS = (
    "quarkus.resteasy.path",
    "quarkus.resteasy-reactive.path",
    "quarkus.rest.path",
    "spring.jersey.application-path",
)
_SERVLETS = re.compile(r"\b(ServletContainer|HttpServlet(30)?Dispatcher)\b")
_GUARDS = ("RolesAllowed", "PermitAll", "DenyAll", "Authenticated")


def resources(use: Use) -> Iterator[End]:
    for owner in types_in_file(use):
        if owner.named("RegisterRestClient"):
            for method in methods_of(use, [owner]):
                for verb in nearest_named(method, *HTTP_METHODS):
                    yield declared_request(verb, method, [verb.last_name], [_path(use, [owner]), _path(use, method)])
        elif owner.is_concrete:
            yield from _resource(use, owner)
        else:
            # What implements a resource need not import anything of JAX-RS.
            heirs = filter(None, (annotated(use, one) for one in use.code.subtypes(owner.node)))
            yield from (end for heir in heirs if heir.is_concrete for end in _resource(use, heir))


def application(use: Use) -> Iterator[End]:
    for prefix in paths_in(use, "prefix"):
        yield Mount("", _application(use), prefix.removesuffix("{rest:*}"), (), "", False, use.owner.id, use.place)


def servlet(use: Use) -> Iterator[End]:
    """A server that is put together in code gives the application the pattern of its servlet."""
    written = [one for one in use.operands("servlet") if isinstance(one, Expression)]
    for one in written:
        if _SERVLETS.search(text_of(one.node)):
            yield from application(use)
            return
        for call in makers(use, one):
            written += [part for part in (call, *call.arguments()[0]) if part not in written]


def _resource(use: Use, owner: Annotated) -> Iterator[End]:
    lineage, router = with_ancestors(use, owner), f"#{owner.node.id}"
    if nearest_named(lineage, "Path"):
        prefix = route_path(_path(use, lineage))
        yield Mount(_application(use), router, prefix, (), "", False, owner.node.id, 0)
        configured = context_path(use) + path_property(use, *_APPLICATION_PATHS)
        yield Mount(f"server {module_of(use)}", _application(use), configured, (), "", False, owner.node.id, 0)
    for method in methods_of(use, lineage):
        verbs = nearest_named(method, *HTTP_METHODS)
        if verbs or nearest_named(method, "Path"):
            guards = guards_among(use, [*lineage, *method], _GUARDS, ["NameBinding"])
            path = route_path(_path(use, method))
            yield from (route_at(verb, method, router, [verb.last_name], path, guards) for verb in verbs)
            for inner in [] if verbs else types_of(use, method[0].written.part("type")):
                yield Mount(router, f"#{inner.id}", path, guards, "", False, method[0].node.id, 0)


def _application(use: Use) -> str:
    return f"jax-rs {module_of(use)}"


def _path(use: Use, definitions: list[Annotated]) -> str:
    return next(iter(texts_picked(use, nearest_named(definitions, "Path"), "0|value")), "")
