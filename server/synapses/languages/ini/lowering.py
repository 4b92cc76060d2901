"""Shows the grammar only sections and keys. It would take part of a continued value, or of `key: a=b`, for a key."""

import re

from synapses.extract.query_lowering import QueryLowering

_SECTION = re.compile(rb"\s*\[[^\]]*\]")
_KEY = re.compile(rb"\s*[^\s#;=:][^=:]*(?=[=:])")


class Lowering(QueryLowering):
    def text_to_parse(self) -> bytes:
        kept = []
        key_indent: int | None = None
        is_continued = is_quoted = False
        for line in super().text_to_parse().split(b"\n"):
            indent, shown = len(line) - len(line.lstrip()), b""
            if is_quoted:
                is_quoted = b'"' not in line
            elif is_continued or (key_indent is not None and indent > key_indent):
                pass
            elif section := _SECTION.match(line):
                shown, key_indent = section[0], None
            elif key := _KEY.match(line):
                value = line[key.end() + 1 :].strip()
                shown, key_indent = key[0] + b"=", indent
                is_quoted = value.startswith(b'"') and value.count(b'"') == 1
            is_continued = line.rstrip().endswith(b"\\")
            kept.append(shown.ljust(len(line)))
        return b"\n".join(kept)
