"""The headline figures, from public packages alone: calls in TypeScript, and speed on django.

    benchmarks/reproduce [--codegraph COMMAND] [--runs N] [--only accuracy|speed]

It needs git and npm, and Linux for codegraph. `call_scores.py`, `cold_index.py`, `peer_queries.py`, `query_latency.py`
and `freshness.py` give the methods.
"""

import argparse
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Literal, NamedTuple

from call_scores import calls_by_compiler, edges_of_codegraph, edges_of_synapses, score
from harness import Project, copy_of
from peer_queries import index_with_codegraph


class Package(NamedTuple):
    name: str
    registry: Literal["npm", "pypi"]
    requirement: str
    sha256: str
    source_folder: str


DJANGO = Package(
    "django", "pypi", "django==5.2.7", "59a13a6515f787dec9d97a0438cd2efac78c8aca1c80025244b0fe507fe0754b", "django"
)
TYPESCRIPT_PACKAGES = [
    Package(
        "rxjs", "npm", "rxjs@7.8.2", "2312f8ffd9726ffd7bd53ea12c5f13663d09a3dc3326f448c70b88f5ef6fac82", "package/src"
    ),
    Package(
        "query-core",
        "npm",
        "@tanstack/query-core@5.62.7",
        "e17370413ff9653724661a95ec873edb3ec6de91622d0b8affa158e91885e853",
        "package/src",
    ),
]
TSCONFIG = {"compilerOptions": {"strict": True, "target": "esnext", "module": "preserve"}, "include": ["src"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--codegraph", type=program, metavar="COMMAND", help="measure codegraph too")
    parser.add_argument("--runs", type=int, default=3, help="of the cold index")
    parser.add_argument("--only", choices=["accuracy", "speed"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        corpora = Path(folder).resolve()
        os.environ["SYNAPSES_HOME"] = str(corpora / "home")
        if options.only != "speed":
            print_accuracy(corpora, options.codegraph)
        if options.only != "accuracy":
            print_speed(corpora, options.codegraph, options.runs)


def program(name: str) -> str:
    if not (found := shutil.which(name)):
        raise argparse.ArgumentTypeError(f"{name} is not a program that can be run")
    return os.path.abspath(found)


def print_accuracy(corpora: Path, codegraph: str | None) -> None:
    print("| Package | Calls | Tool | Precision | Recall | F1 | Unjudged |\n|---|---|---|---|---|---|---|", flush=True)
    for package in TYPESCRIPT_PACKAGES:
        root = download(package, corpora)
        calls, edges = calls_by_compiler(root), {"Synapses": edges_of_synapses(root)}
        if codegraph:
            index_with_codegraph(copy := copy_of(root, corpora / "codegraph"), codegraph)
            edges["codegraph"] = edges_of_codegraph(copy)
        count = sum(call.outcome == "definition" for call in calls)
        for tool, found in edges.items():
            figures = " | ".join(f"{figure:.3f}" for figure in score(calls, found))
            print(f"| {package.requirement} | {count} | {tool} | {figures} |", flush=True)


def print_speed(corpora: Path, codegraph: str | None, runs: int) -> None:
    download(DJANGO, corpora)
    peer = ["--codegraph", codegraph] if codegraph else []
    for script, *arguments in (
        ["cold_index.py", DJANGO.name, "--runs", str(runs), *peer],
        ["peer_queries.py", *peer] if codegraph else ["query_latency.py"],
        ["freshness.py"],
    ):
        print(flush=True)
        subprocess.run([sys.executable, Path(__file__).with_name(script), corpora, *arguments], check=True)


def download(package: Package, corpora: Path) -> Path:
    """A git repository that holds the package's source. None of the package's code is run."""
    pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:"]
    command = ["npm", "pack", "--loglevel=error", "--ignore-scripts"] if package.registry == "npm" else pip
    project = Project(corpora / package.name)
    with tempfile.TemporaryDirectory() as folder:
        if subprocess.run([*command, package.requirement], cwd=folder, stdout=subprocess.DEVNULL).returncode:
            raise SystemExit(f"{package.requirement} could not be downloaded.")
        (archive,) = Path(folder).iterdir()
        if (digest := hashlib.sha256(archive.read_bytes()).hexdigest()) != package.sha256:
            raise SystemExit(f"{archive.name} is not the file that was measured: its SHA-256 is {digest}.")
        shutil.unpack_archive(archive, folder, "gztar" if package.registry == "npm" else "zip")
        shutil.move(Path(folder, package.source_folder), project.root)
    if package.registry == "npm":
        project.write({"tsconfig.json": json.dumps(TSCONFIG)})
    return project.commit().root


if __name__ == "__main__":
    main()
