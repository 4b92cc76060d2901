"""The English forms by which Rails gets from one name to another. A project's own inflections are not read."""

import re

_IRREGULAR = {"person": "people", "man": "men", "woman": "women", "child": "children", "medium": "media"}
_IRREGULAR |= {"datum": "data", "index": "indices", "analysis": "analyses", "quiz": "quizzes", "movie": "movies"}
_SINGULARS = {plural: singular for singular, plural in _IRREGULAR.items()}
_UNCOUNTED = frozenset({"equipment", "information", "money", "species", "series", "fish", "sheep", "news"})
_PLURAL_RULES = ((r"([^aeiou])y$", r"\1ies"), (r"(x|ch|ss|sh|us|as)$", r"\1es"), (r"([lr])f$", r"\1ves"), (r"s?$", "s"))
_SINGULAR_RULES = (
    (r"([^aeiou])ies$", r"\1y"),
    (r"(x|ch|ss|sh|status|alias|bus)es$", r"\1"),
    (r"([lr])ves$", r"\1f"),
    (r"(?<!s)(?<!statu)s$", ""),
)


def plural(name: str) -> str:
    return _inflected(name, _IRREGULAR, _PLURAL_RULES)


def singular(name: str) -> str:
    return _inflected(name, _SINGULARS, _SINGULAR_RULES)


def camel_case(name: str) -> str:
    """`admin/line_item` gives `Admin::LineItem`."""
    return re.sub(r"(?:^|_|(?<=:))(\w)", lambda match: match[1].upper(), name.replace("/", "::"))


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


def _inflected(name: str, irregular: dict[str, str], rules: tuple[tuple[str, str], ...]) -> str:
    start, joint, word = name.rpartition("_")
    if word in irregular or word in _UNCOUNTED or word in irregular.values():
        return start + joint + irregular.get(word, word)
    return next((re.sub(old, new, name, count=1) for old, new in rules if re.search(old, name)), name)
