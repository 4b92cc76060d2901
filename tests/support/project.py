import subprocess
import sys
from functools import cached_property
from pathlib import Path
from textwrap import dedent

from synapses.workspace.workspace import Workspace

SYNAPSES = str(Path(sys.executable).with_name("synapses"))


class Project:
    def __init__(self, root, git=True):
        root.mkdir(parents=True, exist_ok=True)
        self.root = root.resolve()
        if git:
            self.git("init", "-q", "-b", "main")

    def write(self, files):
        """Writes each path's text, dedented, or its bytes. None deletes the file."""
        for path, content in files.items():
            file = self.root / path
            if content is None:
                file.unlink()
                continue
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode())
        return self

    def git(self, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        done = subprocess.run(["git", *identity, *arguments], cwd=self.root, check=True, capture_output=True, text=True)
        return done.stdout

    def commit(self, message="change"):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self

    def run(self, *arguments, **options):
        """Runs the installed command in the project."""
        return subprocess.run([SYNAPSES, *arguments], cwd=self.root, capture_output=True, text=True, **options)

    @cached_property
    def workspace(self):
        return Workspace(self.root, long_lived=True)

    def close(self):
        if "workspace" in vars(self):
            self.workspace.close()
