"""Plants dead functions in a copy of a Python project, and measures how many `synapses unused` finds, and how fast.

    python benchmarks/unused.py PROJECT [--plant 100]

Half are functions and half are methods, of classes chosen at random. Half have private names. Every third calls the
one before it in its file or class, so some are dead only as part of a chain. With `--plant 0` it only times.
"""

import argparse
import ast
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

SYNAPSES = Path(sys.executable).with_name("synapses")


def plant(root: Path, count: int) -> dict[str, str]:
    """The sort of each that was planted, by name."""
    chance, planted = random.Random(1), dict[str, str]()
    files = [path for path in sorted(root.rglob("*.py")) if "test" not in str(path.relative_to(root))]
    files = [path for path in files if "migrations" not in path.parts and path.stat().st_size]
    while len(planted) < count:
        path, is_method = chance.choice(files), len(planted) >= count // 2
        lines = path.read_text().splitlines()
        classes = [node for node in ast.parse("\n".join(lines)).body if isinstance(node, ast.ClassDef)]
        classes = [node for node in classes if node.body[0].lineno > node.lineno]
        if is_method and not classes:
            continue
        end = chance.choice(classes).end_lineno if is_method else len(lines)
        body, added = "return 1", []
        for _ in range(2 if len(planted) % 3 == 0 else 1):
            is_private = chance.random() < 0.5
            name = f"{'_' * is_private}tally_leftovers_{len(planted)}"
            planted[name] = f"{'private' if is_private else 'public'} {'method' if is_method else 'function'}"
            added += [f"{'    ' * is_method}{line}" for line in (f"def {name}(self):", f"    {body}")]
            body = f"return self.{name}()" if is_method else f"return {name}(self)"
        path.write_text("\n".join([*lines[:end], *added, *lines[end:], ""]))
    return planted


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("project", type=Path)
    parser.add_argument("--plant", type=int, default=100)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = shutil.copytree(arguments.project, Path(scratch, "project"), symlinks=True)
        planted = plant(root, arguments.plant)
        os.environ["SYNAPSES_HOME"] = str(Path(scratch, "home"))
        subprocess.run([SYNAPSES, "index", root], check=True, capture_output=True)
        for _ in range(2):
            started, before = time.perf_counter(), os.times()
            listed = json.loads(subprocess.check_output([SYNAPSES, "unused", root, "--json"]))
            seconds, cpu = time.perf_counter() - started, sum(os.times()[2:4]) - sum(before[2:4])
        print(f"{len(listed):,} listed in {seconds:.2f} s ({cpu:.2f} s of CPU)")
        # A class that is listed stands for its methods.
        texts = ((root / node["file"]).read_text().splitlines()[node["line"] - 1 : node["end_line"]] for node in listed)
        text = "\n".join(line for lines in texts for line in lines)
    found = Counter(sort for name, sort in planted.items() if f"def {name}(" in text)
    for sort, count in sorted(Counter(planted.values()).items()):
        print(f"{sort}: {found[sort]} of {count}")


if __name__ == "__main__":
    main()
