"""`synapses doctor`: tries each part for real, and says what to do about those that fail."""

import os
import platform
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Literal, NamedTuple

import click

from synapses import __version__
from synapses.cli.index import fault_lines, skipped_lines, syntax_error_lines
from synapses.cli.parameters import FOLDER
from synapses.cli.project import open_workspace
from synapses.clients.catalog import CLIENTS, extension_is_installed
from synapses.clients.server_entries import configured_command
from synapses.index.git import GitFailed, git_output, repository_top
from synapses.index.jobs import ExtractJob
from synapses.index.repositories import Inventory
from synapses.index.source_files import entries_of
from synapses.index.workers import WorkerPool
from synapses.languages.catalog import languages
from synapses.mcp.addresses import published_addresses
from synapses.mcp.relay.remote import RemoteServer, ServerAbsent
from synapses.model.errors import UserError
from synapses.model.folders import cache_folder, data_folder, settings_file
from synapses.project.roots import is_too_wide, root_around
from synapses.workspace.workspace import Workspace

_COLOURS = {"ok": "green", "note": "yellow", "FAIL": "red"}


class _Finding(NamedTuple):
    verdict: Literal["ok", "note", "FAIL"]
    text: str


_Check = Callable[[], Iterator[_Finding]]


@click.command()
@click.argument("folder", metavar="[DIR]", type=FOLDER, required=False)
def doctor(folder: Path | None) -> None:
    """Check the install, the project and the connections.

    It loads every grammar, brings the graph up to date, and reaches the running servers. Exits with 1 if a check
    fails.
    """
    root = (folder or root_around(Path.cwd())).resolve()
    failures = _run({"install": _install, "git": partial(_git, root), "folders": _folders, "grammars": _grammars})
    if is_too_wide(root):
        _show("project", _Finding("note", f"{root} is not a project. Run `synapses doctor DIR` to check one."))
    else:
        with open_workspace(root, warn=False) as workspace:
            checks = {"project": _project, "settings": _settings, "knowledge": _knowledge, "brain": _brain}
            failures += _run({name: partial(check, workspace) for name, check in checks.items()})
    failures += _run({"servers": _servers, "agents": partial(_agents, root)})
    sys.exit(1 if failures else 0)


def _run(checks: dict[str, _Check]) -> int:
    failures = 0
    for name, check in checks.items():
        findings: list[_Finding] = []
        try:
            findings += check()
        except Exception as error:
            findings.append(_Finding("FAIL", str(error) if isinstance(error, UserError) else repr(error)))
        for finding in findings:
            _show(name, finding)
            failures += finding.verdict == "FAIL"
    return failures


def _show(name: str, finding: _Finding) -> None:
    verdict = click.style(f"{finding.verdict:4}", fg=_COLOURS[finding.verdict])
    click.echo(f"{verdict}  {name:10} " + finding.text.replace("\n", "\n" + " " * 17))


def _install() -> Iterator[_Finding]:
    import apsw

    versions = f"Synapses {__version__}, Python {platform.python_version()}, SQLite {apsw.sqlite_lib_version()}"
    yield _Finding("ok", f"{versions}, on {platform.system()} {platform.machine()}\n{sys.executable}")
    for protocol, module in (("MCP", "synapses.mcp.http"), ("LSP", "synapses.lsp.server")):
        try:
            import_module(module)
        except ImportError as error:
            yield _Finding("FAIL", f"The {protocol} server cannot be loaded: {error}. Install Synapses again.")


def _git(root: Path) -> Iterator[_Finding]:
    top = repository_top(root)
    try:
        yield _Finding("ok", git_output(Path(sys.prefix), "--version").decode(errors="replace").strip())
        if top:
            git_output(root, "ls-files", "--", "synapses.json")
    except GitFailed as error:
        consequence = "Indexing still obeys .gitignore, but `validate` and `impact --diff` cannot compare."
        yield _Finding("FAIL" if top else "note", f"{error}\n{consequence}")


def _folders() -> Iterator[_Finding]:
    for folder in (cache_folder(), data_folder()):
        try:
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            tempfile.TemporaryFile(dir=folder).close()
            yield _Finding("ok", str(folder))
        except OSError as error:
            yield _Finding("FAIL", f"Cannot write in {folder}: {error.strerror}. Set SYNAPSES_HOME to another folder.")


