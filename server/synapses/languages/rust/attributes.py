"""Reads what attributes say of an item."""

import re

_TEST = re.compile(r"#\[(?:(?:\w+::)*(?:\w*test|bench|test_case|quickcheck)\b|cfg\((?:all\((?:[^()]*, *)?)?test\b)")
_PATH = re.compile(r'\bpath\s*=\s*"([^"]+)"')
_CFG = re.compile(r"#\[cfg\((.*)", re.DOTALL)
_CFG_TOKEN = re.compile(r'\w+\s*=\s*"[^"]*"|\w+\s*\(?|\)')
_HOLDS = re.compile(
    r'feature\b.*|test|unix|debug_assertions|\w+\s*=\s*"(?:linux|unix|x86_64|64|little|gnu|unwind|ptr)"'
)


def marks_test(attributes: list[str]) -> bool:
    return any(map(_TEST.match, attributes))


def module_path(attributes: list[str]) -> str:
    return next((match[1] for attribute in attributes if (match := _PATH.search(attribute))), "")


def is_configured_out(attributes: list[str]) -> bool:
    """Whether a `cfg` fails on x86-64 Linux, with tests and all features on."""
    conditions = (match[1] for attribute in attributes if (match := _CFG.match(attribute)))
    return not all(all(_truths(_CFG_TOKEN.findall(condition)[::-1])) for condition in conditions)


def _truths(stack: list[str]) -> list[bool]:
    """Evaluates the conditions up to a closing bracket, taking tokens off the stack."""
    truths = []
    while stack and (token := stack.pop().strip()) != ")":
        if token.endswith("("):
            inner = _truths(stack)
            truths.append(all(inner) if token.startswith("all") else any(inner) == token.startswith("any"))
        else:
            truths.append(bool(_HOLDS.fullmatch(token)))
    return truths
