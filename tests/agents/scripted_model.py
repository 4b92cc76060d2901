"""Runs a client against a model on loopback that asks for one edit, and prints the requests that the model got.

Start it in a new network namespace, as: scripted_model.py COMMAND... The model is at PORT.
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PORT = 8123  # free, since the namespace is new
OLD, NEW = "def count():", "def amount():"
_SET_INTERFACE_FLAGS, _UP = 0x8914, 1


def gemini_events(request):
    is_first = "functionResponse" not in json.dumps(request["contents"])
    edit = {"file_path": "stock.py", "instruction": "Rename it", "old_string": OLD, "new_string": NEW}
    part = {"functionCall": {"name": "replace", "args": edit}} if is_first else {"text": "Done."}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


def codex_events(request):
    done = [item for item in request["input"] if item.get("type", "").endswith("_output")]
    patch = f"*** Begin Patch\n*** Update File: stock.py\n@@\n-{OLD}\n+{NEW}\n*** End Patch"
    search = {"name": "search", "namespace": "mcp__synapses", "arguments": '{"query": "daily"}'}
    memory = {"name": "memory", "namespace": "mcp__synapses", "arguments": '{"action": "save", "content": "Renamed"}'}
    listing = {"execution": "client", "arguments": {"query": "synapses", "limit": 50}}
    item = [
        {"type": "tool_search_call", "call_id": "list", **listing},
        {"type": "function_call", "call_id": "search", **search},
        {"type": "function_call", "call_id": "memory", **memory},
        {"type": "custom_tool_call", "call_id": "edit", "name": "apply_patch", "input": patch},
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]},
    ][len(done)]
    return [
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"response{len(done)}"}},
    ]


def opencode_events(request):
    is_first = request.get("tools") and all(message["role"] != "tool" for message in request["messages"])
    edit = {"name": "edit", "arguments": json.dumps({"filePath": "stock.py", "oldString": OLD, "newString": NEW})}
    call = {"index": 0, "id": "edit", "type": "function", "function": edit}
    delta, reason = ({"tool_calls": [call]}, "tool_calls") if is_first else ({"content": "Done."}, "stop")
    return [{"choices": [{"index": 0, "delta": delta, "finish_reason": reason}]}]


EVENTS_BY_KEY_OF_REQUEST = {"contents": gemini_events, "input": codex_events, "messages": opencode_events}


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        events = next(script(request) for key, script in EVENTS_BY_KEY_OF_REQUEST.items() if key in request)
        self.send_response_only(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write("".join(f"data: {json.dumps(event)}\n\n" for event in events).encode())


if __name__ == "__main__":
    fcntl.ioctl(socket.socket(), _SET_INTERFACE_FLAGS, struct.pack("16sH14x", b"lo", _UP))
    model = ThreadingHTTPServer(("127.0.0.1", PORT), Model)
    model.requests = []
    threading.Thread(target=model.serve_forever, daemon=True).start()
    client = subprocess.run(sys.argv[1:], stdin=subprocess.DEVNULL, stdout=sys.stderr, timeout=120)
    print(json.dumps(model.requests))
    sys.exit(client.returncode)
