"""Context for a person to paste into a chat. They can't ask again with a larger budget, so the source comes whole."""

from synapses.project.caller import Caller
from synapses.query.targets import find_target
from synapses.render.context import least_for_source
from synapses.render.text import CHARACTERS_PER_TOKEN, MAX_TOKEN_BUDGET
from synapses.workspace.catalog import tool_named
from synapses.workspace.conversion import structure
from synapses.workspace.workspace import Workspace

_TOKENS_BESIDE_THE_SOURCE = 2500


def context_to_copy(workspace: Workspace, target: str, intent: str) -> str:
    with workspace.reading() as graph:
        for_source = least_for_source(graph, find_target(graph, target)) // CHARACTERS_PER_TOKEN
    budget = min(for_source + _TOKENS_BESIDE_THE_SOURCE, MAX_TOKEN_BUDGET)
    tool = tool_named("get_context")
    arguments = structure(tool, {"target": target, "intent": intent, "token_budget": budget})
    return tool.run(workspace, Caller("editor", is_agent=False), arguments).markdown.replace(" Raise token_budget.", "")
