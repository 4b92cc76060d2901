"""Runs the language server on stdio, and leaves nothing behind when its client goes."""

import asyncio
import logging
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import BinaryIO

from synapses.model.files import take_standard_streams
from synapses.model.log import start_log


def main() -> None:
    requests, responses = take_standard_streams()
    start_log("info")
    # pygls logs whole messages, and a document may hold secrets. The server reports errors itself.
    logging.getLogger("pygls").setLevel(logging.CRITICAL)
    # A request changes threads several times, and each time waits this long for one that is indexing.
    sys.setswitchinterval(0.001)
    asyncio.run(_serve(requests, responses))


async def _serve(requests: BinaryIO, responses: BinaryIO) -> None:
    from pygls.io_ import StdoutWriter, run_async

    from synapses.lsp import (
        actions,
        call_hierarchy,
        code_actions,
        code_lens,
        definition,
        documents,
        hover,
        lifecycle,
        tools,
        views,
    )
    from synapses.lsp.reader import BoundedReader
    from synapses.lsp.server import Server

    server = Server()
    standard = (lifecycle, documents, hover, definition, code_lens, call_hierarchy, code_actions)
    for feature in (*standard, tools, views, actions):
        feature.register(server)
    server.protocol.set_writer(StdoutWriter(responses))
    loop = asyncio.get_running_loop()
    # Requests wait in threads for a first index, and must leave some for the other projects.
    loop.set_default_executor(ThreadPoolExecutor(32))
    for signal_number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(signal_number, lambda *_: loop.call_soon_threadsafe(server.exit, 1))
    status = 0
    try:
        reader = BoundedReader(requests)
        await run_async(threading.Event(), reader, server.protocol, error_handler=server.report_server_error)
    except SystemExit as exit_request:
        status = int(exit_request.code or 0)
    finally:
        server.exit(status)
