from textwrap import dedent

import pytest

from support.project import Project
from synapses.rules.operations.validation import validate_edits


class Codebase:
    """Files that stay as they are, to propose edits to."""

    def __init__(self, project, files):
        self.project = project.write(files)

    def broken_by(self, *edits):
        """Each edit is a path, then the text to replace and its replacement; or a path and the whole text."""
        texts = {}
        for path, *change in edits:
            if len(change) == 1:
                texts[path] = change[0] and dedent(change[0]).lstrip("\n")
                continue
            text = texts.get(path) or (self.project.root / path).read_text()
            assert change[0] in text
            texts[path] = text.replace(*change, 1)
        workspace = self.project.workspace
        with workspace.reading() as graph:
            result, _ = validate_edits(workspace, graph, texts)
        assert not result.problems
        return [f"{use.file}:{use.line} {use.message}" for use in result.broken]


@pytest.fixture(scope="module")
def codebase(request, tmp_path_factory):
    """The test module's FILES."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SYNAPSES_HOME", str(tmp_path_factory.mktemp("home")))
        project = Project(tmp_path_factory.mktemp("code"))
        made = Codebase(project, request.module.FILES)
        with project.workspace.reading():
            pass
    yield made
    project.close()
