"""What the working tree, with its unsaved text, has broken since the last commit."""

from functools import partial
from typing import NamedTuple

from synapses.breaks.check import EditCheck
from synapses.breaks.difference import Difference
from synapses.breaks.use import BrokenUse
from synapses.graph.graph import Graph
from synapses.index.git import run_git, split_paths
from synapses.model.errors import UserError
from synapses.model.graph import SourceFile
from synapses.query.revision import MAX_CHANGED_FILES, EarlierTexts, NoCommit, texts_at
from synapses.workspace.workspace import Workspace


class SinceCommit(NamedTuple):
    earlier: EarlierTexts
    broken: tuple[BrokenUse, ...]
    problems: list[str]


class _AskedOfGit(NamedTuple):
    head: bytes
    files: frozenset[SourceFile]
    earlier: EarlierTexts


class WorkingTreeCheck:
    """A service of the workspace. It is called while the project is being read, and so by one thread at a time."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._check = EditCheck()
        self._asked: _AskedOfGit | None = None

    def since_commit(self, graph: Graph) -> SinceCommit:
        """Raises UserError if git cannot compare. Before the first commit, all of the code is the change."""
        index, earlier = self._workspace.index, self._committed_texts(graph)
        if not earlier.texts:
            return SinceCommit(earlier, (), [])
        before = index.with_edits(graph, earlier.texts, linked=False)
        link_before = partial(index.with_edits, graph, earlier.texts)
        difference = Difference(before, graph, partial(ignored_paths, self._workspace), link_before)
        return SinceCommit(earlier, tuple(self._check.broken_uses(difference)), difference.problems())

    def close(self) -> None:
        self._check, self._asked = EditCheck(), None

    def _committed_texts(self, graph: Graph) -> EarlierTexts:
        """While the commit stays, and edits stay within the files that differ already, git has nothing new to say."""
        index, asked = self._workspace.index, self._asked
        head = None if index.nested_repositories() else run_git(index.root, "rev-parse", "--verify", "--quiet", "HEAD")
        files = frozenset(graph.source_files.values())
        if head and asked and asked.head == head:
            known = asked.earlier.texts.keys() - asked.earlier.not_compared.keys()
            if all(file.path in known and not file.problem for file in files ^ asked.files):
                return asked.earlier
        try:
            earlier = texts_at(graph, index, "HEAD")
        except NoCommit as error:
            own = [path for path in graph.files if not path.startswith("@")]
            if len(own) > MAX_CHANGED_FILES:
                raise UserError(f"{error} Without one, at most {MAX_CHANGED_FILES:,} files are checked.") from error
            earlier = EarlierTexts(dict.fromkeys(own), {})
        self._asked = _AskedOfGit(head, files, earlier) if head else None
        return earlier


def broken_in_working_tree(workspace: Workspace, graph: Graph) -> tuple[BrokenUse, ...]:
    """Call it while reading. Raises UserError if git cannot compare."""
    return since_commit(workspace, graph).broken


def since_commit(workspace: Workspace, graph: Graph) -> SinceCommit:
    return workspace.service(WorkingTreeCheck, partial(WorkingTreeCheck, workspace)).since_commit(graph)


def ignored_paths(workspace: Workspace) -> list[str]:
    """An ignored folder is given as a whole."""
    listed = run_git(workspace.root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return split_paths(listed or b"")
