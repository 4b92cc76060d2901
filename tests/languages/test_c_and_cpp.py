import json
import random

import pytest

from synapses.languages._c_family.conditions import holds
from synapses.model.graph import EdgeKind
from synapses.query.targets import find_target
from synapses.rules.operations.broken_uses import broken_in_working_tree

VARIANTS = b"#ifdef FAST\nint go(void) { return 1; }\n#else\nint go(void) { return 2; }\n#endif\n"


def called_lines(project, path):
    with project.workspace.reading() as graph:
        calls = [edge for edge in graph.edges_in(path) if edge.kind == EdgeKind.CALLS and not edge.possible]
        return [graph.node(edge.target).line for edge in calls]


def test_compile_commands_that_git_ignores_are_followed_as_they_change(project):
    project.write({".gitignore": b"build/\n", "main.c": VARIANTS + b"int main(void) { return go(); }\n"})
    assert called_lines(project, "main.c") == [4]
    entry = {"directory": "C:\\work\\build", "file": "..\\main.c", "command": "cl /DFAST /DKEY=hunter2 ..\\main.c"}
    project.write({"build/compile_commands.json": json.dumps([entry]).encode()})
    assert called_lines(project, "main.c") == [2]
    project.write({"build/compile_commands.json": b'[{"file":'})
    assert called_lines(project, "main.c") == [4]
    with project.workspace.reading() as graph:
        assert "cannot be read" in graph.skipped["build/compile_commands.json"]


def test_a_function_and_its_prototype_are_one_target(project):
    project.write(
        {
            "tax.h": b"int rate(void);\nstruct Cart { int total(int a = 1); };\n",
            "tax.c": b'#include "tax.h"\nint rate(void) { return 1; }\n',
            "cart.cpp": b'#include "tax.h"\nint rate(void);\nint Cart::total(int a) { return rate(); }\n',
        }
    )
    with project.workspace.reading() as graph:
        assert [find_target(graph, name).file for name in ("rate", "Cart::total")] == ["tax.c", "cart.cpp"]


def test_comments_above_a_definition_are_its_summary_whatever_the_line_ends(project):
    code = (
        b"// Adds up.\n// Slowly.\nint sum(void) { return 0; } // Not this.\nint bare;\n/* Far away. */\n\nint far;\n"
        b"/** Halves. */\nstatic int half(void);\nstatic int half(void) { return 0; }\n/* A limit. */\n#define MAX 1\n"
    )
    project.write({"unix.c": code, "dos.c": code.replace(b"\n", b"\r\n")})
    with project.workspace.reading() as graph:
        for path in ("unix.c", "dos.c"):
            summaries = {node.name: node.summary for node in graph.nodes_in(path)[1:]}
            assert summaries == {"sum": "Adds up.", "bare": "", "far": "", "half": "Halves.", "MAX": "A limit."}


def test_conditions_agree_with_arithmetic():
    chance = random.Random(3)

    def expression(depth):
        if not depth:
            return chance.choice([("SET", 5), ("UNSET", 0), ("defined SET", 1), ("defined(UNSET)", 0), ("0x1fUL", 31)])
        (a, x), (b, y), (c, z) = (expression(depth - 1) for _ in range(3))
        return chance.choice(
            [
                (f"({a} + {b} * {c})", x + y * z),
                (f"({a} - {b} - {c})", x - y - z),
                (f"({a} || {b} && !{c})", int(bool(x or (y and not z)))),
                (f"({a} < {b} == {c})", int((x < y) == z)),
            ]
        )

    for text, value in (expression(3) for _ in range(200)):
        assert holds(f"{text} == {value}", {"SET": 5}.get), text


SHOP = {
    "tax.h": "int compute_rate(int zone);\nvoid note(const char *text, ...);\n#define TWICE(x) x\n",
    "tax.c": '#include "tax.h"\nint compute_rate(int zone) { return 1; }\nvoid note(const char *text, ...) {}\n',
    "main.c": '#include "tax.h"\nint main(void) {\n  return compute_rate(1);\n}\n',
    "cart.h": "namespace shop { struct Cart { Cart(int a, int b); int total(int tip = 0); }; int sum(Cart a); }\n",
    "cart.cpp": '#include "cart.h"\nint shop::Cart::total(int tip) { return 1; }\n',
    "pay.cpp": '#include "cart.h"\nint pay(shop::Cart cart) {\n  return cart.total();\n}\n',
}


@pytest.mark.parametrize(
    ("paths", "old", "new", "expected"),
    [
        ("tax.h tax.c", "compute_rate", "rate_of", ["main.c"]),
        ("tax.h tax.c", "int zone", "int zone, int year", ["main.c"]),
        ("main.c", "compute_rate", "comptue_rate", ["main.c"]),
        ("main.c", "return", 'note("", 1, 2); puts(""); TWICE(); return', []),
        ("cart.h cart.cpp", "total", "amount", ["pay.cpp"]),
        ("cart.h", "tip = 0", "tip", ["pay.cpp"]),
        ("pay.cpp", "total()", "total(1, 2)", ["pay.cpp"]),
        ("pay.cpp", "return", "cart.total(1); shop::Cart copy(cart); sum(1, 2); return", []),
        ("cart.cpp", "return 1", 'return puts("")', []),
    ],
)
def test_the_edit_check(project, paths, old, new, expected):
    project.write({path: text.encode() for path, text in SHOP.items()})
    project.commit()
    project.write({path: SHOP[path].replace(old, new).encode() for path in paths.split()})
    with project.workspace.reading() as graph:
        assert [use.file for use in broken_in_working_tree(project.workspace, graph)] == expected
