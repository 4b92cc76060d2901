"""Times every tool over MCP (stdio and HTTP) and LSP, every feature of the language server, and every command.

    python benchmarks/interfaces.py PROJECT_DIR...

It works on a copy, with the rules that `synapses rules suggest` finds and one that the code breaks. A server's cell is
the median, then the worst, of nine questions about different functions. The worst is mostly the first, which loads
code and fills caches. A command's cell is one run, start-up included. The brain stays off, so `brain on`, `brain run`
and `synapses/switchBrain` are left out, as is semantic search.
"""

import json
import random
import re
import statistics
import subprocess
import sys
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, NamedTuple

from harness import (
    SYNAPSES,
    Agent,
    Daemon,
    Json,
    WatchingEditor,
    call_over_http,
    copy_of,
    document_of,
    exported,
    functions_among,
    milliseconds,
    running,
    scratch_folder,
)
from query_latency import place, words
from synapses.workspace.catalog import TOOL_NAMES

QUESTIONS = 9
INTERFACES = ("MCP stdio", "MCP HTTP", "LSP", "CLI")

Record = Callable[..., Any]
"""Takes a row's label, a function and its arguments. Times the call, and returns its result."""


class Scene(NamedTuple):
    root: Path
    functions: list[Json]
    """Eight at random, and the one that is called most."""
    crossing: Json
    """A call from one file to another, which a rule forbids."""
    page: str


def main(projects: list[Path]) -> None:
    print(f"| Project | Milliseconds | {' | '.join(INTERFACES)} |\n|---|---|{'---|' * len(INTERFACES)}")
    for project in projects:
        with scratch_folder() as scratch, serving_a_page(scratch) as page:
            times = measure(copy_of(project, scratch), page)
        for label, row in times.items():
            print(f"| {project.resolve().name} | {label} | {' | '.join(cell(row[name]) for name in INTERFACES)} |")


