"""Tells which build a file belongs to, so that namesakes for different platforms are kept apart."""

import re

_UNIX = ("linux", "darwin", "freebsd", "openbsd", "netbsd", "dragonfly", "solaris", "illumos", "aix", "android", "ios")
_SYSTEMS = (*_UNIX[:2], "windows", *_UNIX[2:], "plan9", "js", "wasip1", "zos", "hurd", "nacl")
_ARCHITECTURES = frozenset(
    "386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc ppc64 ppc64le riscv64 s390x sparc64 wasm".split()  # noqa: SIM905
)
_CONSTRAINT = re.compile(r"^//(go:build| ?\+build)[ \t]+(.{1,1000})", re.MULTILINE)
_TOKEN = re.compile(r"[\w.]+|[!()]|&&|\|\|")


def build_of(path: str, header: str) -> str:
    """Empty for a file that is built on linux/amd64 with no tags; else the first system that builds it, or its tags."""
    suffixes = path.rpartition("/")[2].removesuffix(".go").removesuffix("_test").split("_")[1:]
    terms = [suffixes.pop()] if suffixes and suffixes[-1] in _ARCHITECTURES else []
    terms += [suffix for suffix in suffixes[-1:] if suffix in _SYSTEMS]
    lines = _CONSTRAINT.findall(header)
    terms += [text for form, text in lines if form == "go:build"] or [
        "||".join(text.replace(",", "&&").split()) for _, text in lines
    ]
    if not terms:
        return ""
    tokens = _TOKEN.findall("&&".join(f"({term})" for term in terms))
    if "ignore" in tokens and "!" not in tokens:
        return path
    for system in _SYSTEMS:
        tags = {system, "wasm" if system in ("js", "wasip1") else "amd64", "gc", "unix" if system in _UNIX else system}
        if _any_holds(tokens[::-1], tags):
            return "" if system == "linux" else system
    return "".join(tokens)


def _any_holds(stack: list[str], tags: set[str]) -> bool:
    """Evaluates up to a closing bracket, taking tokens off the stack."""
    earlier, current, negated = False, True, False
    while stack and (token := stack.pop()) != ")":
        if token == "||":
            earlier, current = earlier or current, True
        elif token == "!":
            negated = not negated
        elif token != "&&":
            holds = _any_holds(stack, tags) if token == "(" else token in tags or token.startswith("go1.")
            current, negated = current and holds != negated, False
    return earlier or current
