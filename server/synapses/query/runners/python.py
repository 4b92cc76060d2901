"""pytest, unittest and Django's runner."""

import re
from collections.abc import Iterator, Sequence
from posixpath import dirname

from synapses.model.graph import Node
from synapses.query.runners.command import Command, TestProject, by_file, grouped, path_from

_SETTINGS = ("pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")
_NAMING_THE_RUNNER = (*_SETTINGS, "setup.py", "Pipfile", "requirements*.txt", "requirements/*.txt")
_IMPORTS_PYTEST = re.compile(r"^(import|from) pytest\b", re.MULTILINE)
_USES_UNITTEST = re.compile("unittest|TestCase")


def commands(project: TestProject, tests: Sequence[Node]) -> Iterator[Command]:
    runners = {path: _runner(project, own) for path, own in by_file(tests).items()}
    for (runner, folder), chosen in grouped(tests, lambda test: runners[test.file]).items():
        selectors: list[str] = []
        for path, own in by_file(chosen).items():
            file = path_from(folder, path)
            parts = [[]] if project.is_whole_file(own) else [project.names(test) for test in own]
            if runner == "pytest":
                selectors += ("::".join([file, *names]) for names in parts)
            else:
                module = file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
                selectors += (".".join([module, *names]) for names in parts)
        program = ("manage.py", "test") if runner == "django" else ("-m", runner)
        yield Command(runner, folder, ("python", *program, *selectors))


def _runner(project: TestProject, tests: Sequence[Node]) -> tuple[str, str]:
    """With the folder to run it in. Only pytest runs a test that is in no class."""
    path = tests[0].file
    if not (
        any(len(project.names(test)) == 1 for test in tests)
        or any(project.files_above(path, "conftest.py", "pytest.ini"))
        or project.search(_IMPORTS_PYTEST, path)
        or any("pytest" in project.text(file) for file in project.files_above(path, *_NAMING_THE_RUNNER))
    ):
        if manage := next(project.files_above(path, "manage.py"), ""):
            return "django", dirname(manage)
        if project.search(_USES_UNITTEST, path):
            return "unittest", project.folder_with(path, *_SETTINGS, "setup.py")
    return "pytest", project.folder_with(path, *_SETTINGS, "manage.py")
