"""Comments that excuse an import or a call from a rule: `# synapses: ignore[rule-id] the reason`."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.languages.catalog import language_named

_LEADER = r"(?:#|//|--|/\*|;|%|\(\*|<!--)"
_COMMENT = re.compile(rf"{_LEADER}+\s*(synapses:\s*ignore(-file)?\s*\[([^\]\n]*)\])")
_COMMENT_LINE = re.compile(rf"\s*(?:{_LEADER}(?!\s*(?:include|import)\b)|$)")
_STRING = re.compile(r"""("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`)""")
_IMPORT = re.compile(r"\s*(?:(?:import|from|(?:pub\S*\s+)?use)\b|export\s+(?:type\s+)?\{)")
_LONGEST_IMPORT_LINES = 500
_PROSE = frozenset({"markdown", "rst", "latex", "org"})
_COMMENT_FORMS = {
    "# {}": "python ruby bash fish perl r julia elixir powershell nim hcl terraform starlark cmake make nix gdscript",
    "-- {}": "lua haskell sql elm ada purescript",
    "; {}": "clojure commonlisp scheme racket elisp",
    "% {}": "erlang matlab",
    "(* {} *)": "ocaml",
    "/* {} */": "css",
    "<!-- {} -->": "html xml",
}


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
    if file.language in _PROSE or language_named(file.language).holds_secrets:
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
    return found


def suppression_edit(graph: Graph, path: str, line: int, rule: str, reason: str) -> tuple[int, str]:
    """The line before which to insert, and the text."""
    lines, language = graph.lines(path), graph.files[path].language
    line = min(line, len(lines))
    while line > 1 and lines[line - 2].endswith("\\"):
        line -= 1
    indent = lines[line - 1][: len(lines[line - 1]) - len(lines[line - 1].lstrip())]
    form = next((form for form, names in _COMMENT_FORMS.items() if language in names.split()), "// {}")
    # Nothing in the reason may end the comment, or carry it on to the next line.
    reason = " ".join(re.sub(r"\*/|\*\)|-->|\?>|\\", " ", reason).split())
    return line, indent + form.format(f"synapses: ignore[{rule}] {reason}".rstrip()) + "\n"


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
    quoted = match and any(text.start() < match.start() < text.end() for text in _STRING.finditer(line))
    return None if quoted and not _COMMENT_LINE.match(line) else match


def _statement_for(lines: list[str], index: int) -> range:
    """The comment's own line if it has code, else the next that does; and the rest of an import that starts there."""
    while index + 1 < len(lines) and _COMMENT_LINE.match(lines[index]):
        index += 1
    last, depth, is_import = index, 0, _IMPORT.match(lines[index])
    for last in range(index, min(len(lines), index + _LONGEST_IMPORT_LINES)):
        code = re.split(r"#|//", _STRING.sub("", lines[last]))[0]
        depth += sum(map(code.count, "({")) - sum(map(code.count, ")}"))
        if not lines[last].endswith("\\") and (depth <= 0 or not is_import):
            break
    return range(index + 1, last + 2)
