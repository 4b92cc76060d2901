"""Times hovers through the language server: at rest, while an agent asks for the map, and during a large update.

    python benchmarks/hover.py PROJECT    # of Python; it works on a copy

Times are round trips over the server's pipes. Each place is hovered once, so no answer comes from a cache of cards.
"""

import random
import re
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from harness import Agent, Json, WatchingEditor, copy_of, document_of, milliseconds, running, scratch_folder

HOVERS = 400
MOST_MAPS = 30
# A pointer does not move faster, and hovers with no pause would keep the other work from ending.
PAUSE_SECONDS = 0.03
REWRITTEN_FILES = 300
NAME = re.compile(r"(?:def |class |self\.)(\w+)\(")


class Hover(NamedTuple):
    milliseconds: float
    has_card: bool


def places_in(files: list[Path]) -> Iterator[Json]:
    """Definitions and calls, in an order that is random with a fixed seed."""
    found = [
        (file, number, match.start(1))
        for file in files
        for number, line in enumerate(file.read_text(encoding="utf-8").split("\n"))
        for match in NAME.finditer(line)
    ]
    random.Random(1).shuffle(found)
    return (document_of(file) | {"position": {"line": line, "character": column}} for file, line, column in found)


def hover(editor: WatchingEditor, place: Json) -> Hover:
    started = time.perf_counter()
    found = editor.request("textDocument/hover", place)
    return Hover(1000 * (time.perf_counter() - started), bool(found and found["contents"]["value"].startswith("**")))


def hovers_during(work: Callable[[], object], editor: WatchingEditor, places: Iterator[Json]) -> list[Hover]:
    found = []
    with ThreadPoolExecutor(1) as pool:
        working = pool.submit(work)
        time.sleep(PAUSE_SECONDS)
        while not working.done() and (place := next(places, None)):
            found.append(hover(editor, place))
            time.sleep(PAUSE_SECONDS)
        working.result()
    return found


def report(name: str, hovers: list[Hover]) -> None:
    times = sorted(each.milliseconds for each in hovers)
    figures = " | ".join(f"{ms:.1f}" for ms in (statistics.median(times), times[int(0.95 * len(times))], times[-1]))
    print(f"| {name} | {len(times)} | {sum(each.has_card for each in hovers)} | {figures} |", flush=True)


def measure(root: Path, editor: WatchingEditor, agent: Agent) -> None:
    files = sorted(root.rglob("*.py"))
    rewritten = random.Random(1).sample(files, min(REWRITTEN_FILES, len(files) // 2))
    places = places_in(sorted(set(files) - set(rewritten)))
    print("| Hover | Hovers | With a card | Median ms | 95% ms | Worst ms |\n|---|---|---|---|---|---|")
    report("at rest", [hover(editor, place) for place in islice(places, HOVERS)])

    hovers: list[Hover] = []
    maps: list[float] = []
    ask_for_map = partial(agent.call, "get_context", mode="map")
    editor.open(rewritten[0])
    while len(hovers) < HOVERS and len(maps) < MOST_MAPS:
        # After an edit, the map is worked out anew.
        editor.forget_news()
        editor.insert(rewritten[0], 0, 0, "\n")
        editor.wait_until_ready()
        hovers += hovers_during(lambda: maps.append(milliseconds(ask_for_map)), editor, places)
    report(f"while an agent asks for the map ({len(maps)} times, {statistics.median(maps):.0f} ms each)", hovers)
    editor.close(rewritten[0])

    for file in rewritten:
        file.write_text(f"{file.read_text(encoding='utf-8')}\nADDED = 1\n", encoding="utf-8")
    editor.forget_news()
    changes = [{"uri": file.as_uri(), "type": 2} for file in rewritten]
    editor.notify("workspace/didChangeWatchedFiles", {"changes": changes})
    editor.wait_until_ready("indexing")
    report(f"during an update of {len(rewritten)} other files", hovers_during(editor.wait_until_ready, editor, places))


def main() -> None:
    with scratch_folder() as scratch:
        root = copy_of(Path(sys.argv[1]), scratch)
        with running(WatchingEditor(root)) as editor, running(Agent(root)) as agent:
            measure(root, editor, agent)


if __name__ == "__main__":
    main()
