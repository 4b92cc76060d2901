"""The actions that declare routes and routers, and that put one router under another."""

from collections.abc import Iterable, Iterator, Sequence

from synapses.frameworks.ends import ANY_METHOD, UNKNOWN_ROUTER, ChosenCalls, End, Guard, Middleware, Mount, Route
from synapses.frameworks.engine.constructors import call_of_library_constructor
from synapses.frameworks.engine.handlers import Handler, adapted, decorators_of, guards_of, handler_of, inner_edges
from synapses.frameworks.engine.syntax import Form, text_of
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.engine.values import (
    Definition,
    Entries,
    Expression,
    Instance,
    Library,
    Operand,
    Parameter,
    Text,
    Value,
    hole,
)
from synapses.frameworks.route_paths import route_path, route_path_of_regex
from synapses.model.graph import TYPE_KINDS

HTTP_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE")
_OTHER_WORDS = {"DEL": "DELETE", "ALL": ANY_METHOD, ANY_METHOD: ANY_METHOD}


def route(use: Use) -> Iterator[End]:
    operands = use.items("handler")
    if use.has("handler") and not operands:
        return
    handler = handler_of(use, operands[-1]) if operands else Handler()
    if use.callee.is_guess and not (handler.node or handler.inline):
        return
    paths = paths_in(use, "path")
    guards = guards_of(use, [*use.operands("guards"), *operands[:-1]])
    yield from routes(use, routers_in(use, "router"), methods_in(use), paths, handler, guards)
    yield from _routers_of_subclasses(use, use.operands("router"))


def router(use: Use) -> Iterator[End]:
    """The call, or the class that it decorates, is a router. With a `parent`, it is a group inside that."""
    own = routers_in(use, "router") if use.has("router") else [use.expression.identity]
    parents = routers_in(use, "parent") if use.has("parent") else [""]
    needs_parent = use.expression.last_name == use.rule.fields.get("needs_parent")
    yield from (one._replace(needs_parent=needs_parent) for one in mounts(use, parents, own, paths_in(use, "prefix")))
    for child in routers_among(use, use.items("routers")):
        yield from (Mount(one, child, "", (), "", False, use.owner.id, use.place) for one in own)


def mount(use: Use) -> Iterator[End]:
    """Among the `routers`, what is not a router is middleware. A `prefix` that is not a string is one of them."""
    operands = use.operands("routers")
    prefix = [one for one in use.operands("prefix") if one not in operands or _is_path(use, one, len(operands))]
    paths = paths_in(use, "prefix") if prefix else [""]
    children: list[str] = []
    others: list[Operand] = []
    for operand in use.evaluator.items([one for one in operands if one not in prefix]):
        found = routers_among(use, [operand])
        children += found
        others += [] if found else [operand]
    parents = routers_in(use, "router")
    if use.has("only_routers") and not children:
        yield from mounts(use, parents, [UNKNOWN_ROUTER], paths)
    yield from mounts(use, parents, children, paths, guards_of(use, others) if children else ())
    yield from _routers_of_subclasses(use, use.operands("router"))
    if not children and use.has("others") and (guards := guards_of(use, others)):
        yield from (Middleware(one, path, guards, True, use.owner.id, use.place) for one in parents for path in paths)


def middleware(use: Use) -> Iterator[End]:
    guards, only_later = guards_of(use, use.operands("guards")), use.rule.fields.get("order") == "written"
    for parent in routers_in(use, "router") if guards else ():
        yield from (
            Middleware(parent, one, guards, only_later, use.owner.id, use.place) for one in paths_in(use, "prefix")
        )


