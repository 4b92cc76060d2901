"""Places for what an action finds in a file's text, and not in its tree."""

import re

from synapses.model.graph import pack_place


def line_and_place_of(match: re.Match[bytes], group: int | str) -> tuple[int, int]:
    text, start = match.string, match.start(group)
    line = text.count(b"\n", 0, start) + 1
    return line, pack_place(line, start - text.rfind(b"\n", 0, start) - 1, len(match[group]))
