"""URL patterns, the REST framework's viewsets, and `django.conf.settings`."""

import re
from collections.abc import Iterable, Iterator

from synapses.frameworks.django import views
from synapses.frameworks.ends import End, Link, Mount
from synapses.frameworks.engine.evaluator import Evaluator
from synapses.frameworks.engine.handlers import Handler, guards_of, handler_of
from synapses.frameworks.engine.route_actions import (
    http_method,
    identity_of,
    is_router,
    paths_in,
    routers_in,
    routes,
    words_of,
)
from synapses.frameworks.engine.source import place_of
from synapses.frameworks.engine.syntax import Form
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.engine.values import (
    Definition,
    Entries,
    Expression,
    Instance,
    Items,
    Library,
    Operand,
    Text,
    Value,
)
from synapses.frameworks.route_paths import route_path_of_regex
from synapses.model.edge_kinds import EdgeKind
from synapses.model.graph import TYPE_KINDS, Node

_ON_LIST = {"GET": "list", "POST": "create"}
_ON_DETAIL = {"GET": "retrieve", "PUT": "update", "PATCH": "partial_update", "DELETE": "destroy"}
_SETTINGS_MODULE = re.compile(r"""DJANGO_SETTINGS_MODULE["']?\]?\s*[,=]\s*["']?([\w.]+)""")


def pattern(use: Use) -> Iterator[End]:
    paths, own = paths_in(use, "path"), use.expression.identity
    for view in use.operands("view"):
        included = [value for value in use.evaluator.values(view) if _is_included(value)]
        for value in included:
            children, namespace = _included(use, value)
            for child in children:
                yield from (Mount(own, child, path, (), namespace, False, use.owner.id, use.place) for path in paths)
        if not included:
            yield from _view_routes(use, view, [own], paths)


def viewset(use: Use) -> Iterator[End]:
    view = next(filter(None, (handler_of(use, operand).node for operand in use.operands("view"))), None)
    if view is None or view.kind not in TYPE_KINDS:
        return
    lookup = [*views.field_words(use, view, "lookup_url_kwarg"), *views.field_words(use, view, "lookup_field"), "pk"][0]
    basename = next(iter(use.words("basename")), "") or _model_name(use, view)
    routers, guards = routers_in(use, "router"), views.guards_of_class(use, view)
    allowed = [word.upper() for word in views.field_words(use, view, "http_method_names")]
    for prefix in paths_in(use, "path"):
        detail = f"{prefix}/{{{lookup}}}"
        for path, actions, name in (prefix, _ON_LIST, "list"), (detail, _ON_DETAIL, "detail"):
            for method, action in actions.items():
                if (node := views.action_of_viewset(use, view, action)) and (method in allowed or not allowed):
                    yield from routes(use, routers, [method], [path], Handler(node), guards, f"{basename}-{name}")
        for node, extra in views.methods_with_decorators(use, view):
            if extra.has("detail"):
                is_detail = extra.word == "detail_route" or "True" in extra.words("detail")
                tail = route_path_of_regex(next(iter(extra.words("path")), node.name))
                name = next(iter(extra.words("name")), node.name.replace("_", "-"))
                methods = [http_method(word) for word in words_of(extra, extra.items("allows"))]
                own_guards = guards_of(use, extra.operands("guards")) or guards
                path = f"{detail if is_detail else prefix}/{tail}"
                served = [(methods, node), *views.mapped_methods(use, node)]
                for its_methods, one in served:
                    yield from routes(use, routers, its_methods, [path], Handler(one), own_guards, f"{basename}-{name}")


def setting_read(use: Use) -> Iterator[End]:
    member = use.expression.node.parent
    name = member and use.source.syntax.last_name(member)
    for key in use.words("key") if name else ():
        for value in setting_named(use.evaluator, key):
            if isinstance(value, Definition) and name:
                owner = use.code.owner(use.source, name)
                yield Link(int(EdgeKind.REFERENCES), value.node.id, owner.id, place_of(name))


def setting_named(evaluator: Evaluator, name: str) -> list[Value]:
    """In the module that the nearest `manage.py` names; without one, in a `settings.py` that is near."""
    code, path = evaluator.code, evaluator.scanned.path
    manage = code.nearest(path, "manage.py")
    source = manage and code.source(manage.file)
    named = _SETTINGS_MODULE.search(source.text) if source else None
    module = code.dotted(source, named[1]) if source and named else code.nearest(path, "settings.py")
    return code.member(module, name) if module else []


