"""Reads pasted stack traces, and finds their frames in the project.

A trace mostly comes from another machine, and often from another version, so a path is matched by its end, and a
function's name counts for more than its line.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum
from itertools import groupby, takewhile
from typing import NamedTuple
from urllib.parse import unquote

from synapses.graph.graph import Graph
from synapses.model.graph import CALLABLE_KINDS, CONSTRUCTOR, GENERATED, TEST, TYPE_KINDS, Node
from synapses.query.targets import definitions_named

# The patterns would be slow on a line of minified code, and no frame is this long.
_LONGEST_LINE = 1000


class Frame(NamedTuple):
    path: str
    """As it is written, with forward slashes. Empty where only the function is given."""
    line: int
    """0 where none is given."""
    function: str
    """With whatever qualifies it, joined by dots. Empty for top-level code and for a function with no name."""
    depth: int
    """0 for the innermost frame of its trace."""
    text_line: int
    """Which line of the text names it, from 0."""

    @property
    def name(self) -> str:
        return self.function.rpartition(".")[2]


class PlacedFrame(NamedTuple):
    frame: Frame
    node: Node
    """The definition that was running; the file for top-level code."""
    line: int
    """The frame's line; 0 if that is not in the definition, as when the trace comes from another version."""


class _Style(Enum):
    INNERMOST_FIRST = "innermost first"
    OUTERMOST_FIRST = "outermost first"
    NAMED_ABOVE = "the function is on the line above"
    NAMED_BELOW = "the function is on the line below"
    JVM = "the package gives the folders"


_LINE = r"(?P<line>\d{1,9})"
_FORMS = [
    (style, re.compile(pattern))
    for style, pattern in (
        # Python's faulthandler, then Python, IPython (new and old) and pytest.
        (_Style.INNERMOST_FIRST, rf'File "(?P<path>[^"]+)", line {_LINE} in (?P<function>\S+)'),
        (_Style.OUTERMOST_FIRST, rf'File "(?P<path>[^"]+)", line {_LINE}(?:, in (?P<function>[\w.<>]+))?'),
        (_Style.OUTERMOST_FIRST, rf"^File (?P<path>.+?\.py):{_LINE}(?:, in (?P<function>[\w.<>]+)|$)"),
        (_Style.OUTERMOST_FIRST, r"^(?P<path>[~/.A-Z].*?\.pyc?) in (?P<function>[\w<>]+)(?:\(|$)"),
        (_Style.OUTERMOST_FIRST, rf"^(?P<path>\S+\.py):{_LINE}:(?: in (?P<function>[\w<>]+)| \w+)?$"),
        # Java and Kotlin.
        (_Style.JVM, rf"\bat (?:\S*/)?(?P<function>[^\s(/]+)\((?P<path>[\w$-]+\.\w+)(?::{_LINE})?\)"),
        # C#, with and without debug symbols.
        (_Style.INNERMOST_FIRST, rf"\bat (?P<function>[^\s(]+) ?\(.*\) in (?P<path>.+):(?:line )?{_LINE}$"),
        (_Style.INNERMOST_FIRST, r"^at (?P<function>[A-Z]\w*\.[^\s(]+)\([^:]*\)$"),
        # Go, then Rust.
        (_Style.NAMED_ABOVE, rf"^(?P<path>(?:[A-Za-z]:)?[^:]+\.go):{_LINE}(?: \+0x\w+.*)?$"),
        (_Style.NAMED_ABOVE, rf"^at (?P<path>.+\.rs):{_LINE}(?::\d+)?$"),
        (_Style.INNERMOST_FIRST, rf"\bpanicked at (?:'.*', )?(?P<path>\S+\.rs):{_LINE}"),
        # JavaScript: V8, then Firefox and Safari.
        (
            _Style.INNERMOST_FIRST,
            rf"^at (?:async )?(?:new )?(?P<function>\S+)(?: \[as \S+\])? \((?P<path>.+?):{_LINE}(?::\d+)?\)(?: \{{)?$",
        ),
        (_Style.INNERMOST_FIRST, rf"^at (?:async )?(?P<path>.+?):{_LINE}:\d+(?: \{{)?$"),
        (_Style.INNERMOST_FIRST, rf"^(?:async\*)?(?P<function>[^\s@]*)@(?P<path>\S+?):{_LINE}:\d+$"),
        # Ruby.
        (
            _Style.INNERMOST_FIRST,
            rf"^(?:\d+: )?(?:from |# )?(?:\S+ \([\d.]+\) )?(?P<path>.+?):{_LINE}"
            r":in [`'](?:.* in )?(?P<function>[^']*)'",
        ),
        # PHP. Each line of its trace has a call: the place is the caller's, and the name is the callee's.
        (_Style.NAMED_BELOW, rf"^#\d+ (?P<path>.+?\.php)\({_LINE}\): "),
        (_Style.NAMED_BELOW, rf"\b(?:in|at) (?P<path>\S+\.php)(?::| on line ){_LINE}\)?$"),
    )
]
_MAY_BE_A_FRAME = re.compile(r"[:(]\d|line \d|\.pyc? in |\bat ")
_STARTS_A_TRACE = re.compile(
    r"Traceback \(|^Caused by: |^goroutine \d|^Thread 0x|^_{3,} \w.* _{3,}$|^(?!at )\S*(?:Error|Exception): "
)
_QUOTING = re.compile(r"^(?:[>|]\s*|E {3,})*")
_IPYTHON_ARROW = re.compile(r"-+> *(\d{1,9}) ")
_IPYTHON_CONTEXT = 12
_GO_OR_RUST_FUNCTION = re.compile(r"\d+: +(?:0x\w+ - )?(.+?)(?:::h[0-9a-f]{16})?$|created by (\S+)|(\S+)\([^()]*\)$")
_PHP_CALL = re.compile(r"#\d+ .*?: ([\w\\]+(?:(?:->|::)\w+)?)\(")
_CONSTRUCTORS = re.compile(r"<init>$|(?<=\.)\.ctor$")
# In order: what compilers add to a name, and what they wrap it in.
_DECORATIONS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"<(\w+)>\w+(?:`\d+)?(?:\.MoveNext|\|\w+)?$", r"\1"),  # C#: async methods and lambdas
        (r"\blambda\$(\w+)\$\d+$", r"\1"),  # Java
        (r"\$(?:default|lambda[$-]\d+.*|\d+\.invoke(?:Suspend)?)$", ""),  # Kotlin
        (r"(?:\.(?:func|gowrap|deferwrap)\d+(?:\.\d+)*|(?:::\{\{closure\}\})+|(?:/<)+)$", ""),  # Go, Rust, Firefox
        (r"^<(\S+) as .*>(?=::)", r"\1"),  # Rust
        (r"\[[^\]]*\]|`\d+|(?<=\w)<[^<>]*>|[(*)]|^.*/", ""),  # type arguments, and Go's receivers and packages
        (r"::|->|[#\\+]|(?<=\w)\$", "."),
    )
]
_IS_A_NAME = re.compile(r"[\w$]+[?!=]?")
_URL = re.compile(r"^[\w-]{2,}://[^/]*|[?#][^/]*$")
# Where package managers and runtimes keep code. What follows is a path from the root of a package.
_INSTALLED = re.compile(
    r".*/(?:(?:site|dist)-packages/(?:[^/]+\.egg/)?|[Ll]ib/python[\d.]+/|[Pp]ython[\d.-]*/[Ll]ib/"
    r"|node_modules/(?:@[^/]+/)?[^/]+/|gems/[^/]+/|vendor/[^/]+/[^/]+/|registry/src/[^/]+/[^/]+/|pkg/mod/.*@[^/]+/"
    r"|rustc/\w+/|go/src/(?=[^./]+/))"
)


