"""Reads a chain of calls on the `Route` facade, with what the groups around it add."""

import re
from collections import defaultdict
from collections.abc import Iterator
from posixpath import dirname, normpath

from synapses.frameworks.ends import ANY_METHOD, HOLE, End, Guard, Mount, Route
from synapses.frameworks.engine.handlers import Handler, inner_edges
from synapses.frameworks.engine.route_actions import http_method
from synapses.frameworks.engine.source import place_of
from synapses.frameworks.engine.syntax import Form, text_of
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.engine.values import Expression, Operand
from synapses.frameworks.laravel.classes import class_in, entries, method_in, method_of, words
from synapses.frameworks.route_paths import route_path
from synapses.languages._scripts.inflection import singular
from synapses.model.graph import Node

_VERBS = ("get", "post", "put", "patch", "delete", "options", "any", "match")
_WITHOUT_HANDLER = {"view": "GET", "inertia": "GET", "redirect": ANY_METHOD, "permanentRedirect": ANY_METHOD}
_ACTIONS = {
    "index": (("GET",), ""),
    "create": (("GET",), "create"),
    "store": (("POST",), ""),
    "show": (("GET",), "{}"),
    "edit": (("GET",), "{}/edit"),
    "update": (("PUT", "PATCH"), "{}"),
    "destroy": (("DELETE",), "{}"),
}
_CONTROLLERS = "App\\Http\\Controllers"
_BINDING = re.compile(r"\{(\w+)(?::\w+)?(\??)\}")

Attributes = dict[str, list[Operand]]


def chain_from(start: Expression) -> list[Expression]:
    """The calls that follow a receiver, one on the result of the other."""
    calls: list[Expression] = []
    while (parent := start.node.parent) and (outer := start.at(parent)).form in (Form.CALL, Form.SAME):
        if outer.form is Form.CALL and outer.receiver() != start:
            break
        calls += [outer] if outer.form is Form.CALL else []
        start = outer
    return calls


def router_of(path: str) -> str:
    return f"laravel:{path}"


