"""dotnet test."""

from collections.abc import Iterator, Sequence

from synapses.model.graph import TYPE_KINDS, Node
from synapses.query.runners.command import Command, TestProject, as_argument, by_file, grouped


def commands(project: TestProject, tests: Sequence[Node]) -> Iterator[Command]:
    for file, chosen in grouped(tests, lambda test: next(project.files_above(test.file, "*.??proj"), "")).items():
        names: list[str] = []
        for path, own in by_file(chosen).items():
            if project.is_whole_file(own):
                names += (f"{node.name}." for node in project.graph.nodes_in(path) if node.kind in TYPE_KINDS)
            else:
                names += (".".join(project.names(test)[-2:]) for test in own)
        selection = "|".join(f"FullyQualifiedName~{name}" for name in dict.fromkeys(names))
        yield Command("dotnet", "", ("dotnet", "test", *[as_argument(file)] * bool(file), "--filter", selection))
