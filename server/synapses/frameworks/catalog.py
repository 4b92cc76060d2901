"""Which frameworks there are, and which of them a file gives a sign of.

Each folder here has a `framework.json`. A project without a framework pays only for what is in this module.
"""

import json
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

from synapses.model.edge_kinds import EdgeKind
from synapses.model.facts import Signs
from synapses.model.graph import LooseEndRow, Outcome

FOLDER = os.path.dirname(__file__)
ANY_LIBRARY = "*"
WHOLE_FILE = "$file"
_CUE = "\0cue:"
_ALTERNATIVES = re.compile(r"\{([^}]*)\}")
_FIRST_NAME = re.compile(r"[./:\\]")
_IMPORTS, _EXTERNAL = int(EdgeKind.IMPORTS), int(Outcome.EXTERNAL)


class Rule(NamedTuple):
    """What a use of one library name does."""

    framework: str
    name: str
    action: str
    is_word: bool
    """Whether uses are found in the text. Otherwise they are among the calls that leave the project."""
    fields: Mapping[str, str]


class Framework(NamedTuple):
    name: str
    folder: str
    title: str
    family: str
    imports: tuple[str, ...]
    """Libraries whose import marks a file as using the framework."""
    cues: tuple[str, ...]
    """Texts that mark a file, for what needs no import."""
    files: str
    """A regular expression for the paths that are marked."""
    needs: tuple[str, ...]
    """It is left out unless one of these is in use: frameworks by name, or any that `serves` this."""
    serves: str
    is_local: bool
    """Whether its rules apply only in marked files, and there only to calls whose library the resolver knows."""
    same: Mapping[str, str]
    """The name that the rules use, for each other name of the same thing."""
    rules: tuple[Rule, ...]


@cache
def frameworks() -> dict[str, Framework]:
    found = {}
    for folder in sorted(os.listdir(FOLDER)):
        if os.path.isfile(table_file := os.path.join(FOLDER, folder, "framework.json")):
            with open(table_file, "rb") as table:
                entries = json.load(table)
            for entry in entries if isinstance(entries, list) else [entries]:
                name = entry.get("name", folder)
                rules = [
                    Rule(name, one, row.get("does", ""), _is_word(one, row.get("as", entry.get("as"))), row)
                    for row in entry["rules"]
                    for one in _spelt_out(row["on"])
                ]
                same = {one: usual for usual, others in entry.get("same", {}).items() for one in _spelt_out(others)}
                found[name] = Framework(
                    name,
                    folder,
                    entry["title"],
                    entry["family"],
                    tuple(entry.get("imports", ())),
                    tuple(entry.get("cues", ())),
                    entry.get("files", ""),
                    tuple(entry.get("needs", ())),
                    entry.get("serves", ""),
                    entry.get("local", False),
                    same,
                    tuple(rules),
                )
    return found


def frameworks_in_use(marked: Collection[str]) -> tuple[str, ...]:
    """Given those that some file is marked with. One that has no marks is in use wherever its needs are met."""
    present = [one for one in frameworks().values() if one.name in marked or not (one.imports or one.cues or one.files)]
    offered = {word for one in present if not one.needs for word in (one.name, one.serves)}
    offered.update(one.serves for one in present if offered.intersection(one.needs))
    return tuple(one.name for one in present if not one.needs or offered.intersection(one.needs))


def cue_keys(family: str, text: str) -> list[str]:
    """The keys that a file publishes for the cues in its text."""
    return [_CUE + one.name for one in _of_family(family) if any(cue in text for cue in one.cues)]


def signs_in(path: str, family: str, published: Collection[str], loose_ends: Iterable[LooseEndRow]) -> Signs:
    if not _of_family(family):
        return Signs()
    marked = {
        one.name
        for one in _of_family(family)
        if (one.cues and _CUE + one.name in published) or (one.files and re.search(one.files, path))
    }
    called: set[str] = set()
    for kind, outcome, name in {row[2:5] for row in loose_ends}:
        if kind != _IMPORTS:
            called.update(frameworks_called(family, name))
        elif outcome == _EXTERNAL:
            marked.update(_frameworks_imported(family, name))
    spreading = (one for one in called - marked if not frameworks()[one].is_local)
    return Signs(tuple(sorted(marked)), tuple(sorted(spreading)))


@lru_cache(maxsize=20_000)
def frameworks_called(family: str, name: str) -> Collection[str]:
    """Those that have a rule for a call of this name, which is dotted where the resolver knew the library."""
    owner, _, last = name.rpartition(".")
    found = _by_last_name(family).get(last, ())
    if not found or owner:
        return [one for one in found if _first_name(owner) in _libraries(one)]
    return [one for one in found if not frameworks()[one].is_local or last in _also_called(frameworks()[one])]


def _also_called(framework: Framework) -> list[str]:
    return [word for rule in framework.rules for word in rule.fields.get("also_called", "").split()]


@cache
def _frameworks_imported(family: str, name: str) -> list[str]:
    return [
        one.name
        for one in _of_family(family)
        for library in one.imports
        if name.startswith(library) and (name == library or _FIRST_NAME.match(name, len(library)))
    ]


@cache
def _of_family(family: str) -> list[Framework]:
    return [one for one in frameworks().values() if one.family == family]


@cache
def _by_last_name(family: str) -> dict[str, set[str]]:
    found = defaultdict(set)
    for one in _of_family(family):
        acting = {rule.name for rule in one.rules if rule.action and not rule.is_word}
        for name in (*acting, *_also_called(one), *(other for other, usual in one.same.items() if usual in acting)):
            found[name.rpartition(".")[2]].add(one.name)
    return dict(found)


@cache
def _libraries(name: str) -> set[str]:
    framework = frameworks()[name]
    return {_first_name(one) for one in (*framework.same, *(rule.name for rule in framework.rules))}


def _first_name(name: str) -> str:
    return _FIRST_NAME.split(name, maxsplit=1)[0]


def _is_word(name: str, found_as: str | None) -> bool:
    return found_as == "word" or name.startswith(ANY_LIBRARY)


def _spelt_out(names: str) -> list[str]:
    """`a.{b,c} d` stands for `a.b`, `a.c` and `d`."""
    found: list[str] = []
    for name in names.split():
        pieces = [piece.split(",") for piece in _ALTERNATIVES.split(name)]
        found += map("".join, product(*pieces))
    return found
