"""`synapses check`, `validate` and `rules`."""

import json
import sys
from pathlib import Path
from typing import Any

import click

from synapses.cli.project import open_workspace
from synapses.model.errors import UserError
from synapses.model.files import write_atomically
from synapses.render.text import counted
from synapses.rules.baseline import BASELINE_NAME
from synapses.rules.render.check_output import check_json, check_sarif, check_text
from synapses.rules.violation import Violation
from synapses.workspace.workspace import Workspace

_COLOURS = {"error": "red", "warning": "yellow", "info": "blue"}
_folder = click.argument(
    "folder", metavar="[DIR]", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path)
)
_as_json = click.option("--json", "as_json", is_flag=True, help="Print the data as JSON.")


@click.command()
@_folder
@click.option("--format", "form", type=click.Choice(["text", "json", "sarif"]), default="text", show_default=True)
@click.option("--strict", is_flag=True, help="Fail on warnings too, such as a pattern that matches nothing.")
@click.option("--no-baseline", is_flag=True, help="Also report the violations that the baseline accepts.")
def check(folder: Path | None, form: str, strict: bool, no_baseline: bool) -> None:
    """Check the architecture rules, for CI.

    Exits with 0 when they are kept, 1 on a violation of severity error, and 2 when the configuration is bad
    or a source file that a rule applies to could not be read.
    """
    with open_workspace(folder) as workspace:
        if problems := workspace.rules.problems():
            click.echo("\n".join(map(str, problems)), err=True)
            found = [Violation("configuration", "error", *problem) for problem in problems]
            if form != "text":
                root = workspace.root
                click.echo(check_json(found) if form == "json" else check_sarif(found, [], root, lambda *site: ""))
            sys.exit(2)
        with workspace.reading() as graph:
            report = workspace.rules.report(graph, use_baseline=not no_baseline)
            workspace.rules.record(graph)
            found, active = list(report.shown), [rule for rule, _ in workspace.rules.active()]

            def text_at(file: str, line: int) -> str:
                return (
                    "".join(graph.lines(file)[line - 1 : line]) if file in graph.files and file[-5:] != ".json" else ""
                )

            if form == "text":
                output = check_text(report, len(active), len(graph.files), _paint)
            else:
                output = check_json(found) if form == "json" else check_sarif(found, active, workspace.root, text_at)
    click.echo(output)
    failing = ("error", "warning") if strict else ("error",)
    if any(violation.severity in failing for violation in (*report.violations, *report.notices)):
        sys.exit(1)
    sys.exit(2 if any(unchecked.severity in failing for unchecked in report.unchecked) else 0)


@click.command()
@_folder
@_as_json
def validate(folder: Path | None, as_json: bool) -> None:
    """What the uncommitted changes break: calls, names, overrides and rules.

    Exits with 1 if they bring a broken use or a violation of severity error, and with 2 if it could not
    compare everything with the last commit.
    """
    result = _run("validate", folder, as_json)
    if result.compared and (result.broken or any(violation.severity == "error" for violation in result.new)):
        sys.exit(1)
    sys.exit(2 if result.problems else 0)


@click.group()
def rules() -> None:
    """List, suggest and baseline the architecture rules."""


@rules.command("list")
@_folder
@_as_json
def list_rules(folder: Path | None, as_json: bool) -> None:
    """The rules in force, and how often each is broken."""
    _run("rules", folder, as_json, action="list")


@rules.command()
@_folder
@_as_json
def log(folder: Path | None, as_json: bool) -> None:
    """When each violation was first seen, and when it was fixed."""
    _run("rules", folder, as_json, action="log")


@rules.command()
@click.argument("rule_id", metavar="ID")
@_folder
def remove(rule_id: str, folder: Path | None) -> None:
    """Remove a rule that was added at run time."""
    _run("rules", folder, False, action="remove", id=rule_id)


@rules.command()
@_folder
@click.option("--write", is_flag=True, help="Add them to synapses.json.")
def suggest(folder: Path | None, write: bool) -> None:
    """Propose the layers and boundaries that the code keeps, or nearly keeps."""
    from synapses.rules.settings_edit import rule_text, with_rules
    from synapses.settings.editing import edit_text_file

    with open_workspace(folder) as workspace:
        _require_good_configuration(workspace)
        with workspace.reading() as graph:
            suggestions = workspace.rules.suggest(graph)
        if not suggestions:
            click.echo("Nothing to suggest: the code keeps no boundary that is not a rule already.", err=True)
        elif write:
            edit_text_file(workspace.settings_file.path, lambda text: with_rules(text, [s.rule for s in suggestions]))
            click.echo(f"Added {counted(len(suggestions), 'rule')} to synapses.json. Now run `synapses check`.")
        else:
            entries = [
                f"  // {' '.join(evidence.split())} {counted(violations, 'violation') if violations else 'Kept'}.\n"
                + rule_text(rule, "  ")
                for rule, evidence, violations in suggestions
            ]
            click.echo('{"rules": [\n' + ",\n".join(entries) + "\n]}")
            click.echo("Add them to synapses.json with `synapses rules suggest --write`.", err=True)


@rules.command()
@_folder
@click.option("--prune", is_flag=True, help="Only drop the entries that have been fixed.")
def baseline(folder: Path | None, prune: bool) -> None:
    """Accept the present violations, in synapses-baseline.json, so that only new ones fail."""

    with open_workspace(folder) as workspace:
        _require_good_configuration(workspace)
        with workspace.reading() as graph:
            text, accepted = workspace.rules.baseline_text(graph, only_prune=prune)
        try:
            write_atomically(workspace.root / BASELINE_NAME, text.encode())
        except OSError as error:
            raise UserError(f"Cannot write {BASELINE_NAME}: {error.strerror}.") from error
    click.echo(f"{BASELINE_NAME} holds {counted(accepted, 'violation')}. Commit it.")


@rules.command()
def schema() -> None:
    """Print the JSON schema of synapses.json."""
    from synapses.schema.json_schema import editor_schema
    from synapses.settings.project import ProjectSettings

    click.echo(json.dumps(editor_schema(ProjectSettings), indent=2))


def _run(tool: str, folder: Path | None, as_json: bool, **arguments: str) -> Any:
    from synapses.project.caller import Caller
    from synapses.workspace.catalog import tool_named
    from synapses.workspace.conversion import unstructure

    operation = tool_named(tool)
    with open_workspace(folder) as workspace:
        _require_good_configuration(workspace)
        answer = operation.run(workspace, Caller("command line", is_agent=False), operation.arguments(**arguments))
    click.echo(json.dumps(unstructure(answer.data), ensure_ascii=False) if as_json else answer.markdown)
    return answer.data


def _require_good_configuration(workspace: Workspace) -> None:
    if problems := workspace.rules.problems():
        raise UserError("\n".join(map(str, problems)))


def _paint(text: str, severity: str) -> str:
    return click.style(text, fg=_COLOURS[severity], bold=True) if sys.stdout.isatty() else text
