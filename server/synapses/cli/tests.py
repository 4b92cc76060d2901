"""`synapses tests`."""

import json
from collections import Counter
from pathlib import Path

import click

from synapses.cli.parameters import FOLDER
from synapses.cli.project import open_workspace
from synapses.cli.queries import TARGETS_HELP, as_seen_from
from synapses.model.errors import UserError
from synapses.project.caller import Caller
from synapses.render.entities import node_data
from synapses.render.tests_to_run import NO_TEST, commands_data
from synapses.render.text import counted
from synapses.workspace.asked_targets import read_targets
from synapses.workspace.tests_to_run import TestsToRun, tests_of_changes, tests_of_targets


@click.command(epilog=TARGETS_HELP.rpartition("\n")[0])
@click.argument("targets", metavar="[TARGET]...", nargs=-1)
@click.option("--diff", metavar="REV", help="All that has changed since this git revision. Default: HEAD.")
@click.option("--all", "with_unlikely", is_flag=True, help="Also the tests that can reach it but are unlikely to.")
@click.option("--root", type=FOLDER, metavar="DIR", help="The project. Default: the one around the working folder.")
@click.option("--json", "as_json", is_flag=True, help="Print the tests, and the commands as lists of arguments.")
def tests(targets: tuple[str, ...], diff: str | None, with_unlikely: bool, root: Path | None, as_json: bool) -> None:
    """Print the commands that run the tests of some code, or of a change.

    They are for a shell in the project's root. Nothing else goes to standard output, and nothing is run.

    \b
    Examples:
      synapses tests --diff main | sh -e
      synapses tests Cart.total
    """
    if targets and diff is not None:
        raise UserError("Give either a TARGET or --diff.")
    with open_workspace(root) as workspace, workspace.reading() as graph:
        if targets:
            meant = [text if root else as_seen_from(workspace.root, text) or "" for text in targets]
            asked = read_targets(workspace, Caller("cli", is_agent=False), graph, meant)
            found = tests_of_targets(workspace, graph, asked, with_unlikely=with_unlikely)
        else:
            found = tests_of_changes(workspace, graph, "HEAD" if diff is None else diff, with_unlikely=with_unlikely)
    if as_json:
        data = {"tests": list(map(node_data, found.tests)), "commands": commands_data(found.commands)}
        click.echo(json.dumps(data | {"unlikely": found.unlikely, "gaps": found.gaps}, indent=2))
    else:
        for command in found.commands:
            click.echo(command.shell_line)
    click.echo("\n".join([*_summary(found), *found.gaps]), err=True)
    if found.gaps or found.without_command:
        # A script must not take the commands for all that there is to run.
        raise click.exceptions.Exit(2)


def _summary(found: TestsToRun) -> list[str]:
    if not found.tests:
        return [NO_TEST]
    lines = [f"{counted(len(found.tests), 'test')} in {counted(len({test.file for test in found.tests}), 'file')}."]
    if found.unlikely:
        lines[0] += f" {found.unlikely:,} more can reach it but are unlikely to; --all adds them."
    unknown = Counter(test.file for test in found.without_command)
    return lines + [f"No command is known for {counted(count, 'test')} in {path}." for path, count in unknown.items()]
