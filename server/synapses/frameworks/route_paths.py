"""Brings the many ways to write a route's path into one: the form that `ends.Route.path` describes."""

import re

from synapses.frameworks.ends import DEPLOYED_BASE, HOLE, HOLE_END, HOLE_START

_PARAMETER = re.compile(
    r"""(?:<|\{(?=(?:int|str|slug|uuid|path):(?!path|int|str|uuid|guid)\w+\}))(?:(?P<converter>\w+)(?:\([^)]*\))?:)?(?P<angled>\w+)[>}]
      | \{(?P<stars>\*{0,2})(?P<braced>[\w$-]*)(?P<rest>(?:[^{}]|\{[^{}]*\})*)\}
      | (?<!\w):(?P<colon>[A-Za-z_]\w*)(?P<pattern>\((?:[^()]|\([^()]*\))*\))?(?P<repeat>[?*+]?)
      | (?<![^/])(?:\*+(?P<starred>\w*)|\(\.\*\))""",
    re.VERBOSE,
)
_TYPES = {"int": "int", "long": "int", r"\d+": "int", "[0-9]+": "int", r"[\d]+": "int", "uuid": "uuid", "guid": "uuid"}
_TYPES |= dict.fromkeys(("path", "...", ".*", ".+"), "*")
_GROUP = re.compile(r"\((?:\?P?<(\w+)>|\?:)?((?:[^()\\]|\\.|\((?:[^()\\]|\\.)*\))*)\)([?*+]?)")
_CLASS = re.compile(r"(?:\[(?:[^\]\\]|\\.)*\]|\\[dwS]|(?<!\\)\.(?=[*+]))(?:[*+?]|\{[\d,]+\})*")
_LEADING_HOLE = re.compile(f"^{HOLE.pattern}")
_BRACED = re.compile(r"\{([^{}:]*)(?::[^{}]*)?\}")


def route_path(written: str) -> str:
    written = written.removeprefix(f"{HOLE_START}{DEPLOYED_BASE}{HOLE_END}")
    path = _PARAMETER.sub(_parameter, written.replace("(.:format)", ""))
    # What is not known at the start of a path is a prefix, and ends in a slash if nothing else has one.
    return HOLE.sub(r"{\1:?}", _LEADING_HOLE.sub(r"\g<0>/", path))


def route_path_of_regex(written: str) -> str:
    """A pattern without `$` is taken to end where it is written to, as its author nearly always means."""
    found: list[str] = []

    def kept(parameter: str) -> str:
        found.append(parameter)
        return f"\0{len(found) - 1}\0"

    def group(match: re.Match[str]) -> str:
        name, inside, repeat = match.groups()
        if name:
            return kept(_braces(name, inside))
        if match[0].startswith("(?:") or "(?P<" in inside:
            return "" if repeat in ("?", "*") else _GROUP.sub(group, inside.partition("|")[0])
        return kept(_braces("", inside))

    path = _GROUP.sub(group, written.removeprefix("^").removesuffix("$").removesuffix(r"\Z"))
    path = _CLASS.sub(lambda match: kept(_braces("", match[0])), path)
    path = re.sub(r"\\(.)|[?*+^$]", r"\1", path)
    return HOLE.sub(r"{\1:?}", re.sub(r"\0(\d+)\0", lambda match: found[int(match[1])], path))


def joined(*paths: str) -> str:
    return "/" + "/".join(segment for path in paths for segment in path.split("/") if segment)


def shown(path: str) -> str:
    return _BRACED.sub(r"{\1}", path)


def _parameter(match: re.Match[str]) -> str:
    if match["angled"]:
        return _braces(match["angled"], match["converter"] or "")
    if match["colon"]:
        return _braces(match["colon"], "..." if match["repeat"] in ("*", "+") else (match["pattern"] or "")[1:-1])
    if match["braced"] is None:
        return _braces(match["starred"] or "", "...")
    # `{$}` only says that the path ends here.
    return (
        ""
        if match["braced"] == "$"
        else _braces(match["braced"], "..." if match["stars"] else match["rest"].lstrip(":"))
    )


def _braces(name: str, written_type: str) -> str:
    kind = _TYPES.get(written_type, "")
    name = name or ("rest" if kind == "*" else "value")
    return f"{{{name}:{kind}}}" if kind else f"{{{name}}}"
