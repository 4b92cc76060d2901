"""PHPUnit."""

from collections.abc import Iterator, Sequence
from posixpath import basename

from synapses.model.graph import Node
from synapses.query.runners.command import Command, TestProject, any_of, as_pattern, by_file, grouped, path_from


def commands(project: TestProject, tests: Sequence[Node]) -> Iterator[Command]:
    """Before version 10 it takes one path, so the tests are chosen by class from those that its settings list."""
    for folder, chosen in grouped(
        tests, lambda test: project.folder_with(test.file, "phpunit*.xml*", "composer.json")
    ).items():
        names: list[str] = []
        for path, own in by_file(chosen).items():
            if project.is_whole_file(own):
                names.append(as_pattern(basename(path).removesuffix(".php")) + r"::\w+")
            else:
                names += (as_pattern("::".join(project.names(test)[-2:])) for test in own)
        has_settings = any(project.files_above(chosen[0].file, "phpunit*.xml*"))
        places = () if has_settings else dict.fromkeys(path_from(folder, test.file).split("/")[0] for test in chosen)
        yield Command("phpunit", folder, ("vendor/bin/phpunit", "--filter", rf"/\b{any_of(names)}\b/", *places))
