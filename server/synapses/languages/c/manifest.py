"""The manifest of C and C++ is `compile_commands.json`."""

from synapses.languages._c_family.compile_commands import COMMANDS_KEY, CompileCommands, read_commands


def read_manifest(path: str, text: str) -> tuple[CompileCommands, list[str]] | None:
    commands = read_commands(text)
    return (commands, [COMMANDS_KEY]) if commands else None
