"""In a few words, what runs a definition that no code in the project calls."""

from synapses.graph.graph import Graph
from synapses.model.graph import Node
from synapses.query.unseen_callers import Cause, reasons_to_run
from synapses.render.text import shorten

_DETAIL_LENGTH = 40
_WORDING = {
    Cause.TEST: "run by the test runner",
    Cause.ENTRY_POINT: "entry point",
    Cause.SPECIAL_METHOD: "called by the language",
    Cause.DECORATED: "may be called through {}",
    Cause.OVERRIDES_LIBRARY: "called through {}",
    Cause.LIBRARY_BASE: "may be used by {}",
    Cause.DECORATED_OWNER: "may be used through {}",
    Cause.OWNER_HANDED_OVER: "may be called by a library",
    Cause.COMPUTED_NAME: "may be called by a name built from {}",
    Cause.EXPORTED: "may be used outside the project",
}


def why_it_runs(graph: Graph, node: Node) -> str:
    """The likeliest reason; empty if there is none."""
    for cause, detail in reasons_to_run(graph, node)[:1]:
        return _WORDING[cause].format(shorten(detail.partition("(")[0], _DETAIL_LENGTH) or "a library's type")
    return ""
