"""Twenty rules on django: the time from an edit to its violations, and a warm `synapses check` beside `tach check`.

python benchmarks/rules.py CORPORA_DIR [PATH_TO_TACH]
"""

import compileall
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import synapses
from synapses.workspace.workspace import Workspace

BANNED_IMPORTS = [
    ("utils", "db"),
    ("utils", "contrib"),
    ("core", "contrib"),
    ("db", "contrib"),
    ("db", "views"),
    ("http", "db"),
    ("template", "db"),
    ("forms", "views"),
    ("dispatch", "db"),
    ("urls", "contrib"),
]
EDITED_FILES = ["utils/text.py", "utils/html.py", "http/response.py", "forms/fields.py", "db/models/query.py"]
RUNS = 7


def main():
    tach = sys.argv[2] if sys.argv[2:] else shutil.which("tach")
    compileall.compile_dir(Path(synapses.__file__).parent, quiet=2)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SYNAPSES_HOME"] = f"{scratch}/home"
        root = Path(shutil.copytree(Path(sys.argv[1], "django"), Path(scratch, "django")))
        subprocess.run(["git", "init", "-q"], cwd=root, check=True)
        (root / "synapses.json").write_text(json.dumps({"rules": twenty_rules()}))
        (root / "tach.toml").write_text(tach_configuration())
        print(f"{'':52}{'wall ms':>9}{'CPU ms':>9}")
        time_edits(root)
        commands = {"synapses check, 20 rules": [Path(sys.executable).with_name("synapses"), "check"]}
        time_commands(root, commands | ({"tach check, the 10 direct bans": [tach, "check"]} if tach else {}))
        if not tach:
            print("tach is not installed, so it was not timed.")


def twenty_rules():
    def between(source, target):
        return {"from_file_pattern": f"django/{source}/**", "to_file_pattern": f"django/{target}/**"}

    rules = [{"forbidden_edge": between(*pair)} for pair in BANNED_IMPORTS] + [
        {"forbidden_edge": between("utils", "db"), "transitive": True},
        {"forbidden_edge": between("http", "template"), "transitive": True},
        {"forbidden_edge": between("forms", "db") | {"edge_type": "CALLS"}},
        {"forbidden_edge": between("utils", "core") | {"edge_type": "CALLS"}, "transitive": True},
        {"forbidden_edge": {"from_file_pattern": "django/forms/**", "to_name_pattern": "mark_safe"}},
        {"forbidden_edge": {"to_external": ["pickle", "eval"]}},
        {"layers": [f"django/{name}/**" for name in ("contrib", "views", "forms", "template", "http", "utils")]},
        {"acyclic": "django/*/"},
        {"independent": "django/contrib/*/"},
        {"public_interface": {"module": "django/urls/**", "through": "django/urls/__init__.py"}},
    ]
    return [{"id": f"rule-{number}"} | rule for number, rule in enumerate(rules, 1)]


def tach_configuration():
    names = sorted({name for pair in BANNED_IMPORTS for name in pair})
    banned = {name: [f"django.{b}" for a, b in BANNED_IMPORTS if a == name] for name in names}
    modules = (f'[[modules]]\npath = "django.{n}"\ncannot_depend_on = {json.dumps(banned[n])}\n' for n in names)
    return 'source_roots = ["."]\n' + "".join(modules)


def time_edits(root):
    """Each edit adds a banned import at the top, which moves every line: the worst case for the rules."""
    workspace = Workspace(root, long_lived=True)
    with workspace.reading() as graph:
        workspace.rules.report(graph)
    whole, rules_alone = [], []
    for name in EDITED_FILES:
        path, text = f"django/{name}", (root / "django" / name).read_text()
        for blank_lines in range(RUNS):
            start = clocks()
            workspace.index.set_buffer(path, "\n" * blank_lines + "import django.contrib.admin\n" + text)
            with workspace.reading(check_disk=False) as graph:
                resolved = clocks()
                report = workspace.rules.report(graph)
            whole.append(clocks(since=start))
            rules_alone.append(clocks(since=resolved))
            assert any((found.file, found.line) == (path, blank_lines + 1) for found in report.violations)
        workspace.index.drop_buffer(path)
    workspace.close()
    row("edit to violations (CPU: this process only)", whole)
    row("  of which the rules", rules_alone)


def time_commands(root, commands):
    samples = {name: [] for name in commands}
    for _ in range(RUNS + 1):
        for name, command in commands.items():
            start, before = time.perf_counter(), os.times()
            done = subprocess.run(command, cwd=root, capture_output=True)
            assert done.returncode == 1, done.stderr
            samples[name].append((time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4])))
    for name, times in samples.items():
        row(name, times[1:])


def clocks(since=(0, 0)):
    return time.perf_counter() - since[0], time.process_time() - since[1]


def row(name, samples):
    wall, cpu = (statistics.median(column) * 1000 for column in zip(*samples, strict=True))
    print(f"{name:52}{wall:9.1f}{cpu:9.1f}")


if __name__ == "__main__":
    main()
