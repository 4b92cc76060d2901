"""Reads config/routes.rb. What a call there means depends on all the blocks around it, so this walks from the top."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from synapses.frameworks.ends import ANY_METHOD, Guard, Route
from synapses.frameworks.engine.route_actions import http_method
from synapses.frameworks.engine.source import place_of
from synapses.frameworks.engine.syntax import Form
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.engine.values import Entries, Expression
from synapses.frameworks.rails.controllers import Controllers, words
from synapses.frameworks.route_paths import joined, route_path
from synapses.languages._scripts.inflection import plural, singular

_VERBS = ("get", "post", "put", "patch", "delete", "options", "match")
_ACTIONS = {
    "index": (("GET",), "collection", ""),
    "create": (("POST",), "collection", ""),
    "new": (("GET",), "collection", "new"),
    "edit": (("GET",), "member", "edit"),
    "show": (("GET",), "member", ""),
    "update": (("PATCH", "PUT"), "member", ""),
    "destroy": (("DELETE",), "member", ""),
}
"""For each action of a resource: its methods, where it is, and what it adds to the path and the name."""
_DEVISE = (
    ("sessions", "GET", "sign_in", "new", "new_{}_session"),
    ("sessions", "POST", "sign_in", "create", "{}_session"),
    ("sessions", "DELETE", "sign_out", "destroy", "destroy_{}_session"),
    ("passwords", "GET", "password/new", "new", "new_{}_password"),
    ("passwords", "GET", "password/edit", "edit", "edit_{}_password"),
    ("passwords", "PATCH PUT", "password", "update", "{}_password"),
    ("passwords", "POST", "password", "create", "{}_password"),
    ("registrations", "GET", "cancel", "cancel", "cancel_{}_registration"),
    ("registrations", "GET", "sign_up", "new", "new_{}_registration"),
    ("registrations", "GET", "edit", "edit", "edit_{}_registration"),
    ("registrations", "PATCH PUT", "", "update", "{}_registration"),
    ("registrations", "DELETE", "", "destroy", "{}_registration"),
    ("registrations", "POST", "", "create", "{}_registration"),
    ("confirmations", "GET", "confirmation/new", "new", "new_{}_confirmation"),
    ("confirmations", "GET", "confirmation", "show", "{}_confirmation"),
    ("confirmations", "POST", "confirmation", "create", "{}_confirmation"),
)
_DEVISE_MODULES = {"sessions": ":database_authenticatable", "passwords": ":recoverable"}
_DEVISE_MODULES |= {"registrations": ":registerable", "confirmations": ":confirmable"}
_OPTIONAL_PART = re.compile(r"\(([^()]*)\)")
_MAX_DEPTH = 40
_MAX_SPELLINGS = 16

Options = Mapping[str, Expression]


class _Place(NamedTuple):
    """A start for paths, and one for their names."""

    path: str = ""
    name: str = ""

    def under(self, path: str, name: str) -> "_Place":
        return _Place(f"{self.path}/{path}", _snake(self.name, name))


class _Scope(NamedTuple):
    place: _Place = _Place()
    shallow_place: _Place = _Place()
    """The same, without the resources around it."""
    module: str = ""
    controller: str = ""
    member: _Place | None = None
    collection: _Place | None = None
    on: str = ""
    """`member` or `collection`, inside such a block."""
    is_shallow: bool = False
    guards: tuple[Guard, ...] = ()
    drawn_at: Expression | None = None
    depth: int = 0


class RoutesFile:
    def __init__(self, use: Use) -> None:
        self._use = use
        self._controllers = Controllers(use)
        self._concerns: dict[str, Expression] = {}
        self._routes: list[Route] = []

    def routes(self) -> Iterator[Route]:
        """A name stands for a path, so every route on that path gets it."""
        self._walk(self._use.expression, _Scope())
        names: dict[str, dict[str, None]] = {}
        first_path: dict[str, str] = {}
        for route in self._routes:
            if route.name and first_path.setdefault(route.name, route.path) == route.path:
                names.setdefault(route.path, {})[route.name] = None
        taken = {(route.name, route.path, route.methods) for route in self._routes}
        for route in self._routes:
            on_path = names.get(route.path, ())
            own = [name for name in on_path if name == route.name or (name, route.path, route.methods) not in taken]
            yield from (route._replace(name=name) for name in own or [""])

    def _walk(self, holder: Expression | None, scope: _Scope) -> None:
        for part in holder.operands() if holder and scope.depth < _MAX_DEPTH else ():
            if part.form is not Form.CALL:
                self._walk(part, scope)
            elif part.part("receiver"):
                self._walk(part.part("block"), scope)
            else:
                self._call(part, scope._replace(depth=scope.depth + 1))

    def _call(self, call: Expression, scope: _Scope) -> None:
        word, block = call.last_name, call.part("block")
        given, options = call.arguments()
        names = self._words(*(given[:-1] if block else given))
        if word in _VERBS or word in ("root", "mount"):
            self._single(call, names, options, scope)
        elif word in ("resources", "resource"):
            for name in names:
                self._resource(call, name, options, scope)
        elif word in ("member", "collection"):
            place = scope.member if word == "member" else scope.collection
            self._walk(block, scope._replace(place=place or scope.place, on=word))
        elif word in ("namespace", "scope", "controller"):
            self._walk(block, self._nested(word, "/".join(names), options, scope))
        elif word == "concern" and names and block:
            self._concerns[names[0]] = block
        elif word == "concerns":
            self._use_concerns(names, scope)
        elif word == "draw" and names:
            self._draw(call, names[0], scope)
        elif word == "devise_for":
            for name in names:
                self._devise(call, name, options, scope)
        elif word in ("authenticate", "authenticated"):
            self._walk(block, scope._replace(guards=(*scope.guards, (" ".join([word, *names]), 0))))
        else:
            self._walk(block, scope._replace(is_shallow=scope.is_shallow or word == "shallow"))

    def _nested(self, word: str, name: str, options: Options, scope: _Scope) -> _Scope:
        usual = name if word == "namespace" else ""
        path = self._option(options, "path", "" if word == "controller" else name)
        prefix = self._option(options, "as", usual)
        return scope._replace(
            place=scope.place.under(path, prefix),
            shallow_place=scope.shallow_place.under(path, prefix),
            module=_in_module(scope.module, self._option(options, "module", usual)),
            controller=self._option(options, "controller", name if word == "controller" else scope.controller),
            is_shallow=scope.is_shallow or _is_set(options, "shallow"),
        )

    def _resource(self, call: Expression, name: str, options: Options, scope: _Scope) -> None:
        is_many, is_shallow = call.last_name == "resources", scope.is_shallow or _is_set(options, "shallow")
        path, title = self._option(options, "path", name), self._option(options, "as", name)
        one, key = singular(title) if is_many else title, self._option(options, "param", "id")
        outer = scope.shallow_place if is_shallow and is_many else scope.place
        member = outer.under(f"{path}/:{key}" if is_many else path, one)
        collection = scope.place.under(path, f"{title}_index" if is_many and one == title else title)
        inner = scope._replace(
            place=outer.under(f"{path}/:{one}_{key}" if is_many else path, one),
            module=_in_module(scope.module, self._option(options, "module", "")),
            controller=self._option(options, "controller", name if is_many else plural(name)),
            member=member,
            collection=collection,
            on="" if is_many else "resource",
            is_shallow=is_shallow,
        )
        self._walk(call.part("block"), inner)
        self._use_concerns(self._words(options.get("concerns")), inner)
        wanted = self._words(options["only"]) if "only" in options else _ACTIONS
        for action, (methods, where, more) in _ACTIONS.items():
            if action in wanted and action not in self._words(options.get("except")) and (is_many or action != "index"):
                start = member if where == "member" else collection
                title = _snake(scope.place.name, one) if action == "new" else start.name
                self._add(call, inner, methods, f"{start.path}/{more}", f"#{action}", _snake(more, title))

    def _single(self, call: Expression, names: list[str], options: Options, scope: _Scope) -> None:
        word, target = call.last_name, options.get("to")
        listed = call.part("arguments")
        first = next(iter(listed.operands()), None) if listed else None
        if word != "mount" and first and first.form is Form.PAIR and (key := first.part("key")) and _is_string(key):
            names, target = self._words(key), first.part("value")
        to = "".join(self._words(target)[:1])
        if word == "root":
            self._add(
                call, scope, ("GET",), scope.place.path, to or "".join(names[:1]), self._name(options, scope, "root")
            )
        elif word == "mount":
            at = self._option(options, "at", "") or "".join(self._words(first and first.part("value")))
            self._add(call, scope, (ANY_METHOD,), f"{scope.place.path}/{at}/*rest", "", "")
        else:
            methods = tuple(
                filter(None, map(http_method, self._words(options.get("via")) if word == "match" else [word]))
            ) or (ANY_METHOD,)
            for path in names:
                self._verb(call, methods, path, to if target else None, options, scope)

    def _verb(
        self, call: Expression, methods: tuple[str, ...], path: str, to: str | None, options: Options, scope: _Scope
    ) -> None:
        on = self._option(options, "on", scope.on)
        place = {"member": scope.member, "collection": scope.collection}.get(on) if "on" in options else None
        scope = scope._replace(place=place or scope.place, on=on)
        plain = path.replace("(.:format)", "").strip("/").replace("-", "_")
        plain = plain if re.fullmatch(r"[\w/]+", plain) else ""
        if to is None:
            controller, _, action = plain.rpartition("/")
            controller = self._option(options, "controller", controller)
            to = f"{controller}#{self._option(options, 'action', action)}"
        elif to and "#" not in to:
            to = f"#{to}"
        # Inside `member` or `collection`, the symbol of a standard action has the resource's own path.
        is_symbol = any(one.node.type == "simple_symbol" for one in call.arguments()[0])
        is_standard = on and is_symbol and path in _ACTIONS and path != "edit" and "path" not in options
        is_renamed = "path" in options and options["path"].form is not Form.NOTHING
        written = "" if is_standard else self._option(options, "path", path) if is_renamed else path
        name = self._name(options, scope, plain.replace("/", "_")) if not is_standard else scope.place.name
        self._add(call, scope, methods, f"{scope.place.path}/{written}", to, name)

    def _name(self, options: Options, scope: _Scope, usual: str) -> str:
        own = self._option(options, "as", usual)
        return own and (_snake(own, scope.place.name) if scope.on else _snake(scope.place.name, own))

    def _devise(self, call: Expression, name: str, options: Options, scope: _Scope) -> None:
        """Which of Devise's routes there are depends on the modules that the model lists."""
        code = self._use.code
        file = code.nearest(call.source.path, f"app/models/{singular(name)}.rb")
        model = file and code.source(file.file)
        listed = re.search(r"(?m)^\s*devise\b(?:.*,\s*\n)*.*", model.text) if model else None
        controllers, path_names = self._table(options.get("controllers")), self._table(options.get("path_names"))
        skipped, only = self._words(options.get("skip")), self._words(options.get("only"))
        for kind, methods, path, action, title in _DEVISE:
            has_module = _DEVISE_MODULES[kind] in (listed[0] if listed else _DEVISE_MODULES["sessions"])
            if has_module and kind not in skipped and "all" not in skipped and (not only or kind in only):
                path = "/".join(path_names.get(part, part) for part in path.split("/"))
                whole = f"{scope.place.path}/{self._option(options, 'path', name)}/{path}"
                to = f"/{controllers[kind]}#{action}" if kind in controllers else ""
                self._add(call, scope, tuple(methods.split()), whole, to, title.format(singular(name)))

    def _draw(self, call: Expression, name: str, scope: _Scope) -> None:
        """The routes of another file stand at the line that draws it, which decides on their prefix."""
        file = self._use.code.nearest(call.source.path, f"config/routes/{name}.rb")
        if source := file and self._use.code.source(file.file):
            self._walk(Expression(source, source.root, {}), scope._replace(drawn_at=scope.drawn_at or call))

    def _use_concerns(self, names: list[str], scope: _Scope) -> None:
        for name in names:
            self._walk(self._concerns.get(name), scope)

    def _add(self, call: Expression, scope: _Scope, methods: tuple[str, ...], path: str, to: str, name: str) -> None:
        written, _, action = to.partition("#")
        wanted = written or scope.controller
        controller = self._controllers.named(_in_module(scope.module, wanted)) if wanted and action else None
        handler = self._controllers.handler(controller, action)
        guards = (*scope.guards, *self._controllers.guards(controller, action))
        site = scope.drawn_at or call
        place = place_of(site.source.syntax.last_name(site.node) or site.node)
        end_line = site.node.start_point[0] + 1 if site.part("block") else site.node.end_point[0] + 1
        for spelling in _spellings(path):
            whole = joined(route_path(spelling))
            self._routes.append(
                Route("rails", methods, whole, handler, guards, name, self._use.owner.id, place, end_line)
            )

    def _words(self, *written: Expression | None) -> list[str]:
        return words(self._use, *written)

    def _option(self, options: Options, name: str, usual: str) -> str:
        return "".join(self._words(options[name])[:1]) if name in options else usual

    def _table(self, written: Expression | None) -> dict[str, str]:
        evaluator = self._use.evaluator
        tables = [value.entries for value in evaluator.values(written) if isinstance(value, Entries)]
        return {key: evaluator.texts(value)[0].text for table in tables for key, value in table.items()}


def _spellings(path: str) -> list[str]:
    """With and without each part in brackets, the shortest first. A format is no part of a route here."""
    found = [path.replace("(.:format)", "")]
    while any("(" in one for one in found) and len(found) <= _MAX_SPELLINGS:
        longer = [_OPTIONAL_PART.sub(kept, one, count=1) for one in found for kept in ("", r"\1")]
        if (longer := list(dict.fromkeys(longer))) == found:
            break
        found = longer
    return found


def _in_module(module: str, name: str) -> str:
    return name[1:] if name.startswith("/") else "/".join(filter(None, (module, name)))


def _snake(*parts: str) -> str:
    return "_".join(filter(None, parts)).replace("/", "_")


def _is_set(options: Options, name: str) -> bool:
    return name in options and options[name].form is not Form.NOTHING


def _is_string(key: Expression) -> bool:
    return key.node.type == "string"
