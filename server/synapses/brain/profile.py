"""What each `intelligence_mode` means, and how each family of embedding models wants its input."""

from typing import NamedTuple

from synapses.settings.user import BrainSettings

DEFAULT_EMBEDDING_MODEL = "embeddinggemma"

# These models are trained with a prefix on each side, and do worse without: the query's, then the document's.
_PREFIXES = {
    "embeddinggemma": ("task: code retrieval | query: ", "title: none | text: "),
    "nomic-embed": ("search_query: ", "search_document: "),
    "qwen3-embedding": ("Instruct: Find the code that this describes\nQuery: ", ""),
    "mxbai-embed": ("Represent this sentence for searching relevant passages: ", ""),
}


class Profile(NamedTuple):
    model: str
    keep_warm: str
    background_summaries: int | None
    """How many of the most important symbols are summarised unasked; None for all."""
    background_insights: int
    """How many of the most important are given an insight unasked, if they are complex."""
    background_packages: int
    embedding_model: str = DEFAULT_EMBEDDING_MODEL
    allowed_cloud_models: tuple[str, ...] = ()

    @property
    def prefixes(self) -> tuple[str, str]:
        return next((pair for family, pair in _PREFIXES.items() if family in self.embedding_model.lower()), ("", ""))


_MODES = {
    "optimal": Profile("qwen3.5:2b", "10m", 1_000, 0, 0),
    "standard": Profile("qwen3.5:4b", "30m", 10_000, 200, 20),
    "full": Profile("qwen3.5:4b", "2h", None, 10_000, 1_000),
}


def profile_for(settings: BrainSettings) -> Profile:
    mode = _MODES[settings.intelligence_mode]
    return mode._replace(
        model=settings.model or mode.model,
        embedding_model=settings.embedding_model or mode.embedding_model,
        allowed_cloud_models=settings.allowed_cloud_models,
    )
