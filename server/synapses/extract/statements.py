"""Finds the lines of a statement by its text. Only an import is followed over several lines."""

import re

STRING = re.compile(r"""("(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'|`[^`]*+`)""")
_IMPORT = re.compile(r"\s*+(?:(?:import|from|(?:pub\S*\s+)?use)\b|export\s+(?:type\s+)?\{|(?:const|let|var)\s+\{)")
_ENTRY_OF_A_BLOCK = re.compile(r'\s*(?:[\w.]+\s+)?"[^"]+"\s*(?://|$)')
_ANY_IMPORT = re.compile(rf"{_IMPORT.pattern}|\s*+(?:using\s|#\s*include\b|export\s+\*)")
_REQUIRE = re.compile(r"""\brequire\w*[ (]+["']""")
_LONGEST_IMPORT_LINES = 500


def starts_import(line: str) -> bool:
    """Whether it may. Only a parser can be sure."""
    return bool(_ANY_IMPORT.match(line) or ("require" in line and _REQUIRE.search(line)))


def statement_from(lines: list[str], line: int) -> range:
    """The numbers of that line and of those that go on with it."""
    last, depth, is_import = line, 0, _IMPORT.match(lines[line - 1])
    for last in range(line, min(len(lines), line + _LONGEST_IMPORT_LINES) + 1):
        code = re.split(r"#|//", STRING.sub("", lines[last - 1]))[0]
        depth += sum(map(code.count, "({")) - sum(map(code.count, ")}"))
        if not lines[last - 1].endswith("\\") and (depth <= 0 or not is_import):
            break
    return range(line, last + 1)


def statement_around(lines: list[str], line: int) -> range:
    """In a block that imports one quoted module on each line, each line is a statement."""
    if not _ENTRY_OF_A_BLOCK.match(lines[line - 1]):
        earlier = range(line, max(0, line - _LONGEST_IMPORT_LINES), -1)
        start = next((number for number in earlier if _IMPORT.match(lines[number - 1])), None)
        if start and line in (statement := statement_from(lines, start)):
            return statement
    while line > 1 and lines[line - 2].endswith("\\"):
        line -= 1
    return statement_from(lines, line)
