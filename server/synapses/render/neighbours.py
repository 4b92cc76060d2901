"""The code around a target, other than its users: what it calls and extends, and what tends to change with it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain

from synapses.graph.graph import Graph
from synapses.model.graph import CALLABLE_KINDS, Node
from synapses.model.secrets import is_named_like_a_secret, without_secrets
from synapses.query.carve import Carving, Neighbour
from synapses.query.dependants import overriders_of
from synapses.query.flow import constants_read_by
from synapses.query.links import Relation
from synapses.query.targets import is_product_code
from synapses.render.allowance import Allowance
from synapses.render.entities import described, located, name_and_line
from synapses.render.listing import Listing
from synapses.render.places import by_file_on_one_line, nodes_by_file
from synapses.render.source import source
from synapses.render.text import code, shorten, size_of

_TITLES = {
    Relation.LINKED: "Manual links",
    Relation.BASE: "Extends or overrides",
    Relation.IMPLEMENTATION: "Implementations",
    Relation.CALLEE: "Calls",
    Relation.POSSIBLE_CALLEE: "May call (matched by name only)",
    Relation.USED: "Uses",
    Relation.IMPORTED: "Imports",
    Relation.DATA_SOURCE: "Gets data from",
    Relation.DATA_SINK: "Its result goes to",
    Relation.TEST: "Tests further out",
    Relation.INDIRECT: "Further out",
    Relation.NEARBY: "Next to it",
    Relation.SIMILAR: "Similar code",
}
_WEAKER = "Less closely related"
_MORE = "Its other links"
_DISPATCHED = "Implementations of those"
_SECTIONS = [
    *chain.from_iterable([title, *[_DISPATCHED] * (each == Relation.CALLEE)] for each, title in _TITLES.items()),
    _WEAKER,
    _MORE,
]
_USERS = (Relation.CALLER, Relation.POSSIBLE_CALLER, Relation.USER, Relation.IMPORTER, Relation.TEST)
_LOOSELY_RELATED = (Relation.INDIRECT, Relation.NEARBY, Relation.SIMILAR)
# How many of each a default answer names. Data flows say little unless something is being traced.
_NAMED_BY_DEFAULT = {
    Relation.LINKED: 12,
    Relation.BASE: 6,
    Relation.IMPLEMENTATION: 12,
    Relation.CALLEE: 14,
    Relation.POSSIBLE_CALLEE: 4,
    Relation.USED: 4,
    Relation.IMPORTED: 10,
    Relation.TEST: 6,
}
_TRACED = {Relation.DATA_SOURCE: 4, Relation.DATA_SINK: 4}
_RELATED_BY_DEFAULT = 5
_LEAST_SCORE_TO_EARN_A_PLACE = 0.45
_FOR_RELATED = 320
_FOR_CONSTANTS = 160
_FOR_DETAIL = {"add": 1200}
_IMPLEMENTATIONS_OF_A_CALLEE = 2
# Whose source each intent reads, if there is room.
_WORTH_READING = {
    "modify": (Relation.BASE, Relation.IMPLEMENTATION, Relation.CALLEE),
    "debug": (Relation.CALLEE, Relation.DATA_SOURCE),
    "review": (Relation.BASE, Relation.IMPLEMENTATION, Relation.TEST),
    "add": (Relation.NEARBY, Relation.SIMILAR, Relation.IMPLEMENTATION, Relation.INDIRECT),
    "understand": (Relation.CALLEE, Relation.BASE),
    "plan": (),
}
_CHARACTERS_PER_NEIGHBOUR = 250
_CHARACTERS_PER_SOURCE = 2500


def is_user(found: Neighbour) -> bool:
    """Users are listed by their sites instead."""
    return found.relation in _USERS and found.distance == 1


def leading_neighbours(carving: Carving, allowance: Allowance) -> list[Neighbour]:
    return carving.neighbours[: max(allowance.characters // _CHARACTERS_PER_NEIGHBOUR, 4)]


class NeighbourList:
    """It takes room for names when it is made. `add_detail` spends what the rest of the answer has left."""

    def __init__(self, graph: Graph, carving: Carving, intent: str, allowance: Allowance, room: int) -> None:
        self._graph, self._carving, self._intent, self._allowance = graph, carving, intent, allowance
        self._listing = Listing(room, _SECTIONS)
        self._related_line: list[str] = []
        self._related: list[Neighbour] = []
        wanted = leading_neighbours(carving, allowance) if allowance.asked_for else self._few()
        # Of many, the last third must not stand between the reader and the better ones of later sections.
        self._weaker = {
            found.node.id
            for found in wanted[len(wanted) * 2 // 3 :]
            if allowance.asked_for and found.relation in _LOOSELY_RELATED
        }
        self._named = [
            found for found in wanted if not is_user(found) and self._listing.put_name(self._title(found), found.node)
        ]
        if intent in ("understand", "debug"):
            self._name_implementations_of_callees()
        if not allowance.asked_for and intent != "add":
            self._name_the_closest_on_one_line()
        self.size = room - self._listing.room

    @property
    def shown(self) -> list[Neighbour]:
        return self._named + self._related

    def add_detail(self, room: int, summaries: Mapping[int, str]) -> None:
        listing, leading = self._listing, list(self._named)
        listing.room = room if self._allowance.asked_for else min(room, _FOR_DETAIL.get(self._intent, 0))
        read = self._add_sources(leading, 2) if self._intent == "add" else []
        if self._allowance.is_for_reading(self._intent):
            listing.room, constants = min(room, _FOR_CONSTANTS), constants_read_by(self._graph, self._carving.target)
            leading = [found for found in leading if found.node in constants]
        if self._allowance.asked_for:
            rest = [found for found in self._carving.neighbours if found.distance == 1 and not is_user(found)]
            self._named += [
                found
                for found in rest
                if found not in leading
                and listing.put_name(_MORE, found.node, f" ({found.relation.replace('_', ' ')})")
            ]
        for found in leading:
            if found not in read and (text := self._entry(found, summaries)) != name_and_line(found.node):
                listing.put(self._title(found), found.node, text)
        if self._allowance.asked_for:
            unread = [found for found in leading if found not in read]
            self._add_sources(unread, self._allowance.characters // _CHARACTERS_PER_SOURCE)

    def lines(self) -> list[str]:
        return self._listing.lines() + self._related_line

    def _title(self, found: Neighbour) -> str:
        return _WEAKER if found.node.id in self._weaker else _TITLES[found.relation]

    def _few(self) -> list[Neighbour]:
        limits = Counter(_NAMED_BY_DEFAULT | (_TRACED if self._intent == "debug" else {}))
        if self._intent == "add":
            limits.update(dict.fromkeys(_LOOSELY_RELATED, 3))
        target, few = self._carving.target, []
        for found in self._carving.neighbours:
            # The source shows which fields it reads. Where others' are defined matters only to a change.
            is_own = found.node.id == target.parent or (
                found.node.kind in ("field", "property")
                and (found.node.parent == target.parent or self._intent == "understand")
            )
            if limits[found.relation] and not is_user(found) and not (is_own and found.relation == Relation.USED):
                limits[found.relation] -= 1
                few.append(found)
        return few

    def _name_implementations_of_callees(self) -> None:
        """An interface's method has no code, so a reader would have to ask again for where the call ends up."""
        for found in self._named:
            if found.relation == Relation.CALLEE:
                others = self._graph.nodes(overriders_of(self._graph, found.node)).values()
                in_product = [node for node in others if is_product_code(node) and node != self._carving.target]
                for node in in_product if len(in_product) <= _IMPLEMENTATIONS_OF_A_CALLEE else ():
                    self._listing.put_name(_DISPATCHED, node)

    def _name_the_closest_on_one_line(self) -> None:
        closest = [
            found
            for found in self._carving.neighbours
            if found.relation in _LOOSELY_RELATED
            and found.score >= _LEAST_SCORE_TO_EARN_A_PLACE
            and found.node.is_test <= self._carving.target.is_test
        ]
        for count in range(min(len(closest), _RELATED_BY_DEFAULT), 0, -1):
            nodes = nodes_by_file(found.node for found in closest[:count])
            line = ["## Related", *by_file_on_one_line("Near it or like it", nodes, 10 * _FOR_RELATED)]
            if size_of(line) <= min(_FOR_RELATED, self._listing.room):
                self._related, self._related_line = closest[:count], line
                self._listing.room -= size_of(line)
                return

    def _entry(self, found: Neighbour, summaries: Mapping[int, str]) -> str:
        node = found.node
        if found.relation == Relation.SIMILAR:
            return f"{name_and_line(node)} also has {', '.join(map(code, found.shared))}"
        if found.via:
            return f"{name_and_line(node)} through {self._told_apart(found.via)}"
        return described(node, summaries.get(node.id, "" if found.relation == Relation.NEARBY else node.summary))

    def _told_apart(self, node: Node) -> str:
        namesakes = {
            other.key for other in self._graph.nodes_named(node.name) if other.qualified_name == node.qualified_name
        }
        return located(node) if len(namesakes) > 1 else code(shorten(node.qualified_name, 60))

    def _add_sources(self, among: Sequence[Neighbour], limit: int) -> list[Neighbour]:
        readable = [found for found in among if found.relation in _WORTH_READING[self._intent] and found.node.parent]
        longest = 20 if self._intent == "modify" else 50
        added: list[Neighbour] = []
        for found in readable[: 3 * limit]:
            node = found.node
            is_short = node.end_line - node.line < longest and (node.kind in CALLABLE_KINDS or self._intent == "add")
            is_secret = node.kind not in CALLABLE_KINDS and is_named_like_a_secret(node.name)
            if len(added) < limit and is_short and not is_secret:
                text = f"{name_and_line(node)}\n{without_secrets(source(self._graph, node))}"
                added += [found] * self._listing.put(self._title(found), node, text)
        return added
