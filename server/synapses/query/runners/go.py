"""go test, also with Ginkgo."""

import re
from collections.abc import Iterator, Sequence
from posixpath import basename, dirname, relpath

from synapses.model.graph import Node
from synapses.model.titled_tests import GINKGO_SPEC
from synapses.query.reach.suite import ancestors_of, tests_in
from synapses.query.runners.command import Command, TestProject, any_of, as_pattern, by_file, grouped

_RUNS_SPECS = re.compile(r"\bRunSpecs\w*\(")
_FOCUSES_ON_LINES = re.compile(r"onsi/ginkgo/v2")
_ORDERED = re.compile(r"\bOrdered,")


def commands(project: TestProject, tests: Sequence[Node]) -> Iterator[Command]:
    """One for each package, because a pattern holds for all the packages of a command."""
    for package, chosen in grouped(tests, lambda test: dirname(test.file)).items():
        module = project.folder_with(chosen[0].file, "go.mod")
        place = "." if package == module else f"./{relpath(package, module or '.')}"
        specs, others = [*filter(_is_a_spec, chosen)], [test for test in chosen if not _is_a_spec(test)]
        suites = _ginkgo_suites(project, package) if specs else []
        # The methods of a suite are run by a function that the graph does not tie them to.
        if any(test.kind != "function" for test in chosen) or (specs and not suites):
            yield Command("go", module, ("go", "test", place))
            continue
        focus = [] if any(suite in others for suite in suites) else _ginkgo_focus(project, specs)
        names = [project.names(test) for test in [*others, *suites]]
        whole = [as_pattern(one[0]) for one in names if len(one) == 1]
        subtests = ["/".join(map(_subtest_pattern, one)) for one in names if len(one) > 1 and one[:1] not in names]
        pattern = "|".join([f"^{any_of(whole)}$"] * bool(whole) + subtests)
        yield Command("go", module, ("go", "test", place, "-run", pattern, *focus))


def _is_a_spec(test: Node) -> bool:
    return bool(GINKGO_SPEC.fullmatch(test.signature.partition(" ")[0]))


def _ginkgo_suites(project: TestProject, package: str) -> list[Node]:
    """The tests that run the package's specs."""
    graph = project.graph
    paths = [path for path in graph.files if path.endswith("_test.go") and dirname(path) == package]
    tests = [test for path in paths if project.search(_RUNS_SPECS, path) for test in tests_in(graph, path)]
    return [
        test for test in tests if any(map(_RUNS_SPECS.search, graph.lines(test.file)[test.line - 1 : test.end_line]))
    ]


def _ginkgo_focus(project: TestProject, specs: Sequence[Node]) -> list[str]:
    """By lines, since titles can be computed. The first version of Ginkgo cannot, and runs them all."""
    options = []
    for path, own in by_file(specs).items():
        if not project.search(_FOCUSES_ON_LINES, path):
            return []
        lines = [] if project.is_whole_file(own) else sorted({_line_to_focus_on(project, spec) for spec in own})
        chosen = f":{','.join(map(str, lines))}" if lines else ""
        options.append(f"-ginkgo.focus-file=/{as_pattern(basename(path))}{chosen}")
    return options


def _line_to_focus_on(project: TestProject, spec: Node) -> int:
    """In an ordered group, a spec relies on those before it."""
    lines = project.graph.lines(spec.file)
    groups = [one for one in ancestors_of(project.graph, spec) if one.parent and _ORDERED.search(lines[one.line - 1])]
    return [spec, *groups][-1].start_line


def _subtest_pattern(name: str) -> str:
    """Go writes white space as underscores, numbers a name that repeats, and starts a level at each slash."""
    levels = re.sub(r"\s", "_", name).split("/")
    return "/".join(f"^{as_pattern(level)}$" for level in levels)
