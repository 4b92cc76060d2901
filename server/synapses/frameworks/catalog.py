"""Which frameworks there are, and which of them a file gives a sign of.

Each folder here has a `framework.json`. A project without a framework pays only for what is in this module.
"""

import json
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from itertools import product
from typing import Any, NamedTuple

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


class Framework:
    """One entry of a `framework.json`. Its rules are spelt out only for a project with files of its family."""

    def __init__(self, folder: str, entry: Mapping[str, Any]) -> None:
        self._entry = entry
        self.name: str = entry.get("name", folder)
        self.folder = folder
        self.title: str = entry["title"]
        self.family: str = entry["family"]
        self.imports: Sequence[str] = entry.get("imports", ())
        """Libraries whose import marks a file as using the framework."""
        self.cues: Sequence[str] = entry.get("cues", ())
        """Texts that mark a file, for what needs no import."""
        self.files: str = entry.get("files", "")
        """A regular expression for the paths that are marked."""
        self.needs: Sequence[str] = entry.get("needs", ())
        """It is left out unless one of these is in use: frameworks by name, or any that `serves` this."""
        self.serves: str = entry.get("serves", "")
        self.is_local: bool = entry.get("local", False)
        """Whether its rules apply only in marked files, and there only to calls whose library the resolver knows."""

    @cached_property
    def same(self) -> Mapping[str, str]:
        """The name that the rules use, for each other name of the same thing."""
        return {one: usual for usual, others in self._entry.get("same", {}).items() for one in _spelt_out(others)}

    @cached_property
    def rules(self) -> Sequence[Rule]:
        return [
            Rule(self.name, one, row.get("does", ""), _is_word(one, row.get("as", self._entry.get("as"))), row)
            for row in self._entry["rules"]
            for one in _spelt_out(row["on"])
        ]

    @cached_property
    def also_called(self) -> Collection[str]:
        return {word for rule in self.rules for word in rule.fields.get("also_called", "").split()}


@cache
def frameworks() -> dict[str, Framework]:
    found = []
    for folder in sorted(os.listdir(FOLDER)):
        if os.path.isfile(table_file := os.path.join(FOLDER, folder, "framework.json")):
            with open(table_file, "rb", buffering=0) as table:
                entries = json.load(table)
            found += [Framework(folder, entry) for entry in (entries if isinstance(entries, list) else [entries])]
    return {one.name: one for one in found}


def frameworks_in_use(marked: Collection[str]) -> tuple[str, ...]:
    """Given those that some file is marked with. One that has no marks is in use wherever its needs are met."""
    present = [one for one in frameworks().values() if one.name in marked or not (one.imports or one.cues or one.files)]
    offered = {word for one in present if not one.needs for word in (one.name, one.serves)}
    offered.update(one.serves for one in present if offered.intersection(one.needs))
    return tuple(one.name for one in present if not one.needs or offered.intersection(one.needs))


def cue_keys(family: str, text: str) -> list[str]:
    """The keys that a file publishes for the cues in its text."""
    return list(dict.fromkeys([key for cue, key in _cues(family) if cue in text]))


def signs_in(path: str, family: str, published: Collection[str], loose_ends: Iterable[LooseEndRow]) -> Signs:
    if not _of_family(family):
        return Signs()
    marked = {key.removeprefix(_CUE) for _, key in _cues(family) if key in published}
    marked.update(name for pattern, name in _marked_paths(family) if pattern.search(path))
    called: set[str] = set()
    last_names = _by_last_name(family)
    for kind, outcome, name in {row[2:5] for row in loose_ends}:
        if kind != _IMPORTS:
            if name.rpartition(".")[2] in last_names:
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
    return [one for one in found if not frameworks()[one].is_local or last in frameworks()[one].also_called]


@cache
def _frameworks_imported(family: str, name: str) -> list[str]:
    return [
        framework
        for library, framework in _imports_by_first_name(family).get(_first_name(name), ())
        if name.startswith(library) and (name == library or _FIRST_NAME.match(name, len(library)))
    ]


@cache
def _imports_by_first_name(family: str) -> dict[str, list[tuple[str, str]]]:
    found = defaultdict(list)
    for one in _of_family(family):
        for library in one.imports:
            found[_first_name(library)].append((library, one.name))
    return dict(found)


@cache
def _cues(family: str) -> list[tuple[str, str]]:
    """Each with its key."""
    return [(cue, _CUE + one.name) for one in _of_family(family) for cue in one.cues]


@cache
def _marked_paths(family: str) -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(one.files), one.name) for one in _of_family(family) if one.files]


@cache
def _of_family(family: str) -> list[Framework]:
    return [one for one in frameworks().values() if one.family == family]


@cache
def _by_last_name(family: str) -> dict[str, set[str]]:
    found = defaultdict(set)
    for one in _of_family(family):
        acting = {rule.name for rule in one.rules if rule.action and not rule.is_word}
        for name in (*acting, *one.also_called, *(other for other, usual in one.same.items() if usual in acting)):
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
