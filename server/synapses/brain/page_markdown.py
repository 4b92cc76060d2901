"""A fetched page, in parts that fit an answer. It is fenced, because its text is a stranger's."""

import re
from collections.abc import Sequence

from synapses.render.text import fence

PART_CHARACTERS = 6_500


def parts_of(blocks: Sequence[str]) -> list[str]:
    """Fenced parts, which break between paragraphs where they can."""
    parts = [""]
    for block in blocks:
        # A fence is longer than any run of backticks inside it.
        block = re.sub(r"`{20,}", "`" * 20, block)
        for start in range(0, len(block), PART_CHARACTERS):
            piece = block[start : start + PART_CHARACTERS]
            if parts[-1] and len(parts[-1]) + len(piece) > PART_CHARACTERS:
                parts.append("")
            parts[-1] += f"{piece}\n\n"
    return [fence(part.rstrip(), "markdown") for part in parts]


def sections_about(blocks: Sequence[str], query: str) -> list[str]:
    """The blocks of the sections that hold most of the query's words, best section first."""
    words = set(re.findall(r"\w+", query.lower()))
    sections: list[list[str]] = []
    for block in blocks:
        # Reference pages have long runs of entries with no heading between them.
        if not sections or block.startswith("#") or sum(map(len, sections[-1])) > PART_CHARACTERS // 4:
            sections.append([])
        sections[-1].append(block)

    def score(section: list[str]) -> tuple[int, int, int]:
        head, text = section[0].lower(), "\n".join(section).lower()
        return sum(word in text for word in words), sum(word in head for word in words), sum(map(text.count, words))

    scored = sorted(((score(section), section) for section in sections), key=lambda pair: pair[0], reverse=True)
    return [block for (found, _, _), section in scored if found and 2 * found >= scored[0][0][0] for block in section]
