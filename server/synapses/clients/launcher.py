"""A script at a fixed place that runs the current install, so that clients' settings survive an update."""

import os
import shlex
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from synapses.model.files import write_atomically
from synapses.model.folders import data_folder

# Clients start servers with a bare environment, and without these it would look in other folders than the editor.
_FOLDER_VARIABLES = ("HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME")


def launcher_command() -> list[str]:
    """Writes the launcher, and gives the command that starts it."""
    file = launcher_file()
    # Git Bash does not find a batch file by its bare name, so Windows gets both.
    scripts = {file.with_suffix(""): _shell_script()} | ({file: _batch_script()} if os.name == "nt" else {})
    for target, script in scripts.items():
        data = script.encode(errors="surrogateescape")
        if not target.exists() or target.read_bytes() != data:
            target.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(target, data, mode=0o700)
    # Node, in which most clients are written, cannot start a batch file by itself.
    return [os.environ.get("COMSPEC", "cmd.exe"), "/d", "/c", "call", str(file)] if os.name == "nt" else [str(file)]


def refresh_launcher() -> None:
    """Points the launcher at this install, if `synapses connect` has ever made one."""
    with suppress(OSError):
        if launcher_file().exists():
            launcher_command()


def launcher_file() -> Path:
    return data_folder() / "bin" / ("synapses.cmd" if os.name == "nt" else "synapses")


def _python() -> list[str]:
    """Neither option lets the working folder's modules shadow ours. `-I` would hide an install made with `--user`."""
    return [sys.executable, "-I" if sys.flags.isolated else "-P", "-m", "synapses"]


def _environment() -> dict[str, str]:
    home = {"SYNAPSES_HOME": str(data_folder().parent)} if os.environ.get("SYNAPSES_HOME") else {}
    return home | {name: os.environ[name] for name in _FOLDER_VARIABLES if os.environ.get(name)}


def _shell_script() -> str:
    lines = ["#!/bin/sh", "# Written by Synapses, and rewritten when it moves."]
    lines += [f'[ -n "${name}" ] || export {name}={shlex.quote(value)}' for name, value in _environment().items()]
    # Git Bash has git already, and its PATH cannot hold a drive's colon.
    if os.name != "nt" and (git := shutil.which("git")):
        lines.append(f'export PATH="${{PATH:+$PATH:}}"{shlex.quote(os.path.dirname(git))}')
    python, *options = _python()
    return "\n".join([*lines, f'exec {shlex.join([python.replace(os.sep, "/"), *options])} "$@"', ""])


def _batch_script() -> str:
    def literal(text: str) -> str:
        return text.replace("%", "%%")

    lines = ["@echo off", '"%SystemRoot%\\System32\\chcp.com" 65001 <nul >nul', "setlocal"]
    lines += [f'if not defined {name} set "{name}={literal(value)}"' for name, value in _environment().items()]
    if git := shutil.which("git"):
        lines.append(f'set "PATH=%PATH%;{literal(os.path.dirname(git))}"')
    python, *options = _python()
    return "\r\n".join([*lines, f'"{literal(python)}" {" ".join(options)} %*', ""])
