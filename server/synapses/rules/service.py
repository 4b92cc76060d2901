"""A project's architecture rules: those of synapses.json and those added at run time, with the baseline and the log."""

import json
import time
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import starmap
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.index.source_files import UnreadableFile, read_text
from synapses.knowledge.location import open_database
from synapses.model.errors import UserError
from synapses.model.graph import Node
from synapses.project.project import Project
from synapses.rules.baseline import BASELINE_NAME, Baseline, baseline_file, baseline_text, split_known
from synapses.rules.evaluation import Evaluation
from synapses.rules.store import tables as rule_tables
from synapses.rules.store.tables import LogEntry
from synapses.rules.suppressions import suppression_edit
from synapses.rules.violation import BoundRule, Report, Suggestion, Violation, in_order
from synapses.schema.declarations import Mistake, as_written, suggestion
from synapses.settings.document import Span
from synapses.settings.file import Loaded, SettingsProblem
from synapses.settings.project import PROJECT_SETTINGS_NAME
from synapses.settings.rules import MAX_RULES, CheckedRule, Rule

MAX_DYNAMIC_RULE_CHARACTERS = 20_000


class ActiveRule(NamedTuple):
    rule: Rule
    author: str | None
    """Who added it at run time; None for a rule of synapses.json."""


class Rules:
    """A method that takes a graph is called while the project is being read, and so by one thread at a time."""

    def __init__(self, project: Project, on_change: Callable[[], None]) -> None:
        self._on_change = on_change
        self._project = project
        self._baseline = baseline_file(project.root)
        self._database = open_database(project.root)
        self._parsed: dict[str, Rule | None] = {}
        self._unusable: list[str] = []
        """The ids of stored rules that this version cannot read."""
        self._latest: Evaluation | None = None
        self._other: Evaluation | None = None
        self._finished: Evaluation | None = None
        self.has_checked = False
        """`_latest`, also while the next is being made."""
        self._reported: tuple[Evaluation, object, object, Report] | None = None

    def active(self) -> list[ActiveRule]:
        """Where both have an id, the file's rule stands, so that no agent can replace one."""
        found = {rule.id: ActiveRule(rule, None) for rule in self._project.settings.rules}
        unusable = []
        stored: list[tuple[str, str]] = []
        if self._database.exists():
            stored = self._database.try_read(rule_tables.dynamic_rules, stored)
        for definition, author in stored:
            if definition not in self._parsed:
                self._parsed[definition], _ = _structure_rule(json.loads(definition))
            if rule := self._parsed[definition]:
                found.setdefault(rule.id, ActiveRule(rule, author))
            else:
                unusable.append(str(json.loads(definition).get("id")))
        self._unusable = unusable
        return list(found.values())

    def problems(self) -> list[SettingsProblem]:
        """What is wrong with synapses.json and the baseline. Their last good contents apply meanwhile."""
        return [*self._project.settings_file.load().problems, *self._baseline.load().problems]

    def report(self, graph: Graph, *, use_baseline: bool = True) -> Report:
        """The graph may be one of proposed edits."""
        evaluation, settings = self._evaluation(graph), self._project.settings_file.load()
        baseline = self._baseline.load() if use_baseline else None
        if (last := self._reported) and last[0] is evaluation and last[1] is settings and last[2] is baseline:
            return last[3]
        known = (baseline.value if baseline else Baseline()).counts()
        violations, baselined = split_known(evaluation.violations if evaluation else (), known)
        if evaluation and baseline and baseline.value.names:
            grown = {found: new for found in baselined if (new := _new_names(evaluation, baseline.value, found))}
            baselined = tuple(found for found in baselined if found not in grown)
            violations = in_order([*violations, *starmap(_naming_what_is_new, grown.items())])
        notices = self._ineffective_parts(evaluation) + evaluation.unused_suppressions if evaluation else []
        if baseline:
            notices += self._baseline_notices(baseline, [identity for identity, left in known.items() if left])
        report = Report(
            self._with_authors(violations),
            baselined,
            evaluation.suppressed if evaluation else (),
            in_order(notices),
            in_order([*(evaluation.unchecked if evaluation else ()), *self._unread_rules()]),
        )
        self._reported = (evaluation, settings, baseline, report) if evaluation else None
        return report

    def baseline_text(self, graph: Graph, *, only_prune: bool) -> tuple[str, int]:
        """A baseline that accepts the present violations or, of those, only the ones accepted now; and their number."""
        evaluation, baseline = self._evaluation(graph), self._baseline.load().value
        if blind := next((found for found in self.report(graph).unchecked if found.severity == "error"), None):
            raise UserError(f"The baseline would be incomplete. {blind.file}: {blind.message}")
        # Rules added at run time are not in other clones, where their entries would match nothing.
        shared = {rule.id for rule in self._project.settings.rules}
        present = [found for found in (evaluation.violations if evaluation else ()) if found.rule in shared]
        accepted = split_known(present, baseline.counts())[1] if only_prune else present

        def names_of(violation: Violation) -> Iterable[str]:
            assert evaluation
            names, before = _names_imported(evaluation, violation), baseline.accepted_names(violation)
            return (names.intersection(before) or before) if only_prune else names

        return baseline_text(accepted, names_of), len(accepted)

    def violations_in(self, graph: Graph, path: str) -> list[Violation]:
        return [violation for violation in self.report(graph).violations if violation.file == path]

    def binding(self, graph: Graph, node: Node) -> list[BoundRule]:
        """The rules that concern the node's file or, for a folder, any file in it."""
        self._evaluation(graph)
        return self.binding_as_last_checked(node)

    def binding_as_last_checked(self, node: Node) -> list[BoundRule]:
        """Any thread may ask this."""
        if not (evaluation := self._finished):
            return []
        ids = evaluation.code.selection.ids
        folder = f"{node.file.rstrip('/')}/".removeprefix("./").removeprefix("/")
        files = [ids[node.file]] if node.file in ids else [i for path, i in ids.items() if path.startswith(folder)]
        return [
            BoundRule(check.rule.id, check.rule.severity, summary, check.rule.description)
            for check in evaluation.checks
            if (summary := check.summary(frozenset(files)))
        ]

    def summaries(self, graph: Graph) -> dict[str, str]:
        """Each rule in a sentence, by id."""
        if not (evaluation := self._evaluation(graph)):
            return {}
        everything = frozenset(evaluation.code.selection.paths)
        return {check.rule.id: check.summary(everything) for check in evaluation.checks}

    def location_of(self, rule_id: str, *within: str | int) -> Span | None:
        """Where in synapses.json the rule is; None for one added at run time."""
        settings = self._project.settings_file.load()
        if not any(rule.id == rule_id for rule in settings.value.rules):
            return None
        # Faulty rules are left out of the value, so its positions need not be the file's.
        written = enumerate(settings.document.parse()["rules"])
        position = next(at for at, rule in written if isinstance(rule, dict) and rule.get("id") == rule_id)
        return settings.document.span(("rules", position, *(within or ("id",))))

    def suppression_edit(self, graph: Graph, violation: Violation, reason: str) -> tuple[int, str] | None:
        """The line before which to insert a comment, and its text; None for a notice."""
        if not violation.subject or violation.file not in graph.files:
            return None
        return suppression_edit(graph, violation.file, violation.line, violation.rule, reason)

    def suggest(self, graph: Graph) -> list[Suggestion]:
        from synapses.rules.suggest import suggest

        return suggest(graph, self._project.root, [active.rule for active in self.active()])

    def add(self, definition: object, author: str) -> Rule:
        if len(json.dumps(definition)) > MAX_DYNAMIC_RULE_CHARACTERS:
            raise UserError(f"A rule may have {MAX_DYNAMIC_RULE_CHARACTERS:,} characters.")
        rule, mistakes = _structure_rule(definition)
        if rule is None:
            said = [f"{'.'.join(map(str, mistake.location)) or 'rule'}: {mistake.message}" for mistake in mistakes]
            raise UserError(f"The rule was not added. {' '.join(said[:5])}")
        self._refuse_if_in_file(rule.id)
        if len(self.active()) >= MAX_RULES:
            raise UserError(f"There are {MAX_RULES:,} rules already, which is the limit.")
        with self._database.writing() as connection:
            if not rule_tables.add_dynamic_rule(connection, rule.id, json.dumps(as_written(rule)), author, time.time()):
                raise UserError(f'There is a rule "{rule.id}" already. Choose another id, or remove that one first.')
        self._notify()
        return rule

    def remove(self, rule_id: str) -> None:
        self._refuse_if_in_file(rule_id)
        added = [active.rule.id for active in self.active() if active.author is not None] + self._unusable
        if rule_id not in added:
            hint = suggestion(rule_id, added) if added else "None has been added at run time."
            raise UserError(self._database.problem or f'There is no rule "{rule_id[:100]}". {hint}')
        with self._database.writing() as connection:
            rule_tables.remove_dynamic_rule(connection, rule_id)
        self._notify()

    def record(self, graph: Graph) -> None:
        """Brings the violation log up to date with the saved files."""
        if not self.active():
            return
        try:
            saved = {
                overlaid.file.path: read_text(str(self._project.index.locate(overlaid.file.path)))
                for overlaid in graph.overlay.files.values()
            }
        except UnreadableFile:
            return
        evaluation = self._evaluation(self._project.index.with_edits(graph, saved) if saved else graph)
        assert evaluation
        present = {violation.identity: violation.message for violation in evaluation.violations}
        logged: set[tuple[str, str, str]] = self._database.try_read(
            lambda connection: rule_tables.open_violations(connection, self._worktree), set()
        )
        seen = [(*identity, message) for identity, message in present.items() if identity not in logged]
        # A rule that is gone, or whose file is broken, has not been obeyed for that.
        checked = {rule.id for rule in evaluation.rules}
        fixed = [identity for identity in logged - present.keys() if identity[0] in checked]
        if seen or fixed:
            self._database.try_write(
                lambda connection: rule_tables.update_log(connection, self._worktree, seen, fixed, time.time()),
                create=True,
            )

    def log(self) -> list[LogEntry]:
        active = {active.rule.id for active in self.active()}
        with self._database.reading() as connection:
            entries = rule_tables.log_entries(connection, self._worktree)
        return [entry for entry in entries if entry.fixed_at or entry.rule in active]

    def close(self) -> None:
        self._database.close()

    @cached_property
    def _worktree(self) -> str:
        """Git's name for a linked worktree; empty for the main one, so that the log moves with the clone."""
        for folder in (self._project.root, *self._project.root.parents):
            if (folder / ".git").exists():
                return folder.name if (folder / ".git").is_file() else ""
        return ""

    def _evaluation(self, graph: Graph) -> Evaluation | None:
        rules = [active.rule for active in self.active()]
        if self._latest and self._latest.graph.files.keys() != graph.files.keys():
            # An evaluation can build only on one of the same files, and `validate` goes to and fro between two sets.
            self._latest, self._other = self._other, self._latest
        latest, entry_points = self._latest, self._project.settings.entry_points
        if not rules:
            self._latest = self._other = None
        elif (
            not latest or latest.graph is not graph or (latest.rules, latest.code.entry_points) != (rules, entry_points)
        ):
            self._latest = None
            self._latest = Evaluation(graph, self._project.root, rules, latest, entry_points)
        self._finished, self.has_checked = self._latest, True
        return self._latest

    def _ineffective_parts(self, evaluation: Evaluation) -> list[Violation]:
        notices = []
        for rule_id, within, message in evaluation.ineffective_parts:
            span = self.location_of(rule_id, *within)
            message = message if span else f"{message} The rule was added at run time."
            notices.append(Violation(rule_id, "warning", PROJECT_SETTINGS_NAME, *(span or Span()), message))
        return notices

    def _unread_rules(self) -> list[Violation]:
        reasons = [f'The rule "{rule}" is not checked: this version cannot read it.' for rule in self._unusable]
        if self._database.problem:
            reasons.append(f"Rules that were added at run time are not checked. {self._database.problem}")
        return [Violation("dynamic-rules", "error", PROJECT_SETTINGS_NAME, *Span(), reason) for reason in reasons]

    def _with_authors(self, violations: tuple[Violation, ...]) -> tuple[Violation, ...]:
        """A rule that is in no file would otherwise seem to come from nowhere."""
        authors = {rule.id: author for rule, author in self.active() if author is not None}
        if not authors:
            return violations
        return tuple(
            found._replace(message=f"{found.message} This rule was added by {authors[found.rule]}.")
            if found.rule in authors
            else found
            for found in violations
        )

    def _baseline_notices(self, baseline: Loaded[Baseline], stale: list[tuple[str, str, str]]) -> list[Violation]:
        notices = [Violation("baseline", "error", *problem) for problem in baseline.problems]
        for rule, file, subject in stale:
            position = baseline.value.violations[rule][file].index(subject)
            span = baseline.document.span(("violations", rule, file, position))
            message = f"{file} no longer breaks this rule with {subject}. Run `synapses rules baseline --prune`."
            notices.append(Violation(rule, "warning", BASELINE_NAME, *span, message))
        return notices

    def _refuse_if_in_file(self, rule_id: str) -> None:
        if any(rule.id == rule_id for rule in self._project.settings.rules):
            raise UserError(f'"{rule_id}" is a rule of synapses.json, and cannot be changed or removed with this tool.')

    def _notify(self) -> None:
        """Tells those who watch this process's knowledge, such as the editor."""
        self._on_change()


def _structure_rule(definition: object) -> tuple[Rule | None, list[Mistake]]:
    from synapses.schema.structuring import structure

    return structure(definition, CheckedRule)


def _names_imported(evaluation: Evaluation, violation: Violation) -> frozenset[str]:
    """Empty for a violation that is no import statement: the subject of any other use names what is used."""
    code = evaluation.code
    if " -> " in violation.subject or not code.language_of(code.selection.ids[violation.file]).must_import:
        return frozenset()
    return code.names_imported(violation.file, violation.line, violation.subject)


def _new_names(evaluation: Evaluation, baseline: Baseline, violation: Violation) -> frozenset[str]:
    accepted = baseline.accepted_names(violation)
    return _names_imported(evaluation, violation).difference(accepted) if accepted else frozenset()


def _naming_what_is_new(violation: Violation, names: frozenset[str]) -> Violation:
    return violation._replace(message=f"{violation.message} The baseline does not accept {', '.join(sorted(names))}.")
