"""The clients that `synapses connect` knows, and the files that each reads."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple

from synapses import NAME
from synapses.model.json_values import JsonObject

# The usual defaults, 5 to 60 s, are shorter than the first index of a very large project.
_CALL_SECONDS = 600
_START_SECONDS = 60
_VS_CODE_HOMES = (".vscode", ".vscode-insiders", ".vscode-server", ".vscode-server-insiders")
_EDITORS_THAT_RUN_CLINE = ("Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf")
_CLINE_SETTINGS = "settings/cline_mcp_settings.json"


class ServerFile(NamedTuple):
    path: Path
    """Relative to the project, or absolute when one file serves every project."""
    key: str
    """Under which it lists servers."""


class HookFile(NamedTuple):
    path: str
    shape: Literal["grouped", "flat", "scripts", "plugin"]
    """Claude Code's groups of handlers; a plain list of handlers; a script for each event; a JavaScript plugin."""
    start_event: str = "SessionStart"
    edit_event: str = "PostToolUse"
    tools: str = ""
    """Those that may edit. Without it, the hook itself passes over the others."""
    keys: tuple[str, ...] = ("hooks",)
    """Under which it lists events."""


class Client(NamedTuple):
    name: str
    title: str
    server_files: Callable[[Path | None], list[ServerFile]]
    instructions_files: tuple[str, ...]
    """The first that exists, else the last. A new file could hide one that the client reads now."""
    hooks: HookFile | None
    signs: tuple[str, ...]
    """That it is in use: files and folders of the project or under `~`, and `bin/NAME` for a command."""
    entry: Callable[[list[str]], JsonObject] = lambda command: {"command": command[0], "args": command[1:]}
    defaults: Callable[[], JsonObject] = dict
    """The parts of the entry that the user may change."""
    instructions_header: str = ""
    needs_instructions: bool = False
    next_step: str = "Restart it if the tools don't appear."


def is_in_use(client: Client, root: Path | None) -> bool:
    def shows(sign: str) -> bool:
        if sign.startswith("bin/"):
            return shutil.which(sign.removeprefix("bin/")) is not None
        return Path(sign).expanduser().exists() if sign.startswith("~") else bool(root and (root / sign).exists())

    return any(map(shows, client.signs)) or (client.name == "cline" and len(_cline_files(root)) > 1)


def extension_is_installed() -> bool:
    """The VS Code extension registers the server with Copilot by itself."""
    folders = [Path.home() / name / "extensions" for name in _VS_CODE_HOMES]
    folders += [Path(folder)] if (folder := os.environ.get("VSCODE_EXTENSIONS")) else []
    return any(any(folder.glob(f"*.{NAME}-[0-9]*")) for folder in folders)


def _in_project(key: str, *names: str) -> Callable[[Path | None], list[ServerFile]]:
    """The first of the files that exists, else the last."""

    def files(root: Path | None) -> list[ServerFile]:
        name = next((name for name in names if root and (root / name).exists()), names[-1])
        return [ServerFile(Path(name), key)]

    return files


def _cline_files(root: Path | None) -> list[ServerFile]:
    """Today's file, and the one in each editor's storage, which older versions read in its place."""
    import platformdirs

    def chosen(variable: str, default: Path) -> Path:
        return Path(os.environ.get(variable, "").strip() or default).absolute()

    data = chosen("CLINE_DATA_DIR", chosen("CLINE_DIR", Path.home() / ".cline") / "data")
    editors = [platformdirs.user_config_path(name, False, roaming=True) for name in _EDITORS_THAT_RUN_CLINE]
    editors += [Path.home() / name / "data" for name in _VS_CODE_HOMES]
    storages = [editor / "User/globalStorage/saoudrizwan.claude-dev" for editor in editors]
    older = [storage / _CLINE_SETTINGS for storage in storages if storage.is_dir()]
    return [
        ServerFile(file, "mcpServers") for file in (chosen("CLINE_MCP_SETTINGS_PATH", data / _CLINE_SETTINGS), *older)
    ]


def _cline_defaults() -> JsonObject:
    from synapses.workspace.catalog import TOOLS_THAT_USE_THE_NETWORK, tools

    approved = [tool.name for tool in tools() if tool.read_only and tool.name not in TOOLS_THAT_USE_THE_NETWORK]
    return {"autoApprove": approved, "timeout": _CALL_SECONDS}


