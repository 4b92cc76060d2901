"""Times hovers through the language server on a copy of django: at rest, and during a reindex.

    python benchmarks/hover.py CORPORA_DIR

Times are round trips over the server's pipes. Each place is hovered once, so no answer comes from a cache of cards.
"""

import asyncio
import os
import random
import re
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient

HOVERS = 400
NAME = re.compile(r"(?:def |class |self\.)(\w+)\(")


def places_in(root: Path) -> list[types.HoverParams]:
    """Definitions and calls, picked at random with a fixed seed."""
    found = [
        (file, number, match.start(1))
        for file in sorted(root.rglob("*.py"))
        for number, line in enumerate(file.read_text(encoding="utf-8").split("\n"))
        for match in NAME.finditer(line)
    ]
    return [
        types.HoverParams(types.TextDocumentIdentifier(file.as_uri()), types.Position(line, column))
        for file, line, column in random.Random(1).sample(found, 2 * HOVERS)
    ]


async def measure(root: Path) -> dict[str, list[tuple[float, str]]]:
    client, ready = LanguageClient("benchmark", "1"), asyncio.Event()

    @client.feature("synapses/status")
    def on_status(status) -> None:
        if status.projects[0].state == "ready":
            ready.set()

    @client.feature(types.CLIENT_REGISTER_CAPABILITY)
    def on_registration(params) -> None:
        return None

    async def hover(place: types.HoverParams) -> tuple[float, str]:
        start = time.perf_counter()
        found = await client.text_document_hover_async(place)
        return 1000 * (time.perf_counter() - start), found.contents.value if found else ""

    await client.start_io(sys.executable, "-m", "synapses", "lsp")
    watching = types.DidChangeWatchedFilesClientCapabilities(dynamic_registration=True)
    await client.initialize_async(
        types.InitializeParams(
            types.ClientCapabilities(workspace=types.WorkspaceClientCapabilities(did_change_watched_files=watching)),
            root_uri=root.as_uri(),
            initialization_options={"statusNotifications": True},
        )
    )
    client.initialized(types.InitializedParams())
    places = places_in(root)
    await ready.wait()
    timings = {"at rest": [await hover(place) for place in places[:HOVERS]], "during a reindex": []}

    await client.protocol.send_request_async("synapses/reindex", {})
    ready.clear()
    for place in places[HOVERS:]:
        if ready.is_set():
            break
        timings["during a reindex"].append(await hover(place))
        await asyncio.sleep(0.02)
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    return timings


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SYNAPSES_HOME"] = f"{scratch}/home"
        root = Path(shutil.copytree(Path(sys.argv[1], "django"), f"{scratch}/django")).resolve()
        timings = asyncio.run(measure(root))
    print("| Hover on django | Hovers | With a card | Median ms | 95% ms | Worst ms |\n|---|---|---|---|---|---|")
    for name, results in timings.items():
        times = sorted(milliseconds for milliseconds, _ in results)
        cards = sum(text.startswith("**Synapses**") for _, text in results)
        figures = (statistics.median(times), times[int(0.95 * len(times))], times[-1])
        print(f"| {name} | {len(times)} | {cards} | {' | '.join(f'{figure:.1f}' for figure in figures)} |")


if __name__ == "__main__":
    main()
