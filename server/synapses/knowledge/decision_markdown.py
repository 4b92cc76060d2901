"""A decision as Markdown: the form that is exported, and those in which people write decision records."""

import json
import re
import time
from contextlib import suppress

from synapses.knowledge.store.model import Record

_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?)\n---[ \t]*(?:\n|\Z)", re.DOTALL)
_HEADING = re.compile(r"\s*(?:#(?:[^\S\n](?P<marked>.*))?|(?P<underlined>\S.*)\n=+[ \t]*)$", re.MULTILINE)
_STATUS_IN_TEXT = re.compile(
    r"^[-*#|_ \t\xa0]*status[*_ \t\xa0]*(?:[:|]|\n[-=]*)[\W_]*(?P<word>[^\W_]+)", re.IGNORECASE | re.MULTILINE
)
_STATUS_WORDS = {
    "accepted": ("accepted", "approved", "adopted", "decided", "implemented", "active"),
    "proposed": ("proposed", "draft", "pending", "open"),
    "superseded": ("superseded", "superceded", "deprecated", "obsolete", "replaced"),
    "rejected": ("rejected", "declined", "withdrawn", "abandoned"),
}


def parse_decision(text: str) -> Record:
    """Front matter and a heading are both optional. The status is empty if none is given."""
    entries = _entries(text)
    text = text[front.end() :] if (front := _FRONT_MATTER.match(text)) else text
    heading = _HEADING.match(text)
    title = (heading["marked"] or heading["underlined"] or "") if heading else _value(entries, "title")
    content = text[heading.end() if heading else 0 :].strip()
    return Record(
        uid=_value(entries, "uid"),
        kind="decision",
        title=" ".join(title.split()),
        content=content,
        status=_status_named(given) if (given := _value(entries, "status")) else _status_in(content),
        author=_value(entries, "author"),
        tags=_values(entries, "tags"),
        targets=_values(entries, "anchors"),
    )


def decision_markdown(record: Record, replaced: str) -> str:
    """Keeps the front matter that people added to the text that it replaces, and their date and author."""
    fields = {
        # Said twice, an edit of the one in the text would go unnoticed.
        "status": "" if _status_in(record.content) == record.status else record.status,
        "date": time.strftime("%Y-%m-%d", time.gmtime(record.created)),
        "author": record.author,
        "tags": record.tags,
        "anchors": record.targets,
        "uid": record.uid,
    }
    # JSON is also YAML, and needs no thought about which characters to quote.
    entries = {name: f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in fields.items() if value}
    entries |= {
        name: entry for name, entry in _entries(replaced).items() if name in ("date", "author") or name not in fields
    }
    front = "\n".join(entries.values())
    return f"---\n{front}\n---\n\n# {record.title}\n\n{record.content}\n"


def _status_in(content: str) -> str:
    found = _STATUS_IN_TEXT.search(content)
    return _status_named(found["word"]) if found else ""


def _status_named(text: str) -> str:
    """A word that is not known must not read as approval."""
    word = re.sub(r"^\W+|\W.*", "", text.lower())
    return next((status for status, words in _STATUS_WORDS.items() if word in words), "proposed")


def _entries(text: str) -> dict[str, str]:
    """The lines of each key of the front matter."""
    front = _FRONT_MATTER.match(text)
    return {entry.partition(":")[0]: entry for entry in re.split(r"\n(?![\s-])", front[1])} if front else {}


def _value(entries: dict[str, str], name: str) -> str:
    return ", ".join(_values(entries, name))


def _values(entries: dict[str, str], name: str) -> tuple[str, ...]:
    text = entries.get(name, "").partition(":")[2].strip()
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(text), list | str):
            return tuple(map(str, value)) if isinstance(value, list) else (value,)
    items = re.split(r"(?:^|\n)\s*- ", text) if text.startswith("- ") else text.strip("[]").split(",")
    return tuple(filter(None, (item.strip(" \n'\"") for item in items)))
