"""cargo test."""

import re
from collections.abc import Iterator, Sequence
from posixpath import relpath

from synapses.model.graph import Node
from synapses.query.runners.command import Command, TestProject, grouped

_OWN_PROGRAM = re.compile(r"tests/([^/]+?)(?:\.rs|/main\.rs)")
_NOT_IN_A_MODULE_PATH = re.compile(r"^(src/bin/[^/]+|tests/[^/]+|src)(/|$)|(/|^)?\b(mod|lib|main)\.rs$|\.rs$")


def commands(project: TestProject, tests: Sequence[Node]) -> Iterator[Command]:
    def crate_and_program(test: Node) -> tuple[str, str]:
        crate = project.folder_with(test.file, "Cargo.toml")
        program = _OWN_PROGRAM.fullmatch(relpath(test.file, crate or "."))
        return crate, program[1] if program else ""

    for (crate, program), chosen in grouped(tests, crate_and_program).items():
        filters = dict.fromkeys(_path_in_crate(project, crate, test) for test in chosen)
        selection = () if "" in filters else ("--", *filters)
        yield Command("cargo", crate, ("cargo", "test", *[f"--test={program}"] * bool(program), *selection))


def _path_in_crate(project: TestProject, crate: str, test: Node) -> str:
    """Cargo runs the tests whose paths hold it."""
    modules = _NOT_IN_A_MODULE_PATH.sub("", relpath(test.file, crate or ".")).split("/")
    return "::".join(
        filter(None, modules + ([] if project.is_whole_file([test]) and modules[0] else project.names(test)))
    )
