"""Answers stateless requests in this process. The SDK would do it too, but takes longer to load than all the rest."""

import threading
from collections.abc import Callable
from pathlib import Path

from synapses.mcp import messages, resources, tools
from synapses.mcp.messages import Message, protocol_error
from synapses.model.cancellation import Cancellation
from synapses.model.errors import UserError
from synapses.model.json_values import object_at
from synapses.workspace.catalog import tool_named
from synapses.workspace.projects import Projects

_LISTS: dict[str, Callable[[], Message]] = {
    "server/discover": messages.discovery_result,
    "tools/list": tools.list_tools,
    "resources/list": resources.list_resources,
    "resources/templates/list": resources.list_templates,
}
_NOT_TO_BE_CACHED = {"cacheScope": "private", "ttlMs": 0}


class InProcessServer:
    def __init__(self, projects: Projects, notify: Callable[[Message], None]) -> None:
        self._projects = projects
        self._calls = tools.ToolCalls(projects)
        self._notify = notify

    def exchange(self, request: Message, cancel: Cancellation) -> Message:
        method, params = request["method"], request["params"]
        if (version := params["_meta"][messages.VERSION_KEY]) != messages.STATELESS_VERSION:
            versions = {"supported": [messages.STATELESS_VERSION], "requested": version}
            return protocol_error(messages.UNSUPPORTED_VERSION, "Unsupported protocol version", versions)
        try:
            if method == "tools/call":
                result = self._call(params, cancel)
            elif method == "resources/read":
                result = resources.read_resource(self._projects, params, cancel) | _NOT_TO_BE_CACHED
            elif method in _LISTS:
                result = _LISTS[method]() | _NOT_TO_BE_CACHED
            else:
                return protocol_error(messages.METHOD_NOT_FOUND, "Method not found", method)
        except UserError as error:
            return protocol_error(messages.INVALID_PARAMS, str(error))
        return messages.stateless_response(result)

    def _call(self, params: Message, cancel: Cancellation) -> Message:
        operation, given = tool_named(str(params.get("name"))), object_at(params, "arguments")
        caller = tools.caller_named(str(object_at(params, "_meta", messages.CLIENT_KEY).get("name", "")))
        root, finished = Path(given["project"]), threading.Event()
        if (token := params["_meta"].get("progressToken")) is not None:
            cancel.subscribe(finished.set)
            threading.Thread(target=self._report_progress, args=(root, token, finished), daemon=True).start()
        try:
            return self._calls.call(root, operation, caller, given, cancel)
        finally:
            finished.set()

    def _report_progress(self, root: Path, token: object, finished: threading.Event) -> None:
        reports = 0
        while not finished.wait(tools.PROGRESS_SECONDS):
            if message := self._calls.indexing.get(root):
                reports += 1
                progress = {"progressToken": token, "progress": reports, "message": message}
                self._notify({"method": "notifications/progress", "params": progress})
