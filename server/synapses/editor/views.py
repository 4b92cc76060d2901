"""The trees of the side bar, as plain text. Icons are named as in VS Code's set."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from posixpath import basename
from typing import NamedTuple

from synapses.editor.card import card_for
from synapses.editor.card_markdown import label_of
from synapses.editor.symbols import Spot, spot_of
from synapses.extract.search_terms import terms
from synapses.graph.graph import Graph
from synapses.knowledge.store.model import Claim, Located, Place, TaskView
from synapses.model.errors import UserError
from synapses.model.graph import Node
from synapses.query.search.find import search_words
from synapses.query.search.scope import search_scope
from synapses.render.text import counted, one_line, shorten
from synapses.rules.violation import Violation
from synapses.workspace.workspace import Workspace

MAX_CHILDREN = 200
_HITS = 30
_LONGEST_QUERY = 1000
_OPEN_UP_TO = 6
_REQUESTS_SHOWN = 5
_LABEL_LENGTH = 160
_NODE_ICONS = {
    "trait": "symbol-interface",
    "type": "symbol-class",
    "macro": "symbol-function",
    "variant": "symbol-enum-member",
    "section": "symbol-text",
    "block": "symbol-object",
}
_RECORD_GROUPS = {
    "note": ("Annotations", "note"),
    "decision": ("Decisions", "milestone"),
    "memory": ("Memories", "lightbulb"),
    "gap": ("Gaps", "question"),
    "episode": ("Episodes", "history"),
    "link": ("Links", "link"),
}
_TASK_ICONS = {"in_progress": "play-circle", "blocked": "circle-slash", "done": "pass"}


class Item(NamedTuple):
    label: str
    description: str = ""
    icon: str = ""
    tooltip: str = ""
    spot: Spot | None = None
    role: str = ""
    """Which actions it has: `record`, `staleRecord` or `task`. They take `identifier`."""
    identifier: int = 0
    expanded: bool = True
    children: Sequence["Item"] = ()


def context_items(workspace: Workspace, graph: Graph, node: Node) -> list[Item]:
    card = card_for(workspace, graph, node)
    summaries = [Item("", text, tooltip=text) for text in (node.summary, card.model_summary) if text]
    rules = [Item(rule.id, rule.description or rule.summary, "law", rule.summary) for rule in card.rules]
    groups = [
        _group(title, [_node_item(entry.node, Spot(entry.node.file, *entry[1:])) for entry in entries], is_counted)
        for title, entries, is_counted in card.groups
    ]
    return [
        _node_item(node),
        *summaries,
        *map(_claim_item, card.claims),
        *map(_record_item, card.records),
        *groups,
        *([_group("Rules", rules)] if rules else []),
    ]


def search_items(workspace: Workspace, query: str) -> list[Item]:
    """Unlike the search tool, it records no gap when nothing is found: a half-typed word is no question."""
    query = query[:_LONGEST_QUERY]
    vector = workspace.brain.embed_query(query) if terms(query) else None
    with workspace.reading(check_disk=False) as graph:
        by_meaning = workspace.brain.nearest(graph, vector, _HITS)
        hits = search_words(graph, query, _HITS, search_scope(graph), by_meaning).hits if terms(query) else []
        return [
            _node_item(node)._replace(description=f"{node.file}:{node.line}", tooltip=node.summary)
            for node in (hit.node for hit in hits)
        ]


def _node_item(node: Node, spot: Spot | None = None) -> Item:
    spot = spot or spot_of(node)
    icon = _NODE_ICONS.get(node.kind, f"symbol-{node.kind}")
    return Item(label_of(node), f"{basename(spot.file)}:{spot.line}", icon, f"{spot.file}:{spot.line}", spot)


def _violation_items(workspace: Workspace, graph: Graph) -> list[Item]:
    by_rule = defaultdict(list)
    mistakes = [Violation("settings", "error", *problem) for problem in workspace.rules.problems()]
    for found in (*mistakes, *workspace.rules.report(graph).shown):
        chain = [
            Item(step.text, f"{basename(step.file)}:{step.line}", "arrow-small-right", spot=Spot(*step[:4]))
            for step in found.chain
        ]
        spot = Spot(found.file, found.line, found.column, found.length)
        label = f"{basename(found.file)}:{found.line}"
        item = Item(label, found.message, found.severity, found.message, spot, expanded=False, children=chain)
        by_rule[found.rule].append(item)
    return [_group(rule, items)._replace(icon="law") for rule, items in by_rule.items()]


def _task_items(workspace: Workspace, graph: Graph) -> list[Item]:
    by_plan = defaultdict(list)
    for task in _readable(workspace).knowledge.tasks(graph):
        by_plan[task.plan or "No plan"].append(_task_item(task))
    return [_group(plan, items)._replace(icon="checklist", expanded=True) for plan, items in by_plan.items()]


def _task_item(task: TaskView) -> Item:
    record = task.record
    waiting = f"after {', '.join(f'#{other}' for other in task.waiting_for)}" if task.waiting_for else ""
    facts = _joined(f"#{record.id}", record.status.replace("_", " "), record.assignee, waiting)
    icon = _TASK_ICONS.get(record.status, "circle-large-outline")
    return Item(_label(record.headline), facts, icon, record.text, _first_spot(task.places), "task", record.id)


def _knowledge_items(workspace: Workspace, graph: Graph) -> list[Item]:
    groups = []
    for kind, (title, _) in _RECORD_GROUPS.items():
        if records := _readable(workspace).knowledge.records(graph, kinds=(kind,), limit=MAX_CHILDREN):
            items = [_record_item(located) for located in sorted(records, key=lambda located: not located.stale)]
            group = _group(title, items)
            groups.append(group._replace(description=f"latest {len(items)}") if len(items) == MAX_CHILDREN else group)
    return groups


def _record_item(located: Located) -> Item:
    record, places = located
    anchors = ", ".join(label_of(place.node) if place.node else place.key for place in places[:3])
    return Item(
        _label(record.headline),
        _joined("stale" if located.stale else "", anchors, record.author),
        "warning" if located.stale else _RECORD_GROUPS.get(record.kind, ("", "checklist"))[1],
        record.content,
        _first_spot(places),
        "task" if record.kind == "task" else "staleRecord" if located.stale else "record",
        record.id,
    )


def _agent_items(workspace: Workspace, graph: Graph) -> list[Item]:
    return [
        Item(
            _label(agent.name),
            _joined(counted(len(agent.claims), "claim") if agent.claims else "", f"seen {_clock(agent.last_seen)}"),
            "hubot",
            children=[
                *(_claim_item(claim)._replace(label=claim.scope) for claim in agent.claims),
                *(
                    Item(request.tool, _joined(_label(request.subject), _clock(request.at)), "comment")
                    for request in agent.requests[:_REQUESTS_SHOWN]
                ),
            ],
        )
        for agent in _readable(workspace).knowledge.agents()
    ]


def _claim_item(claim: Claim) -> Item:
    tooltip = f"{claim.agent} has claimed {claim.scope} until {_clock(claim.expires)}. {claim.reason}"
    return Item(f"{_label(claim.agent)} is working here", _label(claim.reason), "lock", tooltip)


def _readable(workspace: Workspace) -> Workspace:
    """A damaged database must not look like an empty one."""
    if workspace.knowledge.problem:
        raise UserError(workspace.knowledge.problem)
    return workspace


def _group(title: str, items: list[Item], is_counted: bool = True) -> Item:
    rest = [Item("", f"and {len(items) - MAX_CHILDREN:,} more")] if len(items) > MAX_CHILDREN else []
    count = f"{len(items):,}" if is_counted else "nearest"
    return Item(_label(title), count, expanded=len(items) <= _OPEN_UP_TO, children=items[:MAX_CHILDREN] + rest)


def _first_spot(places: Sequence[Place]) -> Spot | None:
    return next((spot_of(place.node) for place in places if place.node and place.node.kind != "package"), None)


def _label(text: str) -> str:
    return shorten(one_line(text), _LABEL_LENGTH)


def _joined(*parts: str) -> str:
    return " · ".join(filter(None, parts))


def _clock(moment: float) -> str:
    """A time of day stays true while the tree is not redrawn; "2 minutes ago" would not."""
    local = time.localtime(moment)
    return time.strftime("%H:%M" if local[:3] == time.localtime()[:3] else "%d %b %H:%M", local)


PROJECT_VIEWS: dict[str, Callable[[Workspace, Graph], list[Item]]] = {
    "violations": _violation_items,
    "tasks": _task_items,
    "knowledge": _knowledge_items,
    "agents": _agent_items,
}
