"""Source files that a rule applies to but that could not be read, so that the rule cannot be called kept."""

from collections.abc import Callable, Sequence

from synapses.index.skipped import unread_sources
from synapses.rules.check import Check
from synapses.rules.code import Code
from synapses.rules.selection import Selection
from synapses.rules.violation import SEVERITIES, Violation
from synapses.settings.rules import Rule


def unread_files(code: Code, rules: Sequence[Rule], check_for: Callable[[Rule, Selection], Check]) -> list[Violation]:
    """One for each file, under the most severe of the rules that apply to it."""
    unread = {path: reason for path, reason in unread_sources(code.graph).items() if code.is_own(path)}
    if not unread:
        return []
    ids = {path: position for position, path in enumerate(sorted({*code.graph.files, *unread}))}
    selection = Selection(ids, code.is_own)
    checks = [check_for(rule, selection) for rule in sorted(rules, key=lambda rule: SEVERITIES.index(rule.severity))]
    found = []
    for path, reason in unread.items():
        if rule := next((check.rule for check in checks if check.applies_to(ids[path])), None):
            message = f'Not checked: {reason}. If the rules need not see it, list it under "exclude" in synapses.json.'
            found.append(Violation(rule.id, rule.severity, path, 1, 0, 1, message))
    return found
