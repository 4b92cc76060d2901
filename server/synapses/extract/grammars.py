"""Loads a grammar when a file first needs it."""

from functools import cache
from typing import Any

from tree_sitter import Language

from synapses.extract.builder import Unextractable


class GrammarUnavailable(Unextractable):
    """The fault is the install's, and not the file's."""


@cache
def grammar(name: Any) -> Language:
    try:
        from tree_sitter_language_pack import get_language

        return get_language(name)
    except (AttributeError, ImportError, LookupError, OSError, ValueError) as error:
        raise GrammarUnavailable(f"the {name} grammar cannot be loaded: {error}") from error
