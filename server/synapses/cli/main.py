"""The `synapses` command. A subcommand's module loads only when it runs: start-up is most of a quick one."""

import gc
import io
import os
import sys
from importlib import import_module

import click

from synapses import __version__
from synapses.model.errors import UserError
from synapses.model.log import LEVEL_VARIABLE, LEVELS, start_log

_COMMANDS = {
    "index": "index:index",
    "context": "queries:context",
    "search": "queries:search",
    "impact": "queries:impact",
    "tests": "tests:tests",
    "unused": "unused:unused",
    "routes": "routes:routes",
    "check": "rules:check",
    "validate": "rules:validate",
    "rules": "rules:rules",
    "knowledge": "knowledge:knowledge",
    "explain": "explain:explain",
    "export": "export:export",
    "connect": "connect:connect",
    "hook": "servers:hook",
    "mcp": "servers:mcp",
    "lsp": "servers:lsp",
    "serve": "daemon:serve",
    "projects": "daemon:projects",
    "brain": "brain:brain",
    "languages": "languages:languages",
    "doctor": "doctor:doctor",
}


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8" and os.name == "posix":
        # Git and the graph spell paths in UTF-8, whatever the locale, and Python can switch only as it starts.
        os.execv(sys.executable, [sys.executable, "-Xutf8", *sys.orig_argv[1:]])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        synapses(prog_name="synapses")
    finally:
        # The collector would otherwise walk every object once more on the way out.
        gc.freeze()


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module, name = _COMMANDS[cmd_name].split(":")
        command: click.Command = getattr(import_module(f"synapses.cli.{module}"), name)
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except UserError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2)
        except OSError as error:
            from synapses.model.files import is_broken_pipe

            if not is_broken_pipe(error):
                raise
            # The reader, such as `head`, has all that it wants. A verdict that was cut short must not read as a pass.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(2 if ctx.invoked_subcommand in ("check", "validate", "doctor") else 0)


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, message="synapses %(version)s")
@click.option(
    "--log-level",
    type=click.Choice(LEVELS, case_sensitive=False),
    envvar=LEVEL_VARIABLE,
    show_envvar=True,
    help="How much to log on standard error.",
)
def synapses(log_level: str | None) -> None:
    """A live graph of your code, for you and your agents.

    \b
    Start here, in a project's folder:
      synapses context Cart.total     the code that matters around a symbol
      synapses impact Cart.total      what a change to it can break
      synapses search "retry upload"  find code by name or by meaning
      synapses connect claude         give an agent the same tools

    Every command brings the graph up to date first, and none writes into the project unless you ask.
    """
    if log_level:
        # Servers set up their own log, and read the level from here.
        os.environ[LEVEL_VARIABLE] = log_level
        start_log(log_level)
