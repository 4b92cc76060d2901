"""A copy of Synapses with one line changed."""

import os
import shutil
from pathlib import Path

import synapses

PACKAGE = Path(synapses.__file__).parent


def with_line_replaced(folder, path, line, new_line):
    """The environment that runs the copy. Workers get the parent's import path."""
    file = shutil.copytree(PACKAGE, folder / "synapses") / path
    assert line in file.read_text()
    file.write_text(file.read_text().replace(line, new_line))
    return os.environ | {"PYTHONPATH": str(folder), "HOME": str(folder)}
