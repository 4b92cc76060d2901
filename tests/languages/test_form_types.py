import re
import subprocess
import sys
from pathlib import Path

import synapses.model.forms

USES = """
from forms import *

RANGE = SpecialForm[Expr, int]("range")

def read(expr: Expr, call: Call) -> None:
    len(call[ARGUMENTS])
    call[9]  # wrong
    _, callee, arguments = call  # wrong
    if expr and expr[TAG] in (MEMBER, SCOPED):
        expr[MEMBER_NAME].upper()
        expr[RECEIVER].upper()  # wrong

def write(expr: Expr) -> None:
    good: Expr = (MEMBER, expr, "name")
    swapped: Expr = (MEMBER, "name", expr)  # wrong
    short: Expr = (CALL, expr, ())  # wrong
    RANGE(expr, 0)
    RANGE(expr, "0")  # wrong
    RANGE(expr)  # wrong
"""


def test_mypy_refuses_a_wrong_position_or_operand(tmp_path):
    (tmp_path / "forms.py").write_bytes(Path(synapses.model.forms.__file__).read_bytes())
    (tmp_path / "uses.py").write_text(USES)
    done = subprocess.run([sys.executable, "-m", "mypy", "uses.py"], cwd=tmp_path, capture_output=True, text=True)
    refused = {int(line) for line in re.findall(r"^uses.py:(\d+): error", done.stdout, re.MULTILINE)}
    assert refused == {number for number, line in enumerate(USES.split("\n"), 1) if line.endswith("# wrong")}
