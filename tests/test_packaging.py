"""What the server imports is declared, and what is declared is pinned for the vsix."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

REPOSITORY = Path(__file__).parents[1]
DECLARED = [
    Requirement(line) for line in tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["dependencies"]
]


def test_every_imported_library_is_declared():
    imported = set()
    for file in (REPOSITORY / "server").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    installed = packages_distributions()
    libraries = imported - {*sys.stdlib_module_names, "synapses"}
    needed = {canonicalize_name(installed.get(name, [name])[0]) for name in libraries}
    assert needed - {canonicalize_name(requirement.name) for requirement in DECLARED} == set()


def test_the_pins_satisfy_what_is_declared():
    lines = (REPOSITORY / "vscode-extension/requirements.txt").read_text().splitlines()
    pins = {name: rest.split()[0] for name, _, rest in (line.partition("==") for line in lines) if rest}
    unmet = [
        str(requirement)
        for requirement in DECLARED
        if pins.get(canonicalize_name(requirement.name), "0") not in requirement.specifier
        or canonicalize_name(requirement.name) not in pins
    ]
    assert not unmet, "Run scripts/pin-requirements"
