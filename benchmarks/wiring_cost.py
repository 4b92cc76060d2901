"""What the frameworks' rules add to the time of a first index: the same build with them and without them.

    python benchmarks/wiring_cost.py PROJECT... [--runs 5]

Runs are interleaved, and the best of each is reported: wall time, and CPU time with the workers' included.
"""

import argparse
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import synapses

PACKAGE = Path(synapses.__file__).parent


def index_once(package_parent: Path, project: Path) -> tuple[float, float]:
    def cpu() -> float:
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return used.ru_utime + used.ru_stime

    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {"SYNAPSES_HOME": home, "PYTHONPATH": str(package_parent)}
        started, used = time.perf_counter(), cpu()
        command = [sys.executable, "-m", "synapses", "index", str(project)]
        subprocess.run(command, env=environment, check=True, capture_output=True)
        return time.perf_counter() - started, cpu() - used


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", type=Path, nargs="+")
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        builds = Path(folder, "with"), Path(folder, "without")
        for build in builds:
            shutil.copytree(PACKAGE, build / "synapses")
        for table in builds[1].glob("synapses/frameworks/*/framework.json"):
            table.unlink()
        for project in arguments.projects:
            runs = [[index_once(build, project) for build in builds] for _ in range(arguments.runs)]
            for position, label in enumerate(("wall", "CPU")):
                wired, plain = (min(run[build][position] for run in runs) for build in (0, 1))
                print(f"{project.name} {label}: {wired:.2f} s against {plain:.2f} s, {wired / plain - 1:+.1%}")


if __name__ == "__main__":
    main()
