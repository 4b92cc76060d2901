"""Puts `synapses hook` among a client's hooks, and takes it out."""

import json
import os
import re
import shlex
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path

from synapses.clients.catalog import Client, HookFile
from synapses.clients.files import located, undoably
from synapses.clients.launcher import launcher_command, launcher_file
from synapses.clients.server_entries import Addition
from synapses.model.json_values import JsonObject, object_at
from synapses.settings.document import Document
from synapses.settings.editing import edit_json_file, edit_text_file, with_value, without_value

_SIGNATURE = "Written by `synapses connect`."
_ANY_SYNAPSES_HOOK = re.compile(r"synapses(?:\.cmd|\.exe)?\W+(?:args\W+)?hook\b")
_EMPTY_FILES: tuple[JsonObject, ...] = ({}, {"version": 1})


def hook_files(hooks: HookFile, root: Path) -> list[Path]:
    if hooks.shape != "scripts":
        return [located(hooks.path, root)]
    # `.clinerules` may be one file, and then Cline's newer folder has to do.
    folder = ".cline/hooks" if (root / hooks.path).parent.is_file() else hooks.path
    suffix = ".ps1" if os.name == "nt" else ""
    return [located(f"{folder}/{event}{suffix}", root) for event in (hooks.start_event, hooks.edit_event)]


def add_hooks(client: Client, hooks: HookFile, file: Path, root: Path) -> Addition:
    command = [*launcher_command(), "hook", client.name, str(root)]
    is_theirs = False

    def with_script(text: str) -> str:
        nonlocal is_theirs
        is_theirs = bool(text) and _SIGNATURE not in text
        if is_theirs:
            return text
        # Without the mark, Windows PowerShell reads a script in the legacy code page. A file that has one keeps it.
        mark = "\ufeff" if file.suffix == ".ps1" and not text else ""
        return _plugin(command) if hooks.shape == "plugin" else mark + _script(command)

    def with_handlers(text: str) -> str:
        nonlocal is_theirs
        settings = Document(text).parse()
        for event, tools in ((hooks.edit_event, hooks.tools), (hooks.start_event, "")):
            present = _listed(settings, hooks, event)
            others = _without_ours(present)
            if _ANY_SYNAPSES_HOOK.search(json.dumps(others)):
                is_theirs = True
            elif (ours := _list_item(client, hooks, tools, command)) not in present:
                text = with_value(text, (*hooks.keys, event), [*others, ours])
        return with_value(text, ("version",), 1) if hooks.shape == "flat" and "version" not in settings else text

    with undoably(file):
        changed = _edit(hooks, file, with_script, with_handlers)
    if hooks.shape == "scripts" and changed:
        file.chmod(0o755)
    return "added" if changed else "theirs" if is_theirs else "present"


def remove_hooks(hooks: HookFile, file: Path) -> bool:
    def without_handlers(text: str) -> str:
        settings, changed = Document(text).parse(), text
        for event in (hooks.start_event, hooks.edit_event):
            present, keys = _listed(settings, hooks, event), (*hooks.keys, event)
            if (others := _without_ours(present)) != present:
                changed = with_value(changed, keys, others) if others else without_value(changed, keys)
        if changed == text:
            return text
        if hooks.keys and not object_at(Document(changed).parse(), *hooks.keys):
            changed = without_value(changed, hooks.keys)
        document = Document(changed)
        return "" if document.parse() in _EMPTY_FILES and document.plain == changed else changed

    return _edit(hooks, file, lambda text: "" if _SIGNATURE in text else text, without_handlers)


def _edit(hooks: HookFile, file: Path, of_script: Callable[[str], str], of_json: Callable[[str], str]) -> bool:
    return edit_text_file(file, of_script) if hooks.shape in ("scripts", "plugin") else edit_json_file(file, of_json)


def _listed(settings: JsonObject, hooks: HookFile, event: str) -> list[object]:
    listed = object_at(settings, *hooks.keys).get(event) or []
    if not isinstance(listed, list):
        raise ValueError(f'its "{event}" is not a list')
    return listed


def _without_ours(listed: list[object]) -> list[object]:
    """A group that the user added handlers to keeps those."""
    kept: list[object] = []
    for item in listed:
        if isinstance(item, dict) and isinstance(handlers := item.get("hooks"), list) and handlers:
            kept += [item | {"hooks": others}] if (others := _without_ours(handlers)) else []
        elif not _starts_our_launcher(item):
            kept.append(item)
    return kept


def _starts_our_launcher(handler: object) -> bool:
    written, launcher = json.dumps(handler), str(launcher_file())
    spellings = (json.dumps(spelling)[1:-1] for spelling in (launcher, shlex.quote(launcher)))
    return any(spelling in written for spelling in spellings) and bool(_ANY_SYNAPSES_HOOK.search(written))


def _list_item(client: Client, hooks: HookFile, tools: str, command: list[str]) -> JsonObject:
    handler: JsonObject = {"type": "command", "command": _shell_line(command)}
    if os.name == "nt" and client.name == "claude":
        # Its shell may be Git Bash, which would take `/c` for a path. With `args` it uses none.
        handler |= {"command": command[0], "args": command[1:]}
    return handler if hooks.shape == "flat" else ({"matcher": tools} if tools else {}) | {"hooks": [handler]}


def _shell_line(command: list[str]) -> str:
    if os.name == "nt":
        # Both cmd and PowerShell read this. No path on Windows holds a double quote.
        return " ".join(["cmd.exe", *(f'"{word}"' if os.sep in word else word for word in command[1:])])
    # Where Synapses has been removed, or on a colleague's machine, the agent must not see a failure.
    return f"{shlex.join(command)} 2>/dev/null || true"


def _script(command: list[str]) -> str:
    if os.name != "nt":
        return f"#!/bin/sh\n# {_SIGNATURE}\n{_shell_line(command)}\n"
    words = " ".join("'" + word.replace("'", "''") + "'" for word in command)
    return f"# {_SIGNATURE}\n& {words}\nexit 0\n"


def _plugin(command: list[str]) -> str:
    source = files("synapses.clients").joinpath("opencode_plugin.js").read_text("utf-8")
    return f"// {_SIGNATURE}\nconst [COMMAND, ...ARGUMENTS] = {json.dumps(command)};\n{source}"
