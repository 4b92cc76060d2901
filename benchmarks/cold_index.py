"""Times `synapses index` beside codegraph: from nothing, with no change, and after one edit.

    python benchmarks/cold_index.py CORPORA_DIR [--codegraph COMMAND] [--runs N] [NAME ...]

Memory is the peak of the resident sizes of all of a command's processes, added up.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

CORPORA = ["rich", "gogit", "javafx-controls", "django", "effect", "homeassistant"]
SYNAPSES = str(Path(sys.executable).with_name("synapses"))
COMMENTS = {".py": "#", ".rb": "#"} | dict.fromkeys(
    (".php", ".go", ".java", ".kt", ".ts", ".rs", ".cs", ".c", ".cpp"), "//"
)
NO_REPORTING = {"DO_NOT_TRACK": "1", "CODEGRAPH_TELEMETRY": "0", "CODEGRAPH_NO_UPDATE_CHECK": "1"}


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("names", nargs="*", default=CORPORA)
    parser.add_argument("--codegraph")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_intermixed_args()
    tools = {"synapses": ([SYNAPSES, "index"], [SYNAPSES, "index"])}
    if options.codegraph:
        offline = ["unshare", "-n", options.codegraph] if os.geteuid() == 0 else [options.codegraph]
        tools["codegraph"] = ([*offline, "init", "."], [*offline, "sync", "."])
    print(f"{'corpus':<16} {'tool':<10} {'cold s':>7} {'peak MB':>8} {'no change s':>12} {'one edit s':>11}")
    for name in options.names:
        runs = [
            {tool: one_run(options.corpora / name, *commands) for tool, commands in tools.items()}
            for _ in range(options.runs)
        ]
        rows = {tool: [statistics.median(run[tool][i] for run in runs) for i in range(4)] for tool in tools}
        if options.codegraph:
            rows["ratio"] = [ours / theirs for ours, theirs in zip(*rows.values(), strict=True)]
        for tool, (cold, memory, unchanged, edited) in rows.items():
            megabytes = f"{memory:.2f}" if tool == "ratio" else f"{memory:.0f}"
            print(f"{name:<16} {tool:<10} {cold:>7.2f} {megabytes:>8} {unchanged:>12.2f} {edited:>11.2f}", flush=True)


def one_run(corpus: Path, first: list[str], again: list[str]) -> tuple[float, float, float, float]:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(shutil.copytree(corpus, Path(scratch, corpus.name), symlinks=True))
        environment = os.environ | NO_REPORTING | {"HOME": scratch, "SYNAPSES_HOME": f"{scratch}/synapses"}
        subprocess.run(["git", "status"], cwd=root, capture_output=True, check=False)
        os.sync()
        cold, unchanged = measure(first, root, environment), measure(again, root, environment)
        sources = sorted(path for path in root.rglob("*") if path.suffix in COMMENTS)
        suffix = Counter(path.suffix for path in sources).most_common(1)[0][0]
        by_size = sorted((path for path in sources if path.suffix == suffix), key=lambda path: path.stat().st_size)
        with by_size[len(by_size) * 9 // 10].open("a") as file:
            file.write(f"\n{COMMENTS[suffix]} edited\n")
        return (*cold, unchanged.seconds, measure(again, root, environment).seconds)


def measure(command: list[str], folder: Path, environment: dict[str, str]) -> Cost:
    started = time.perf_counter()
    process = psutil.Popen(command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    peak, finished = 0, threading.Event()

    def watch() -> None:
        nonlocal peak
        while not finished.wait(0.1):
            with suppress(psutil.Error):
                peak = max(peak, sum(one.memory_info().rss for one in (process, *process.children(recursive=True))))

    threading.Thread(target=watch).start()
    _, status = os.waitpid(process.pid, 0)
    seconds = time.perf_counter() - started
    finished.set()
    if status:
        raise SystemExit(f"{' '.join(command)} failed")
    return Cost(seconds, peak / 1e6)


if __name__ == "__main__":
    main()