def routes(
    use: Use,
    routers: Iterable[str],
    methods: Sequence[str],
    paths: Sequence[str],
    handler: Handler,
    guards: tuple[Guard, ...] = (),
    name: str = "",
) -> Iterator[Route]:
    """One for each router and path. With `views`, a class has one for each method that is named after HTTP's."""
    if _is_left_out_for_this_caller(use):
        return
    handler = adapted(use, handler)
    use.wanted += filter(None, [handler.varies_with])
    usual = use.rule.fields.get("function_method")
    served = [((usual,) if usual and list(methods) == [ANY_METHOD] else tuple(methods), handler)]
    if handler.node and handler.node.kind in TYPE_KINDS and use.has("views") and (own := methods_of_view(use, handler)):
        served = [((method,), one) for method, one in own if ANY_METHOD in methods or method in methods]
    names = use.words("name") or [handler.node.name if handler.node and use.has("named_after_handler") else ""]
    site = use.site.node
    for its_methods, one in served:
        its_guards = (*guards, *_guards_on(use, one))
        for router_identity in routers:
            for path in paths:
                yield Route(
                    router_identity,
                    its_methods,
                    path,
                    one.node.id if one.node else 0,
                    tuple(dict.fromkeys(its_guards)),
                    name or names[0],
                    use.owner.id,
                    use.place,
                    site.end_point[0] + 1,
                    inner_edges(use, one),
                    calls=_chosen_calls(use),
                )


def mounts(
    use: Use, parents: Iterable[str], children: Sequence[str], prefixes: Sequence[str], guards: tuple[Guard, ...] = ()
) -> Iterator[Mount]:
    guards = (*guards, *guards_of(use, use.operands("guards")))
    namespace = next(iter(use.words("namespace")), "")
    replaces = use.has("replaces_prefix") and bool(use.operands("prefix"))
    calls = _chosen_calls(use)
    for parent in parents:
        for child in children:
            for prefix in prefixes if child != parent else ():
                yield Mount(parent, child, prefix, guards, namespace, replaces, use.owner.id, use.place, calls=calls)


def methods_of_view(use: Use, view: Handler) -> list[tuple[str, Handler]]:
    assert view.node
    members = [(method, use.code.member(view.node, method.lower())) for method in HTTP_METHODS]
    return [
        (method, view._replace(node=one.node))
        for method, found in members
        for one in found[:1]
        if isinstance(one, Definition)
    ]


def methods_in(use: Use) -> list[str]:
    """Those that the rule's `method` picks; ANY if it picks none."""
    found = [http_method(word) for word in words_of(use, use.items("method"))]
    return list(dict.fromkeys(filter(None, found))) or [ANY_METHOD]


def words_of(use: Use, operands: Iterable[Operand]) -> list[str]:
    """The whole texts among the operands' values. A library's constant counts as its own last name."""
    found = []
    for value in use.evaluator.each(operands):
        if isinstance(value, Text) and value.is_whole:
            found.append(value.text)
        elif isinstance(value, Library) and not value.maker:
            found.append(value.name.rpartition(".")[2])
    return found


def http_method(word: str) -> str:
    """`get`, `GetMapping`, `HttpGet` and `MethodGet` are all GET. Empty for a word that names none."""
    upper = word.upper()
    return _OTHER_WORDS.get(upper) or next((method for method in HTTP_METHODS if method in upper), "")


def paths_in(use: Use, field: str) -> list[str]:
    texts = use.texts(field) or ([Text(hole(field))] if field == "prefix" and _may_be_spread_in(use, field) else [])
    use.wanted += [parameter for text in texts for parameter in text.parameters]
    convert = route_path_of_regex if use.rule.fields.get("syntax") == "regex" else route_path
    return list(dict.fromkeys(convert(text.text) for text in texts)) or [""]


def routers_in(use: Use, field: str) -> list[str]:
    """The identities of the routers that a field picks. Without the field, or a router there, the group around it."""
    operands = use.operands(field)
    found = [
        one.identity for one in operands if isinstance(one, Expression) and one.form in (Form.CLASS, Form.FUNCTION)
    ]
    if found:
        return found
    found = [identity_of(value) for value in use.passed(operands)]
    return list(dict.fromkeys(filter(None, found))) or [_group_around(use)]


def routers_among(use: Use, operands: Iterable[Operand]) -> list[str]:
    """With `plugins`, a function counts too. Its routes are on the parameter that only the library passes."""
    if use.has("plugins"):
        handlers = [handler_of(use, operand) for operand in operands]
        functions = [use.code.syntax_of(one.node) if one.node else one.inline for one in handlers]
        return [use.expression.identity, *(function.identity for function in functions if function)]
    values = [value for one in operands for value in use.passed([one])]
    for text in [value for value in values if isinstance(value, Text)] if use.has("dotted") else ():
        named = use.code.dotted(use.source, text.text)
        values += use.evaluator.followed([Definition(named)] if named else [])
    return [identity_of(value) for value in values if is_router(use, value)]