def _is_included(value: Value) -> bool:
    return isinstance(value, Items) or (isinstance(value, Library) and value.name.endswith((".include", ".urls")))


def _included(use: Use, value: Value) -> tuple[list[str], str]:
    """The patterns and routers in it, and their namespace."""
    evaluator = use.evaluator
    if not (isinstance(value, Library) and value.maker):
        return _patterns(use, [value])
    includes = evaluator.calls.uses(value.maker)
    children, namespace = _patterns(use, [one for include in includes for one in include.values("patterns")])
    written = [one for include in includes for one in include.operands("patterns") if isinstance(one, Expression)]
    children = list(dict.fromkeys([*children, *(child for one in written for child in _in_own_router(use, one))]))
    return children, next((word for include in includes for word in include.words("namespace")), namespace)


def _in_own_router(use: Use, written: Expression) -> Iterator[str]:
    """The `urls` of a project's subclass of a router hold its viewsets, and the patterns that its methods make."""
    is_urls = written.form is Form.MEMBER and written.last_name == "urls"
    for router in use.evaluator.values(written.receiver()) if is_urls else ():
        if isinstance(router, Instance) and is_router(use, router):
            yield identity_of(router)
            classes = (use.code.syntax_of(one) for one in use.code.lineage(router.of) if isinstance(one, Node))
            for body in filter(None, classes):
                names = [name for word in ("path", "re_path") for name in body.source.occurrences(word, body.node)]
                named = (body.at(body.source.syntax.expression_named_by(name)) for name in names)
                yield from (one.identity for one in named if one.form is Form.CALL)


def _patterns(use: Use, values: Iterable[Value]) -> tuple[list[str], str]:
    evaluator, code = use.evaluator, use.code
    listed: list[Operand] = []
    names: list[Value] = []
    for value in values:
        module = code.dotted(use.source, value.text) if isinstance(value, Text) else None
        module = value.node if isinstance(value, Definition) else module
        if module:
            listed += evaluator.member(Definition(module), "urlpatterns")
            names += evaluator.member(Definition(module), "app_name")
        elif isinstance(value, Items) and (
            own := [one for one in evaluator.each(value.items[1:2]) if isinstance(one, Text)]
        ):
            # A pair of patterns and their application's name.
            return _patterns(use, evaluator.values(value.items[0]))[0], own[0].text
        else:
            listed.append(value)
    found = [one for item in evaluator.items(listed) for one in evaluator.values(item) if isinstance(one, Library)]
    children = [identity_of(one.receiver if one.name.endswith(".urls") and one.receiver else one) for one in found]
    return list(filter(None, children)), next((name.text for name in names if isinstance(name, Text)), "")


def _view_routes(use: Use, view: Operand, routers: list[str], paths: list[str]) -> Iterator[End]:
    handler = handler_of(use, view)
    if handler.node is None or handler.node.kind not in TYPE_KINDS:
        yield from routes(use, routers, views.methods_of_function(use, handler), paths, handler)
        return
    served = _actions_given(use, view, handler.node) or views.methods_of_class(use, handler.node)
    guards = views.guards_of_class(use, handler.node)
    for method, node in served.items():
        yield from routes(use, routers, [method], paths, handler._replace(node=node), guards)


def _actions_given(use: Use, view: Operand, viewset: Node) -> dict[str, Node]:
    """By `as_view({"get": "list"})`."""
    made = [one.maker for one in use.evaluator.values(view) if isinstance(one, Library) and one.maker]
    calls = [view] if isinstance(view, Expression) and view.form is Form.CALL else made
    tables = [one for call in calls for one in use.evaluator.each(call.arguments()[0][:1]) if isinstance(one, Entries)]
    return {
        http_method(method): views.own_member(use, viewset, use.evaluator.texts(action)[0].text) or viewset
        for table in tables
        for method, action in table.entries.items()
        if http_method(method)
    }


def _model_name(use: Use, viewset: Node) -> str:
    queryset = views.own_member(use, viewset, "queryset")
    written = queryset and re.search(r"(\w+)\.objects", queryset.signature)
    return written[1].lower() if queryset and written and use.code.source(queryset.file) else ""
