"""What happens after a change: the graph is updated, then diagnostics, lenses and the status follow."""

import asyncio
import logging
from contextlib import suppress

from synapses.breaks.use import BrokenUse
from synapses.editor.problems import Problem, problems_by_file
from synapses.editor.views import violations_shown
from synapses.graph.graph import Graph
from synapses.lsp import diagnostics
from synapses.lsp.documents import lay_buffers
from synapses.lsp.folder import Counts, Folder
from synapses.lsp.server import Server
from synapses.lsp.status import send_status
from synapses.model.errors import UserError
from synapses.rules.operations.broken_uses import broken_in_working_tree
from synapses.settings.project import PROJECT_SETTINGS_NAME

log = logging.getLogger(__name__)


async def keep_current(server: Server, folder: Folder) -> None:
    """Sleeps until the folder asks for a refresh, so an idle server does nothing."""
    refresh = _Refresh(server, folder)
    while True:
        await folder.refresh_wanted.wait()
        folder.refresh_wanted.clear()
        try:
            await refresh.run()
            folder.failure = ""
        except Exception as error:
            if str(error) != folder.failure:
                log.error("%s: %s", folder.root, error, exc_info=not isinstance(error, UserError))
            folder.failure = str(error) or type(error).__name__
        if not folder.rebuild_wanted:
            folder.in_long_update, folder.progress = False, ""
            if folder.lenses_outdated and not folder.failure and server.can("workspace.code_lens.refresh_support"):
                server.workspace_code_lens_refresh(None)
                folder.lenses_outdated = False
        send_status(server)


class _Refresh:
    def __init__(self, server: Server, folder: Folder) -> None:
        self._server, self._folder = server, folder
        self._graph: Graph | None = None
        self._recorded_generation = -1

    async def run(self) -> None:
        server, folder = self._server, self._folder
        if folder.rebuild_wanted:
            folder.rebuild_wanted = False
            await asyncio.to_thread(folder.workspace.index.rebuild)
        lay_buffers(server, folder)
        problems = await folder.ask(self._inspect)
        if not folder.is_indexed:
            log.info("%s: %d files indexed, %d skipped", folder.root, folder.counts.files, folder.counts.skipped)
        folder.is_indexed = True
        # Which files the linked folders add is known only now.
        if lay_buffers(server, folder):
            folder.refresh_wanted.set()
        diagnostics.publish(server, folder, problems)
        await folder.ask(self._log_violations)

    def _inspect(self, graph: Graph) -> dict[str, list[Problem]]:
        folder, workspace = self._folder, self._folder.workspace
        folder.lenses_outdated |= self._graph not in (None, graph)
        self._graph = graph
        broken: tuple[BrokenUse, ...] = ()
        # Where git cannot compare, the Changes view says why.
        with suppress(UserError):
            broken = broken_in_working_tree(workspace, graph)
        plans = workspace.knowledge.plans(graph)
        folder.counts = Counts(
            files=sum(not path.startswith("@") for path in graph.files),
            skipped=len(graph.skipped),
            violations=len(violations_shown(workspace, graph)),
            broken=len(broken),
            plans=len(plans),
            tasks=sum(task.record.status != "done" for plan in plans for task in plan.tasks),
            agents=len(workspace.knowledge.agents()),
        )
        settings = self._server.documents.get(folder.root / PROJECT_SETTINGS_NAME)
        return problems_by_file(workspace, graph, broken, settings and settings.text)

    def _log_violations(self, graph: Graph) -> None:
        if graph.generation != self._recorded_generation:
            self._recorded_generation = graph.generation
            self._folder.workspace.rules.record(graph)
