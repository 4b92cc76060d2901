import json

import pytest

from synapses.model.graph import EdgeKind

PACKAGE = "def scale(rows): ...\ndef unused(): ...\n"
CELLS = [
    {"cell_type": "markdown", "source": ["unused()"]},
    {"cell_type": "code", "source": ["%matplotlib inline\n", "files = !ls\n", "from prep import scale, unused"]},
    {"cell_type": "code", "source": ["%%bash\n", "unused()"]},
    {"cell_type": "code", "source": ["print((\n"]},
    {
        "cell_type": "code",
        "outputs": [{"text": ["unused() zanzibar"]}],
        "source": ["def explore(rows):\n", '    return "é\\n", scale(rows)\n'],
    },
    {"cell_type": "code", "source": "rows = []\n%time explore(rows)"},
]


@pytest.mark.parametrize("layout", [{"indent": 1, "ensure_ascii": False}, {}])
def test_calls_and_definitions_stand_where_they_are_written(project, layout):
    text = json.dumps({"cells": CELLS}, **layout).encode()
    lines = text.split(b"\n")
    with project.write({"prep.py": PACKAGE, "study.ipynb": text}).workspace.reading() as graph:
        calls = [edge for edge in graph.edges_in("study.ipynb") if edge.kind == EdgeKind.CALLS]
        assert sorted(
            (graph.node(call.source).name, lines[call.line - 1][call.column :][: call.length]) for call in calls
        ) == [("explore", b"scale"), ("study.ipynb", b"explore")]
        [explore] = graph.nodes_named("explore")
        assert lines[explore.line - 1][explore.column :].startswith(b"explore(rows):")
        assert b"scale(rows)" in lines[explore.end_line - 1]


def test_another_kernel_has_no_definitions_and_a_damaged_notebook_is_reported(project):
    julia = {"metadata": {"kernelspec": {"language": "julia"}}, "cells": [{"cell_type": "code", "source": "x = 1"}]}
    with project.write({"a.ipynb": json.dumps(julia), "b.ipynb": '{"cells": [{'}).workspace.reading() as graph:
        assert [node.name for node in graph.all_nodes()] == ["a.ipynb"]
        assert graph.skipped == {"b.ipynb": "it is not valid JSON"}


def test_the_old_format_is_reported_and_not_taken_for_an_empty_notebook(project):
    old = {"nbformat": 3, "worksheets": [{"cells": [{"cell_type": "code", "input": ["x = 1"]}]}]}
    with project.write({"a.ipynb": json.dumps(old)}).workspace.reading() as graph:
        assert graph.skipped == {"a.ipynb": "it is in a notebook format before version 4"}


def test_a_name_in_a_cell_that_is_not_python_is_a_mention(project):
    cells = [{"cell_type": "code", "source": ["%%bash\n", "python -m prep load_rows"]}]
    project.write({"prep.py": "def load_rows(): ...\n", "study.ipynb": json.dumps({"cells": cells}, indent=1)})
    assert "python -m prep load_rows" in project.run("impact", "load_rows").stdout


def test_numbers_that_json_lacks_are_read_and_a_comment_is_refused(project):
    outputs = [{"data": {"application/json": [float("nan"), float("-inf")]}}]
    text = json.dumps({"cells": [{"cell_type": "code", "outputs": outputs, "source": ["def is_NaN(): ..."]}]})
    with project.write({"a.ipynb": text, "b.ipynb": f"// exported\n{text}"}).workspace.reading() as graph:
        assert [node.name for node in graph.nodes_in("a.ipynb")[1:]] == ["is_NaN"]
        assert graph.skipped == {"b.ipynb": "it is not valid JSON"}
