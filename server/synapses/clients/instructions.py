"""The few lines, in a client's instructions file, that say when to use the tools."""

import re
from pathlib import Path

from synapses.clients.catalog import Client
from synapses.clients.files import located, undoably
from synapses.settings.editing import edit_text_file

_INSTRUCTIONS = """<!-- synapses:start -->
## Synapses

The `synapses` MCP tools know this project's code as it is now. Pass the project's folder as `project`.

- Before you read files or grep, call `search` to find code, and `get_context` to read symbols with their callers.
- For who uses a name, in any file, call `get_impact`. After you edit, call `validate`.
- Start a chat with `session_init`, and keep what the next one should know with `memory`.
<!-- synapses:end -->
"""
_INSTRUCTIONS_BLOCK = re.compile(r"\n?<!-- synapses:start -->.*?<!-- synapses:end -->\n?", re.DOTALL)


def instructions_file(client: Client, root: Path) -> Path:
    names = client.instructions_files
    return located(next((name for name in names if (root / name).is_file()), names[-1]), root)


def add_instructions(client: Client, file: Path) -> bool:
    def change(text: str) -> str:
        if _INSTRUCTIONS in text:
            return text
        text = _INSTRUCTIONS_BLOCK.sub("", text) or client.instructions_header
        return f"{text}\n{_INSTRUCTIONS}" if text else _INSTRUCTIONS

    with undoably(file):
        return edit_text_file(file, change)


def remove_instructions(client: Client, file: Path) -> bool:
    def change(text: str) -> str:
        changed = _INSTRUCTIONS_BLOCK.sub("", text)
        return "" if changed != text and changed == client.instructions_header else changed

    return edit_text_file(file, change)
