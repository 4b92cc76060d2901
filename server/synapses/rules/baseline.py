"""The violations that a project has accepted for now, so that only new ones fail."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Annotated, NamedTuple

from synapses.rules.violation import Violation
from synapses.schema.declarations import NO_ENTRIES, Invalid
from synapses.settings.file import SettingsFile

BASELINE_NAME = "synapses-baseline.json"
BASELINE_VERSION = 1
MAX_BASELINE_BYTES = 50_000_000

Identity = tuple[str, str, str]
"""rule, file, subject"""


def _check_version(version: int) -> int:
    if version != BASELINE_VERSION:
        raise Invalid(f"This Synapses reads version {BASELINE_VERSION} of the baseline. Upgrade it to read {version}.")
    return version


class Baseline(NamedTuple):
    version: Annotated[int, _check_version] = BASELINE_VERSION
    violations: Mapping[str, Mapping[str, tuple[str, ...]]] = NO_ENTRIES
    """By rule and by file, the subject of each violation."""
    names: Mapping[str, Mapping[str, Mapping[str, tuple[str, ...]]]] = NO_ENTRIES
    """By rule, file and subject, the names that the accepted imports take. An import without any accepts all."""

    def accepted_names(self, violation: Violation) -> tuple[str, ...]:
        return self.names.get(violation.rule, {}).get(violation.file, {}).get(violation.subject, ())

    def counts(self) -> Counter[Identity]:
        return Counter(
            (rule, file, subject)
            for rule, files in self.violations.items()
            for file, subjects in files.items()
            for subject in subjects
        )


def baseline_file(root: Path) -> SettingsFile[Baseline]:
    return SettingsFile(root / BASELINE_NAME, Baseline, name=BASELINE_NAME, max_bytes=MAX_BASELINE_BYTES)


def baseline_text(violations: Iterable[Violation], names_of: Callable[[Violation], Iterable[str]]) -> str:
    """Sorted, with an entry on each line, so that branches merge."""
    entries: dict[str, dict[str, list[str]]] = {}
    names: dict[str, dict[str, dict[str, list[str]]]] = {}
    for violation in sorted(violations, key=lambda violation: violation.identity):
        rule, file, subject = violation.identity
        entries.setdefault(rule, {}).setdefault(file, []).append(subject)
        if taken := set(names_of(violation)):
            by_subject = names.setdefault(rule, {}).setdefault(file, {})
            by_subject[subject] = sorted(taken.union(by_subject.get(subject, ())))
    content = {"version": BASELINE_VERSION, "violations": entries} | ({"names": names} if names else {})
    return json.dumps(content, indent=2, ensure_ascii=False) + "\n"


def split_known(
    violations: Iterable[Violation], known: Counter[Identity]
) -> tuple[tuple[Violation, ...], tuple[Violation, ...]]:
    """Those that are new, and those that are known. It takes the latter out of `known`."""
    new, old = [], []
    for violation in violations:
        if known.get(violation.identity):
            known[violation.identity] -= 1
            old.append(violation)
        else:
            new.append(violation)
    return tuple(new), tuple(old)
