"""Puts text that came from users or their code into Markdown, where it must stay text, and keeps to a budget."""

import re
from collections.abc import Sequence

from synapses.model.errors import UserError

CHARACTERS_PER_TOKEN = 4
MAX_TOKEN_BUDGET = 1_000_000
# Some clients cut an answer at 8,000, and an adapter adds a line that names the project.
DEFAULT_CHARACTERS = 7900

# An underscore between two letters or digits is never emphasis, and identifiers are full of them.
_MARKUP = re.compile(r"[\\`*\[\]<>|~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|^[#+=-]|(?<=^\d)[.)]|(?<=^\d\d)[.)]")
# A terminal would obey these.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_BACKTICKS = re.compile(r"`+")


class Page:
    """Lines of Markdown that never outgrow a number of characters."""

    def __init__(self, characters: int) -> None:
        self.room = characters
        self.lines: list[str] = []

    def add(self, *lines: str, keep: int = 0) -> bool:
        """Adds all of the lines or none, leaving `keep` characters free. Says whether they fitted."""
        size = size_of(lines)
        if size > self.room - keep:
            return False
        self.lines += lines
        self.room -= size
        return True

    def add_section(self, title: str, lines: Sequence[str], *, keep: int = 0) -> int:
        """Adds a heading and as many lines as fit, then a count of the rest. Returns how many were left out."""
        if not lines or self.add(f"## {title}", *lines, keep=keep):
            return 0
        note = len(f"… and {len(lines)} more\n")
        if not self.add(f"## {title}", keep=keep + note):
            return len(lines)
        shown = next(count for count, line in enumerate(lines) if not self.add(line, keep=keep + note))
        self.add(f"… and {len(lines) - shown} more")
        return len(lines) - shown

    def add_shortened(self, line: str) -> None:
        """For a line of which a part is better than nothing."""
        if self.room > 1:
            self.add(shorten(line, self.room - 1))

    def text(self) -> str:
        return "\n".join(self.lines)


def characters_for(token_budget: int) -> int:
    """How long an answer may be."""
    if not 1 <= token_budget <= MAX_TOKEN_BUDGET:
        raise UserError(f"token_budget must be between 1 and {MAX_TOKEN_BUDGET:,}, not {token_budget}.")
    return token_budget * CHARACTERS_PER_TOKEN


def size_of(lines: Sequence[str]) -> int:
    return sum(map(len, lines)) + len(lines)


def escape(text: str) -> str:
    """Prose, on one line, with nothing in it that Markdown or HTML would act on."""
    return _MARKUP.sub(r"\\\g<0>", one_line(text))


def code(text: str) -> str:
    """An inline code span, on one line."""
    text = one_line(text)
    if "`" not in text:
        return f"`{text}`" if text else ""
    ticks = "`" * (_longest_run(text) + 1)
    return f"{ticks} {text} {ticks}"


def fence(text: str, language: str = "") -> str:
    """A code block that nothing in the text can close."""
    ticks = "`" * max(3, _longest_run(text) + 1)
    return f"{ticks}{language}\n{text}\n{ticks}"


def one_line(text: str) -> str:
    return _CONTROL.sub("\ufffd", " ".join(text.split()))


def shorten(text: str, length: int) -> str:
    """Shorten before escaping, so that no escape is cut in two."""
    return text if len(text) <= length else text[: max(length - 1, 0)].rstrip() + "…"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Sequence[str], limit: int) -> str:
    return ", ".join(items[:limit]) + (f" and {len(items) - limit} more" if len(items) > limit else "")


def _longest_run(text: str) -> int:
    return max(map(len, _BACKTICKS.findall(text)), default=0)