class RouteChain:
    def __init__(self, use: Use, calls: list[Expression]) -> None:
        self._use = use
        self._calls = calls
        self._router = router_of(use.source.path)
        self._attributes: Attributes = defaultdict(list)
        for group in reversed(list(self._groups_around(calls[0]))):
            self._read_attributes(group)
        self._read_attributes(calls)

    def ends(self) -> Iterator[End]:
        for call in self._calls:
            word, given = call.last_name, _given(call)
            if word in _VERBS and len(given) > (word == "match"):
                named = words(self._use, given.pop(0)) if word == "match" else [word]
                yield from self._single(call, tuple(map(http_method, named)), given)
            elif word in _WITHOUT_HANDLER and given:
                yield from self._single(call, (_WITHOUT_HANDLER[word],), given[:1])
            elif word in ("resource", "apiResource") and len(given) > 1:
                for name in words(self._use, given[0]):
                    yield from self._resource(call, name, given[1])
            elif word in ("resources", "apiResources") and given:
                for name, controller in entries(self._use, given[0]).items():
                    yield from self._resource(call, name, controller)
            elif word == "group" and given:
                yield from self._mounts(call, given[-1])

    def _groups_around(self, inner: Expression) -> Iterator[list[Expression]]:
        for node in inner.source.syntax.around(inner.node, Form.CALL):
            call, listed = inner.at(node), inner.at(node).part("arguments")
            if call.last_name == "group" and listed and listed.holds(inner):
                calls = [call]
                while (receiver := calls[0].receiver()) and receiver.form is Form.CALL:
                    calls.insert(0, receiver)
                yield calls

    def _read_attributes(self, calls: list[Expression]) -> None:
        for call in calls:
            word, given = call.last_name, _given(call)
            if word == "group" or "resource" in word.lower() or word in _VERBS:
                for written in given:
                    for key, value in entries(self._use, written).items():
                        self._attributes["name" if key == "as" else key].append(value)
            else:
                self._attributes["name" if word == "as" else word] += given

    def _words(self, attribute: str) -> list[str]:
        return words(self._use, *self._attributes[attribute])

    def _prefix(self) -> str:
        return "/".join(self._use.evaluator.texts(one)[0].text for one in self._attributes["prefix"])

    def _namespaces(self) -> tuple[str, str]:
        """The provider's own namespace is in another file, and is nearly always the usual one."""
        own = "\\".join(part.strip("\\") for part in self._words("namespace"))
        return f"{_CONTROLLERS}\\{own}".rstrip("\\"), own

    def _single(self, call: Expression, methods: tuple[str, ...], given: list[Expression]) -> Iterator[End]:
        use, name = self._use, "".join(self._words("name"))
        is_named = any(one.last_name == "name" for one in self._calls) or "as" in entries(use, given[-1])
        action = next(iter(self._attributes["uses"] or given[1:]), None)
        controller, method, inline = None, "", None
        if isinstance(action, Expression) and action.form is Form.FUNCTION:
            inline = action
        elif action:
            controller, method = method_in(use, action, "__invoke", *self._namespaces())
            if controller is None and self._attributes["controller"]:
                controller = class_in(use, self._attributes["controller"][-1], *self._namespaces())
                method = "".join(words(use, action)[:1])
        for path in use.evaluator.texts(given[0]):
            yield from self._routes(call, methods, path.text, name if is_named else "", controller, method, inline)

    def _resource(self, call: Expression, name: str, written: Operand) -> Iterator[End]:
        """`photos.comments` is nested, and `admin/photos` only has a prefix."""
        use = self._use
        controller = class_in(use, written, *self._namespaces())
        start, _, name = name.strip("/").rpartition("/")
        *parents, last = name.split(".")
        renamed = {
            key: words(use, value) for one in self._attributes["parameters"] for key, value in entries(use, one).items()
        }

        def parameter(resource: str) -> str:
            return "{" + ("".join(renamed.get(resource, ())) or singular(resource.replace("-", "_"))) + "}"

        nested = "/".join(f"{parent}/{parameter(parent)}" for parent in parents)
        left_out = [*self._words("except"), *(("create", "edit") if call.last_name.startswith("api") else ())]
        is_shallow = any(one.last_name == "shallow" for one in self._calls)
        for action, (methods, rest) in _ACTIONS.items():
            if action in (self._words("only") or _ACTIONS) and action not in left_out:
                is_alone = is_shallow and "{}" in rest
                path = f"{start}/{'' if is_alone else nested}/{last}/{rest.replace('{}', parameter(last))}"
                title = f"{''.join(self._words('name'))}{last if is_alone else name}.{action}"
                yield from self._routes(call, methods, path, title, controller, action)

    def _routes(
        self,
        call: Expression,
        methods: tuple[str, ...],
        path: str,
        name: str,
        controller: Node | None,
        method: str,
        inline: Expression | None = None,
    ) -> Iterator[End]:
        use = self._use
        handler = controller and (method_of(use, controller, method) or controller)
        guards = tuple(dict.fromkeys((*self._guards(), *self._guards_of_controller(controller, method))))
        place = place_of(call.source.syntax.last_name(call.node) or call.node)
        whole = f"{self._prefix()}/{path}"
        optional = [match.start() for match in _BINDING.finditer(whole) if match[2]]
        for end in (*optional, len(whole)):
            yield Route(
                self._router,
                methods,
                route_path(_BINDING.sub(r"{\1}", whole[:end])),
                handler.id if handler else 0,
                guards,
                name.replace(".", ":"),
                use.owner.id,
                place,
                self._calls[-1].node.end_point[0] + 1,
                inner_edges(use, Handler(None, inline)),
            )

    def _guards(self) -> list[Guard]:
        without = set(guards_in(self._use, self._attributes["withoutMiddleware"]))
        return [guard for guard in guards_in(self._use, self._attributes["middleware"]) if guard not in without]

    def _guards_of_controller(self, controller: Node | None, method: str) -> Iterator[Guard]:
        """Those that its constructor asks for."""
        use = self._use
        constructor = controller and method_of(use, controller, "__construct")
        written = constructor and use.code.syntax_of(constructor)
        for name in written.source.occurrences("middleware", written.node) if written else ():
            assert written
            call = written.at(written.source.syntax.expression_named_by(name))
            if call.form is Form.CALL and (given := _given(call)):
                limits: Attributes = {key: [value] for one in given[1:] for key, value in entries(use, one).items()}
                limits |= {one.last_name: [*_given(one)] for one in chain_from(call)}
                is_wanted = "only" not in limits or method in words(use, *limits["only"])
                if is_wanted and method not in words(use, *limits.get("except", ())):
                    yield from guards_in(use, [given[0]])

    def _mounts(self, call: Expression, routes: Expression) -> Iterator[End]:
        """A group's routes can be in a file: given by its path, or required inside the closure."""
        written = [routes]
        if routes.form is Form.FUNCTION:
            body = routes.part("body")
            statements = [part for statement in body.operands() for part in statement.operands()] if body else []
            written = [one.operands()[0] for one in statements if one.node.type.startswith(("require", "include"))]
        for one in written:
            if file := file_named(self._use, one):
                namespace = "".join(self._words("name")).strip(".").replace(".", ":")
                use, prefix = self._use, route_path(self._prefix())
                yield Mount(
                    self._router, router_of(file), prefix, (*self._guards(),), namespace, False, use.owner.id, use.place
                )


def file_named(use: Use, written: Expression) -> str:
    """`base_path('routes/api.php')`, or `__DIR__.'/api.php'`."""
    here, path = written.source.path, HOLE.sub("", use.evaluator.texts(written)[0].text)
    beside = use.code.file(normpath(f"{dirname(here) or '.'}/{path}")) if path.endswith(".php") else None
    found = beside or (use.code.nearest(here, path.lstrip("/")) if path.endswith(".php") else None)
    return found.file if found else ""


def guards_in(use: Use, written: list[Operand]) -> list[Guard]:
    found: list[Guard] = []
    for item in use.evaluator.items(written):
        node = class_in(use, item)
        spelt = (
            [text_of(item.node).removesuffix("::class")]
            if isinstance(item, Expression) and item.last_name == "class"
            else []
        )
        found += [(node.name, node.id)] if node else [(name, 0) for name in words(use, item) or spelt]
    return found


def _given(call: Expression) -> list[Expression]:
    positional, keywords = call.arguments()
    return [*positional, *keywords.values()]
