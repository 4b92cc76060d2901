"""Runs git so that it cannot read the protocol's pipes, write to the repository or run the repository's commands."""

import os
import subprocess
from pathlib import Path

_SAFE_OPTIONS = ("--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "core.quotepath=false")
# Set inside git's hooks, where they would point every command at the hook's repository.
_REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")
_TIMEOUT_SECONDS = 120

# Windows would otherwise look for git in the working folder first, and run a repository's own `git.exe`.
if os.name == "nt":
    os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"


def run_git(folder: Path, *arguments: str, stdin: bytes = b"") -> bytes | None:
    """What git printed; None if it failed, or if there is no git."""
    environment = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}
    try:
        done = subprocess.run(
            ["git", *_SAFE_OPTIONS, "-C", str(folder), *arguments],
            input=stdin,
            capture_output=True,
            env=environment,
            timeout=_TIMEOUT_SECONDS,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return None if done.returncode else done.stdout


def split_paths(output: bytes | None) -> list[str]:
    """The paths that a command run with `-z` printed."""
    return os.fsdecode(output).split("\0")[:-1] if output else []


def git_path(folder: Path, *option: str) -> Path | None:
    """The answer of `git rev-parse` to one option that asks for a path, such as `--git-common-dir`."""
    output = run_git(folder, "rev-parse", *option)
    return (folder / os.fsdecode(output.rstrip(b"\r\n"))).resolve() if output else None
