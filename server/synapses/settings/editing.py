"""Changes one value in a person's JSON file, and leaves the rest as they wrote it, comments included."""

import codecs
import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from synapses.model.errors import UserError
from synapses.model.files import write_atomically
from synapses.model.text import decode_with_encoding
from synapses.settings.document import Document

_BETWEEN_MEMBERS = re.compile(r"[\s,:]*")
_UP_TO_A_COMMA = re.compile(r"(?:\s|//[^\n]*|/\*.*?\*/)*+,", re.DOTALL)


def edit_json_file(file: Path, change: Callable[[str], str]) -> bool:
    """Says whether the file changed. A missing one counts as empty; a broken one is refused, and left alone."""

    def checked_change(text: str) -> str:
        try:
            if not isinstance(Document(text).parse(), dict):
                raise ValueError("it does not hold a JSON object")
            return change(text)
        except (ValueError, RecursionError) as error:
            raise UserError(f"{file} was left as it is, because it cannot be read: {error}.") from error

    return edit_text_file(file, checked_change)


def edit_text_file(file: Path, change: Callable[[str], str]) -> bool:
    """Keeps its line endings and its encoding, but UTF-16 becomes UTF-8. A file left empty is removed."""
    try:
        data = file.read_bytes() if file.exists() else b""
        before, encoding = decode_with_encoding(data) if data.removeprefix(codecs.BOM_UTF8) else ("", "utf_8")
        encoding = "utf_8_sig" if data.startswith(codecs.BOM_UTF8) else encoding.replace("utf_16", "utf_8")
        if (after := change(before)) == before:
            return False
        if not after:
            file.unlink()
            return True
        after = after.replace("\n", "\r\n") if b"\r" in data else after
        file.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(file.resolve(), after.encode(encoding))
    except (OSError, UnicodeError) as error:
        raise UserError(f"Cannot change {file}: {error}") from error
    return True


def with_value(text: str, keys: Sequence[str], value: object) -> str:
    """Objects that are missing on the way to the value are made."""
    if "{" not in Document(text).plain:
        text = f"{text.rstrip()}\n{{}}\n".lstrip()
    plain = Document(text).plain
    first_key = re.search(r'^([ \t]+)"', plain, re.MULTILINE)
    step = first_key[1] if first_key else "  "
    start = plain.index("{")
    for depth, key in enumerate(keys, 1):
        members, closing = _members(plain, start)
        member = members.get(key)
        if member and depth < len(keys) and plain[member.value_start] == "{":
            start = member.value_start
            continue
        if member and depth < len(keys) and not plain.startswith("null", member.value_start):
            raise ValueError(f'its "{key}" is not an object')
        for inner_key in reversed(keys[depth:]):
            value = {inner_key: value}
        written = json.dumps(value, indent=step, ensure_ascii=False).replace("\n", "\n" + step * depth)
        if member:
            return text[: member.value_start] + written + text[member.end :]
        added = f"\n{step * depth}{json.dumps(key)}: {written}"
        if members:
            # Going first, it needs no comma after another's value, where a comment may be in the way.
            return f"{text[: start + 1]}{added},{text[start + 1 :]}"
        return f"{text[:closing].rstrip()}{added}\n{step * (depth - 1)}{text[closing:]}"
    raise ValueError("no keys were given")


def without_value(text: str, keys: Sequence[str]) -> str:
    plain = Document(text).plain
    start = plain.find("{")
    for key in keys:
        members = _members(plain, start)[0] if start >= 0 and plain[start] == "{" else {}
        if key not in members:
            return text
        member, start = members[key], members[key].value_start
    before, after = text[: member.start], text[member.end :]
    previous = len(plain[: member.start].rstrip()) - 1
    if comma := _UP_TO_A_COMMA.match(after):
        after = after[: comma.end() - 1] + after[comma.end() :]
    elif text[previous] == ",":
        before = before[:previous] + before[previous + 1 :]
    if len(before.rstrip()) == previous + 1 and text[previous] == "{" and after.lstrip().startswith("}"):
        return before.rstrip() + after.lstrip()
    return (re.sub(r"\n?[ \t]*\Z", "", before, count=1) if after.startswith("\n") else before) + after


class _Member(NamedTuple):
    start: int
    value_start: int
    end: int


def _members(plain: str, opening: int) -> tuple[dict[str, _Member], int]:
    """The members of the object that opens there, and where it closes."""

    def skip(position: int) -> int:
        between = _BETWEEN_MEMBERS.match(plain, position)
        return between.end() if between else position

    members, decoder, at = {}, json.JSONDecoder(), skip(opening + 1)
    while plain[at] != "}":
        key, key_end = decoder.raw_decode(plain, at)
        _, end = decoder.raw_decode(plain, skip(key_end))
        members[key] = _Member(at, skip(key_end), end)
        at = skip(end)
    return members, at