def _windsurf_files(root: Path | None) -> list[ServerFile]:
    """Its Devin agent reads the project's file, and the older Cascade one for every project."""
    cascade = Path.home() / ".codeium/windsurf/mcp_config.json"
    files = [Path(".devin/mcp_config.local.json"), *([cascade] if cascade.parent.is_dir() else [])]
    return [ServerFile(file, "mcpServers") for file in files]


def _typed_entry(command: list[str]) -> JsonObject:
    return {"type": "stdio", "command": command[0], "args": command[1:]}


_CLIENTS = (
    Client(
        "claude",
        "Claude Code",
        _in_project("mcpServers", ".mcp.json"),
        ("CLAUDE.md",),
        HookFile(".claude/settings.local.json", "grouped", tools="Edit|MultiEdit|Write|Bash|PowerShell"),
        ("bin/claude", "~/.claude"),
        _typed_entry,
    ),
    Client(
        "cline",
        "Cline",
        _cline_files,
        (".clinerules", ".clinerules/synapses.md"),
        HookFile(".clinerules/hooks", "scripts", start_event="TaskStart"),
        ("bin/cline", "~/.cline"),
        _typed_entry,
        _cline_defaults,
        needs_instructions=True,  # it does not show a server's own to the model
        next_step="Hooks run once they are enabled in its settings.",
    ),
    Client(
        "codex",
        "Codex",
        _in_project("mcp_servers", ".codex/config.toml"),
        ("AGENTS.override.md", "AGENTS.md"),
        HookFile(".codex/hooks.json", "grouped", tools="apply_patch|Bash"),
        ("bin/codex", "~/.codex"),
        defaults=lambda: {"startup_timeout_sec": _START_SECONDS, "tool_timeout_sec": _CALL_SECONDS},
        next_step="It reads these once you trust the project, and runs hooks once you approve them in /hooks.",
    ),
    Client(
        "copilot",
        "Copilot",
        _in_project("servers", ".vscode/mcp.json"),
        (".github/copilot-instructions.md",),
        HookFile(".github/hooks/synapses.json", "flat"),
        ("~/.copilot", ".github/copilot-instructions.md", ".vscode/mcp.json"),
        _typed_entry,
    ),
    Client(
        "cursor",
        "Cursor",
        _in_project("mcpServers", ".cursor/mcp.json"),
        (".cursor/rules/synapses.mdc",),
        HookFile(".cursor/hooks.json", "flat", "sessionStart", "postToolUse"),
        ("bin/cursor", "bin/cursor-agent", "~/.cursor"),
        _typed_entry,
        instructions_header="---\nalwaysApply: true\n---\n",
    ),
    Client(
        "gemini",
        "Gemini CLI",
        _in_project("mcpServers", ".gemini/settings.json"),
        ("GEMINI.md",),
        HookFile(
            ".gemini/settings.json", "grouped", edit_event="AfterTool", tools="write_file|replace|run_shell_command"
        ),
        ("bin/gemini", "~/.gemini/settings.json"),
        next_step="It reads these once you trust the folder.",
    ),
    Client(
        "opencode",
        "OpenCode",
        _in_project("mcp", "opencode.jsonc", "opencode.json"),
        ("AGENTS.md", "CLAUDE.md", "AGENTS.md"),
        HookFile(".opencode/plugins/synapses.js", "plugin"),
        ("bin/opencode", "~/.config/opencode"),
        lambda command: {"type": "local", "command": command},
        lambda: {"timeout": _CALL_SECONDS * 1000},
    ),
    Client(
        "windsurf",
        "Windsurf",
        _windsurf_files,
        ("AGENTS.md",),
        HookFile(".devin/hooks.v1.json", "grouped", keys=()),
        ("bin/windsurf", "bin/devin", "~/.codeium/windsurf", "~/.config/devin"),
    ),
    Client(
        "zed",
        "Zed",
        _in_project("context_servers", ".zed/settings.json"),
        (
            *(".rules", ".cursorrules", ".windsurfrules", ".clinerules", ".github/copilot-instructions.md"),
            *("AGENT.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md", "AGENTS.md"),
        ),
        None,
        ("bin/zeditor", "~/.config/zed", "~/AppData/Roaming/Zed"),
    ),
)
CLIENTS = {client.name: client for client in _CLIENTS}
