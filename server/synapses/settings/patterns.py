"""What a file pattern in the settings may look like."""

import re
from typing import Annotated

from synapses.schema.declarations import Invalid

MAX_PATTERN_LENGTH = 500
# Matching backtracks, so its time grows with the power of this number.
MAX_WILDCARDS = 6


def check_wildcards(pattern: str) -> str:
    if not pattern.strip("!/ "):
        raise Invalid("The pattern is empty.")
    if len(pattern) > MAX_PATTERN_LENGTH or len(re.findall(r"\*+", pattern)) > MAX_WILDCARDS:
        raise Invalid(f"A pattern may have {MAX_PATTERN_LENGTH} characters and {MAX_WILDCARDS} wildcards.")
    return pattern


def _check_file_pattern(pattern: str) -> str:
    pattern = check_wildcards(re.sub(r"^(!?)\./", r"\1/", pattern.strip()))
    if re.search(r"\\(?![\[\]?#! ])", pattern):
        raise Invalid("Separate folders with /, on Windows too.")
    if ".." in pattern.lstrip("!").split("/") or re.match(r"!?(~/|\w+:/)", pattern):
        raise Invalid("A pattern is relative to the project's root, and cannot lead outside it.")
    if "[" in pattern:
        from pathspec import GitIgnoreSpec

        try:
            GitIgnoreSpec.from_lines([pattern])
        except (ValueError, re.error) as error:
            raise Invalid(f"This is not a gitignore pattern: {error}.") from error
    return pattern


def check_not_empty(value: object) -> object:
    if value == ():
        raise Invalid("The list is empty.")
    return value


def as_tuple(value: str | tuple[str, ...] | None) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else value or ()


Pattern = Annotated[str, _check_file_pattern]
Patterns = Annotated[Pattern | tuple[Pattern, ...], check_not_empty]
NamePattern = Annotated[str, check_wildcards]
NamePatterns = Annotated[NamePattern | tuple[NamePattern, ...], check_not_empty]
