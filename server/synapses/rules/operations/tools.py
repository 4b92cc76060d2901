"""The `validate` and `rules` tools."""

from collections import Counter
from typing import Annotated, Any, Literal

import attrs

from synapses.brain.notes import BrokenRule
from synapses.graph.graph import Graph
from synapses.model.errors import UserError
from synapses.project.caller import Caller
from synapses.render.text import code
from synapses.rules.operations.validation import validate_edits, validate_working_tree
from synapses.rules.render.markdown import (
    RuleStatus,
    added_markdown,
    log_markdown,
    rules_markdown,
    suggestions_markdown,
    validation_markdown,
)
from synapses.schema.declarations import ShapedLike, as_written
from synapses.settings.rules import Rule
from synapses.workspace.operation import Answer, Operation, argument
from synapses.workspace.workspace import Workspace

_EXPLAINED = 5
_LOG_ENTRIES = 200
_RARE_RULE_FIELDS = frozenset(
    {"from_kind", "to_kind", "from_name_pattern", "edge_type", "exemptions", "include_type_only", "include_deferred"}
)


@attrs.frozen
class Edit:
    file: str = argument()
    content: str | None = argument("Whole new text; omit to delete", None)


@attrs.frozen
class ValidateArguments:
    edits: list[Edit] | None = None


@attrs.frozen
class RulesArguments:
    action: Literal["list", "add", "remove", "suggest", "log"] = argument(default="list")
    rule: Annotated[dict[str, Any] | None, ShapedLike(Rule, _RARE_RULE_FIELDS)] = argument(  # noqa: RUF009
        "add: as in synapses.json, with globs. One kind; top layer first",
        None,
    )
    id: str = argument("remove", "")


def validate(workspace: Workspace, caller: Caller, arguments: ValidateArguments) -> Answer:
    edits = {edit.file: edit.content for edit in arguments.edits or ()}
    if len(edits) < len(arguments.edits or ()):
        raise UserError("A file is in `edits` twice. Give each once, with its whole new text.")
    with workspace.reading() as graph:
        result, after = validate_edits(workspace, graph, edits) if edits else validate_working_tree(workspace, graph)
        descriptions = {active.rule.id: active.rule.description for active in workspace.rules.active()}
        first = (*result.new, *result.existing)[:_EXPLAINED]
        notes = workspace.brain.explanations(
            after, [BrokenRule(v.rule, descriptions.get(v.rule, ""), v.message, v.file, v.line) for v in first]
        )
    explanations = {violation: note.marked for violation, note in zip(first, notes, strict=False) if note}
    return Answer(validation_markdown(result, len(descriptions), bool(edits), explanations), result)


def rules(workspace: Workspace, caller: Caller, arguments: RulesArguments) -> Answer:
    service = workspace.rules
    if arguments.action == "remove":
        if not arguments.id:
            raise UserError("`remove` needs the rule's `id`.")
        service.remove(arguments.id)
        return Answer(f"Removed the rule {code(arguments.id)}.", {"removed": arguments.id})
    if arguments.action == "add":
        return _add(workspace, caller, arguments)
    if arguments.rule is not None:
        raise UserError('To add that rule, pass `action: "add"`.')
    with workspace.reading() as graph:
        if arguments.action == "suggest":
            suggestions = service.suggest(graph)
            data = [suggestion._replace(rule=as_written(suggestion.rule)) for suggestion in suggestions]
            return Answer(suggestions_markdown(suggestions), data)
        if arguments.action == "log":
            service.record(graph)
            entries = [entry for entry in service.log() if arguments.id in ("", entry.rule)]
            return Answer(log_markdown(entries), entries[:_LOG_ENTRIES])
        statuses, report = _statuses(workspace, graph), service.report(graph)
    return Answer(rules_markdown(statuses, report, workspace.settings_file.load().problems), statuses)


def _add(workspace: Workspace, caller: Caller, arguments: RulesArguments) -> Answer:
    if arguments.rule is None:
        raise UserError("`add` needs a `rule`, written as in synapses.json.")
    rule = workspace.rules.add(({"id": arguments.id} if arguments.id else {}) | arguments.rule, caller.name)
    with workspace.reading() as graph:
        report = workspace.rules.report(graph)
    violations, notices = (
        [v for v in found if v.rule == rule.id] for found in (report.violations, report.unchecked + report.notices)
    )
    return Answer(added_markdown(rule.id, violations, notices), {"added": rule.id, "violations": violations})


def _statuses(workspace: Workspace, graph: Graph) -> list[RuleStatus]:
    report, summaries = workspace.rules.report(graph), workspace.rules.summaries(graph)
    broken, baselined = (Counter(v.rule for v in found) for found in (report.violations, report.baselined))
    return [
        RuleStatus(
            rule.id,
            rule.severity,
            summaries.get(rule.id, ""),
            rule.description,
            author,
            broken[rule.id],
            baselined[rule.id],
            as_written(rule),
        )
        for rule, author in workspace.rules.active()
    ]


OPERATIONS: list[Operation[Any]] = [
    Operation(
        "validate",
        "Find broken calls, names, overrides and architecture rules: in uncommitted changes, or in proposed edits "
        "before you write them.",
        ValidateArguments,
        validate,
        read_only=True,
    ),
    Operation(
        "rules",
        "Architecture rules: list, add, remove an added one, suggest from the code, or log past violations.",
        RulesArguments,
        rules,
    ),
]
