"""Takes a bug report apart: its title, its prose, its code, its errors and its stack traces. The rest is noise."""

import re
from enum import Enum
from itertools import groupby
from typing import NamedTuple

from synapses.query.stack_traces import Frame, frames_in

# A text of several lines is a report if it has this many words, and a single line if it has twice as many.
_FEWEST_WORDS = 12
_LONGEST_TITLE = 200
_LONGEST_LINE = 2000

_HTML_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
_SENTENCE_END = re.compile(r"(?<=[.?!])\s")
_FENCE = re.compile(r"\s*(?:`{3,}|~{3,})\s*([\w+#-]*)[^`]*$")
_PROMPT = re.compile(r"\s*(?:>>> ?|\.\.\.(?: |$)|In \[\d+\]: ?|\.{3,}: ?|irb\S*[>*] |jshell> )")
_ERROR = re.compile(r"(?:\w(?:Error|Exception|Warning)|\b(?i:error|panic|fatal|warning))(?:\[\w+\])?:\s+(\S.*)")
_NOISE = re.compile(
    r"""(?x)\W{0,8}(?:
      [\w.@/-]+(?:\ [\w.()-]+){0,2}[\s:=|@*`]+[v^~]?\d+\.\d\S*(?:\s+\S+){0,3}\s*$  # a row of a table of versions
    | \d{4}[-/]\d\d[-/]\d\d[T\ ]\d\d:\d\d | \d\d:\d\d:\d\d | (?:DEBUG|INFO|TRACE)\b  # a line of a log
    | (?:platform|plugins:|rootdir:|cachedir:)\ | Traceback\ \( | \[[\ xX]\]\  # a test runner's header, a check list
    )"""
)
# The source that Python and IPython print under a frame.
_UNDER_A_FRAME = re.compile(r"\s*$|\s{2}|-*>? *\d+ ")
_HEADING = re.compile(r"\s*(?:#{1,6} [\w ?/]{0,40}|\*\*[\w ?/]{0,40}:?\*\*):?\s*$")


class Snippet(NamedTuple):
    language: str
    """What its fence says, if anything."""
    code: str


class Report(NamedTuple):
    title: str
    prose: str
    snippets: list[Snippet]
    output: str
    """What the snippets printed, and the source lines of traces."""
    errors: list[str]
    """The messages, without the type of the error."""
    frames: list[Frame]


class _Part(Enum):
    PROSE = "prose"
    CODE = "code"
    PROMPTED = "code after a prompt"
    OUTPUT = "output"
    NOISE = "noise"


class _Line(NamedTuple):
    block: int
    """Odd inside a fence."""
    language: str
    part: _Part
    text: str


def report_in(text: str) -> Report | None:
    """None for a name, a question or the subject of a task."""
    text = text.strip()
    frames = frames_in(text)
    if not frames and len(text.split(maxsplit=2 * _FEWEST_WORDS)) < _FEWEST_WORDS * (1 if "\n" in text else 2):
        return None
    text = _HTML_COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    written = [line.rstrip() for line in text.split("\n")]
    lines = _classified(written, {frame.text_line for frame in frames})
    title = next((line.text for line in lines if line.text.strip()), "")
    if next((line.part for line in lines if line.text.strip()), None) != _Part.PROSE:
        title = ""
    elif len(title) > _LONGEST_TITLE:
        title = _SENTENCE_END.split(title, maxsplit=1)[0][:_LONGEST_TITLE]
    prose, output = (
        "\n".join(line.text for line in lines if line.part == part) for part in (_Part.PROSE, _Part.OUTPUT)
    )
    errors = [error[1] for line in written if (error := _ERROR.search(line[:_LONGEST_LINE]))]
    snippets = [
        Snippet(language, "\n".join(line.text for line in block))
        for (_, language), block in groupby(
            (line for line in lines if line.part in (_Part.CODE, _Part.PROMPTED)), key=lambda line: line[:2]
        )
    ]
    return Report(title, prose.replace(title, "", 1), snippets, output, list(dict.fromkeys(errors)), frames)


def _classified(written: list[str], frame_lines: set[int]) -> list[_Line]:
    lines: list[_Line] = []
    block, language, in_trace = 0, "", False
    for number, text in enumerate(written):
        if fence := _FENCE.match(text):
            block, language, in_trace = block + 1, "" if block % 2 else fence[1].lower(), False
            continue
        prompt = _PROMPT.match(text)
        in_trace = number in frame_lines or (in_trace and not prompt and bool(_UNDER_A_FRAME.match(text)))
        if number in frame_lines:
            part = _Part.NOISE
        elif prompt:
            part, text = _Part.PROMPTED, text[prompt.end() :]
        elif in_trace:
            part = _Part.OUTPUT
        elif number and _is_noise(text[:_LONGEST_LINE], in_fence=bool(block % 2)):
            part = _Part.NOISE
        elif block % 2 or text.startswith(("    ", "\t")):
            part = _Part.OUTPUT if _ERROR.search(text[:_LONGEST_LINE]) else _Part.CODE
        else:
            part = _Part.PROSE
        lines.append(_Line(block, language, part, text))
    # Where code has prompts, what has none is what it printed.
    prompted = {line.block for line in lines if line.part == _Part.PROMPTED}
    return [
        line._replace(part=_Part.OUTPUT) if line.part == _Part.CODE and line.block in prompted else line
        for line in lines
    ]


def _is_noise(line: str, in_fence: bool) -> bool:
    is_assignment = in_fence and " = " in line
    return bool(_NOISE.match(line) and not is_assignment) or (not in_fence and bool(_HEADING.match(line)))
