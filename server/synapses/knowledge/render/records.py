"""Records, tasks, claims and events as lines of Markdown."""

import time
from collections.abc import Iterable, Sequence

from synapses.knowledge.store.model import Claim, Event, Located, Place, Record, TaskView
from synapses.render.text import (
    DEFAULT_CHARACTERS,
    Page,
    code,
    counted,
    escape,
    fence,
    listed,
    shorten,
)

_PLACES_SHOWN = 4
_NOTES_LENGTH = 240
_ROOM_FOR_VERSIONS = 1500


def answer_page() -> Page:
    return Page(DEFAULT_CHARACTERS - 100)


def listing(title: str, lines: Iterable[str], otherwise: str) -> str:
    page = answer_page()
    page.add_section(title, bullets(lines))
    return page.text() or otherwise


def bullets(lines: Iterable[str]) -> list[str]:
    return [f"- {line}" for line in lines]


def record_line(located: Located, length: int = 400, *, beside: str = "") -> str:
    """`beside` is the key of code that the line is shown with, and that it need not name."""
    record, places = located
    marks = [record.status, record.assignee, *(["STALE"] * located.stale), *(["forgotten"] * record.forgotten)]
    label = " ".join([record.kind, *(f"({escape(', '.join(filter(None, marks)))})",) * any(marks)])
    where = [] if [place.key for place in places if place.node] == [beside] else list(map(place_name, places))
    if record.kind == "link":
        text = f" {escape(record.title)} ".join(map(place_name, places))
        text += f": {escape(shorten(record.content, length))}" if record.content else ""
    else:
        text = escape(shorten(record.text, length)) + (f" — on {listed(where, _PLACES_SHOWN)}" if where else "")
    tags = f" Tags: {escape(shorten(', '.join(record.tags), 100))}." if record.tags and not beside else ""
    return f"#{record.id} {label}: {text} ({escape(record.author)}, {ago(record.updated)}){tags}"


def record_in_full(located: Located, versions: Sequence[Record], characters: int | None = None) -> str:
    record = located.record
    page = Page(characters) if characters else answer_page()
    page.add_shortened(record_line(located, 100))
    if located.stale and record.kind != "link":
        page.add(f'Its code has changed. If it still holds: memory(action="confirm", id={record.id}).')
    room = page.room - _ROOM_FOR_VERSIONS
    while record.content and not page.add(fence(shorten(record.content, room)), keep=_ROOM_FOR_VERSIONS // 2):
        room //= 2
    if len(record.content) > room:
        page.add(f"Cut short. `synapses knowledge show {record.id}` prints all of it.")
    if len(versions) > 1:
        page.add_section("Versions", bullets(_version_line(version, characters) for version in reversed(versions)))
    return page.text()


def task_lines(tasks: Iterable[TaskView]) -> list[str]:
    """Under their plans, which are in the order of their first tasks."""
    by_plan: dict[tuple[int, str], list[str]] = {}
    for task in tasks:
        by_plan.setdefault((task.plan_id, task.plan), []).append(f"- {task_line(task)}")
    return [line for (number, plan), own in by_plan.items() for line in (f"Plan #{number}: {escape(plan)}", *own)]


def task_line(task: TaskView) -> str:
    record = task.record
    details = [f"held by {escape(record.assignee)}"] if record.assignee and record.status != "done" else []
    if task.waiting_for:
        details.append(f"waits for {listed([f'#{number}' for number in task.waiting_for], 10)}")
    if task.places:
        details.append(f"on {listed(list(map(place_name, task.places)), _PLACES_SHOWN)}")
    if record.content:
        latest = record.content[-_NOTES_LENGTH:].replace("\n", " / ")
        details.append(f"notes: {'…' * (len(record.content) > _NOTES_LENGTH)}{escape(latest)}")
    return "; ".join([f"#{record.id} ({escape(record.status)}) {escape(record.title)}", *details])


def claim_line(claim: Claim, link: str = "") -> str:
    branch = f" on {code(claim.branch)}" if claim.branch else ""
    reason = f": {escape(shorten(claim.reason, 160))}" if claim.reason else ""
    through = f" (linked: {code(link)})" if link else ""
    left = duration(claim.expires - time.time())
    return f"{escape(claim.agent)} holds {code(claim.scope)}{branch}, {left} left{reason}{through}"


def event_line(event: Event, length: int = 300) -> str:
    action = f" to {escape(event.recipient or 'all')}:" if event.kind == "message" else ""
    return f"{escape(event.agent)}{action} {escape(shorten(event.text, length))} ({ago(event.at)})"


def place_name(place: Place) -> str:
    if place.node is None:
        return f"{code(place.key)} (not in this worktree)"
    return code(place.key) + (f" line {place.node.line}" if place.node.parent else "")


def first_of(paths: Sequence[str], count: int) -> str:
    return listed([code(shorten(path, 200)) for path in paths[:count]] + list(paths[count:]), count)


def ago(moment: float) -> str:
    seconds = time.time() - moment
    return "just now" if seconds < 60 else f"{duration(seconds)} ago"


def duration(seconds: float) -> str:
    if seconds < 5400:
        return f"{max(round(seconds / 60), 1)} min"
    return counted(round(seconds / 3600), "hour") if seconds < 172_800 else counted(round(seconds / 86_400), "day")


def _version_line(version: Record, length: int | None) -> str:
    state = ", ".join(
        filter(None, [version.editor, ago(version.updated), version.status, "forgotten" * version.forgotten])
    )
    return f"v{version.version} ({escape(state)}): {escape(shorten(version.text, length or 200))}"
