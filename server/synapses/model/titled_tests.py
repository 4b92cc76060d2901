"""Tests that are calls with a title. The signature of such a node is what is called, then the title in quotes."""

import re

GROUP_KIND = "block"
GINKGO_SPEC = re.compile(r"(?:ginkgo\.|g\.)?[FPX]?(?:It|Specify|Entry)")
TEST_CALLS = {
    "typescript": re.compile(r"(?:[fx]?it|x?test|specify)(?:\.(?!step|extend|use|before|after)\w+)*"),
    "ruby": re.compile(r"[fx]?it|its|specify|example|scenario|test|it_behaves_like|include_examples"),
    "go": re.compile(rf"(?:t+|s|suite)\.Run|{GINKGO_SPEC.pattern}"),
}
_SIGNATURE = re.compile(r"""([\w.]+) ['"]""")


def is_titled_test(family: str, signature: str) -> bool:
    titled = _SIGNATURE.match(signature)
    return bool(titled and family in TEST_CALLS and TEST_CALLS[family].fullmatch(titled[1]))
