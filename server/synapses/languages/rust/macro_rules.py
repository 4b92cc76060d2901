"""Matches a macro's invocation to one of its rules, far enough to tell which types the invocation defines.

Only the outermost tokens count: a bracketed group is its opening bracket, and matching ends at a repetition.
"""

from tree_sitter import Node

Tokens = tuple[str, ...]
"""In a rule's pattern, a metavariable is written `$name:fragment`."""

_REPETITION = "$("
_ONE_TOKEN = frozenset({"ident", "tt", "block", "literal", "lifetime"})
_STARTS_OF_ENTRIES = frozenset({"{", "(", "[", "]", ",", ";"})
_MAX_TOKENS = 48


def outer_tokens(tree: Node, source: bytes) -> Tokens:
    """Without comments and attributes."""
    tokens: list[str] = []
    for child in tree.children[1:-1]:
        text = source[child.start_byte : min(child.end_byte, child.start_byte + 80)].decode(errors="replace")
        if child.type == "token_repetition_pattern":
            if not text[2:].lstrip().startswith("#"):
                tokens += (_REPETITION, *outer_tokens(child, source)[1:])
        elif child.type.startswith("token_tree"):
            if tokens[-1:] == ["#"]:
                tokens.pop()
            else:
                tokens.append(text[0])
        elif not child.is_extra:
            tokens.append("".join(text.split()))
        if len(tokens) == _MAX_TOKENS:
            break
    return tuple(tokens)


def listed_metavariables(pattern: Tokens) -> list[str]:
    """The names in a pattern such as `$a:expr, $b:path`; none if it has more than that and an optional comma."""
    if pattern[-3:-1] == (_REPETITION, ","):
        pattern = pattern[:-3]
    is_list = all(token == "," for token in pattern[1::2]) and all(":" in token for token in pattern[::2])
    return [token.partition(":")[0] for token in pattern[::2]] if is_list else []


def repeated_after(pattern: Tokens, before: str) -> list[str]:
    """The metavariables in a repetition that can stand for a name which follows the token `before`."""
    found = []
    for position in range(pattern.index(_REPETITION) + 1, len(pattern)) if _REPETITION in pattern else ():
        name, _, fragment = pattern[position].partition(":")
        previous = pattern[position - 1]
        if fragment == "ident" and (previous == before or (previous == _REPETITION and before in _STARTS_OF_ENTRIES)):
            found.append(name)
    return found


def match(pattern: Tokens, tokens: Tokens) -> dict[str, Tokens] | None:
    """What each metavariable stands for; None if the rule does not apply."""
    bound: dict[str, Tokens] = {}
    at = 0
    for position, wanted in enumerate(pattern):
        if wanted == _REPETITION:
            return bound
        name, _, fragment = wanted.partition(":")
        end = at + 1
        if not wanted.startswith("$"):
            if tokens[at:end] != (wanted,):
                return None
        elif fragment == "vis":
            end = at + (2 if tokens[at : at + 2] == ("pub", "(") else tokens[at:end] == ("pub",))
        elif fragment not in _ONE_TOKEN:
            following, depth = pattern[position + 1 : position + 2], 0
            while end < len(tokens) and (depth or tokens[end : end + 1] != following):
                depth += tokens[end].count("<") - (tokens[end].count(">") if depth else 0)
                end += 1
        bound[name], at = tokens[at:end], end
    return bound if at == len(tokens) or len(tokens) == _MAX_TOKENS else None
