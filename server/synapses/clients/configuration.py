"""Each agent's configuration files, and how `synapses connect` adds Synapses to them or takes it out."""

import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from synapses import NAME
from synapses.clients.launcher import launcher_command
from synapses.model.errors import UserError
from synapses.model.json_values import object_at
from synapses.model.text import decode
from synapses.settings.document import Document
from synapses.settings.editing import edit_json_file, edit_text_file, with_value, without_value
from synapses.workspace.catalog import TOOLS_THAT_USE_THE_NETWORK, tools


class Client(NamedTuple):
    title: str
    settings_file: str
    """Relative to the project, or under `~` when one file serves every project."""
    servers_key: str
    instructions_file: str
    instructions_header: str = ""

    @property
    def is_global(self) -> bool:
        return self.settings_file.startswith("~")


CLIENTS = {
    "cline": Client("Cline", "~/.cline/data/settings/cline_mcp_settings.json", "mcpServers", ".clinerules/synapses.md"),
    "copilot": Client("Copilot", ".vscode/mcp.json", "servers", ".github/copilot-instructions.md"),
    "claude": Client("Claude Code", ".mcp.json", "mcpServers", "CLAUDE.md"),
    "cursor": Client(
        "Cursor", ".cursor/mcp.json", "mcpServers", ".cursor/rules/synapses.mdc", "---\nalwaysApply: true\n---\n"
    ),
}

_INSTRUCTIONS = """<!-- synapses:start -->
## Synapses

The `synapses` MCP tools know this project's code as it is now. Pass the project's folder as `project`.

- Before you read files or grep, call `search` to find code, and `get_context` for a symbol with its callers.
- Before you change a signature or a behaviour, call `get_impact`. After you edit, call `validate`.
- Start a chat with `session_init`, and keep what the next one should know with `memory`.
<!-- synapses:end -->
"""
_INSTRUCTIONS_BLOCK = re.compile(r"\n?<!-- synapses:start -->.*?<!-- synapses:end -->\n?", re.DOTALL)
_CLINE_TIMEOUT_SECONDS = 600  # its default, 60, is shorter than the first index of a very large project
_VS_CODE_FOLDERS = (".vscode", ".vscode-insiders", ".vscode-server", ".vscode-server-insiders")


def add_server(client: Client, root: Path | None) -> tuple[Path, bool]:
    """The settings file, and whether it changed. What the user added to the entry is kept."""
    try:
        command, *arguments = [*launcher_command(), "mcp"]
    except OSError as error:
        raise UserError(f"Cannot write the launcher: {error}. Set SYNAPSES_HOME to another folder.") from error
    entry: dict[str, Any] = {"type": "stdio", "command": command, "args": arguments}
    defaults: dict[str, Any] = {}
    if client.is_global:
        approved = [tool.name for tool in tools() if tool.read_only and tool.name not in TOOLS_THAT_USE_THE_NETWORK]
        defaults = {"autoApprove": approved, "timeout": _CLINE_TIMEOUT_SECONDS}
    else:
        arguments += ["--any-worktree", str(root)]

    def change(text: str) -> str:
        current = _entry_in(text, client)
        kept = current if current and "command" in current else {}
        wanted = entry | defaults | kept | entry
        return text if wanted == current else with_value(text, (client.servers_key, NAME), wanted)

    file = _located(client.settings_file, root)
    return file, edit_json_file(file, change)


def remove_server(client: Client, root: Path | None) -> tuple[Path, bool]:
    def change(text: str) -> str:
        if (changed := without_value(text, (client.servers_key, NAME))) == text:
            return text
        # Cline watches its file, and expects the key to be there.
        if client.is_global or f'"{client.servers_key}": {{}}' not in changed:
            return changed
        changed = without_value(changed, (client.servers_key,))
        return "" if changed.strip() == "{}" else changed

    file = _located(client.settings_file, root)
    return file, _without_empty_folders(file, root, edit_json_file(file, change))


def add_instructions(client: Client, root: Path) -> tuple[Path, bool]:
    def change(text: str) -> str:
        if _INSTRUCTIONS in text:
            return text
        text = _INSTRUCTIONS_BLOCK.sub("", text) or client.instructions_header
        return f"{text}\n{_INSTRUCTIONS}" if text else _INSTRUCTIONS

    file = _instructions_file(client, root)
    return file, edit_text_file(file, change)


def remove_instructions(client: Client, root: Path) -> tuple[Path, bool]:
    def change(text: str) -> str:
        changed = _INSTRUCTIONS_BLOCK.sub("", text)
        return "" if changed != text and changed == client.instructions_header else changed

    file = _instructions_file(client, root)
    return file, _without_empty_folders(file, root, edit_text_file(file, change))


def configured_entry(client: Client, root: Path) -> dict[str, Any] | None:
    try:
        return _entry_in(decode(_located(client.settings_file, root).read_bytes()), client)
    except (OSError, ValueError, UserError):
        return None


def extension_is_installed() -> bool:
    """The VS Code extension registers the server with Copilot by itself."""
    folders = [Path.home() / name / "extensions" for name in _VS_CODE_FOLDERS]
    folders += [Path(folder)] if (folder := os.environ.get("VSCODE_EXTENSIONS")) else []
    return any(any(folder.glob(f"*.{NAME}-[0-9]*")) for folder in folders)


def _entry_in(text: str, client: Client) -> dict[str, Any] | None:
    return object_at(Document(text).parse(), client.servers_key, NAME) or None


def _instructions_file(client: Client, root: Path) -> Path:
    file = _located(client.instructions_file, root)
    return file.parent if file.parent.is_file() else file  # `.clinerules` may be one file


def _located(name: str, root: Path | None) -> Path:
    if name.startswith("~") or root is None:
        return Path(name).expanduser()
    if not (root / name).resolve().is_relative_to(root):
        raise UserError(f"{root / name} leads outside the project, so it was left alone.")
    return root / name


def _without_empty_folders(file: Path, root: Path | None, changed: bool) -> bool:
    for folder in file.parents if changed and root else ():
        if root not in folder.parents or folder.is_symlink() or any(folder.iterdir()):
            break
        folder.rmdir()
    return changed
