"""The `synapses` entry in a client's list of MCP servers."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from synapses import NAME
from synapses.clients.catalog import Client, ServerFile
from synapses.clients.files import located, undoably
from synapses.clients.git_exclude import is_tracked
from synapses.clients.launcher import launcher_command, launcher_file
from synapses.model.errors import UserError
from synapses.model.json_values import JsonObject, object_at
from synapses.model.text import decode
from synapses.settings.document import Document
from synapses.settings.editing import edit_json_file, edit_text_file, with_value, without_value

Addition = Literal["added", "present", "theirs"]
"""What came of adding something. "theirs": somebody wrote their own in that place, and it was left alone."""

_ANY_LAUNCHER = re.compile(r"[/\\](?:synapses|data)[/\\]bin[/\\]synapses(?:\.cmd)?$")


def file_of(server_file: ServerFile, root: Path | None) -> Path:
    return server_file.path if root is None or server_file.path.is_absolute() else located(server_file.path, root)


def add_entry(client: Client, server_file: ServerFile, root: Path | None) -> Addition:
    """What the user added to our entry is kept."""
    file, key = file_of(server_file, root), server_file.key
    project = [] if server_file.path.is_absolute() else ["--any-worktree", str(root)]
    entry = client.entry([*launcher_command(), "mcp", *project])
    outcome: Addition = "present"

    def change(text: str) -> str:
        nonlocal outcome
        current = _entry_in(text, file, key)
        if current and not _is_ours(current, file):
            outcome = "theirs"
            return text
        if (wanted := entry | client.defaults() | current | entry) == current:
            return text
        outcome = "added"
        if file.suffix != ".toml":
            return with_value(text, (key, NAME), wanted)
        from synapses.clients.toml_editing import with_table

        return with_table(text, key, NAME, wanted)

    with undoably(file):
        _edit(file, change)
    return outcome


def remove_entry(server_file: ServerFile, root: Path | None) -> bool:
    file, key = file_of(server_file, root), server_file.key

    def change(text: str) -> str:
        if not _is_ours(_entry_in(text, file, key), file):
            return text
        if file.suffix == ".toml":
            from synapses.clients.toml_editing import without_table

            return without_table(text, key, NAME)
        changed = without_value(text, (key, NAME))
        if server_file.path.is_absolute() or f'"{key}": {{}}' not in changed:
            return changed
        changed = without_value(changed, (key,))
        return "" if changed.strip() == "{}" else changed

    return _edit(file, change)


def configured_command(server_file: ServerFile, root: Path) -> list[str] | None:
    """None if there is no entry; empty for one that starts no command. Raises UserError if it cannot tell."""
    file = file_of(server_file, root)
    try:
        entry = _entry_in(decode(file.read_bytes()), file, server_file.key)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError) as error:
        raise UserError(f"{file} cannot be read: {error}.") from error
    return _command_in(entry) if entry else None


def _edit(file: Path, change: Callable[[str], str]) -> bool:
    if file.suffix != ".toml":
        return edit_json_file(file, change)
    try:
        return edit_text_file(file, change)
    except ValueError as error:
        raise UserError(f"{file} was left as it is, because it cannot be read: {error}.") from error


def _entry_in(text: str, file: Path, key: str) -> JsonObject:
    import tomllib

    return object_at(tomllib.loads(text) if file.suffix == ".toml" else Document(text).parse(), key, NAME)


def _command_in(entry: JsonObject) -> list[str]:
    parts = [entry.get("command"), entry.get("args")]
    words = [word for part in parts for word in (part if isinstance(part, list) else [part])]
    return [word for word in words if isinstance(word, str)]


def _is_ours(entry: JsonObject, file: Path) -> bool:
    """It starts our launcher; or one that is gone, as after a move of the data folder, in a file that is not shared."""
    command = _command_in(entry)
    is_lost = any(
        _ANY_LAUNCHER.search(word) and Path(word).is_absolute() and not Path(word).exists() for word in command
    )
    return str(launcher_file()) in command or (is_lost and not is_tracked(file))
