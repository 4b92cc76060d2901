"""What checking the rules gives. Lines count from 1; columns and lengths are in UTF-8 bytes."""

from collections.abc import Iterable
from typing import NamedTuple

from synapses.settings.rules import Rule

SEVERITIES = ("error", "warning", "info")


class Step(NamedTuple):
    """One import or call of a chain."""

    file: str
    line: int
    column: int
    length: int
    text: str


class Violation(NamedTuple):
    rule: str
    severity: str
    file: str
    line: int
    column: int
    length: int
    message: str
    subject: str = ""
    """What is wrongly used. It holds no line, so it survives edits. Empty for a notice."""
    chain: tuple[Step, ...] = ()
    """Every step of an indirect dependency or a cycle, starting with this one."""
    is_unused_code: bool = False
    """An editor fades it."""

    @property
    def identity(self) -> tuple[str, str, str]:
        return self.rule, self.file, self.subject


class Report(NamedTuple):
    violations: tuple[Violation, ...] = ()
    baselined: tuple[Violation, ...] = ()
    suppressed: tuple[Violation, ...] = ()
    """Allowed by a comment or an exemption."""
    notices: tuple[Violation, ...] = ()
    """Warnings of a pattern, an exemption, a comment or a baseline entry that matches nothing."""
    unchecked: tuple[Violation, ...] = ()
    """Files and rules that could not be read, and so may hide violations."""

    @property
    def shown(self) -> tuple[Violation, ...]:
        """All that `synapses check` and the editor list."""
        return in_order([*self.violations, *self.unchecked, *self.notices])


def in_order(violations: Iterable[Violation]) -> tuple[Violation, ...]:
    """Errors first, then by place."""
    return tuple(
        sorted(violations, key=lambda v: (SEVERITIES.index(v.severity), v.file, v.line, v.column, v.rule, v.message))
    )


class BoundRule(NamedTuple):
    """A rule, as it concerns one file or folder."""

    id: str
    severity: str
    summary: str
    description: str

    @property
    def line(self) -> str:
        """Plain text on one line. It holds the user's words, so escape it."""
        return " ".join(f"{self.id} ({self.severity}): {self.summary} {self.description}".split())


class Suggestion(NamedTuple):
    rule: Rule
    evidence: str
    violations: int
