"""go test."""

import re
from collections.abc import Iterator, Sequence
from posixpath import dirname, relpath

from synapses.model.graph import Node
from synapses.query.runners.command import Command, TestProject, any_of, as_pattern, grouped


def commands(project: TestProject, tests: Sequence[Node]) -> Iterator[Command]:
    """One for each package, because a pattern holds for all the packages of a command."""
    for package, chosen in grouped(tests, lambda test: dirname(test.file)).items():
        module = project.folder_with(chosen[0].file, "go.mod")
        place = "." if package == module else f"./{relpath(package, module or '.')}"
        # The methods of a suite are run by a function that the graph does not tie them to.
        if any(test.kind != "function" for test in chosen):
            yield Command("go", module, ("go", "test", place))
            continue
        names = [project.names(test) for test in chosen]
        whole = [as_pattern(one[0]) for one in names if len(one) == 1]
        subtests = ["/".join(map(_subtest_pattern, one)) for one in names if len(one) > 1 and one[:1] not in names]
        yield Command(
            "go", module, ("go", "test", place, "-run", "|".join([f"^{any_of(whole)}$"] * bool(whole) + subtests))
        )


def _subtest_pattern(name: str) -> str:
    """Go writes white space as underscores, numbers a name that repeats, and starts a level at each slash."""
    levels = re.sub(r"\s", "_", name).split("/")
    return "/".join(f"^{as_pattern(level)}$" for level in levels)
