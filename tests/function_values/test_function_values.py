"""Each page is a small program. A comment `calls: a b` lists all that its line calls through function values."""

import re
from pathlib import Path

import pytest

from synapses.render.export import exported_rows

PAGES = sorted(Path(__file__).with_name("pages").glob("*.md"))
FILE = re.compile(r"^```\w+ (\S+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_page(project, page):
    files = dict(FILE.findall(page.read_text()))
    wanted = {
        (path, number, name)
        for path, text in files.items()
        for number, line in enumerate(text.split("\n"), 1)
        for name in line.partition(" calls: ")[2].split()
    }
    with project.write(files).workspace.reading() as graph:
        rows = [row for row in exported_rows(graph) if "passed_at" in row]
    assert {row["certainty"] for row in rows} == {"possible"}
    found = {(row["file"], row["line"], re.split(r"[.:]", row["to"])[-1]) for row in rows}
    assert (sorted(wanted - found), sorted(found - wanted)) == ([], [])


def test_the_export_has_the_call_of_an_inherited_constructor(project):
    code = "class Base:\n    def __init__(self): pass\nclass Child(Base): pass\ndef make(): return Child()\n"
    with project.write({"a.py": code}).workspace.reading() as graph:
        calls = {(row["to"], row["certainty"]) for row in exported_rows(graph) if row["kind"] == "CALLS"}
    assert calls == {("a.py::Child", "resolved"), ("a.py::Base.__init__", "possible")}


def test_a_loop_and_a_with_block_are_possible_callers_of_the_methods_that_they_run(project):
    code = """
        class Rows:
            def __iter__(self): ...
            def __enter__(self): ...
            def __exit__(self, *error): ...
        def read(rows: Rows, unknown):
            for row in rows: ...
            with rows, unknown: ...
            with Rows() as opened: ...
            return [row for row in Rows()], [one for one in unknown]
        """
    with project.write({"a.py": code}).workspace.reading() as graph:
        rows = [row for row in exported_rows(graph) if row.get("certainty") == "possible"]
    assert {(row["to"].rpartition(".")[2], row["line"]) for row in rows} == {
        *(("__iter__", line) for line in (6, 9)),
        *((name, line) for name in ("__enter__", "__exit__") for line in (7, 8)),
    }
    assert "## Possible callers (implied by the syntax): 2 sites" in project.run("impact", "Rows.__iter__").stdout


def test_the_export_says_when_it_met_a_bound(project):
    assert not project.write({"a.py": "def job(): ...\nheld = job\n"}).run("export").stderr
    done = project.write({"b.py": "from a import job\n" + "print(job)\n" * 2000}).run("export")
    assert "met a bound for 1 function, the first of them a.py::job." in done.stderr
