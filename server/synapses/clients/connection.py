"""Connects a client, or disconnects it: its entry, its hooks and its instructions. Each step says what it did."""

from collections.abc import Iterator
from pathlib import Path

from synapses.clients.catalog import CLIENTS, Client, HookFile, ServerFile, extension_is_installed
from synapses.clients.files import remove_empty_folders, restore, undoably
from synapses.clients.git_exclude import set_excluded
from synapses.clients.hook_entries import add_hooks, hook_files, remove_hooks
from synapses.clients.instructions import add_instructions, instructions_file, remove_instructions
from synapses.clients.server_entries import add_entry, configured_command, file_of, remove_entry


def connect_client(client: Client, root: Path | None, *, hooks: bool, instructions: bool) -> Iterator[str]:
    """Without a root, only the files that serve every project are written."""
    changed = False
    if client.name == "copilot" and extension_is_installed():
        yield "The Synapses extension for VS Code already gives Copilot the tools, so no entry is needed."
    else:
        for server_file in _server_files(client, root):
            file, outcome = file_of(server_file, root), add_entry(client, server_file, root)
            changed |= outcome == "added"
            if outcome == "added" and root and ".local." in file.name:
                set_excluded(file, root, True)
            yield {
                "added": f"Connected {client.title} in {file}.",
                "present": f"{client.title} is already connected in {file}.",
                "theirs": f"{file} has a `synapses` entry of its own, which {client.title} will use. It was left as it "
                "is; delete it if you want one written for this machine.",
            }[outcome]
    if client.hooks and root:
        yield from _with_hooks(client, client.hooks, root) if hooks else _without_hooks(client.hooks, root)
    if instructions and root:
        file = instructions_file(client, root)
        added = add_instructions(client, file)
        yield f"Added instructions to {file}." if added else f"{file} already has the instructions."
    if changed:
        yield client.next_step


def disconnect_client(client: Client, root: Path | None) -> Iterator[str]:
    """A file gets its old bytes back. From one that has been edited since, only our parts are taken."""
    changed: dict[Path, bool] = {}
    for server_file in _server_files(client, root):
        file = file_of(server_file, root)
        # Cline watches its file and expects the key to be there, so a file for every project stays.
        remaining = file.is_file() and server_file.path.is_absolute()
        changed[file] = restore(file) | remove_entry(server_file, root)
        if remaining and not file.exists():
            file.write_text(f'{{"{server_file.key}": {{}}}}\n')
    if client.hooks and root:
        for file in hook_files(client.hooks, root):
            changed[file] = changed.get(file, False) | restore(file) | remove_hooks(client.hooks, file)
    if root and not _is_read_by_another(file := instructions_file(client, root), client, root):
        changed[file] = restore(file) | remove_instructions(client, file)
    for file in filter(changed.get, changed):
        if root:
            _tidy(file, root)
        yield f"Removed Synapses from {file}"


def _with_hooks(client: Client, hooks: HookFile, root: Path) -> Iterator[str]:
    for file in hook_files(hooks, root):
        is_new, outcome = not file.exists(), add_hooks(client, hooks, file, root)
        is_excluded = is_new and set_excluded(file, root, True)
        yield {
            "added": f"Added hooks to {file}{', which git is told to ignore' * is_excluded}.",
            "present": f"{file} already has the hooks.",
            "theirs": f"{file} has a hook of its own, and was left as it is. It can run `synapses hook {client.name}`.",
        }[outcome]


def _without_hooks(hooks: HookFile, root: Path) -> Iterator[str]:
    for file in hook_files(hooks, root):
        with undoably(file):
            removed = remove_hooks(hooks, file)
        if removed:
            _tidy(file, root)
            yield f"Removed the hooks from {file}."


def _server_files(client: Client, root: Path | None) -> list[ServerFile]:
    return [file for file in client.server_files(root) if root or file.path.is_absolute()]


def _is_read_by_another(file: Path, client: Client, root: Path) -> bool:
    """Several clients read AGENTS.md. An entry that serves every project says nothing about this one."""
    return any(
        instructions_file(other, root) == file
        and any(not each.path.is_absolute() and configured_command(each, root) for each in other.server_files(root))
        for other in CLIENTS.values()
        if other is not client and file in (root / name for name in other.instructions_files)
    )


def _tidy(file: Path, root: Path) -> None:
    if not file.exists():
        set_excluded(file, root, False)
        remove_empty_folders(file, root)
