"""Real Synapses processes, and the least client that can drive each."""

import json
import os
import queue
import subprocess
import threading
import time
from itertools import count

import psutil

from support.project import SYNAPSES
from synapses.mcp.addresses import published_addresses

PATIENCE = 90


def wait_for(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class ToolError(Exception):
    pass


class Server:
    def __init__(self, command, **options):
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options)

    @property
    def address(self):
        return wait_for(lambda: [found for found in published_addresses() if found.pid == self.process.pid])[0]

    def kill(self):
        self.process.kill()
        self.process.wait()


class Agent(Server):
    """A client of `synapses mcp` that makes the 2025 handshake."""

    def __init__(self, *arguments, name="tester", roots=None, command=(SYNAPSES, "mcp"), **options):
        super().__init__([*command, *map(str, arguments)], **options)
        self.roots = roots
        self.notifications = []
        self._ids = count(1)
        self._lines = queue.SimpleQueue()
        threading.Thread(target=lambda: [self._lines.put(line) for line in self.process.stdout], daemon=True).start()
        capabilities = {} if roots is None else {"roots": {"listChanged": True}}
        hello = {"protocolVersion": "2025-06-18", "capabilities": capabilities}
        self.greeting = self.request("initialize", hello | {"clientInfo": {"name": name, "version": "1"}})["result"]
        self.send({"method": "notifications/initialized"})

    def call(self, tool, /, **arguments):
        return self.text_of(self.request("tools/call", {"name": tool, "arguments": arguments}))

    def request(self, method, params):
        self.send({"id": next(self._ids), "method": method, "params": params})
        return self.response()

    def response(self):
        while "method" in (message := json.loads(self._lines.get(timeout=PATIENCE))):
            if message["method"] == "roots/list":
                self.send({"id": message["id"], "result": {"roots": [{"uri": root.as_uri()} for root in self.roots]}})
            else:
                self.notifications.append(message)
        return message

    def send(self, message):
        self.send_line(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def send_line(self, line):
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    @staticmethod
    def text_of(response):
        assert "result" in response, response
        text = response["result"]["content"][0]["text"]
        if response["result"].get("isError"):
            raise ToolError(text)
        return text


class Editor(Server):
    """`synapses lsp` with folders open."""

    def __init__(self, *roots, command=(SYNAPSES, "lsp")):
        super().__init__(command)
        self._responses = queue.SimpleQueue()
        self._ids = count(1)
        threading.Thread(target=self._read, daemon=True).start()
        folders = [{"uri": root.as_uri(), "name": root.name} for root in roots]
        self.request("initialize", {"processId": os.getpid(), "capabilities": {}, "workspaceFolders": folders})
        self._send({"method": "initialized", "params": {}})
        wait_for(lambda: len(self.address.roots) == len(roots))

    def type(self, file, text):
        """Opens the file with text that is not saved."""
        document = {"uri": file.as_uri(), "languageId": "python", "version": 1, "text": text}
        self._send({"method": "textDocument/didOpen", "params": {"textDocument": document}})
        self.hover(file, 0, 0)

    def hover(self, file, line, character):
        place = {"textDocument": {"uri": file.as_uri()}, "position": {"line": line, "character": character}}
        return self.request("textDocument/hover", place)

    def request(self, method, params):
        self._send({"id": next(self._ids), "method": method, "params": params})
        return self._responses.get(timeout=PATIENCE).get("result")

    def _send(self, message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def _read(self):
        length = 0
        for line in self.process.stdout:
            if line.lower().startswith(b"content-length"):
                length = int(line.split(b":")[1])
            elif not line.strip() and "method" not in (message := json.loads(self.process.stdout.read(length))):
                self._responses.put(message)


class Daemon(Server):
    def __init__(self, *arguments, **options):
        super().__init__([SYNAPSES, "serve", "--port", "0", *map(str, arguments)], stderr=subprocess.PIPE, **options)
        self.said = ""
        while "Serving MCP" not in self.said:
            line = self.process.stderr.readline().decode()
            assert line, self.said
            self.said += line
