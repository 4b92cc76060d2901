"""Which languages there are, and which one a file is in.

Each folder here has a `language.json`. Reading those is all that start-up pays; a language's code and grammar
load when a project has a file in it.
"""

import json
import os
import posixpath
import re
from collections.abc import Collection
from fnmatch import translate
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

FOLDER = os.path.dirname(__file__)
BROKEN_MANIFEST = "a manifest that cannot be read"


class Language(NamedTuple):
    name: str
    folder: str
    family: str
    """Languages of one family can call each other."""
    title: str
    tier: int
    grammar: str
    extensions: tuple[str, ...] = ()
    file_names: tuple[str, ...] = ()
    never: tuple[str, ...] = ()
    """Names of files, such as lock files, that are left out although their extension fits."""
    takes_over: tuple[str, ...] = ()
    """Another language's extension, and a regular expression: such files that match it are read as this language."""
    shared_extensions: tuple[str, ...] = ()
    """Extensions, such as `.html`, that mean this language only in some places of some projects."""
    shared_where: str = ""
    """A regular expression that the path of such a file matches."""
    shared_beside: str = ""
    """A regular expression that some other path of the project matches."""
    serves_templates: tuple[str, ...] = ()
    """A regular expression, and the module whose `Lowering` reads the files that match it, so that no others pay."""
    is_template: bool = False
    """Whether most of a file is text around the code."""
    interpreters: tuple[str, ...] = ()
    """Programs that a shebang may name."""
    editor_ids: tuple[str, ...] = ()
    manifests: tuple[str, ...] = ()
    """Name patterns of the files that configure its module system. The folder's `manifest.py` reads them."""
    library: str = ""
    """A file in the folder that declares, in the language itself, what standard types yield."""
    builds_on: str = ""
    """A language whose library this one uses too."""
    holds_secrets: bool = False
    """Whether only keys may be indexed or shown."""
    has_unindexed_text: bool = False
    """Whether the search index lacks the text of its files, so that a search for a name has to read them."""
    comment: str = "// {}"
    """How to write a comment of one line. Empty for prose, which only talks about such comments."""
    must_import: bool = False
    """Whether a file can use another only by importing it. If not, rules take its first use for an import."""
    imports_folders: bool = False
    """Whether an import names a folder, and not one of its files."""
    barrels: tuple[str, ...] = ()
    """Names of files that stand for their folder, and mostly export again what is in it."""
    before_child_module: str = ""
    """A regular expression for the text before a name that only says where a file belongs, and imports nothing."""
    library_prefix: str = ""
    """What may be written before the name of a standard module. The graph leaves it out."""

    def load(self, module: str) -> Any:
        """A module of the language's folder, or None if it has no such module."""
        present = os.path.exists(os.path.join(FOLDER, self.folder, f"{module}.py"))
        return import_module(f"{__package__}.{self.folder}.{module}") if present else None

    @property
    def library_path(self) -> str:
        """The library is indexed as a file that no project can have."""
        return "\0" + posixpath.normpath(f"{self.folder}/{self.library}") if self.library else ""


@cache
def languages() -> dict[str, Language]:
    found = {}
    for folder in sorted(os.listdir(FOLDER)):
        if not folder.startswith("_") and "." not in folder:
            with open(os.path.join(FOLDER, folder, "language.json"), "rb") as table:
                for entry in json.load(table):
                    defaults = {"folder": folder, "family": folder, "grammar": entry["name"]}
                    fields: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in entry.items()}
                    found[entry["name"]] = Language(**defaults | fields)
    return found


def language_named(name: str) -> Language:
    return languages()[name]


def language_for_name(file_name: str) -> str:
    """The language that a file's name or extension stands for; empty if none."""
    by_name, by_extension = _names_and_extensions()
    if file_name in by_name:
        return by_name[file_name]
    if file_name.lower().startswith(".env."):
        # `.env.sh` and its like hold secrets, whatever they are written in.
        return ""
    extension = file_name[file_name.rfind(".") :]
    # `Dockerfile.prod` is a Dockerfile, but `Gemfile.lock` is no Gemfile.
    variant_of = "" if extension in (".lock", ".txt") else by_name.get(file_name.partition(".")[0], "")
    return by_extension.get(extension) or by_extension.get(extension.lower()) or variant_of


def languages_by_place(paths: Collection[str], project: Collection[str]) -> dict[str, str]:
    """The language of those paths whose extension alone does not tell it. `project` is all paths that there are."""
    sharing = [language for language in languages().values() if language.shared_extensions]
    extensions = tuple(extension for language in sharing for extension in language.shared_extensions)
    candidates = [path for path in paths if path.endswith(extensions)]
    found: dict[str, str] = {}
    for language in sharing:
        where, beside = re.compile(language.shared_where).search, re.compile(language.shared_beside).search
        fitting = [path for path in candidates if path.endswith(language.shared_extensions) and where(path)]
        if fitting and any(map(beside, project)):
            found = dict.fromkeys(fitting, language.name) | found
    return found


def language_of_text(language: Language, path: str, text: str) -> Language:
    """The language to read a file in, where several share its extension."""
    rivals = (one for one in _takers() if one.family == language.family and path.endswith(one.takes_over[0]))
    return next((one for one in rivals if re.search(one.takes_over[1], text)), language)


def language_for_shebang(first_line: str) -> str:
    """Goes by the programs' own names: a folder on the way to one may be called `node`."""
    words = first_line[2:].split() if first_line.startswith("#!") else []
    programs = [re.sub(r"[\d.]*(\.exe)?$", "", re.split(r"[/\\=]", word)[-1].removeprefix("-S")) for word in words]
    by_program = {program: language.name for language in languages().values() for program in language.interpreters}
    return next((by_program[program] for program in programs if program in by_program), "")


def library_name(written: str) -> str:
    """A library's name as the graph spells it: with dots, and with no prefix."""
    for language in languages().values():
        written = written.removeprefix(language.library_prefix)
    return written.replace("::", ".")


def manifest_readers(file_name: str) -> list[Language]:
    return [language for pattern, language in _manifest_patterns() if pattern.match(file_name)]


@cache
def _names_and_extensions() -> tuple[dict[str, str], dict[str, str]]:
    every = languages().values()
    return (
        {name: language.name for language in every for name in language.file_names}
        | {name: "" for language in every for name in language.never},
        {extension: language.name for language in every for extension in language.extensions},
    )


@cache
def _takers() -> list[Language]:
    return [language for language in languages().values() if language.takes_over]


@cache
def _manifest_patterns() -> list[tuple[re.Pattern[str], Language]]:
    with_manifests = [language for language in languages().values() if language.manifests]
    return [(re.compile("|".join(map(translate, language.manifests))), language) for language in with_manifests]
