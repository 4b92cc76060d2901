"""Tells whoever asks about code that a file and the editor's unsaved text for it have gone separate ways."""

import attrs

from synapses.render.text import code
from synapses.workspace.operation import Answer
from synapses.workspace.workspace import Workspace

_FILES_NAMED = 5


def with_conflict_notes(workspace: Workspace, answer: Answer) -> Answer:
    conflicts = workspace.index.buffer_conflicts()
    notes = [
        f"Note: {code(path)} on disk differs from its unsaved text in the editor. This answer uses "
        + ("the file on disk, which is newer." if disk_is_newer else "the editor's text, which is newer.")
        for path, disk_is_newer in conflicts[:_FILES_NAMED]
    ]
    if len(conflicts) > _FILES_NAMED:
        notes.append(f"So do {len(conflicts) - _FILES_NAMED} more files.")
    return attrs.evolve(answer, markdown="\n".join([answer.markdown, "", *notes])) if notes else answer
