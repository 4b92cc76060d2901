"""The keys by which templates and the code around them find each other."""

from collections.abc import Iterable
from typing import TypeVar

from synapses.model.paths import project_of, shared_folders

T = TypeVar("T")


def template_key(family: str, name: str) -> str:
    """A template, by the name that code renders it by."""
    return f"{family} template:{name}"


def variable_key(family: str, template: str, variable: str) -> str:
    """The values that are handed to a template under that name."""
    return f"{family} template variable:{template}:{variable}"


def includer_key(family: str, template: str) -> str:
    """The templates that include or extend it, and so lend it their variables."""
    return f"{family} template includer:{template}"


def nearest_to(path: str, candidates: Iterable[tuple[str, T]]) -> list[T]:
    """Of things with their paths: where several applications have one, code means that of its own."""
    ranked = [(shared_folders(path, other), one) for other, one in candidates if project_of(other) == project_of(path)]
    best = max((nearness for nearness, _ in ranked), default=0)
    return [one for nearness, one in ranked if nearness == best]


def registered_key(family: str, sort: str, name: str) -> str:
    """A function that code offers to templates. `sort` is `filter`, `tag`, `test` or `global`."""
    return f"{family} template {sort}:{name}"
