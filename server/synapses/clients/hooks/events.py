"""Reads each client's hook event, and words the reply as that client wants it."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from synapses.model.json_values import JsonObject, object_at

_STARTS = ("sessionstart", "taskstart", "agent_start")
_TOOL_RESULTS = ("posttooluse", "aftertool", "tool_result")
# Some clients run a hook after every tool. A shell counts, since agents edit with `sed` and `mv` too.
_TOOL_THAT_MAY_EDIT = re.compile(
    r"edit|write|patch|replace|create|insert|delete|move|rename|bash|shell|exec|command|terminal", re.IGNORECASE
)


class HookEvent(NamedTuple):
    name: str
    """As the client spells it."""
    starts_chat: bool
    chat: str
    folders: list[Path]
    """Where the agent works, if the client says."""


def event_in(payload: JsonObject) -> HookEvent | None:
    """None for one that has nothing to do with Synapses."""
    tool = _text(payload, "tool_name", "toolName") or _text(object_at(payload, "postToolUse"), "toolName")
    # Copilot's own format does not name the event.
    unnamed = "postToolUse" if "toolResult" in payload else "sessionStart" if "source" in payload else ""
    name = _text(payload, "hook_event_name", "hookName") or unnamed
    starts_chat = name.lower() in _STARTS
    if not starts_chat and (name.lower() not in _TOOL_RESULTS or (tool and not _TOOL_THAT_MAY_EDIT.search(tool))):
        return None
    roots = payload.get("workspace_roots") or payload.get("workspaceRoots")
    places = [payload.get("cwd"), *(roots if isinstance(roots, list) else ())]
    chat = _text(payload, "conversation_id", "session_id", "sessionId", "taskId")
    return HookEvent(name, starts_chat, chat, [Path(place) for place in places if place and isinstance(place, str)])


def _text(payload: JsonObject, *keys: str) -> str:
    return next((value for key in keys if (value := payload.get(key)) and isinstance(value, str)), "")


def _as_for_claude(event: HookEvent, text: str) -> JsonObject:
    return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}}


REPLY_FORMATS: dict[str, Callable[[HookEvent, str], JsonObject]] = {
    "claude": _as_for_claude,
    "cline": lambda event, text: {"cancel": False, "contextModification": text},
    "codex": _as_for_claude,
    # The command line reads the first, and VS Code the second.
    "copilot": lambda event, text: {"additionalContext": text} | _as_for_claude(event, text),
    "cursor": lambda event, text: {"additional_context": text},
    "gemini": _as_for_claude,
    "opencode": _as_for_claude,
    "windsurf": _as_for_claude,
}
