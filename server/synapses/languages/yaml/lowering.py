"""One syntax error makes the grammar give up all keys that follow, so a damaged file is read by its indentation."""

import re

from synapses.extract.query_lowering import QueryLowering

_PAIR = re.compile(rb"""(?P<key> *(?:"[^"\\]*"|'[^']*'|[\w./$][^\s:#]*) *:)(?: +(?P<value>.*))?""")
_OPENS_A_MAPPING = re.compile(rb"(?:[&!]\S+ *)*(?:#.*)?")
_WHOLE_ON_ITS_LINE = re.compile(rb""""[^"\\]*"|'[^']*'|[\w./$](?:[^:]|:(?=\S))*""")


class Lowering(QueryLowering):
    def text_without_errors(self) -> bytes:
        """Lists and values of several lines are blanked with all that is under them: a secret may look like a key."""
        kept, levels = [], list[int]()
        leaf_indent: int | None = None
        for line in self.source.replace(b"\t", b" ").split(b"\n"):
            indent, shown = len(line) - len(line.lstrip()), b""
            if line.startswith(b"---"):
                shown, levels, leaf_indent = b"---", [], None
            elif leaf_indent is not None and indent > leaf_indent:
                pass
            elif pair := _PAIR.fullmatch(line.rstrip()):
                leaf_indent, value = indent, pair["value"] or b""
                if not levels or indent > levels[-1] or indent in levels:
                    levels = [*(level for level in levels if level < indent), indent]
                    shown = line if _WHOLE_ON_ITS_LINE.fullmatch(value) else pair["key"]
                    leaf_indent = None if _OPENS_A_MAPPING.fullmatch(value) else indent
            elif line.strip() and not line.lstrip().startswith((b"#", b"{{", b"{%")):
                leaf_indent = indent
            kept.append(shown.ljust(len(line)))
        return b"\n".join(kept)
