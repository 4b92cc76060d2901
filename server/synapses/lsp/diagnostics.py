"""Publishes a project's problems, for open and closed files alike."""

from lsprotocol import types

from synapses.editor.problems import Problem
from synapses.editor.symbols import Spot
from synapses.lsp.folder import Folder
from synapses.lsp.positions import Positions
from synapses.lsp.server import Server

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "info": types.DiagnosticSeverity.Information,
}


def publish(server: Server, folder: Folder, problems: dict[str, list[Problem]]) -> None:
    """Sends only the files whose problems differ from last time."""
    positions = server.positions(folder)
    before, folder.problems = folder.problems, problems
    for path in sorted(before.keys() | problems.keys()):
        if before.get(path) != problems.get(path) and not path.startswith("@"):
            diagnostics = [as_diagnostic(problem, positions) for problem in problems.get(path, ())]
            server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(positions.uri(path), diagnostics))


def as_diagnostic(problem: Problem, positions: Positions) -> types.Diagnostic:
    chain = [
        types.DiagnosticRelatedInformation(positions.location(Spot(*step[:4])), step.text)
        for step in (problem.violation.chain if problem.violation else ())
    ]
    return types.Diagnostic(
        range=positions.range(problem.spot),
        message=problem.message,
        severity=_SEVERITIES[problem.severity],
        code=problem.code,
        source="synapses",
        related_information=chain or None,
        tags=[types.DiagnosticTag.Unnecessary] if problem.violation and problem.violation.is_unused_code else None,
    )
