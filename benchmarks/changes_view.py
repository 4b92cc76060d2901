"""From an edit to the Changes view that shows it, through a real language server.

python benchmarks/changes_view.py DJANGO    # a git checkout; nothing in it is written
"""

import json
import statistics
import subprocess
import sys
import time
from itertools import count
from pathlib import Path

import psutil

EDITS = {
    "the body of a method": ("django/contrib/admin/options.py", 'fields = kwargs.pop("fields")', "fields = {0}"),
    "a new parameter": ("django/utils/text.py", "def slugify(value,", "def slugify(value, extra{0},"),
    "a rename": ("django/utils/text.py", "def get_valid_filename(", "def get_valid_filename{0}("),
    "the body of a hub": ("django/db/models/query.py", 'self._not_support_combined_queries("filter")', "print({0})"),
}
ROUNDS = 6


class Client:
    def __init__(self, root: Path) -> None:
        command = [sys.executable, "-m", "synapses", "lsp"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._ids = count(1)
        options = {"statusNotifications": True}
        watching = {"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}}
        self.ask("initialize", {"rootUri": root.as_uri(), "capabilities": watching, "initializationOptions": options})
        self.send({"method": "initialized", "params": {}})

    def send(self, message: dict[str, object]) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def wait_for(self, wanted: str | int) -> object:
        """A notification by its method, or an answer by its id."""
        assert self.process.stdout
        while True:
            size = int(self.process.stdout.readline().split()[1])
            while self.process.stdout.readline().strip():
                pass
            message = json.loads(self.process.stdout.read(size))
            if "method" in message and "id" in message:
                self.send({"id": message["id"], "result": None})
            elif wanted == message.get("method", message.get("id")):
                assert "error" not in message, message
                return message.get("result")

    def ask(self, method: str, params: object) -> object:
        self.send({"id": (request := next(self._ids)), "method": method, "params": params})
        return self.wait_for(request)

    def cpu_seconds(self) -> float:
        server = psutil.Process(self.process.pid)
        return sum(sum(each.cpu_times()[:2]) for each in (server, *server.children(recursive=True)))


def main(root: Path) -> None:
    client = Client(root)
    for name, (path, before, after) in EDITS.items():
        text, document = (root / path).read_text(), {"uri": (root / path).as_uri(), "version": 1}
        assert before in text, f"{path} has no {before}"
        opened = document | {"languageId": "python", "text": text}
        client.send({"method": "textDocument/didOpen", "params": {"textDocument": opened}})
        walls, cpus = [], []
        for number in range(ROUNDS):
            for pause in (1, 0):
                client.ask("synapses/view", {"view": "changes"})
                time.sleep(pause)
            changes = [{"text": text.replace(before, after.format(number), 1)}]
            started, cpu = time.perf_counter(), client.cpu_seconds()
            client.send(
                {"method": "textDocument/didChange", "params": {"textDocument": document, "contentChanges": changes}}
            )
            # As the extension does: the status comes after the pause that follows typing.
            client.wait_for("synapses/status")
            assert client.ask("synapses/view", {"view": "changes"})
            walls.append((time.perf_counter() - started) * 1000)
            cpus.append((client.cpu_seconds() - cpu) * 1000)
        wall, cpu = statistics.median(walls), statistics.median(cpus)
        print(f"{name}: {wall:.0f} ms ({cpu:.0f} ms of CPU); the first edit {walls[0]:.0f} ms")
        client.send({"method": "textDocument/didClose", "params": {"textDocument": document}})
    client.process.terminate()


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
