"""Vitest, Jest, Mocha, Playwright and Node's own runner."""

import re
from collections.abc import Iterator, Sequence
from posixpath import dirname

from synapses.model.graph import Node
from synapses.query.runners.command import Command, TestProject, any_of, as_pattern, by_file, grouped, path_from

# `--no-install` keeps npx from downloading a runner that the project does not have.
_NPX = ("npx", "--no-install")
_PROGRAMS = {
    "vitest": (*_NPX, "vitest", "run"),
    "jest": (*_NPX, "jest", "--runTestsByPath"),
    "react-scripts": (*_NPX, "react-scripts", "test", "--watchAll=false", "--runTestsByPath"),
    "mocha": (*_NPX, "mocha"),
    "playwright": (*_NPX, "playwright", "test"),
    "node": ("node", "--test"),
}
_NAME_OPTIONS = {"mocha": "--grep", "playwright": "--grep", "node": "--test-name-pattern"}
_IMPORTED = re.compile(r"""["'](?:(vitest)|@(jest)/globals|@(playwright)/test|(node):test)["']""")
_DEPENDED_ON = ("vitest", "react-scripts", "jest", "mocha")
# What a table of cases, or an interpolation, puts into a title.
_PLACEHOLDER = re.compile(r"%[psdifjoO#$]|\$\{.*?\}|\$[\w.#]+")


def commands(project: TestProject, tests: Sequence[Node]) -> Iterator[Command]:
    runners = {path: _runner(project, path) for path in by_file(tests)}
    whole = {path: project.is_whole_file(own) for path, own in by_file(tests).items()}
    # One pattern holds for all the files of a command, so whole files have a command of their own.
    for ((runner, folder), is_whole), chosen in grouped(
        tests, lambda one: (runners[one.file], whole[one.file])
    ).items():
        if runner:
            files = [path_from(folder, path) for path in by_file(chosen)]
            pattern = "" if is_whole else any_of(_title_pattern(project, runner, test) for test in chosen)
            names = () if is_whole else (f"{_NAME_OPTIONS.get(runner, '--testNamePattern')}={pattern}",)
            # Node takes whatever follows the first file for another.
            yield Command(
                runner, folder, (*_PROGRAMS[runner], *((*names, *files) if runner == "node" else (*files, *names)))
            )


def _title_pattern(project: TestProject, runner: str, test: Node) -> str:
    """Runners match it against the titles of the groups and the test, joined by spaces. Node takes the last alone."""
    titles = [test.name] if runner == "node" else project.names(test)
    pattern = " ".join(".*".join(map(as_pattern, _PLACEHOLDER.split(title))) for title in titles)
    return pattern if runner == "playwright" else f"(^| ){pattern}$"


def _runner(project: TestProject, path: str) -> tuple[str, str]:
    """With the folder to run it in. No runner, if nothing names one."""
    imported = project.search(_IMPORTED, path)
    named = next(filter(None, imported.groups())) if imported else ""
    manifests = list(project.files_above(path, "package.json"))
    for runner in [named] if named else _DEPENDED_ON:
        if settings := next(project.files_above(path, f"{runner}.config.*"), ""):
            return runner, dirname(settings)
    declared = (runner for file in manifests for runner in _DEPENDED_ON if f'"{runner}"' in project.text(file))
    return named or next(declared, ""), dirname(manifests[0]) if manifests else ""
