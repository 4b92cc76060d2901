"""Speaks enough of Ollama's API to fail in each of the ways that it can, and to show what it was sent."""

import json
import re
import threading
import zlib
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

FAULTS = ["down", "hung", "overloaded", "not json", "wrong shape", "off topic"]


class StandIn:
    """`fault` is one of FAULTS, or None. While `gate` is closed, questions wait."""

    def __init__(self, fault=None):
        self.models = {"writer": "completion", "embedder": "embedding", "other-embedder": "embedding"}
        self.remote_models = set()
        self.thinking_tokens = 0
        self.requests = []
        self.gate = threading.Event()
        self.gate.set()
        self.fault = fault
        self._closed = threading.Event()
        self._listening = False
        # The port stays ours while the server is down: it is bound, but nothing listens.
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler, bind_and_activate=False)
        self._server.server_bind()
        self._server.stand_in = self
        self.url = f"http://127.0.0.1:{self._server.server_address[1]}"
        if fault != "down":
            self._listen()

    def recover(self):
        self.fault = None
        if not self._listening:
            self._listen()

    def close(self):
        self._closed.set()
        self.gate.set()
        if self._listening:
            self._server.shutdown()
        self._server.server_close()

    def questions(self):
        return [json.loads(body["prompt"]) for _, body in self.requests if body.get("prompt")]

    def embedded(self, model="embedder"):
        batches = [body["input"] for path, body in self.requests if path == "/api/embed" and body["model"] == model]
        return [text for batch in batches for text in batch if "\n" in text]

    def respond(self, path, body):
        self.requests.append((path, body))
        if self.fault == "hung":
            self._closed.wait()
        if self.fault == "overloaded":
            return 503, {"error": "server busy, please try again"}
        if self.fault == "not json":
            return 200, b"<html>\xff"
        if path == "/api/tags":
            return 200, {"models": list(map(self._listed, self.models))}
        if body["model"] not in self.models:
            return 404, {"error": "not found"}
        if path == "/api/show":
            return 200, {"capabilities": [self.models[body["model"]]], "model_info": {}}
        if path == "/api/embed":
            return 200, {"embeddings": [[0.0]] if self.fault else list(map(_embedding, body["input"]))}
        if not body.get("prompt"):
            return 200, {"response": "", "done_reason": "load"}
        self.gate.wait()
        if body["options"]["num_predict"] < self.thinking_tokens:
            return 200, {"response": "", "thinking": "Let me see", "done_reason": "length"}
        return 200, {"response": "[1, 2" if self.fault == "wrong shape" else json.dumps(self._reply(body))}

    def _listed(self, name):
        remote = {"remote_host": "https://models.example"} if name in self.remote_models else {}
        return {"model": name if ":" in name else f"{name}:latest", "digest": name} | remote

    def _reply(self, body):
        facts = json.loads(body["prompt"])
        subject = next(facts[key] for key in ("name", "violation", "package", "wanted", "title") if key in facts)
        text = "Paris has lovely weather today." if self.fault else f"It is about {subject}"
        boilerplate = [int(line.split(":")[0]) for line in facts.get("paragraphs", []) if "cookies" in line]
        lists = {"tags": ["Shop", "<b>"], "boilerplate": boilerplate}
        fields = body["format"]["properties"]
        return {name: text if fields[name]["type"] == "string" else lists.get(name, [text]) for name in fields}

    def _listen(self):
        self._server.server_activate()
        self._listening = True
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        sent = self.rfile.read(int(self.headers.get("content-length", 0)))
        status, reply = self.server.stand_in.respond(self.path, json.loads(sent or "{}"))
        with suppress(OSError):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(reply if isinstance(reply, bytes) else json.dumps(reply).encode())

    def do_POST(self):
        self.do_GET()

    def log_message(self, *arguments):
        pass


def _embedding(text):
    vector = [0.001] * 250
    for word in re.findall(r"[a-z]+", text.lower()):
        vector[zlib.crc32(word.encode()) % len(vector)] += 1
    return vector
