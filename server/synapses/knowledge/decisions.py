"""Decision records as Markdown files, which people can commit, review and edit, and which can be read back."""

import json
import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import apsw

from synapses.knowledge import records
from synapses.knowledge.store import records as stored
from synapses.knowledge.store.database import KnowledgeDatabase
from synapses.knowledge.store.model import Record, Sighting
from synapses.model.text import decode

_FRONT_MATTER = re.compile(r"---\n(.*?)\n---\n", re.DOTALL)
_HEADING = re.compile(r"\s*#(?: (.*))?$", re.MULTILINE)


def write_decisions(database: KnowledgeDatabase, folder: Path) -> tuple[list[Path], list[Path]]:
    """Returns the files written, and those left alone because they hold edits that have not been imported."""
    with database.reading() as connection:
        decisions = {record: stored.versions(connection, record) for record in stored.newest(connection, ("decision",))}
    folder.mkdir(parents=True, exist_ok=True)
    present = {}
    for path in folder.glob("*.md"):
        with suppress(UnicodeError):
            found = parse(text := decode(path.read_bytes()))
            present[found.uid] = path, found, text
    written, kept = [], []
    for record, versions in sorted(decisions.items()):
        slug = "-".join(re.findall(r"[^\W_]+", record.headline.lower()))[:60]
        path, on_disk, text = present.get(record.uid, (folder / f"{record.id:04}-{slug}.md", None, ""))
        if path.is_symlink() or (path.exists() and not (on_disk and _is_among(on_disk, versions))):
            kept.append(path)
        else:
            path.write_text(_markdown(record, text), encoding="utf-8", newline="\n")
            written.append(path)
    return written, kept


def import_decision(
    connection: apsw.Connection, found: Record, editor: str, anchors: Callable[[Sequence[str]], list[Sighting]]
) -> tuple[int, int]:
    """Returns whether it was added, and whether it was updated. A file with no uid is known by its title."""
    own = stored.with_uids(connection, [found.uid]).get(found.uid)
    if not found.uid and found.title:
        own = next((each for each in stored.newest(connection, ("decision",)) if each.title == found.title), None)
    if own is None:
        records.create(connection, found._replace(author=found.author or editor), anchors(found.targets))
        return 1, 0
    if _is_among(found, stored.versions(connection, own)):
        return 0, 0
    new_anchors = anchors(found.targets) if found.targets and found.targets != own.targets else None
    changes = {"title": found.title, "content": found.content, "status": found.status, "tags": found.tags}
    records.revise(connection, own, editor, new_anchors, **changes)
    return 0, 1


def parse(text: str) -> Record:
    """Front matter and a heading are both optional."""
    fields = {}
    if front := _FRONT_MATTER.match(text):
        fields = {name: value.strip() for name, _, value in (line.partition(":") for line in front[1].split("\n"))}
        text = text[front.end() :]
    heading = _HEADING.match(text)
    return Record(
        uid="".join(_values(fields.get("uid", ""))),
        kind="decision",
        title=(heading[1] or "").strip() if heading else "",
        content=text[heading.end() if heading else 0 :].strip(),
        status="".join(_values(fields.get("status", ""))).lower() or "accepted",
        author="".join(_values(fields.get("author", ""))),
        tags=_values(fields.get("tags", "")),
        targets=_values(fields.get("anchors", "")),
    )


def _markdown(record: Record, replaced: str) -> str:
    """Keeps the front matter that people added to the text that it replaces."""
    fields = {
        "status": record.status,
        "date": time.strftime("%Y-%m-%d", time.gmtime(record.created)),
        "author": record.author,
        "tags": record.tags,
        "anchors": record.targets,
        "uid": record.uid,
    }
    # JSON is also YAML, and needs no thought about which characters to quote.
    front = "".join(f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in fields.items() if value)
    if earlier := _FRONT_MATTER.match(replaced):
        entries = re.split(r"\n(?![\s-])", earlier[1])
        front += "".join(f"{entry}\n" for entry in entries if entry.partition(":")[0] not in fields)
    return f"---\n{front}---\n\n# {record.title}\n\n{record.content}\n"


def _values(text: str) -> tuple[str, ...]:
    with suppress(ValueError, RecursionError):
        value = json.loads(text)
        return tuple(map(str, value)) if isinstance(value, list) else (str(value),)
    return tuple(filter(None, (item.strip(" '\"") for item in text.strip("[]").split(","))))


def _is_among(found: Record, versions: Sequence[Record]) -> bool:
    def visible(record: Record) -> tuple[object, ...]:
        return record.title, record.content, record.status, record.tags, record.targets

    return visible(found) in map(visible, versions)
