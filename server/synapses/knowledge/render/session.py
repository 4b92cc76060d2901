"""The answer of `session_init`."""

from synapses.knowledge.render.records import ago, bullets, claim_line, event_line, first_of, record_line, task_lines
from synapses.knowledge.session import Briefing, Changes, Project, WorkingState
from synapses.render.text import Page, code, counted, escape, shorten

_GUIDANCE = {
    "micro": "It is small enough to read whole. get_impact gives a name's callers, and every other line that has it.",
    "small": "Read code with get_context. get_impact gives a name's callers, and every other line that has it.",
    "medium": "It is too big to read. Find code with search, and read it with get_context. "
    "get_impact gives a name's callers, and every other line that has it.",
    "large": 'Start with get_context(mode="map"), find code with search, and read it with get_context. '
    "get_impact gives a name's callers, and every other line that has it.",
}
_FILES_SHOWN = 12
_LINES_SHOWN = 5


def add_briefing(page: Page, briefing: Briefing, keep: int) -> None:
    """Leaves `keep` characters free."""
    page.add(*_project_lines(briefing.project))
    page.add(f"Your handle is {code(briefing.agent_id)}. Pass it as `agent_id` where a tool takes one.")
    tasks = task_lines(briefing.tasks)
    if left_out := briefing.open_task_count - len(briefing.tasks):
        tasks.append(f'… and {left_out} more: tasks(action="pending")')
    kept = ", ".join(counted(n, kind, "memories" * (kind == "memory")) for kind, n in briefing.counts.items())
    sections = {
        "Problems": bullets(escape(shorten(problem, 600)) for problem in briefing.problems),
        "Working state": bullets(_working_lines(briefing.working)),
        "Open tasks": tasks,
        "Last session": bullets([record_line(briefing.episode, 800)] if briefing.episode else []),
        "Claims": bullets(map(claim_line, briefing.claims)),
        f"Since you were here, {ago(briefing.changes.since) if briefing.changes else ''}": bullets(
            _change_lines(briefing.changes) if briefing.changes else []
        ),
        "Stale knowledge in changed files": bullets(record_line(each, 160) for each in briefing.stale),
        "Knowledge": [f'{kept}. Ask with memory(action="search").'] if kept else [],
    }
    for title, lines in sections.items():
        page.add_section(title, lines, keep=keep + (page.room - keep) // 3)


def _project_lines(project: Project) -> list[str]:
    languages = ", ".join(f"{name} {count:,}" for name, count in list(project.languages.items())[:_LINES_SHOWN])
    files = counted(project.files, "file") + (f" ({languages})" if languages else "")
    skipped = f" {counted(project.skipped, 'file')} skipped: `synapses index` says why." if project.skipped else ""
    linked = f" Linked to {first_of(project.linked, _FILES_SHOWN)}." if project.linked else ""
    return [
        f"# {escape(project.name)}",
        f"{code(project.root)}: {files}, {counted(project.nodes, 'node')}.{skipped}{linked}",
        f"Scale: {project.scale}. {_GUIDANCE[project.scale]} After editing, call validate.",
    ]


def _working_lines(working: WorkingState) -> list[str]:
    lines = [f"Branch {code(working.branch)}"] if working.branch else ["Detached HEAD"] * bool(working.commits)
    lines += [f"Commit {commit.hash[:8]} {escape(shorten(commit.subject, 100))}" for commit in working.commits]
    for label, paths in (("Modified", working.modified), ("Open in the editor", working.open_in_editor)):
        lines += [f"{label}: {first_of(paths, _FILES_SHOWN)}"] * bool(paths)
    return lines


def _change_lines(changes: Changes) -> list[str]:
    lines = [f"The branch was {code(changes.earlier_branch)}"] if changes.earlier_branch else []
    if changes.commits:
        subjects = "; ".join(escape(shorten(commit.subject, 80)) for commit in changes.commits[:3])
        lines.append(f"{counted(len(changes.commits), 'new commit')}: {subjects}{'; …' * (len(changes.commits) > 3)}")
    lines += [f"Changed: {first_of(changes.files, _FILES_SHOWN)}"] * bool(changes.files)
    lines += map(event_line, changes.events[:_LINES_SHOWN])
    lines += ['… and more: coordinate(action="events")'] * (len(changes.events) > _LINES_SHOWN)
    return lines or ["Nothing has changed."]
