"""Which HTTP methods a view serves, and with which of the project's definitions."""

from collections.abc import Iterator, Mapping

from synapses.frameworks.ends import ANY_METHOD, Guard
from synapses.frameworks.engine.handlers import Handler, decorators_of, guards_of
from synapses.frameworks.engine.route_actions import HTTP_METHODS, http_method, words_of
from synapses.frameworks.engine.syntax import text_of
from synapses.frameworks.engine.uses import Use
from synapses.frameworks.engine.values import Definition, Expression, Instance
from synapses.model.graph import Node

# The REST framework's generic classes and mixins are named after what they offer.
_ACTIONS_BY_WORD = {
    "List": {"GET": "list"},
    "Create": {"POST": "create"},
    "Retrieve": {"GET": "retrieve"},
    "Update": {"PUT": "update", "PATCH": "partial_update"},
    "Destroy": {"DELETE": "destroy"},
}
_WORDS_OF_VIEWSETS = {"ModelViewSet": "".join(_ACTIONS_BY_WORD), "ReadOnlyModelViewSet": "ListRetrieve"}
_READING_VIEWS = ("TemplateView", "ListView", "DetailView", "ArchiveView", "IndexView")
_FORM_VIEWS = ("FormView", "CreateView", "UpdateView", "DeleteView")
_PLAIN_BASES = ("View", "APIView", "GenericAPIView")
_GUARD_FIELDS = ("authentication_classes", "permission_classes", "throttle_classes")


def methods_of_function(use: Use, view: Handler) -> list[str]:
    allowing = [one for call in (*view.wrappers, *decorators_of(use, view.node)) for one in rules_on(use, call)]
    allowed = [word for one in allowing for word in words_of(one, one.items("allows"))]
    return list(dict.fromkeys(filter(None, map(http_method, allowed)))) or [ANY_METHOD]


def methods_of_class(use: Use, view: Node) -> Mapping[str, Node]:
    """The class stands for a method that it inherits from a library."""
    found: dict[str, Node] = {}
    bases = _library_bases(use, view)
    for base in bases:
        if base.startswith("rest_framework.generics."):
            offered = [actions for word, actions in _ACTIONS_BY_WORD.items() if word in base]
            found |= {method: own_member(use, view, name) or view for one in offered for method, name in one.items()}
        elif base.startswith("django.views.") and base.endswith((*_READING_VIEWS, *_FORM_VIEWS)):
            found |= dict.fromkeys(["GET", "POST"] if base.endswith(_FORM_VIEWS) else ["GET"], view)
        elif base.endswith("View") and base.rpartition(".")[2] not in _PLAIN_BASES:
            found[ANY_METHOD] = view
    found |= {method: node for method in HTTP_METHODS if (node := own_member(use, view, method.lower()))}
    if names := [word.upper() for word in field_words(use, view, "http_method_names")]:
        return {method: found.get(method, view) for method in names if method in found or ANY_METHOD in found}
    return found or {ANY_METHOD: own_member(use, view, "dispatch") or view}


def action_of_viewset(use: Use, viewset: Node, name: str) -> Node | None:
    """The project's method of that name; the class if it inherits one."""
    bases = [base.rpartition(".")[2] for base in _library_bases(use, viewset) if base.startswith("rest_framework.")]
    words = "".join(_WORDS_OF_VIEWSETS.get(base, base) for base in bases)
    inherits = any(word in words and name in actions.values() for word, actions in _ACTIONS_BY_WORD.items())
    return own_member(use, viewset, name) or (viewset if inherits else None)


def guards_of_class(use: Use, view: Node) -> tuple[Guard, ...]:
    mixins = [(base.rpartition(".")[2], 0) for base in _library_bases(use, view) if ".auth.mixins." in base]
    listed = [value for name in _GUARD_FIELDS for value in use.evaluator.member(Instance(view), name)]
    decorators = [*decorators_of(use, view), *decorators_of(use, own_member(use, view, "dispatch"))]
    wrapped = [one for one in decorators if any(rule.has("wraps") for rule in rules_on(use, one))]
    return (*mixins, *guards_of(use, [*wrapped, *listed]))


def methods_with_decorators(use: Use, view: Node) -> Iterator[tuple[Node, Use]]:
    """Its methods, inherited ones too, each with the rule for a decorator that it has."""
    seen: set[str] = set()
    for owner in use.code.lineage(view):
        for method in use.code.children(owner) if isinstance(owner, Node) else ():
            is_decorated = method.kind == "method" and method.start_line < method.line and method.name not in seen
            seen.add(method.name)
            for decorator in decorators_of(use, method) if is_decorated else ():
                yield from ((method, rule) for rule in rules_on(use, decorator))


def mapped_methods(use: Use, action: Node) -> Iterator[tuple[list[str], Node]]:
    """Those that share an action's path, by `@action_name.mapping.patch`."""
    source = use.code.source(action.file)
    if source and f"@{action.name}.mapping." in source.text:
        for sibling in use.code.children(use.code.graph.node(action.parent)):
            for decorator in decorators_of(use, sibling) if sibling.kind == "method" else ():
                if text_of(decorator.node).startswith(f"{action.name}.mapping."):
                    yield [http_method(decorator.last_name)], sibling


def own_member(use: Use, view: Node, name: str) -> Node | None:
    return next((one.node for one in use.code.member(view, name) if isinstance(one, Definition)), None)


def field_words(use: Use, view: Node, name: str) -> list[str]:
    evaluator = use.evaluator
    values = evaluator.member(Instance(view), name) if own_member(use, view, name) else []
    return words_of(use, evaluator.items(values))


def rules_on(use: Use, decorator: Expression) -> list[Use]:
    return use.evaluator.calls.uses(decorator, any_name=True)


def _library_bases(use: Use, view: Node) -> list[str]:
    return [base for base in use.code.lineage(view) if isinstance(base, str)]
