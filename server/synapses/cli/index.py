"""`synapses index`. Keep its imports few: a run with nothing to do is mostly start-up."""

import json
import time
from collections import Counter
from pathlib import Path

import click

from synapses.cli.parameters import FOLDER
from synapses.cli.project import open_workspace
from synapses.graph.possible import call_counts

_SKIPPED_FILES_SHOWN = 20
_PLACES_SHOWN = 5


@click.command()
@click.argument("folder", metavar="[DIR]", type=FOLDER, required=False)
@click.option("--rebuild", is_flag=True, help="Throw the stored graph away first. Notes, tasks and memories are kept.")
@click.option("--json", "as_json", is_flag=True, help="Print the counts, and every problem, as JSON.")
def index(folder: Path | None, rebuild: bool, as_json: bool) -> None:
    """Bring the graph up to date, and say what it holds.

    It reads the files that git tracks or doesn't ignore, and parses only those that changed. DIR defaults to the
    project around the working folder.

    \b
    Each call in the code ends in one of four ways:
      resolved  its target is proven
      possible  its receiver's type is unknown, and the project has a method of that name
      external  it goes to a builtin or a library
      unknown   none of those
    """
    started = time.monotonic()
    with open_workspace(folder) as workspace:
        if rebuild:
            workspace.index.rebuild()
        with workspace.reading() as graph:
            languages = Counter(file.language for file in graph.files.values())
            nodes, edges, calls = graph.node_count, graph.reader.edge_count(), call_counts(graph)
            skipped, syntax_errors, faults = graph.skipped, graph.syntax_errors, graph.reader.resolver_faults()
        update = workspace.index.last_update
        links = {prefix: str(root) for prefix, root in workspace.links.projects.items()}
    seconds = time.monotonic() - started
    if as_json:
        counts = {"files": languages.total(), "nodes": nodes, "edges": edges, "calls": calls}
        changes = {"parsed": len(update.parsed), "removed": len(update.removed), "skipped": skipped}
        report = {"root": str(workspace.root), "languages": dict(languages.most_common()), **counts, **changes}
        failed = [{"file": path, "line": line, "cause": cause} for path, line, cause in faults]
        click.echo(json.dumps(report | {"syntax_errors": syntax_errors, "faults": failed, "links": links}, indent=2))
        return
    click.echo(
        f"Indexed {workspace.root} in {seconds:.1f} s: {len(update.parsed):,} parsed, {len(update.removed):,} removed"
    )
    click.echo(
        f"  Files  {languages.total():,}" + (f" ({_listed(dict(languages.most_common()))})" if languages else "")
    )
    click.echo(f"  Graph  {nodes:,} nodes, {edges:,} edges")
    click.echo(f"  Calls  {_listed(calls)}")
    for prefix, root in links.items():
        click.echo(f"  Link   {prefix} is {root}")
    if not languages:
        click.echo("No source files were found. `synapses languages` lists what can be read.")
    if skipped:
        click.echo(f"Skipped {len(skipped):,}:")
        click.echo("\n".join(skipped_lines(skipped)))
    for line in (*syntax_error_lines(syntax_errors), *fault_lines(faults)):
        click.echo(line)


def syntax_error_lines(errors: dict[str, int]) -> list[str]:
    if not errors:
        return []
    heading = f"Syntax that the parser rejects, in {len(errors):,} of the files. The code around it is read:"
    return [heading, *_first_few([f"{_printable(path)}:{line}" for path, line in errors.items()])]


def fault_lines(faults: list[tuple[str, int, str]]) -> list[str]:
    if not faults:
        return []
    heading = f"Synapses failed on {len(faults):,} of the lines, which may lack edges. See `synapses explain`:"
    return [heading, *_first_few([f"{_printable(path)}:{line}: {cause}" for path, line, cause in faults])]


def skipped_lines(skipped: dict[str, str]) -> list[str]:
    """The first few files, then a count for each reason, so that no reason is hidden."""
    files = [(path.lstrip("\0"), reason) for path, reason in skipped.items()]
    lines = [f"  {_printable(path)}: {reason}" for path, reason in files[:_SKIPPED_FILES_SHOWN]]
    rest = Counter(reason for _, reason in files[_SKIPPED_FILES_SHOWN:])
    lines += [f"  {count:,} more: {reason}" for reason, count in rest.most_common()]
    return [*lines, "  `synapses index --json` lists them all."] if rest else lines


def _first_few(places: list[str]) -> list[str]:
    rest = len(places) - _PLACES_SHOWN
    more = [f"  {rest:,} more. `synapses index --json` lists them all."] if rest > 0 else []
    return [*(f"  {place}" for place in places[:_PLACES_SHOWN]), *more]


def _printable(path: str) -> str:
    return path if path.isprintable() else ascii(path)


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())
