"""Answers a hook's question from the graph, in an editor, the daemon or the hook's own process."""

from collections.abc import Sequence

from synapses.clients.hooks.outcome import Finding, HookOutcome, HookQuestion, unchecked
from synapses.model.errors import UserError
from synapses.render.text import code, escape, shorten
from synapses.rules.operations.validation import validate_working_tree
from synapses.rules.validation import Validation
from synapses.workspace.workspace import Workspace

_MAX_CODE = 120
_MAX_MESSAGE = 240
_MAX_ITEM_IN_BRIEFING = 60
# Together they leave room, within 600 characters, for the line that the hook adds.
_ROOM_FOR_TASKS = 200
_ROOM_FOR_COMMITS = 120
_ROOM_FOR_FILES = 120


def outcome_of(workspace: Workspace, question: HookQuestion) -> HookOutcome:
    since = question["briefing_since"]
    try:
        with workspace.reading() as graph:
            validation, _ = validate_working_tree(workspace, graph, seeks_old_names=False)
        outcome = HookOutcome(_findings_in(validation), was_checked=validation.compared)
    except UserError as error:
        outcome = unchecked(_prose(str(error)))
    return outcome if since is None else outcome._replace(briefing=_briefing(workspace, since))


def _findings_in(validation: Validation) -> list[Finding]:
    def line(file: str, number: int, message: str) -> str:
        return f"{code(f'{file}:{number}')} {code(shorten(message, _MAX_MESSAGE))}"

    uses = [
        Finding(
            "use",
            repr((use.file, use.name, use.code)),
            f"{line(use.file, use.line, use.message)}: {code(shorten(use.code, _MAX_CODE))}".removesuffix(": "),
        )
        for use in validation.broken
    ]
    rules = [
        Finding("rule", repr(new.identity), line(new.file, new.line, f"{new.rule} ({new.severity}): {new.message}"))
        for new in validation.new
    ]
    return [*uses, *rules, *(Finding("problem", problem, _prose(problem)) for problem in validation.problems)]


def _prose(message: str) -> str:
    return escape(shorten(message, _MAX_MESSAGE))


def _briefing(workspace: Workspace, since: float) -> str:
    """It only reads: `session_init` must still find the changes and the messages that wait for this agent."""
    from synapses.knowledge.session import digests_of
    from synapses.knowledge.tasks import open_tasks

    knowledge = workspace.knowledge
    with workspace.reading(check_disk=False) as graph:
        files = knowledge.history.modified_files(graph.derived(digests_of))
    tasks = [f"#{task.record.id} {task.record.title}" for task in open_tasks(knowledge.database)]
    commits = [commit.subject for commit in knowledge.history.commits() if since and commit.time > since]
    lines = [
        _listing("Open tasks", tasks, _ROOM_FOR_TASKS),
        _listing("Commits since the last chat", commits, _ROOM_FOR_COMMITS),
        _listing("Uncommitted", files, _ROOM_FOR_FILES),
    ]
    return "\n".join(filter(None, lines))


def _listing(title: str, items: Sequence[str], room: int) -> str:
    shown: list[str] = []
    for item in items:
        text = code(shorten(item, _MAX_ITEM_IN_BRIEFING))
        if len(f"{title}: {', '.join([*shown, text])} and {len(items)} more") > room:
            break
        shown.append(text)
    left = len(items) - len(shown)
    rest = (f" and {left} more" if shown else str(left)) if left else ""
    return f"{title}: {', '.join(shown)}{rest}" if items else ""