def _grammars() -> Iterator[_Finding]:
    """A blank file of each language goes the way that real ones do, in workers that may crash."""
    jobs = [
        ExtractJob(number, f"sample{''.join(language.extensions[:1])}", os.devnull, name, b"", "\n")
        for number, (name, language) in enumerate(languages().items(), 1)
    ]
    workers = WorkerPool()
    try:
        results = list(zip(jobs, workers.extract(jobs), strict=True))
    finally:
        workers.close()
    problems = [f"{job.language}: {result.problem}" for job, result in results if result and result.problem]
    yield _Finding("ok", f"{len(jobs) - len(problems)} of {len(jobs)} languages load")
    yield from (_Finding("FAIL", f"{problem}. Reinstall Synapses.") for problem in problems)


def _project(workspace: Workspace) -> Iterator[_Finding]:
    with workspace.reading() as graph:
        files, nodes, skipped = len(graph.files), graph.node_count, graph.skipped
        syntax_errors, faults = graph.syntax_errors, graph.reader.resolver_faults()
    yield _Finding("ok" if files else "note", f"{workspace.root}: {files:,} files, {nodes:,} nodes")
    if skipped:
        yield _Finding("note", "\n".join([f"Skipped {len(skipped):,}:", *skipped_lines(skipped)]))
    tops = Inventory(workspace.root, (), lambda folder: False).listed_by_git
    if absent := [top for top in tops if top and not entries_of(str(workspace.root / top))]:
        remedy = "Their code is not in the graph. Run `git submodule update --init`."
        yield _Finding("note", f"Submodules that are not checked out: {', '.join(absent)}\n{remedy}")
    if syntax_errors:
        yield _Finding("note", "\n".join(syntax_error_lines(syntax_errors)))
    if faults:
        yield _Finding("FAIL", "\n".join(fault_lines(faults)))


def _settings(workspace: Workspace) -> Iterator[_Finding]:
    mistakes = dict.fromkeys((*workspace.settings_problems, *workspace.rules.problems(), *workspace.links.problems))
    problems = [_Finding("FAIL", str(mistake)) for mistake in mistakes]
    files = (workspace.root / "synapses.json", settings_file())
    yield from problems or [_Finding("ok", f"{file}{'' if file.exists() else ' (none)'}") for file in files]


def _knowledge(workspace: Workspace) -> Iterator[_Finding]:
    database = workspace.knowledge.database
    problem = database.check()
    yield _Finding("FAIL", problem) if problem else _Finding("ok", str(database.path))
    yield from (_Finding("note", notice) for notice in workspace.knowledge.notices())


def _brain(workspace: Workspace) -> Iterator[_Finding]:
    status = workspace.brain.diagnose()
    yield _Finding("FAIL" if status.problems else "ok", "\n".join([status.text, *status.problems, *status.details]))


def _servers() -> Iterator[_Finding]:
    running = 0
    for address in published_addresses():
        try:
            with RemoteServer(address):
                running += 1
        except ServerAbsent:
            continue
        heading = f"{address.kind.capitalize()} at {address.url}, process {address.pid}"
        yield _Finding("ok", "\n  ".join([heading, *map(str, address.roots)]))
    if not running:
        yield _Finding("ok", "No editor or daemon is running, so `synapses mcp` serves by itself.")


def _agents(root: Path) -> Iterator[_Finding]:
    findings = [_Finding("ok", "Copilot, through the VS Code extension")] if extension_is_installed() else []
    for name, client in CLIENTS.items():
        for file in client.server_files(root):
            try:
                words = configured_command(file, root)
            except UserError as error:
                findings.append(_Finding("note", f"Whether {client.title} is connected is not known. {error}"))
                continue
            if words is None:
                continue
            command = "".join(words[:1])
            is_lost = os.path.isabs(command) and not os.path.exists(command)
            findings.append(
                _Finding("FAIL", f"{client.title} starts {command}, which is missing. Run `synapses connect {name}`.")
                if is_lost
                else _Finding("ok", f"{client.title}, in {file.path}")
            )
    yield from findings or [_Finding("note", "None is connected. Run `synapses connect`.")]
