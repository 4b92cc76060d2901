"""Random edits to a project, after which its graph must equal a fresh one."""

import re

from tree_sitter_language_pack import get_parser

from support.project import Project
from support.snapshot import snapshot
from synapses.languages.catalog import language_for_name, languages

STEPS = 14


def mutate(files, chance):
    """The changes that one random edit, rename, move or deletion makes."""
    path = chance.choice(sorted(files))
    text, lines = files[path], files[path].split("\n")
    words = re.findall(r"\b[A-Za-z]\w{2,}\b", re.sub(r"(#|//) .*", "", text)) or ["word"]
    name = path.rpartition("/")[2]
    line = chance.randrange(len(lines))
    match chance.choice(["drop line", "copy line", "swap word", "swap word", "rename", "rename", "move", "delete"]):
        case "drop line":
            return {path: "\n".join(lines[:line] + lines[line + 1 :])}
        case "copy line":
            return {path: "\n".join([*lines[:line], chance.choice(lines), *lines[line:]])}
        case "swap word":
            return {path: re.sub(rf"\b{chance.choice(words)}\b", chance.choice(words), text, count=1)}
        case "rename":
            word = chance.choice(words)
            return {path: re.sub(rf"\b{word}\b", f"{word}2", text)}
        case "move":
            return {path: None, f"{chance.choice(sorted(files)).rpartition('/')[0] or 'moved'}/x{name}": text}
    return {path: None} if len(files) > 1 else {}


def parses(path, text):
    language = languages().get(language_for_name(path))
    return bool(language) and not get_parser(language.grammar).parse(text.encode()).root_node.has_error


def fresh_snapshot(files, root):
    fresh = Project(root, git=False).write({path: text.encode() for path, text in files.items()})
    try:
        with fresh.workspace.reading() as graph:
            return snapshot(graph)
    finally:
        fresh.close()


def check_random_edits(project, tmp_path, original, chance):
    files, index = dict(original), project.workspace.index
    project.write({path: text.encode() for path, text in files.items()})
    for step in range(STEPS):
        restored = chance.choice(sorted(original))
        changes = mutate(files, chance) if step % 4 != 3 else {restored: original[restored]}
        for path, text in changes.items():
            # A buffer with syntax errors may be mended from the saved text, which a fresh graph does not have.
            if text is not None and path in files and chance.random() < 0.5 and parses(path, text):
                index.set_buffer(path, text)
            else:
                index.drop_buffer(path)
                project.write({path: text if text is None else text.encode()})
        files = {path: text for path, text in (files | changes).items() if text is not None}
        with project.workspace.reading() as graph:
            live = snapshot(graph)
        if step % 2:
            assert live == fresh_snapshot(files, tmp_path / f"fresh{step}"), f"step {step}: {changes}"