def frames_in(text: str) -> list[Frame]:
    """Every frame of every trace in the text, which may hold anything else too. Each trace's innermost comes first."""
    lines = [_QUOTING.sub("", line.strip()) if len(line) <= _LONGEST_LINE else "" for line in text.split("\n")]
    found: list[Frame] = []
    for (_, reverse), trace in groupby(_written_frames(lines), key=lambda written: written[0]):
        frames = [frame for _, frame in trace][:: -1 if reverse else 1]
        # Rust and PHP give the innermost place twice.
        distinct = [next(same) for _, same in groupby(frames, key=lambda frame: frame[:3])]
        found += [frame._replace(depth=depth) for depth, frame in enumerate(distinct)]
    return found


def placed_frames(graph: Graph, frames: list[Frame]) -> list[PlacedFrame]:
    """The frames that are in the project, in the same order. One that could be in several files is left out."""
    places: dict[tuple[str, int, str], PlacedFrame | None] = {}
    found = []
    for frame in frames:
        if (key := frame[:3]) not in places:
            places[key] = _placed(graph, frame)
        if place := places[key]:
            found.append(place._replace(frame=frame))
    return found


def files_ending_like(graph: Graph, path: str) -> tuple[list[str], int]:
    """The project's files whose paths share the longest end with that one, and how many parts they share."""
    parts = path.split("/")[::-1]
    shared = {
        file: sum(
            1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(parts, file.split("/")[::-1], strict=False))
        )
        for file in graph.derived(_files_by_name).get(parts[0], ())
    }
    longest = max(shared.values(), default=0)
    return [file for file, count in shared.items() if count == longest], longest


