"""Rules, violations and their history as Markdown for agents."""

import json
import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from synapses.breaks.use import BrokenUse
from synapses.render.text import DEFAULT_CHARACTERS, Page, code, counted, escape, shorten
from synapses.rules.store.tables import LogEntry
from synapses.rules.validation import Validation
from synapses.rules.violation import Report, Suggestion, Violation
from synapses.schema.declarations import as_written
from synapses.settings.file import SettingsProblem

_LONGEST_MESSAGE = 500
_LONGEST_CODE = 120
_ROOM_FOR_A_SECTION = 300
_STEPS_SHOWN = 8
_OLD_VIOLATIONS_SHOWN = 15


class RuleStatus(NamedTuple):
    id: str
    severity: str
    summary: str
    description: str
    added_by: str | None
    violations: int
    baselined: int
    definition: dict[str, object]


def validation_markdown(
    result: Validation, rule_count: int, is_proposal: bool, explanations: Mapping[Violation, str]
) -> str:
    found = [
        counted(len(items), noun)
        for items, noun in ((result.broken, "broken use"), (result.new, "new violation"))
        if items
    ]
    subject = "These edits would bring" if is_proposal else "The working tree has"
    counts = ((len(result.existing), "older"), (result.baselined, "in the baseline"), (len(result.fixed), "fixed"))
    others = ", ".join(f"{count:,} {what}" for count, what in counts if count)
    verdict = (
        f"{subject} {' and '.join(found) or 'no broken uses that Synapses can be sure of, and no new violations'}."
    )
    if not result.compared:
        verdict = f"References could not be checked. {subject} {counted(len(result.new), 'violation')}, new or old."
    elif result.problems:
        verdict = f"The check is incomplete. {verdict if found else 'Nothing is broken in the part that was checked.'}"
    written = [
        f"- {_place(each.file, each.line)} {code(each.name)} in {code(each.code)}" for each in result.still_written
    ]
    heading = [
        verdict,
        f"An old name is still written on {counted(len(written), 'line')}." if written else "",
        *result.unsought,
        f"Checked {counted(rule_count, 'rule')}." if rule_count else "The project has no rules.",
        f"Other violations: {others}." if others else "",
    ]
    older = [_line(violation, explanations) for violation in result.existing[:_OLD_VIOLATIONS_SHOWN]]
    if len(result.existing) > len(older):
        older.append(f"… and {len(result.existing) - len(older)} more; `synapses check` lists them all")
    return _page(
        " ".join(filter(None, heading)),
        ("Broken uses", list(map(broken_line, result.broken))),
        (
            "New violations" if result.compared else "Violations",
            [_line(violation, explanations) for violation in result.new],
        ),
        ("Not checked", [f"- {code(problem)}" for problem in result.problems]),
        ("Old names still written", written),
        ("Newly suppressed", [_line(violation) for violation in result.newly_suppressed]),
        ("Older violations", older),
        ("Matches nothing", [_line(notice) for notice in result.notices]),
    )


def broken_line(use: BrokenUse) -> str:
    shown = f": {code(shorten(use.code, _LONGEST_CODE))}" if use.code else ""
    return f"- {_place(use.file, use.line)} {code(shorten(use.message, _LONGEST_MESSAGE))}{shown}"


def rules_markdown(statuses: Sequence[RuleStatus], report: Report, problems: Sequence[SettingsProblem]) -> str:
    lines = []
    for status in statuses:
        facts = [
            status.severity,
            "synapses.json" if status.added_by is None else f"added by {escape(status.added_by)}",
            counted(status.violations, "violation") if status.violations else "kept",
            *([f"{status.baselined:,} in the baseline"] if status.baselined else []),
        ]
        summary, description = (shorten(text, _LONGEST_MESSAGE) for text in (status.summary, status.description))
        meaning = f"{code(summary)} {escape(description)}".strip()
        lines.append(f"- {code(status.id)} ({', '.join(facts)}): {meaning}")
    is_empty = not (statuses or problems or report.unchecked)
    return _page(
        "No rules yet. `suggest` proposes some from the code." if is_empty else f"{counted(len(statuses), 'rule')}.",
        ("synapses.json is broken; the last good rules apply", [f"- {code(str(problem))}" for problem in problems]),
        ("Rules", lines),
        ("Not checked", [_line(found) for found in report.unchecked]),
        ("Matches nothing", [_line(notice) for notice in report.notices]),
    )


def added_markdown(rule_id: str, violations: Sequence[Violation], notices: Sequence[Violation]) -> str:
    return _page(
        f"Added the rule {code(rule_id)}. It has {counted(len(violations), 'violation')}.",
        ("Matches nothing", [f"- {code(notice.message)}" for notice in notices]),
        ("Violations", [_line(violation) for violation in violations]),
    )


def suggestions_markdown(suggestions: Sequence[Suggestion]) -> str:
    if not suggestions:
        return "Nothing to suggest: the code keeps no boundary between folders that is not a rule already."
    lines = [
        f"- {escape(evidence)} {counted(violations, 'violation') if violations else 'Kept'}.\n"
        f"  {code(json.dumps(as_written(rule), ensure_ascii=False))}"
        for rule, evidence, violations in suggestions
    ]
    return _page("None of these is in force until it is added, or put into synapses.json.", ("Suggested rules", lines))


def log_markdown(entries: Sequence[LogEntry]) -> str:
    lines = [
        f"- {code(entry.rule)} {code(entry.file)}, {code(entry.subject)}: first seen {_date(entry.first_seen)}, "
        + (f"fixed {_date(entry.fixed_at)}" if entry.fixed_at else "open")
        for entry in entries
    ]
    still_open = sum(not entry.fixed_at for entry in entries)
    return _page(f"{still_open:,} open, {len(entries) - still_open:,} fixed.", ("Latest changes first", lines))


def _page(heading: str, *sections: tuple[str, list[str]]) -> str:
    page = Page(DEFAULT_CHARACTERS)
    page.add_shortened(heading)
    filled = [section for section in sections if section[1]]
    for position, (title, lines) in enumerate(filled, 1):
        page.add_section(title, lines, keep=_ROOM_FOR_A_SECTION * (len(filled) - position))
    return page.text()


def _line(violation: Violation, explanations: Mapping[Violation, str] | None = None) -> str:
    # Messages are full of paths and patterns, which escaping would make hard to read and to copy.
    message = code(shorten(violation.message, _LONGEST_MESSAGE))
    lines = [f"- {_place(violation.file, violation.line)} {violation.severity} {code(violation.rule)}: {message}"]
    if steps := violation.chain[1:]:
        more = " …" if len(steps) > _STEPS_SHOWN else ""
        lines.append(f"  Then {', '.join(_place(step.file, step.line) for step in steps[:_STEPS_SHOWN])}{more}")
    if explanations and violation in explanations:
        lines.append(f"  {escape(explanations[violation])}")
    return "\n".join(lines)


def _place(file: str, line: int) -> str:
    return code(f"{file}:{line}")


def _date(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))
