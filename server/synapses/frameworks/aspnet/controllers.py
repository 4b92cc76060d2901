"""The routes of a controller: from its attributes, or else by the default convention."""

import re
from collections.abc import Iterator

from synapses.frameworks.ends import ANY_METHOD, Route
from synapses.frameworks.engine.annotated import (
    Annotated,
    guards_among,
    methods_of,
    nearest_named,
    route_at,
    texts_picked,
    with_ancestors,
)
from synapses.frameworks.engine.route_actions import HTTP_METHODS, http_method
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.engine.values import Expression
from synapses.frameworks.route_paths import joined, route_path

APPLICATION = "aspnet"
_VERBS = tuple(f"Http{method.title()}" for method in HTTP_METHODS)
_GUARDS = (
    "Authorize",
    "AllowAnonymous",
    "ValidateAntiForgeryToken",
    "ServiceFilter",
    "TypeFilter",
    "EnableRateLimiting",
)
_TOKEN = re.compile(r"\[(controller|action|area)\]", re.IGNORECASE)
_VERSION = re.compile(r"\{\w+:apiVersion\}")
_OPTIONAL_END = re.compile(r"/?\{\w+(?:[^{}]*\?|=[^{}]*)\}$")
_TEMPLATE = "0|template"


def controller_routes(use: Use, owner: Annotated) -> Iterator[Route]:
    lineage = with_ancestors(use, owner)
    bases = {one.rpartition(".")[2] for one in use.code.lineage(owner.node) if isinstance(one, str)}
    is_named_so = owner.node.name.endswith("Controller") or nearest_named(lineage, "ApiController", "Route")
    if not (is_named_so or bases & {"Controller", "ControllerBase"}) or nearest_named(lineage, "NonController"):
        return
    prefixes = texts_picked(use, nearest_named(lineage, "Route", "RoutePrefix"), _TEMPLATE)
    versions = [one.removesuffix(".0") for one in texts_picked(use, nearest_named(lineage, "ApiVersion"), "0")]
    for method in methods_of(use, lineage):
        if not _is_action(method):
            continue
        action = texts_picked(use, nearest_named(method, "ActionName"), "0") or [
            method[0].node.name.removesuffix("Async")
        ]
        tokens = {
            "controller": owner.node.name.removesuffix("Controller"),
            "action": action[0],
            "area": next(iter(texts_picked(use, nearest_named(lineage, "Area"), "0")), ""),
        }
        guards = guards_among(use, [*lineage, *method], _GUARDS, ["Filter"])
        for site, verbs, template in _templates(use, method):
            if template is not None or prefixes:
                is_absolute = (template or "").startswith(("/", "~/"))
                paths = [joined(one, (template or "").lstrip("~")) for one in ([] if is_absolute else prefixes) or [""]]
            else:
                paths = _conventional_paths(method[0], tokens) if "Controller" in bases else []
            paths = [one for path in paths for one in with_optional_parts(path)]
            for path in dict.fromkeys(_filled(path, tokens, one) for path in paths for one in versions or [""]):
                yield route_at(site, method, APPLICATION, verbs, path, guards)._replace(ignores_case=True)


def with_optional_parts(template: str) -> list[str]:
    """`a/{id?}` is also served as `a`."""
    shorter = _OPTIONAL_END.sub("", template)
    return [template, *(with_optional_parts(shorter) if shorter != template else ())]


def _is_action(method: list[Annotated]) -> bool:
    own = method[0]
    is_of_the_framework = method[-1].has_modifier("override") or own.node.name == "Dispose"
    is_public = own.has_modifier("public") and not own.has_modifier("static")
    is_declared = bool(nearest_named(method, "Route", *_VERBS))
    return is_public and (is_declared or not is_of_the_framework) and not nearest_named(method, "NonAction")


def _templates(use: Use, method: list[Annotated]) -> Iterator[tuple[Expression, list[str], str | None]]:
    """A verb with a template is a route of its own. Those without one go with each `[Route]`."""
    attributes = nearest_named(method, "Route", *_VERBS)
    written = [(one, http_method(one.last_name), texts_picked(use, [one], _TEMPLATE)) for one in attributes]
    bare = [(one, verb) for one, verb, templates in written if verb and not templates]
    verbs = [verb for _, verb in bare] or [ANY_METHOD]
    for attribute, verb, templates in written:
        yield from ((attribute, [verb] if verb else verbs, template) for template in templates)
    if all(verb for _, verb, _ in written) and (bare or not written):
        yield bare[0][0] if bare else method[0].written.part("name") or method[0].written, verbs, None


def _conventional_paths(method: Annotated, tokens: dict[str, str]) -> list[str]:
    """By `{controller=Home}/{action=Index}/{id?}`."""
    paths = ["[area]/[controller]/[action]"]
    if any((name := one.part("target")) and name.last_name == "id" for one in method.parameters):
        paths.append(f"{paths[0]}/{{id}}")
    if tokens["action"] == "Index":
        paths += ["[area]/[controller]", *(["[area]"] if tokens["controller"] == "Home" else [])]
    return paths


def _filled(path: str, tokens: dict[str, str], version: str) -> str:
    """Routing ignores case, and URLs are mostly written in lower case."""
    path = _TOKEN.sub(lambda match: tokens[match[1].lower()].lower(), path)
    return route_path(_VERSION.sub(lambda match: version or match[0], path))
