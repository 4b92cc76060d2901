"""Runs git so that it cannot read the protocol's pipes, write to the repository or run the repository's commands."""

import os
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

from synapses.model.errors import UserError

_SAFE_OPTIONS = (
    "--no-optional-locks",
    *("-c", "core.fsmonitor=false", "-c", "core.quotepath=false", "-c", "log.showSignature=false"),
)
# Set inside git's hooks, where they would point every command at the hook's repository.
_REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")
_COMMANDS_THAT_FILTER_FILES = frozenset({"diff", "status"})
_CLOSED_FOLDER = re.compile(r"^warning: could not open directory '(.*)': (?!No such|Not a dir)[^'\n]*$", re.MULTILINE)
_TIMEOUT_SECONDS = 120
_LONGEST_REASON = 600

# Windows would otherwise look for git in the working folder first, and run a repository's own `git.exe`.
if os.name == "nt":
    os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"


class GitFailed(UserError):
    """The message holds git's own reason."""


def git_output(folder: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    """What git printed. Raises GitFailed."""
    return _finished(folder, arguments, stdin, {}).stdout


def git_listing(folder: Path, *options: str) -> tuple[list[str], list[str]]:
    """The entries of `git ls-files`, and the folders that it could not open. Git only warns of those, and succeeds."""
    done = _finished(folder, ("ls-files", "-z", *options), b"", {"LC_ALL": "C"})
    closed = _CLOSED_FOLDER.findall(os.fsdecode(done.stderr))
    # Unlike the entries, they count from the repository's top.
    prefix = os.fsdecode(git_output(folder, "rev-parse", "--show-prefix")).removesuffix("\n") if closed else ""
    return split_paths(done.stdout), [path.removeprefix(prefix) for path in closed if path not in (prefix, ".")]


def _finished(
    folder: Path, arguments: Sequence[str], stdin: bytes, variables: dict[str, str]
) -> subprocess.CompletedProcess[bytes]:
    environment = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES} | variables
    # A partial clone would fetch what it lacks, with commands that its own configuration names.
    environment["GIT_NO_LAZY_FETCH"] = "1"
    command = next((argument for argument in arguments if not argument.startswith("-")), "")
    if command in _COMMANDS_THAT_FILTER_FILES:
        environment |= _variables_that_disable_filters(folder)
    try:
        done = subprocess.run(
            ["git", *_SAFE_OPTIONS, "-C", str(folder), *arguments],
            input=stdin,
            capture_output=True,
            env=environment,
            timeout=_TIMEOUT_SECONDS,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except FileNotFoundError:
        raise GitFailed("git is not on PATH.") from None
    except OSError as error:
        raise GitFailed(f"git could not be started: {error.strerror}.") from error
    except subprocess.TimeoutExpired:
        raise GitFailed(f"`git {command}` did not finish in {_TIMEOUT_SECONDS} s.") from None
    if done.returncode:
        reason = " ".join(done.stderr.decode(errors="replace").split())[:_LONGEST_REASON]
        raise GitFailed(f"git says: {reason}" if reason else f"`git {command}` exited with {done.returncode}.")
    return done


def run_git(folder: Path, *arguments: str, stdin: bytes = b"") -> bytes | None:
    """What git printed; None if it failed, or if there is no git. For callers that can do without an answer."""
    try:
        return git_output(folder, *arguments, stdin=stdin)
    except GitFailed:
        return None


def split_paths(output: bytes | None) -> list[str]:
    """The paths that a command run with `-z` printed."""
    return os.fsdecode(output).split("\0")[:-1] if output else []


def git_path(folder: Path, *option: str) -> Path | None:
    """The answer of `git rev-parse` to one option that asks for a path, such as `--git-common-dir`."""
    output = run_git(folder, "rev-parse", *option)
    return (folder / os.fsdecode(output.rstrip(b"\r\n"))).resolve() if output else None


def repository_top(folder: Path) -> Path | None:
    """The nearest folder, from this one up, that holds a `.git`. It is found even where git cannot be asked."""
    return next((top for top in (folder, *folder.parents) if os.path.exists(top / ".git")), None)


def _variables_that_disable_filters(folder: Path) -> dict[str, str]:
    """Git has no one switch for them, and `-c` cannot spell a filter that has `=` in its name."""
    keys = split_paths(git_output(folder, "config", "-z", "--name-only", "--list"))
    disabled = [key for key in keys if key.startswith("filter.")]
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    variables = {"GIT_CONFIG_COUNT": str(first + len(disabled))}
    for position, key in enumerate(disabled, first):
        variables |= {f"GIT_CONFIG_KEY_{position}": key, f"GIT_CONFIG_VALUE_{position}": ""}
    return variables
