"""Lowers a component's scripts where they stand, by blanking the markup around them."""

import re

from synapses.languages.typescript import lowering
from synapses.languages.typescript.grammar_gaps import parsable

_SCRIPT = re.compile(
    rb"""<!--.*?-->|<script(?![^>]*type=["'][\w/+]*json)(?:\s(?:[^>"']|"[^"]*"|'[^']*')*)?(?<!/)>(?P<script>.*?)</script\s*>"""
    rb"|\A\s*---\n(?P<front>.*?)\n---",
    re.DOTALL,
)
_BLANK = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


class Lowering(lowering.Lowering):
    def text_to_parse(self) -> bytes:
        text = bytearray(self.source.translate(_BLANK))
        for match in _SCRIPT.finditer(self.source):
            if match.lastgroup:
                start, end = match.span(match.lastgroup)
                text[start:end] = parsable(match[match.lastgroup])
        return bytes(text)
