"""`synapses context`, `search` and `impact`. Their options come from the tools' arguments, so the two cannot drift."""

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from synapses.cli.parameters import FOLDER
from synapses.cli.project import open_workspace
from synapses.project.caller import Caller
from synapses.workspace.catalog import tool_named
from synapses.workspace.conversion import input_schema, structure, unstructure

TARGETS_HELP = """\b
A TARGET is one of:
  total  Cart.total  shop.cart.Cart.total
  shop/cart.py::Cart.total  shop/cart.py:120  shop/cart.py  shop
Give several at once, or a stack trace; - reads one from standard input."""


def _options_of(tool: str, **help_texts: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """An option for each argument named. Its type, choices and default are the tool's."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        command = click.option("--json", "as_json", is_flag=True, help="Print the answer's data as JSON.")(command)
        root_help = "The project. Default: the one around the working folder."
        command = click.option("--root", type=FOLDER, metavar="DIR", help=root_help)(command)
        properties = input_schema(tool_named(tool))["properties"]
        for name, text in reversed(help_texts.items()):
            schema = properties[name]
            kind = click.Choice(schema["enum"]) if "enum" in schema else int if schema["type"] == "integer" else str
            flag = "--budget" if name == "token_budget" else f"--{name}"
            option = click.option(flag, name, type=kind, default=schema.get("default"), show_default=True, help=text)
            command = option(command)
        return command

    return decorate


@click.command(epilog=TARGETS_HELP)
@click.argument("target", nargs=-1)
@_options_of(
    "get_context",
    intent="What you are about to do. It decides which code matters.",
    token_budget="The most tokens to print, at 4 characters each.",
    mode="flow: just the code, condensed. path: how TARGET reaches --to. outline: a file's or folder's definitions. "
    "map: the packages.",
    to="Where the path should end.",
)
def context(root: Path | None, as_json: bool, **arguments: Any) -> None:
    """Show the code that matters around a symbol.

    That is its source, its callers with the code at each call, what it uses, its tests, and the rules and notes on
    it, within a budget.

    \b
    Examples:
      synapses context Cart.total --intent modify --budget 2000
      synapses context checkout --to send_mail
      synapses context --mode map
    """
    _print_answer("get_context", root, as_json, arguments)


@click.command()
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@_options_of(
    "search",
    limit="The most results to print.",
    mode="exact is literal text, like grep. semantic needs the brain.",
    path="Only in this folder, or files that match this pattern.",
    kind="Only this kind: function, method, class and so on.",
    language="Only this language.",
)
def search(words: tuple[str, ...], root: Path | None, as_json: bool, **arguments: Any) -> None:
    """Find code by name, or by what it does.

    \b
    Examples:
      synapses search retry a failed upload
      synapses search "card was declined" --mode exact --path shop/payments
    """
    _print_answer("search", root, as_json, arguments | {"query": " ".join(words)})


@click.command(epilog=TARGETS_HELP)
@click.argument("target", nargs=-1)
@_options_of(
    "get_impact",
    diff="In place of a TARGET: all that has changed since this git revision.",
    token_budget="The most tokens to print, at 4 characters each.",
)
def impact(root: Path | None, as_json: bool, **arguments: Any) -> None:
    """Show what a change can break, and which tests to run.

    \b
    Examples:
      synapses impact Cart.total
      synapses impact --diff main
    """
    _print_answer("get_impact", root, as_json, arguments)


def _print_answer(tool: str, root: Path | None, as_json: bool, arguments: dict[str, Any]) -> None:
    operation = tool_named(tool)
    targets = [sys.stdin.read() if text == "-" else text for text in arguments.get("target", ())]
    with open_workspace(root) as workspace:
        if root is None:
            targets = [as_seen_from(workspace.root, text) or "" for text in targets]
            for name in arguments.keys() & {"to", "path"}:
                arguments[name] = as_seen_from(workspace.root, arguments[name])
        if "target" in arguments:
            arguments["target"] = targets[0] if len(targets) == 1 else targets
        answer = operation.run(workspace, Caller("cli", is_agent=False), structure(operation, arguments))
    if as_json:
        click.echo(json.dumps({"markdown": answer.markdown, "data": unstructure(answer.data)}, indent=2))
    else:
        click.echo(answer.markdown.rstrip("\n"))


def as_seen_from(root: Path, target: str | None) -> str | None:
    """In a subfolder, the shell completes paths from there. A bare name stays a name."""
    path, colon, rest = (target or "").partition(":")
    here = Path.cwd().resolve()
    if here == root or not ({".", "/", os.sep} & set(path)) or not os.path.exists(here / path):
        return target
    place = (here / path).resolve()
    return place.relative_to(root).as_posix() + colon + rest if place.is_relative_to(root) else target
