"""`synapses hook`. An agent waits for it after each edit, so it loads little, not even click."""

import gc
import json
import os
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from synapses.clients.hooks import wording
from synapses.clients.hooks.chat import Chat
from synapses.clients.hooks.events import REPLY_FORMATS, HookEvent, event_in
from synapses.clients.hooks.outcome import HOOK_PATH, Finding, HookOutcome, HookQuestion, unchecked
from synapses.mcp.addresses import published_addresses
from synapses.model.files import take_standard_streams, true_path
from synapses.project.roots import in_this_worktree, is_too_wide, marked_root_around, root_holding

_PATIENCE_SECONDS = 5


def run_hook(client: str, folder: Path | None) -> NoReturn:
    """Always exits with 0: to most clients 2 means "block the agent"."""
    gc.disable()
    try:
        events, replies = take_standard_streams()
        # PowerShell may put a byte order mark first, which `json.loads` allows in bytes.
        payload = json.loads(events.read())
        if not isinstance(payload, dict):
            raise ValueError("the event is not a JSON object")
        if (event := event_in(payload)) and (text := _text_for(client, event, folder)):
            replies.write(json.dumps(REPLY_FORMATS[client](event, text)).encode() + b"\n")
            replies.flush()
    except Exception as error:
        print(f"synapses hook: {type(error).__name__}: {error}", file=sys.stderr, flush=True)
    os._exit(0)  # a thread may be in the middle of an index, which the next start completes


def _text_for(client: str, event: HookEvent, folder: Path | None) -> str:
    if (root := _root_of(event, folder)) is None:
        return ""
    chat = Chat(root, client, event.chat)
    since = chat.last_activity_in_project() if event.starts_chat else None
    outcome = _outcome_in_time({"root": str(root), "briefing_since": since})
    if not event.starts_chat:
        return wording.after_edit(chat.news_in(outcome), outcome)
    # What is broken already is not the agent's doing. What cannot be checked, it hears after its first edit.
    chat.news_in(outcome._replace(findings=[finding for finding in outcome.findings if finding.kind != "problem"]))
    return wording.at_start(outcome)


def _root_of(event: HookEvent, folder: Path | None) -> Path | None:
    """The project that was connected, unless the agent works in another worktree of it, or in a copy."""
    places = [true_path(place) for place in event.folders if place.is_dir()] or [Path.cwd()]
    root = true_path(folder) if folder and folder.is_dir() and not is_too_wide(folder.resolve()) else None
    if root:
        os.chdir(places[0])
        if (twin := in_this_worktree(root)) != root:
            return twin
        if any(place.is_relative_to(root) or root.is_relative_to(place) for place in places):
            return root
    open_roots = [root for address in published_addresses() for root in address.roots]
    return root_holding(open_roots, places[0]) or marked_root_around(places[0]) or root


def _outcome_in_time(question: HookQuestion) -> HookOutcome:
    outcomes = [unchecked(f"It had no answer within {_PATIENCE_SECONDS} s, as during a first index. Call `validate`.")]

    def ask() -> None:
        try:
            outcomes.append(_from_a_server(question) or _from_this_process(question))
        except Exception as error:
            from synapses.render.text import escape

            outcomes.append(unchecked(escape(f"{type(error).__name__}: {error}"[:240])))

    thread = threading.Thread(target=ask, daemon=True)
    thread.start()
    thread.join(_PATIENCE_SECONDS)
    return outcomes[-1]


def _from_a_server(question: HookQuestion) -> HookOutcome | None:
    for address in published_addresses():
        if Path(question["root"]) in address.roots:
            from synapses.mcp.relay.remote import RemoteServer, ServerAbsent, ServerLost

            with suppress(ServerAbsent, ServerLost), RemoteServer(address) as server:
                if "findings" in (answer := server.manage("POST", HOOK_PATH, question)):
                    findings = [Finding(*fields) for fields in answer["findings"]]
                    return HookOutcome(findings, answer["briefing"], answer["was_checked"])
    return None


def _from_this_process(question: HookQuestion) -> HookOutcome:
    from synapses.clients.hooks.findings import outcome_of
    from synapses.workspace.workspace import Workspace

    workspace = Workspace(Path(question["root"]))
    try:
        return outcome_of(workspace, question)
    finally:
        workspace.close()
