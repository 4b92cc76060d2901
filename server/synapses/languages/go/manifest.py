"""Reads go.mod and go.work."""

import re
from collections.abc import Iterator

from synapses.languages.go.packages import GoManifest, joined, module_key


def read_manifest(path: str, text: str) -> tuple[GoManifest, list[str]] | None:
    module, replaced, used, required = "", [], [], []
    folder = path.rpartition("/")[0]
    for verb, words in _directives(text):
        if verb == "module":
            module = words[0]
        elif verb == "require":
            required.append(words[0])
        elif verb == "use":
            used.append(joined(folder, words[0]))
        elif verb == "replace" and words[-2:-1] == ["=>"] and words[-1].startswith("."):
            replaced.append((words[0], joined(folder, words[-1])))
    if not module and not path.endswith("go.work"):
        return None
    submodules = tuple(name for name in required if name.startswith(f"{module}/"))
    return GoManifest(tuple(replaced), tuple(used), submodules), [module_key(module)] if module else []


def _directives(text: str) -> Iterator[tuple[str, list[str]]]:
    block: list[str] = []
    for line in text.splitlines():
        words = [word.strip('"`') for word in re.findall(r'"[^"]*"|[()]|[^\s()]+', line.partition("//")[0])]
        if words[-1:] in (["("], [")"]):
            block = words[:1] if words[-1] == "(" else []
        elif len(words := block + words) > 1:
            yield words[0], words[1:]
