"""The `table.json` of a language that is described by queries. docs/adding-a-language.md explains each entry."""

import json
import os
from functools import cache
from typing import Any, NamedTuple

from synapses.languages.catalog import FOLDER, Language


class Table(NamedTuple):
    names: str = "file"
    """Where top-level names live: in the `file`, in one `global` namespace, or under the file name's `stem`."""
    import_paths: tuple[str, ...] = ("{folder}/{path}",)
    """Where an imported `{path}` may be. `**/` stands for any folders, and the nearest match wins.

    `{folder}` is the importer's, and `{path_folder}` and `{path_name}` are the two parts of the path.
    """
    import_separator: str = ""
    """What stands for `/` in an imported path."""
    import_rewrites: dict[str, str] = {}  # noqa: RUF012
    """Regular expressions to replace in an imported path, such as a variable that holds the script's folder."""
    clauses: bool = False
    """Whether definitions of one name and arity in one scope are a single function."""
    ignore_case: bool = False
    strict_arity: bool = False
    """Whether a function that cannot take a call's arguments is surely not the one meant."""
    labels: bool = False
    """Whether an argument's label is part of the function's name, as in Swift. `_` is no label."""
    open_extensions: bool = False
    """Whether a function with an `@owner` can be called on any type that fits, whatever language declares it."""
    headers: tuple[str, ...] = ()
    """Extensions of files that others include, so that nothing in them is private to the file."""
    blank: tuple[str, ...] = ()
    """Regular expressions for text that the grammar stumbles over, such as export macros."""
    calls_construct: bool = False
    """Whether calling an unknown capitalised name makes an instance of it."""
    dynamic: bool = False
    """Whether a call that finds nothing is unknown, unless it is one of the `builtins`. Otherwise it is external."""
    builtins: tuple[str, ...] = ()
    common_methods: tuple[str, ...] = ()
    qualifiers: tuple[str, ...] = ()
    """Words in a type that do not change its members, such as `const`."""
    wrappers: tuple[str, ...] = ()
    """Generic types that have the members of their first argument, such as smart pointers."""
    containers: tuple[str, ...] = ()
    """Generic types whose elements are their last argument."""
    self_types: tuple[str, ...] = ()
    max_definitions: int = 0
    """For data formats: a file with more than this is a data dump, and keeps only its own node."""
    max_bytes: int = 0
    """The same, by size. Such a file is not parsed."""
    dialect: dict[str, Any] = {}  # noqa: RUF012
    """Values for the switches of resolve/dialect.py, such as `implicit_members`."""


@cache
def table_of(language: Language) -> Table:
    path = os.path.join(FOLDER, language.folder, "table.json")
    if not os.path.exists(path):
        return Table()
    with open(path, "rb") as file:
        fields: dict[str, Any] = {
            key: tuple(value) if isinstance(value, list) else value for key, value in json.load(file).items()
        }
    return Table(**fields)


def queries_of(language: Language) -> str:
    with open(os.path.join(FOLDER, language.folder, "facts.scm"), encoding="utf-8") as file:
        return file.read()


def file_name_key(family: str, file_name: str) -> str:
    """Every file publishes itself under its name, so that an import can be matched by the end of its path."""
    return f"{family}/{file_name}"
