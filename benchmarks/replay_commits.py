"""Replays a repository's last commits as uncommitted changes, and prints what `validate` reports as broken.

    python benchmarks/replay_commits.py REPOSITORY [--commits 100] [--skip 0]

In a project whose commits all built, each report is a false one. The repository is cloned, and left as it is.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

from synapses.rules.operations.broken_uses import broken_in_working_tree
from synapses.workspace.workspace import Workspace


def git(folder: Path, *arguments: str) -> str:
    return subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout


def replay(root: Path, commits: list[str]) -> int:
    workspace, reports = Workspace(root), 0
    try:
        for commit in commits:
            git(root, "reset", "--quiet", "--hard", commit)
            git(root, "reset", "--quiet", "--soft", f"{commit}^")
            with workspace.reading() as graph:
                for use in broken_in_working_tree(workspace, graph):
                    reports += 1
                    print(f"{commit[:10]} {use.file}:{use.line} {use.message}: {use.code}", flush=True)
    finally:
        workspace.close()
    return reports


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--commits", type=int, default=100)
    parser.add_argument("--skip", type=int, default=0, help="leave out this many of the newest")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve() / "clone"
        git(root.parent, "clone", "--quiet", "--shared", str(arguments.repository.resolve()), root.name)
        limits = f"--max-count={arguments.commits}", f"--skip={arguments.skip}"
        commits = git(root, "rev-list", "--first-parent", "--min-parents=1", "--reverse", *limits, "HEAD").split()
        print(f"{replay(root, commits)} reports in {len(commits)} commits, up to {commits[-1][:10]}")


if __name__ == "__main__":
    main()
