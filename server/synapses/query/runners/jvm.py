"""Maven and Gradle."""

import re
from collections.abc import Iterator, Sequence
from posixpath import basename, dirname, relpath

from synapses.model.graph import CALLABLE_KINDS, Node
from synapses.query.runners.command import Command, TestProject, by_file, grouped

_PACKAGE = re.compile(r"^\s*package\s+([\w.]+)", re.MULTILINE)
_BUILD_FILES = ("pom.xml", "build.gradle", "build.gradle.kts")


def commands(project: TestProject, tests: Sequence[Node]) -> Iterator[Command]:
    for build, chosen in grouped(tests, lambda test: next(project.files_above(test.file, *_BUILD_FILES), "")).items():
        if basename(build) == "pom.xml":
            yield _maven(project, build, _methods_by_class(project, chosen))
        elif build:
            yield _gradle(project, build, _methods_by_class(project, chosen))


def _methods_by_class(project: TestProject, tests: Sequence[Node]) -> dict[str, list[str]]:
    """By the name that the JVM has for the class. One with no method is run whole."""
    found: dict[str, list[str]] = {}
    for path, own in by_file(tests).items():
        package, is_whole = _PACKAGE.search(project.text(path)), project.is_whole_file(own)
        for test in own:
            names = [name.strip("`") for name in project.names(test)]
            method = names.pop() if test.kind in CALLABLE_KINDS else ""
            owner = "$".join(names) or basename(path).partition(".")[0]
            found.setdefault(f"{package[1]}.{owner}" if package else owner, []).extend([method] * (not is_whole))
    return found


def _maven(project: TestProject, build: str, methods: dict[str, list[str]]) -> Command:
    *_, top = map(dirname, project.files_above(build, "pom.xml"))
    program = "./mvnw" if project.text(f"{top}/mvnw".lstrip("/")) else "mvn"
    selectors = ",".join(f"{owner}#{'+'.join(names)}" if names else owner for owner, names in methods.items())
    # The modules that this one depends on are built too, and have none of the tests.
    module = ("-pl", relpath(dirname(build), top or "."), "-am") if dirname(build) != top else ()
    lenient = ("-Dsurefire.failIfNoSpecifiedTests=false",) if module else ()
    return Command("maven", top, (program, "test", *module, *lenient, f"-Dtest={selectors}"))


def _gradle(project: TestProject, build: str, methods: dict[str, list[str]]) -> Command:
    folder, wrapper = dirname(build), next(project.files_above(build, "gradlew"), "")
    program = f"./{relpath(wrapper, folder or '.')}" if wrapper else "gradle"
    selectors = [f"{owner}.{name}" if name else owner for owner, names in methods.items() for name in names or [""]]
    return Command("gradle", folder, (program, "test", *(f"--tests={selector}" for selector in selectors)))
