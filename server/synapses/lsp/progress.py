"""Indexing progress, as the client's progress bar."""

import asyncio
import time
from pathlib import Path
from uuid import uuid4

from lsprotocol import types

from synapses.lsp.folder import LONG_UPDATE_FILES, Folder
from synapses.lsp.server import Server
from synapses.lsp.status import send_status
from synapses.model.priority import give_way

_REPORT_SECONDS = 0.1


def show_progress(server: Server) -> None:
    loop = asyncio.get_running_loop()
    percentages: dict[Path, int] = {}
    last_report = 0.0

    def from_indexing_thread(root: Path, stage: str, done: int, total: int) -> None:
        nonlocal last_report
        give_way()
        if root not in percentages or time.monotonic() - last_report > _REPORT_SECONDS:
            last_report = time.monotonic()
            loop.call_soon_threadsafe(report, root, stage, done, total)

    def report(root: Path, stage: str, done: int, total: int) -> None:
        folder = server.folders.get(root)
        if folder is None or (folder.is_indexed and total < LONG_UPDATE_FILES):
            return
        folder.in_long_update, folder.progress = True, f"{stage} {done:,} of {total:,} files"
        # An agent's request may have started this update, and a refresh is what notices its end.
        folder.refresh_within()
        if root not in percentages:
            send_status(server)
            server.start_task(draw_bar(folder))
        percentages[root] = 100 * done // max(total, 1)

    async def draw_bar(folder: Folder) -> None:
        token, bar = str(uuid4()), server.work_done_progress
        shown = server.can("window.work_done_progress")
        try:
            if shown:
                await bar.create_async(token)
                bar.begin(
                    token, types.WorkDoneProgressBegin(title=f"Synapses: indexing {folder.root.name}", percentage=0)
                )
            while folder.in_long_update and folder.root in server.folders:
                if shown:
                    bar.report(
                        token,
                        types.WorkDoneProgressReport(message=folder.progress, percentage=percentages[folder.root]),
                    )
                await asyncio.sleep(_REPORT_SECONDS)
            if shown:
                bar.end(token, types.WorkDoneProgressEnd())
        finally:
            bar.tokens.pop(token, None)
            del percentages[folder.root]

    server.projects.progress_listeners.append(from_indexing_thread)
