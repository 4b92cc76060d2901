"""What a person is told about the local model: how it is doing, and what to do when it can't work."""

import re
from typing import NamedTuple

from synapses.model.folders import settings_file
from synapses.settings.user import user_settings_file
from synapses.workspace.workspace import Workspace

_COMMAND = re.compile(r"`(ollama [^`]+)`")


class SummariesStatus(NamedTuple):
    enabled: bool = False
    working: bool = False
    summary: str = ""
    problem: str = ""


class NextStep(NamedTuple):
    problem: str
    """Empty if summaries can be written."""
    command: str = ""
    """To copy into a terminal."""
    settings: str = ""
    """The file to put right."""


def summaries_status(workspace: Workspace) -> SummariesStatus:
    status = workspace.brain.status()
    summary = status.text.removeprefix("Brain").lstrip(": ")
    return SummariesStatus(
        status.state != "off", status.state in ("starting", "working"), summary, " ".join(status.problems)
    )


def next_step(workspace: Workspace) -> NextStep:
    """It asks Ollama, for a few seconds at most."""
    if mistakes := user_settings_file().load().problems:
        first = mistakes[0]
        return NextStep(f"Line {first.line} of your settings has a mistake. {first.message}", "", str(settings_file()))
    problem = " ".join(workspace.brain.diagnose().problems)
    commands = "\n".join(_COMMAND.findall(problem))
    return NextStep(problem, commands, str(settings_file()) if problem and not commands else "")
