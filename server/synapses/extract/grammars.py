"""Loads a grammar when a file first needs it."""

import os
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from types import ModuleType

from tree_sitter import Language, Parser

from synapses.extract.builder import Unextractable

_PACK = "tree_sitter_language_pack"
# The pack depends on these, and holds all the others itself.
_OWN_PACKAGES = {
    "csharp": "tree_sitter_c_sharp",
    "embeddedtemplate": "tree_sitter_embedded_template",
    "yaml": "tree_sitter_yaml",
}


class GrammarUnavailable(Unextractable):
    """The fault is the install's, and not the file's."""


@cache
def grammar(name: str) -> Language:
    try:
        path = (_OWN_PACKAGES[name], "_binding") if name in _OWN_PACKAGES else (_PACK, "bindings", name)
        return Language(_compiled_module(*path).language())
    except (AttributeError, ImportError, OSError, ValueError) as error:
        raise GrammarUnavailable(f"the {name} grammar cannot be loaded: {error}") from error


@cache
def parser_for(name: str) -> Parser:
    """It is shared, so leave its settings as they are."""
    return Parser(grammar(name))


def _compiled_module(package: str, *inside: str) -> ModuleType:
    """Imports it without its package, whose own imports would cost each worker 10 ms and 3 MB."""
    name, top = ".".join((package, *inside)), find_spec(package)
    folders = [os.path.join(folder, *inside[:-1]) for folder in (top and top.submodule_search_locations) or ()]
    spec = PathFinder.find_spec(name, folders)
    if spec is None or spec.loader is None:
        raise ModuleNotFoundError(f"{name} is not installed")
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