def measure(root: Path, page: str) -> dict[str, dict[str, list[float]]]:
    times: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))

    def record(interface: str, label: str, action: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
        results = []
        times[label][interface].append(milliseconds(lambda: results.append(action(*arguments, **options))))
        return results[0]

    stdio, http, lsp, cli = (partial(record, name) for name in INTERFACES)
    cli("index, from nothing", command, root, "index")
    cli("rules suggest", command, root, "rules", "suggest", "--write")
    scene = scene_in(root, page)
    # One server at a time, because `synapses mcp` hands its calls to any other that has the project open.
    with running(stdio("start", Agent, root)) as agent:
        stdio("tools/list", agent.request, "tools/list", {})
        for resource in stdio("resources/list", agent.request, "resources/list", {})["result"]["resources"]:
            stdio("resources/read", agent.request, "resources/read", {"uri": resource["uri"]})
        agent.call("rules", action="add", rule=forbidding("broken", scene.crossing))
        time_tools(stdio, agent.call, scene)
    with running(http("start", Daemon, root)) as daemon:
        time_tools(http, partial(call_over_http, daemon.address), scene)
        for action in (["remove", "."], ["add", "."], ["list"]):
            cli(f"projects {action[0]}", command, root, "projects", *action)
    with running(lsp("start", WatchingEditor, root)) as editor:
        time_tools(lsp, editor.call, scene)
        time_editor(lsp, editor, scene)
    time_commands(cli, scene)
    if missed := set(TOOL_NAMES) - {label.split()[0] for label in times}:
        raise SystemExit(f"Not timed: {', '.join(missed)}")
    return times


def scene_in(root: Path, page: str) -> Scene:
    rows = exported(root)
    functions = {row["id"]: row for row in functions_among(rows)}
    calls = [
        row for row in rows if row["kind"] == "CALLS" and row["certainty"] == "resolved" and row["to"] in functions
    ]
    crossings = [call | {"to_file": file} for call in calls if (file := functions[call["to"]]["file"]) != call["file"]]
    if not crossings or len(functions) < QUESTIONS:
        raise SystemExit(f"{root.name} needs {QUESTIONS} functions, and a call from one file to another.")
    chance = random.Random(1)
    busiest = functions[Counter(call["to"] for call in calls).most_common(1)[0][0]]
    return Scene(
        root, [*chance.sample(list(functions.values()), QUESTIONS - 1), busiest], chance.choice(crossings), page
    )


def forbidding(rule_id: str, call: Json) -> Json:
    edge = {"from_file_pattern": call["file"], "to_file_pattern": call["to_file"], "edge_type": "CALLS"}
    return {"id": rule_id, "description": "Not this call.", "severity": "warning", "forbidden_edge": edge}


def time_tools(record: Record, call: Callable[..., str], scene: Scene) -> None:
    def ask(label: str, /, **arguments: object) -> str:
        return str(record(label, call, label.split()[0], **arguments))

    def act(label: str, /, **arguments: object) -> str:
        return ask(label, action=label.split()[1], **arguments)

    for number, function in enumerate(scene.functions):
        target, file, other = place(function), function["file"], place(scene.functions[number - 1])
        ask("session_init")
        for intent in ("understand", "modify", "debug", "review", "add", "plan"):
            ask(f"get_context {intent}", target=target, intent=intent)
        ask("get_context of a file", target=file)
        ask("get_context outline", target=file, mode="outline")
        ask("get_context path", target=target, mode="path", to=other)
        ask("get_context map", mode="map")
        ask("search for a name", query=function["name"])
        ask("search for words", query=words(function))
        for mode in ("exact", "fulltext"):
            ask(f"search {mode}", query=function["name"], mode=mode)
        ask("search exact, no match", query=f"nowhere {number} to be found", mode="exact")
        ask("get_impact", target=target)
        for action in ("list", "suggest", "log"):
            act(f"rules {action}")
        act("rules add", rule=forbidding("passing", scene.crossing | {"file": file}))
        act("rules remove", id="passing")
        plan = act("tasks create_plan", title=f"Tidy {file}", tasks=[{"title": "Read it", "symbols": [target]}])
        act("tasks pending")
        act("tasks update", id=numbers_in(plan)[-1], status="done")
        saved = act("memory save", content=f"{words(function)} was read at {time.time()}.", anchors=[target])
        act("memory read", id=numbers_in(saved)[0])
        act("memory search", query=words(function))
        for action in ("list", "gaps", "patterns"):
            act(f"memory {action}")
        ask("annotate", target=target, note=f"Seen at {time.time()}.")
        act("coordinate claim", scope=target)
        act("coordinate send", message="Nearly done.")
        for action in ("status", "inbox", "events", "release"):
            act(f"coordinate {action}")
        ask("lookup_docs", url=scene.page, refresh=True)
        ask("lookup_docs cached", url=scene.page, query="section 7")
        original = (scene.root / file).read_bytes()
        ask("validate edits", edits=[{"file": file, "content": f"\n{original.decode(errors='replace')}"}])
        (scene.root / file).write_bytes(b"\n" + original)
        ask("get_context after a write", target=f"{file}:{function['line'] + 1}")
        ask("get_impact diff", diff="HEAD")
        ask("validate")
        (scene.root / file).write_bytes(original)
        ask("end_session", summary="Looked around.")


def time_editor(record: Record, editor: WatchingEditor, scene: Scene) -> None:
    def ask(method: str, params: object, detail: str = "") -> Any:
        return record(f"{method} {detail}".strip(), editor.request, method, params)

    def diagnostics_after_an_edit(file: Path) -> None:
        editor.insert(file, 0, 0, "\n")
        editor.wait_for_news("textDocument/publishDiagnostics", lambda news: news["uri"] == file.as_uri())

    for function in scene.functions:
        file = scene.root / function["file"]
        line = file.read_text(encoding="utf-8", errors="replace").split("\n")[function["line"] - 1]
        position = {"line": function["line"] - 1, "character": max(line.find(function["name"]), 0)}
        cursor, spot = document_of(file) | {"position": position}, {"uri": file.as_uri(), "position": position}
        editor.open(file)
        ask("textDocument/hover", cursor, "after opening")
        ask("textDocument/hover", cursor)
        for lens in ask("textDocument/codeLens", document_of(file)):
            if "command" not in lens and lens["range"]["start"]["line"] == position["line"]:
                ask("codeLens/resolve", lens)
        for item in ask("textDocument/prepareCallHierarchy", cursor) or []:
            ask("callHierarchy/incomingCalls", {"item": item})
            ask("callHierarchy/outgoingCalls", {"item": item})
        ask("synapses/symbol", spot)
        for view in ("context", "search", "violations", "tasks", "knowledge", "agents"):
            ask("synapses/view", {"view": view, "query": function["name"], **spot}, view)
        ask("synapses/drawing", {"target": place(function)}, "of a symbol")
        ask("synapses/drawing", {}, "of the packages")
        ask("synapses/settingsSchema", {})
        editor.insert(file, function["end_line"], 0, "\n")
        ask("textDocument/hover", cursor, "after an edit")
        editor.close(file)
    ask("synapses/withRules", {"text": "{}", "ids": [rule["id"] for rule in ask("synapses/suggestRules", {})]})
    file = scene.root / scene.crossing["file"]
    editor.open(file)
    for inserted in range(QUESTIONS):
        editor.forget_news()
        record("diagnostics after an edit, with its 150 ms pause", diagnostics_after_an_edit, file)
        at = {"line": scene.crossing["line"] + inserted, "character": 0}
        around = {"range": {"start": at, "end": at}, "context": {"diagnostics": []}}
        if not ask("textDocument/codeAction", document_of(file) | around):
            raise SystemExit(f"No quick fix at {place(scene.crossing)}")
    editor.close(file)
    ask("synapses/refresh", {})
    editor.request("synapses/reindex", {})
    editor.wait_until_ready("indexing")
    record("index --rebuild", editor.wait_until_ready)


def time_commands(record: Record, scene: Scene) -> None:
    function, saved = scene.functions[0], scene.root.with_name("knowledge.jsonl")
    target, name = place(function), function["name"]
    commands = {
        "start": ["--version"],
        "index, no change": ["index"],
        "get_context understand": ["context", target],
        "get_context outline": ["context", function["file"], "--mode", "outline"],
        "get_context path": ["context", target, "--mode", "path", "--to", place(scene.functions[-1])],
        "get_context map": ["context", "--mode", "map"],
        "search for a name": ["search", name],
        "search exact": ["search", name, "--mode", "exact"],
        "get_impact": ["impact", target],
        "get_impact diff": ["impact", "--diff", "HEAD"],
        "rules remove": ["rules", "remove", "broken"],
        "knowledge export": ["knowledge", "export", "-o", str(saved)],
        "knowledge import": ["knowledge", "import", str(saved)],
    }
    plain = [
        *("validate", "check", "rules list", "rules log", "rules schema", "rules baseline"),
        *(f"knowledge {action}" for action in ("list", "gaps", "patterns", "show 1", "restore", "erase 1")),
        *(f"export --format {format_name}" for format_name in ("jsonl", "graphml", "mermaid")),
        *("connect claude", "languages", "doctor", "brain status", "brain off", "index --rebuild"),
    ]
    for label, arguments in (commands | {line: line.split() for line in plain}).items():
        record(label, command, scene.root, *arguments)


def command(root: Path, *arguments: str) -> None:
    done = subprocess.run([SYNAPSES, *arguments], cwd=root, input=b"y\n", capture_output=True, check=False)
    # Status 1 with no complaint is a finding, such as a violation.
    if done.returncode > 1 or (done.returncode and re.search(b"Error|Traceback", done.stderr)):
        raise SystemExit(f"synapses {' '.join(arguments)} failed: {done.stderr.decode()}")


@contextmanager
def serving_a_page(scratch: Path) -> Iterator[str]:
    """On loopback, and allowed in the scratch settings. It stands for Ollama too, so that no real one is asked."""

    class QuietHandler(SimpleHTTPRequestHandler):
        def log_message(self, *arguments: object) -> None:
            pass

    folder = scratch / "served pages"
    folder.mkdir()
    sections = (f"<h2>Section {n}</h2><p>{f'Option {n} sets how a request is sent. ' * 20}</p>" for n in range(40))
    (folder / "index.html").write_text(
        f"<html><title>Manual</title><body><main>{''.join(sections)}</main></body></html>"
    )
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=folder)) as server:
        host = f"127.0.0.1:{server.server_port}"
        settings = {"docs": {"allowed_hosts": [host]}, "brain": {"enabled": False, "ollama_url": f"http://{host}"}}
        (scratch / "home" / "settings.json").write_text(json.dumps(settings))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://{host}/index.html"
        server.shutdown()


def numbers_in(answer: str) -> list[int]:
    return [int(number) for number in re.findall(r"#(\d+)", answer)]


def cell(times: list[float]) -> str:
    if len(times) < 2:
        return "".join(f"{only:.0f}" for only in times)
    return f"{statistics.median(times):.1f} ({max(times):.0f})"


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main([Path(name) for name in sys.argv[1:]])
