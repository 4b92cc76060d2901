"""Finds the two states of the code that `validate` compares: the last commit and now, or now and a proposal."""

from collections.abc import Mapping
from functools import partial

from synapses.breaks.check import EditCheck
from synapses.breaks.difference import Difference
from synapses.graph.graph import Graph
from synapses.model.errors import UserError
from synapses.model.limits import MAX_FILE_BYTES
from synapses.rules.operations.broken_uses import ignored_paths, since_commit
from synapses.rules.validation import Validation, compare, with_old_names
from synapses.settings.project import PROJECT_SETTINGS_NAME
from synapses.workspace.workspace import Workspace

MAX_EDITED_FILES = 1_000


def validate_working_tree(
    workspace: Workspace, graph: Graph, *, seeks_old_names: bool = True
) -> tuple[Validation, Graph]:
    """New means not in the last commit. Without a commit to compare with, every violation is new."""
    rules, problems = workspace.rules, _problems(workspace)
    rules.record(graph)
    try:
        (texts, not_compared), broken, failures = since_commit(workspace, graph)
    except UserError as error:
        problems.append(f"Nothing was compared with the last commit. {error}")
        return _without_history(workspace, graph, problems)._replace(compared=False), graph
    unchecked = {found.file for found in rules.report(graph).unchecked if found.severity == "error"}
    problems += [f"{path} was not compared: {why}." for path, why in not_compared.items() if path not in unchecked]
    committed = workspace.index.with_edits(graph, texts, linked=bool(rules.active()))
    result = compare(rules.report(committed), rules.report(graph), broken, problems + failures)
    return with_old_names(result, committed, graph, texts) if seeks_old_names else result, graph


def validate_edits(workspace: Workspace, graph: Graph, edits: Mapping[str, str | None]) -> tuple[Validation, Graph]:
    """Nothing is written. The rules are those in force now, even if an edit is to synapses.json."""
    if len(edits) > MAX_EDITED_FILES:
        raise UserError(f"There are {len(edits):,} edits, and the limit is {MAX_EDITED_FILES:,}.")
    texts = {_path_of(workspace, file): text for file, text in edits.items()}
    for path, text in texts.items():
        if len(text or "") > MAX_FILE_BYTES:
            raise UserError(f"The content for {path} is larger than {MAX_FILE_BYTES // 1_000_000} MB.")
        if text is None and not workspace.index.locate(path).exists():
            raise UserError(f"{path} cannot be deleted, because there is no such file.")
    before = workspace.rules.report(graph)
    proposed = workspace.index.with_edits(graph, texts)
    problems = _problems(workspace)
    for path, text in texts.items():
        if path == PROJECT_SETTINGS_NAME:
            problems += map(str, workspace.settings_file.parse(text or "").problems)
            problems.append(f"The rules in force were used, not those of the proposed {path}.")
        elif text is not None and path not in proposed.files:
            problems.append(f"{path} was not checked: {proposed.skipped.get(path, 'Synapses does not index it')}.")
    difference = Difference(graph, proposed, partial(ignored_paths, workspace))
    broken = tuple(EditCheck().broken_uses(difference))
    problems += difference.problems()
    result = compare(before, workspace.rules.report(proposed), broken, problems)
    return with_old_names(result, graph, proposed, texts), proposed


def _without_history(workspace: Workspace, graph: Graph, problems: list[str]) -> Validation:
    report = workspace.rules.report(graph)
    return compare(report._replace(violations=()), report, (), problems)


def _problems(workspace: Workspace) -> list[str]:
    return [f"{problem} Meanwhile only the last good rules apply." for problem in workspace.rules.problems()]


def _path_of(workspace: Workspace, file: str) -> str:
    try:
        location = workspace.root / file.replace("\\", "/")
        path = workspace.index.path_for(workspace.index.locate(file) if file.startswith("@") else location)
        if path and not location.is_dir():
            return path
    except (OSError, ValueError, RuntimeError):
        pass
    raise UserError(f"{file[:200]!r} is not the path of a file in the project {workspace.name}.")
