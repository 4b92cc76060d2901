"""Comments that let one import or call break a rule: `# synapses: ignore[rule-id] the reason`."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from synapses.extract.statements import STRING, statement_around, statement_from
from synapses.graph.graph import Graph
from synapses.languages.catalog import language_named

_LEADER = r"(?:#|//|--|/\*|;|%|\(\*|<!--)"
_COMMENT = re.compile(rf"{_LEADER}+\s*(synapses:\s*ignore(-file)?\s*\[([^\]\n]*)\])")
_CLOSING = re.compile(r"\*/|\*\)|-->")
_COMMENT_LINE = re.compile(rf"\s*(?:{_LEADER}(?!\s*(?:include|import)\b)|$)")


class Suppression(NamedTuple):
    """One rule of one comment."""

    rule: str
    file: str
    line: int
    column: int
    length: int
    covers: range


def suppressions_in(graph: Graph, root: Path, path: str) -> list[Suppression]:
    file = graph.files[path]
    language = language_named(file.language)
    if not language.comment or language.holds_secrets:
        return []
    overlaid = graph.overlay.files.get(file.id)
    if not ("synapses:" in overlaid.text if overlaid else _may_hold_one(os.path.join(root, path))):
        return []
    lines, found = graph.lines(path), []
    for index, line in enumerate(lines):
        if "synapses:" in line and (match := _comment_in(line)):
            covers = range(1, len(lines) + 1) if match[2] else _statement_for(lines, index)
            place = index + 1, len(line[: match.start(1)].encode()), len(match[1].encode())
            found += [Suppression(rule.strip(), path, *place, covers) for rule in match[3].split(",")]
    if found:
        from synapses.extract.extractor import quoted_places

        quoted = quoted_places(path, language, "\n".join(lines), [(each.line, each.column) for each in found])
        found = [each for each in found if (each.line, each.column) not in quoted]
    return found


def suppression_edit(graph: Graph, path: str, line: int, rule: str, reason: str) -> tuple[int, str]:
    """The line before which to insert, and the text."""
    lines, language = graph.lines(path), graph.files[path].language
    line = statement_around(lines, min(line, len(lines))).start
    indent = lines[line - 1][: len(lines[line - 1]) - len(lines[line - 1].lstrip())]
    form = language_named(language).comment or "{}"
    # Nothing in the reason may end the comment, or carry it on to the next line.
    reason = " ".join(re.sub(r"\*/|\*\)|-->|\?>|\\", " ", reason).split())
    return line, indent + form.format(f"synapses: ignore[{rule}] {reason}".rstrip()) + "\n"


def removal_of(graph: Graph, path: str, line: int, rule: str) -> str | None:
    """The line without its suppression of that rule; None if nothing would be left of it."""
    text = graph.lines(path)[line - 1]
    match = _comment_in(text)
    if not match:
        return text
    if others := [name.strip() for name in match[3].split(",") if name.strip() != rule]:
        return text[: match.start(3)] + ", ".join(others) + text[match.end(3) :]
    closing = _CLOSING.search(text, match.end()) if match[0].startswith(("/*", "(*", "<!--")) else None
    return (text[: match.start()] + (text[closing.end() :] if closing else "")).rstrip() or None


def _may_hold_one(location: str) -> bool:
    """Nearly no file has such a comment, and looking at bytes is many times faster than decoding them."""
    try:
        with open(location, "rb", buffering=0) as file:
            data = file.read()
    except OSError:
        return False
    return b"synapses:" in data or b"\0" in data[:100]


def _comment_in(line: str) -> re.Match[str] | None:
    match = _COMMENT.search(line)
    quoted = match and any(text.start() < match.start() < text.end() for text in STRING.finditer(line))
    return None if quoted and not _COMMENT_LINE.match(line) else match


def _statement_for(lines: list[str], index: int) -> range:
    """The comment's own line if it has code, else the next that does; and an import that starts or ends there."""
    while index + 1 < len(lines) and _COMMENT_LINE.match(lines[index]):
        index += 1
    around = statement_around(lines, index + 1)
    return around if lines[index].lstrip().startswith((")", "}")) else statement_from(lines, index + 1)
