"""The side bar's Tasks, Knowledge and Agents."""

import time
from collections.abc import Sequence

from synapses.editor.card_markdown import NOT_IN_FORCE, label_of
from synapses.editor.items import MAX_CHILDREN, Item, Role, as_label, group, joined, with_count_of_rest
from synapses.editor.symbols import Spot, spot_of
from synapses.graph.graph import Graph
from synapses.knowledge.store.model import Claim, Located, Place, PlanView, Record, TaskView
from synapses.model.errors import UserError
from synapses.render.text import counted
from synapses.workspace.workspace import Workspace

_REQUESTS_SHOWN = 5
_RECORD_GROUPS = {
    "note": ("Annotations", "note"),
    "decision": ("Decisions", "milestone"),
    "memory": ("Memories", "lightbulb"),
    "gap": ("Gaps", "question"),
    "episode": ("Episodes", "history"),
    "link": ("Links", "link"),
}
_STATUS_ICONS = {
    "in_progress": "play-circle",
    "blocked": "circle-slash",
    "done": "pass",
    "proposed": "comment-draft",
    "rejected": "circle-slash",
    "superseded": "archive",
}


def task_items(workspace: Workspace, graph: Graph) -> list[Item]:
    return _unless_damaged(workspace, list(map(_plan_item, workspace.knowledge.plans(graph))))


def knowledge_items(workspace: Workspace, graph: Graph) -> list[Item]:
    groups = []
    for kind, (title, _) in _RECORD_GROUPS.items():
        if records := workspace.knowledge.records(graph, kinds=(kind,), limit=MAX_CHILDREN):
            records.sort(key=lambda located: not (located.stale or located.lost))
            listed = group(title, list(map(record_item, records)))
            is_cut = len(records) == MAX_CHILDREN
            groups.append(listed._replace(description=f"latest {len(records)}") if is_cut else listed)
    notices = [Item(as_label(text), "", "info", text) for text in workspace.knowledge.notices(offers=not groups)]
    return _unless_damaged(workspace, notices + groups)


def agent_items(workspace: Workspace, graph: Graph) -> list[Item]:
    items = [
        Item(
            as_label(agent.name),
            joined(counted(len(agent.claims), "claim") if agent.claims else "", f"seen {_clock(agent.last_seen)}"),
            "hubot",
            children=[
                *(claim_item(claim)._replace(label=claim.scope.rpartition("::")[2]) for claim in agent.claims),
                *(
                    Item(request.tool, joined(as_label(request.subject), _clock(request.at)), "comment")
                    for request in agent.requests[:_REQUESTS_SHOWN]
                ),
            ],
        )
        for agent in workspace.knowledge.agents()
    ]
    return _unless_damaged(workspace, items)


def record_item(located: Located) -> Item:
    record, places = located
    anchors = ", ".join(label_of(place.node) if place.node else place.key for place in places[:3])
    role: Role = "lostRecord" if located.lost else "staleRecord" if located.stale else "record"
    state = "its code is gone" if located.lost else "stale" if located.stale else ""
    icon = "warning" if state else _STATUS_ICONS.get(record.status, _RECORD_GROUPS[record.kind][1])
    item = _editable(record, role, joined(state, anchors, record.author), icon, places)
    # In the label, because a narrow side bar cuts the description off.
    return item._replace(label=f"{record.status.capitalize()}: {item.label}") if record.status in NOT_IN_FORCE else item


def claim_item(claim: Claim) -> Item:
    tooltip = f"{claim.agent} has claimed {claim.scope} until {_clock(claim.expires)}. {claim.reason}"
    label = f"{as_label(claim.agent)} is working here"
    return Item(label, as_label(claim.reason), "lock", tooltip, role="claim", name=claim.agent, content=claim.scope)


def _plan_item(plan: PlanView) -> Item:
    done = sum(task.record.status == "done" for task in plan.tasks)
    progress = f"{done} of {len(plan.tasks)} done"
    item = _editable(plan.record, "plan", progress, "checklist", ()) if plan.record.id else Item("No plan", progress)
    return item._replace(
        expanded=done < len(plan.tasks), children=with_count_of_rest(list(map(_task_item, plan.tasks)))
    )


def _task_item(task: TaskView) -> Item:
    record = task.record
    waiting = f"after {', '.join(f'#{other}' for other in task.waiting_for)}" if task.waiting_for else ""
    facts = joined(f"#{record.id}", record.status.replace("_", " "), record.assignee, waiting)
    return _editable(record, "task", facts, _STATUS_ICONS.get(record.status, "circle-large-outline"), task.places)


def _editable(record: Record, role: Role, description: str, icon: str, places: Sequence[Place]) -> Item:
    shown = Item(as_label(record.headline), description, icon, record.text, _first_spot(places), role)
    return shown._replace(identifier=record.id, version=record.version, name=record.title, content=record.content)


def _unless_damaged(workspace: Workspace, items: list[Item]) -> list[Item]:
    """A damaged database must not look like an empty one. Damage is known only after a read."""
    if workspace.knowledge.problem:
        raise UserError(workspace.knowledge.problem)
    return items


def _first_spot(places: Sequence[Place]) -> Spot | None:
    return next((spot_of(place.node) for place in places if place.node and place.node.kind != "package"), None)


def _clock(moment: float) -> str:
    """A time of day stays true while the tree is not redrawn; "2 minutes ago" would not."""
    local = time.localtime(moment)
    return time.strftime("%H:%M" if local[:3] == time.localtime()[:3] else "%d %b %H:%M", local)
