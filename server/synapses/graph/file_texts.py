"""What a graph needs in order to look for text in every file of its project, indexed or not."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple, Protocol

from synapses.model.graph import SourceFile


class FoundTexts(NamedTuple):
    texts: dict[str, str]
    """The whole text of each file that has the fragment. Secrets are in it: show it through query/text_lines.py."""
    unsearched: dict[str, str]
    """Why each file that may hold text was not looked at."""
    searched: Collection[str]


class FileTexts(Protocol):
    def holding(
        self,
        fragment: str,
        indexed: Mapping[str, SourceFile],
        candidates: Iterable[str],
        unsaved: Mapping[str, str | None],
        others: bool,
        whole_word: bool,
    ) -> FoundTexts:
        """Looks in the `candidates` among the indexed files, and in the `others`. `unsaved` hides the disk.

        With `whole_word`, a file that has the fragment only inside longer words may be left out.
        """
