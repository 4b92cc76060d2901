"""What `synapses check` prints: text for a terminal, JSON for a script, SARIF for code scanning."""

import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from hashlib import blake2b
from pathlib import Path

from synapses import __version__
from synapses.index.git import repository_top
from synapses.render.text import counted
from synapses.rules.violation import Report, Step, Violation
from synapses.settings.rules import Rule

_SARIF_LEVELS = {"error": "error", "warning": "warning", "info": "note"}
# A path or a description could otherwise steer the terminal, or start a line of its own in a CI log.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def check_text(report: Report, rule_count: int, file_count: int, paint: Callable[[str, str], str]) -> str:
    """`paint` colours a text for a severity."""
    lines = []
    for found in report.shown:
        place, message = (_CONTROL.sub(" ", text) for text in (f"{found.file}:{found.line}", found.message))
        label = _CONTROL.sub(" ", f"{found.severity} [{found.rule}]")
        lines.append(f"{place}: {paint(label, found.severity)} {message}")
        lines += [_CONTROL.sub(" ", f"    {step.file}:{step.line}: {step.text}") for step in found.chain]
    if not rule_count and not report.unchecked:
        return "\n".join([*lines, "There are no rules. `synapses rules suggest` proposes some from the code."])
    severities = Counter(found.severity for found in (*report.violations, *report.notices))
    outcome = ", ".join(counted(severities[name], name) for name in _SARIF_LEVELS if severities[name])
    aside = [(len(report.baselined), "in the baseline"), (len(report.suppressed), "suppressed")]
    aside.append((len(report.unchecked), "not checked"))
    asides = ", ".join(f"{count:,} {what}" for count, what in aside if count)
    nothing = "incomplete" if report.unchecked else "no violations"
    summary = f"Checked {counted(rule_count, 'rule')} on {counted(file_count, 'file')}: {outcome or nothing}"
    return "\n".join([*lines, *[""] * bool(lines), f"{summary} ({asides})." if asides else f"{summary}."])


def check_json(found: Sequence[Violation]) -> str:
    rows = [
        {"rule": v.rule, "severity": v.severity, "file": v.file, "line": v.line, "message": v.message}
        | ({"chain": [{"file": s.file, "line": s.line, "text": s.text} for s in v.chain]} if v.chain else {})
        for v in found
    ]
    return "[\n" + ",\n".join(json.dumps(row, ensure_ascii=False) for row in rows) + "\n]" if rows else "[]"


def check_sarif(
    found: Sequence[Violation], rules: Sequence[Rule], root: Path, text_at: Callable[[str, int], str]
) -> str:
    """`text_at` gives a line of a file, or nothing: SARIF counts columns in UTF-16."""
    from urllib.parse import quote

    # Code scanning takes every path to start at the top of the repository.
    top = repository_top(root) or root
    subfolder = "".join(f"{part}/" for part in root.relative_to(top).parts)

    def location(site: Violation | Step) -> dict[str, object]:
        region = {"startLine": site.line}
        if line := text_at(site.file, site.line).encode():
            for key, end in (("startColumn", site.column), ("endColumn", site.column + site.length)):
                region[key] = len(line[:end].decode(errors="ignore").encode("utf-16-le")) // 2 + 1
        artifact = {"uri": quote(subfolder + site.file), "uriBaseId": "SRCROOT"}
        return {"physicalLocation": {"artifactLocation": artifact, "region": region}}

    def message(text: str) -> dict[str, str]:
        # Square brackets would make a link.
        return {"text": re.sub(r"[\[\]]", r"\\\g<0>", text)}

    described = {
        rule.id: {
            "id": rule.id,
            "shortDescription": message(rule.description or f"Architecture rule: {rule.kind.replace('_', ' ')}"),
            "defaultConfiguration": {"level": _SARIF_LEVELS[rule.severity]},
        }
        for rule in rules
    }
    results, repeats = [], Counter[object]()
    for violation in found:
        described.setdefault(violation.rule, {"id": violation.rule})
        identity = violation.identity if violation.subject else (*violation.identity, violation.message)
        repeats[identity] += 1
        fingerprint = blake2b(repr((identity, repeats[identity])).encode(), digest_size=12).hexdigest()
        # GitHub reads only this one, and tells alerts apart by it across the projects of a repository.
        for_github = blake2b(f"{subfolder}{fingerprint}".encode(errors="replace"), digest_size=8).hexdigest()
        steps = [{"location": location(step) | {"message": message(step.text)}} for step in violation.chain]
        results.append(
            {
                "ruleId": violation.rule,
                "level": _SARIF_LEVELS[violation.severity],
                "message": message(violation.message),
                "locations": [location(violation)],
                "partialFingerprints": {"primaryLocationLineHash": f"{for_github}:1", "synapses/v1": fingerprint},
            }
            | ({"codeFlows": [{"threadFlows": [{"locations": steps}]}]} if steps else {})
        )
    run = {
        "tool": {"driver": {"name": "Synapses", "version": __version__, "rules": list(described.values())}},
        "originalUriBaseIds": {"SRCROOT": {"uri": f"{top.as_uri().rstrip('/')}/"}},
        "columnKind": "utf16CodeUnits",
        "results": results,
    }
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    return json.dumps(log, indent=1, ensure_ascii=False)
