"""Hides the text that code gives to a name such as `API_KEY`, where that code was not asked for."""

import re

_SECRET_WORD = (
    r"(?:secret|password|passwd|passphrase|pwd|token|credentials?|dsn"
    r"|(?:api|access|private|secret|signing|encryption|license)_?key)"
)
# The word ends the name: `TOKEN_URL` and `password_field` hold no secret.
_SECRET_NAME = re.compile(rf"{_SECRET_WORD}s?(?:_?(?:base|value|hex|b64|v?\d+))?_*$", re.IGNORECASE)
_LITERAL = r"""(?P<quote>["'`]+)(?P<text>(?:\\.|(?!(?P=quote)).)+)"""
_NAMED_LITERAL = re.compile(
    rf"""\b(?P<name>\w+)["']?\s*(?::[\w &'.|\[\]]*=|:=|=>?|:)\s*\(?[a-zA-Z@]{{0,2}}{_LITERAL}"""
)
_ONLY_A_PLACEHOLDER = re.compile(r"(?:\{\{|[$#]\{|<%=)\s*[@$]?[A-Za-z_][\w.]*\s*(?:\}\}?|%>)")
_PASSWORD_IN_URL = re.compile(r"(?<=://)([^\s/:@]*:)[^\s/@]+(?=@)")
_MAY_HOLD_ONE = re.compile(rf"{_SECRET_WORD}|://", re.IGNORECASE)


def is_named_like_a_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(name))


def without_secrets(code: str, defined_name: str = "") -> str:
    """If the code defines a secret's name, all from its first quote on is hidden, as a default may be in there."""
    if not ('"' in code or "'" in code or "`" in code) or not _MAY_HOLD_ONE.search(code):
        return code
    if is_named_like_a_secret(defined_name) and (quote := re.search(r"""["`]|(?<![&<])'""", code)):
        before = code[: quote.start()]
        if defined_name in before:
            return f"{before.rstrip()} …" if before.rstrip().endswith("=") else f"{before}…"
    return _PASSWORD_IN_URL.sub(r"\1…", _NAMED_LITERAL.sub(_hidden, code))


def _hidden(match: re.Match[str]) -> str:
    is_part_of_a_route = match.string.endswith("/:", 0, match.start())
    if not is_named_like_a_secret(match["name"]) or is_part_of_a_route or _ONLY_A_PLACEHOLDER.fullmatch(match["text"]):
        return match[0]
    return f"{match[0][: match.start('text') - match.start()]}…"
