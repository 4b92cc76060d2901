import pytest

FILES = {
    "harness.h": "#define CHECK(x) (void)(x)\nint tally(int a);\n",
    "harness.c": '#include "harness.h"\nint tally(int a) { return a; }\n',
    "main.c": '#include "harness.h"\nint main(void) {\n  CHECK(1);\n  return tally(1);\n}\n',
    "Money.kt": "package shop\nfun tax(amount: Int, rate: Int = 1, done: () -> Unit = {}): Int = amount\n",
    "App.kt": "package shop\nfun buy() {\n  tax(1)\n  tax(1) { }\n}\n",
    "tools.lua": "local M = {}\nfunction M.trim(text)\n  return text\nend\nreturn M\n",
    "init.lua": 'local tools = require("tools")\ntools.trim("a", "b")\n',
}
CHECK = "#define CHECK(x) (void)(x)\n"


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ([("harness.h", CHECK, "")], ["main.c:3 CHECK was removed from harness.h"]),
        ([("harness.h", CHECK, "#include <library/check.h>\n")], []),
        ([("harness.h", CHECK, ""), ("main.c", "#include", "#include <library/check.h>\n#include")], []),
        ([("Money.kt", "rate: Int = 1", "rate: Int")], [f"App.kt:{line} tax needs rate" for line in (3, 4)]),
        ([("Money.kt", "() -> Unit = {}", "() -> Unit"), ("App.kt", "tax(1)\n", "tax(2) { }\n")], []),
        ([("Money.kt", "tax", "levy")], [f"App.kt:{line} tax was renamed to levy" for line in (3, 4)]),
        ([("tools.lua", "M.trim", "M.strip")], ["init.lua:2 M.trim was renamed to strip"]),
        ([("tools.lua", "(text)", "(text, left, right)")], []),
    ],
)
def test_what_is_reported(codebase, edits, expected):
    assert codebase.broken_by(*edits) == expected