def _written_frames(lines: list[str]) -> Iterator[tuple[tuple[int, bool], Frame]]:
    """Each frame, after the number of its trace and whether that has its outermost frame first."""
    trace = 0
    for number, line in enumerate(lines):
        trace += bool(_STARTS_A_TRACE.search(line))
        if _MAY_BE_A_FRAME.search(line):
            for style, pattern in _FORMS:
                if match := pattern.search(line):
                    yield (trace, style == _Style.OUTERMOST_FIRST), _frame(style, match.groupdict(""), lines, number)
                    break


def _frame(style: _Style, written: dict[str, str], lines: list[str], number: int) -> Frame:
    path, line, function = written.get("path", ""), written.get("line", ""), written.get("function", "")
    if style == _Style.JVM:
        path = "/".join([*function.split(".")[:-2], path])
    elif style == _Style.NAMED_ABOVE and number and (above := _GO_OR_RUST_FUNCTION.match(lines[number - 1])):
        function = above[1] or above[2] or above[3]
    elif style == _Style.NAMED_BELOW:
        below = next((each for each in lines[number + 1 : number + 3] if each.startswith("#")), "")
        call = _PHP_CALL.match(below)
        function = call[1] if call and not call[1].startswith(("require", "include")) else ""
    elif style == _Style.OUTERMOST_FIRST and not line:
        arrows = filter(None, map(_IPYTHON_ARROW.match, lines[number + 1 : number + _IPYTHON_CONTEXT]))
        line = next((arrow[1] for arrow in arrows), "")
    path = unquote(_URL.sub("", path)) if "://" in path else path
    return Frame(re.sub(r"(?<=\.py)c$", "", path.replace("\\", "/")), int(line or 0), _plain_name(function), 0, number)


def _plain_name(function: str) -> str:
    """A constructor has the name of its class."""
    function = _CONSTRUCTORS.sub("", function).rstrip(".")
    for pattern, replacement in _DECORATIONS:
        function = pattern.sub(replacement, function)
    parts = function.split(".")
    return ".".join(filter(_IS_A_NAME.fullmatch, parts)) if _IS_A_NAME.fullmatch(parts[-1]) else ""


def _placed(graph: Graph, frame: Frame) -> PlacedFrame | None:
    if not frame.path:
        by_key = {node.key: node for node in definitions_named(graph, frame.function)}
        return PlacedFrame(frame, next(iter(by_key.values())), 0) if len(by_key) == 1 else None
    installed = _INSTALLED.match(f"/{frame.path}")
    path = f"/{frame.path}"[installed.end() :] if installed else frame.path.removeprefix("./")
    files, shared = files_ending_like(graph, path)
    if installed and shared <= path.count("/"):
        # A library's `models.py` is not ours, unless we are that library.
        files = [file for file in graph.files if file == frame.path or frame.path.endswith(f"/{file}")]
        files = [file for file in files if _INSTALLED.match(f"/{file}")]
    places = [_placed_in(graph, file, frame) for file in files]
    named = [place for place in places if frame.name and _runs_as(graph, place.node, frame.name)]
    if not named and shared < 2:
        # Only the file's name agrees. That will do where one path holds the other, and nothing speaks against it.
        whole = [place for place in places if "/" not in path or ("/" not in place.node.file and not frame.name)]
        places = [] if installed else whole
    likeliest = [place for place in named if place.line] or named or [place for place in places if place.line]
    if len(likeliest) > 1:
        likeliest = [place for place in likeliest if not place.node.flags & (TEST | GENERATED)]
    return likeliest[0] if len(likeliest) == 1 else None


def _placed_in(graph: Graph, file: str, frame: Frame) -> PlacedFrame:
    node = graph.node_at(file, frame.line)
    while node.parent and node.kind not in CALLABLE_KINDS | TYPE_KINDS:
        node = graph.node(node.parent)
    if frame.name and not _runs_as(graph, node, frame.name):
        namesakes = [other for other in graph.nodes_in(file)[1:] if other.name == frame.name]
        if namesakes:
            node = min(
                namesakes,
                key=lambda other: (
                    not f".{frame.function}".endswith(f".{other.qualified_name}"),
                    max(other.start_line - frame.line, frame.line - other.end_line, 0),
                ),
            )
    return PlacedFrame(frame, node, frame.line if node.start_line <= frame.line <= node.end_line else 0)


def _runs_as(graph: Graph, node: Node, name: str) -> bool:
    """Whether a trace would give that name to code in the node. A closure may go by its function's."""
    while node.parent and node.name != name:
        parent = graph.node(node.parent)
        if parent.kind not in CALLABLE_KINDS and not node.flags & CONSTRUCTOR:
            return False
        node = parent
    return bool(node.parent)


def _files_by_name(graph: Graph) -> dict[str, list[str]]:
    found = defaultdict(list)
    for path in graph.files:
        found[path.rpartition("/")[2]].append(path)
    return found
