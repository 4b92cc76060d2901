"""How long a warm server takes over MCP to answer a bug report of 5,000 characters, and a short query.

    python benchmarks/search_latency.py PROJECT_DIR [--synapses COMMAND]

The project is in Python. Each report is made of its own docstrings, calls and places, picked at random, so that far
more of its words match than of a real one's. Every query is asked once.
"""

import argparse
import ast
import random
import statistics
from functools import cache
from pathlib import Path

from harness import SYNAPSES, Agent, Json, exported, functions_among, milliseconds, scratch_folder

QUERIES = 40
WARM_UP = 3
REPORT_LENGTH = 5000


def documented_functions(root: Path) -> list[Json]:
    """Each with the first line of its docstring as its `summary`."""

    @cache
    def docstrings(path: str) -> dict[int, str]:
        nodes = ast.walk(ast.parse((root / path).read_bytes()))
        return {node.lineno: ast.get_docstring(node) or "" for node in nodes if isinstance(node, ast.FunctionDef)}

    functions = [each for each in functions_among(exported(root)) if each["language"] == "python"]
    found = [
        each | {"summary": docstrings(each["file"]).get(each["line"], "").partition("\n")[0]} for each in functions
    ]
    return [each for each in found if each["summary"]]


def report(chance: random.Random, functions: list[Json]) -> str:
    title, *others = chance.sample(functions, 150)
    lines = [f"{title['qualified_name']}() fails: {title['summary']}", "```python"]
    for function in others[:12]:
        owner = function["qualified_name"].partition(".")[0]
        module = function["file"].removesuffix(".py").replace("/", ".")
        lines += [f"from {module} import {owner}", f"result = {function['qualified_name']}(result)"]
    lines += ["```", "Traceback (most recent call last):"]
    lines += [f'  File "/srv/{each["file"]}", line {each["end_line"]}, in {each["name"]}' for each in others[12:24]]
    lines += [f"ValueError: {others[24]['summary']}", *(each["summary"] for each in others[25:])]
    return "\n".join(lines)[:REPORT_LENGTH]


def words(chance: random.Random, functions: list[Json], count: int) -> str:
    return " ".join(chance.choice(functions)["summary"].split()[:count])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("project", type=Path)
    parser.add_argument("--synapses", default=SYNAPSES)
    args = parser.parse_args()
    with scratch_folder():
        functions = documented_functions(args.project)
        chance, asked = random.Random(0), range(QUERIES + WARM_UP)
        queries = {
            "a name": [chance.choice(functions)["name"] for _ in asked],
            "2 words": [words(chance, functions, 2) for _ in asked],
            "6 words": [words(chance, functions, 6) for _ in asked],
            "a report": [report(chance, functions) for _ in asked],
        }
        agent = Agent(args.project.resolve(), command=(args.synapses, "mcp"))
        try:
            print("| Query | Median ms | Worst ms |\n|---|---|---|")
            for label, texts in queries.items():
                times = [milliseconds(agent.call, "search", query=text) for text in texts][WARM_UP:]
                print(f"| {label} | {statistics.median(times):.1f} | {max(times):.1f} |")
        finally:
            agent.kill()


if __name__ == "__main__":
    main()