def identity_of(value: Value) -> str:
    """A router is known by the call that made it, and a router that is a constant of the rules by its text."""
    if isinstance(value, Library | Instance) and value.maker:
        return value.maker.identity
    if isinstance(value, Parameter):
        return value.function.identity
    return value.text if isinstance(value, Text) else ""


def is_router(use: Use, value: Value) -> bool:
    if not isinstance(value, Library | Instance) or not value.maker:
        return False
    names = [value.name] if isinstance(value, Library) else use.code.lineage(value.of)
    rulebook = use.evaluator.rulebook
    return any(rulebook.is_router(rulebook.usual_name(name)) for name in names if isinstance(name, str))


def _chosen_calls(use: Use) -> ChosenCalls:
    frames = use.expression.frames.items()
    return tuple(sorted((f"{path}:{start}", frame.call.identity) for (path, start), frame in frames if frame.call))


def _is_left_out_for_this_caller(use: Use) -> bool:
    """A wrapper can add some routes only if it is told to, as under `if writable`."""
    expression = use.expression
    for branching in (
        map(expression.at, use.source.syntax.around(expression.node, Form.IF)) if expression.frames else ()
    ):
        condition, then = branching.part("condition"), branching.part("then")
        use.wanted += [one for one in use.evaluator.values(condition) if isinstance(one, Parameter)]
        if then and use.evaluator.truth(condition) == (not then.holds(expression)):
            return True
    return False


def _routers_of_subclasses(use: Use, operands: Iterable[Operand]) -> Iterator[Mount]:
    """No rule applies where a subclass of a router is called, so its base's rule gets the arguments that reach it."""
    rulebook = use.evaluator.rulebook
    for value in use.evaluator.each(operands):
        if not isinstance(value, Instance) or not value.maker:
            continue
        bases = [rulebook.usual_name(name) for name in use.code.lineage(value.of) if isinstance(name, str)]
        for rule in [rule for base in bases for rule in rulebook.rules_on(base) if rule.action == "router"][:1]:
            call = call_of_library_constructor(use.code, value.of, value.maker)
            made = Use(use.evaluator, rule, call or value.maker, Library(rule.name))
            made.site = value.maker
            prefixes = paths_in(made, "prefix") if call else [route_path(hole("prefix"))]
            yield from mounts(made, [""], [value.maker.identity], prefixes)


def _may_be_spread_in(use: Use, field: str) -> bool:
    """Whether the call has keyword arguments that are not known, as in `**options`."""
    positional = use.expression.arguments()[0] if use.has(field) and use.expression.form is Form.CALL else ()
    spread = [use.evaluator.values(one) for one in positional if text_of(one.node).startswith("**")]
    return any(not values or not all(isinstance(one, Entries) and not one.rest for one in values) for values in spread)


def _group_around(use: Use) -> str:
    source = use.source
    for call in map(use.expression.at, source.syntax.around(use.expression.node, Form.CALL)):
        is_inside = any(one.form is Form.FUNCTION and one.holds(use.expression) for one in call.arguments()[0])
        if is_inside and any(
            one.rule.action == "router" for one in use.evaluator.calls.uses(call, [use.rule.framework])
        ):
            return call.identity
    return f"{source.path}:"


def _is_path(use: Use, operand: Operand, among: int) -> bool:
    values = use.evaluator.each(use.evaluator.items([operand]))
    if any(isinstance(value, Text) for value in values):
        return True
    name = operand.last_name.lower() if isinstance(operand, Expression) else ""
    return among > 1 and name.endswith(("prefix", "path", "url", "base")) and not any(is_router(use, v) for v in values)


def _guards_on(use: Use, handler: Handler) -> tuple[Guard, ...]:
    """The handler's other decorators, where the rule says that those guard it."""
    if not use.has("decorators_guard"):
        return ()
    decorators = [*handler.wrappers, *decorators_of(use, handler.node)]
    return guards_of(use, [one for one in decorators if _may_guard(use, one)])


def _may_guard(use: Use, decorator: Expression) -> bool:
    """One that the rules know does something else, unless they say that it wraps a guard."""
    return all(one.has("wraps") for one in use.evaluator.calls.uses(decorator, any_name=True))
