"""Rewrites the table in docs/languages.md from the languages' own data. A test fails when the two differ."""

import re
from pathlib import Path

from synapses.languages.catalog import Language, languages

PAGE = Path(__file__).parents[1] / "docs" / "languages.md"


def _files(language: Language) -> str:
    own = " ".join(f"`{name}`" for name in language.extensions + language.file_names)
    shared = " ".join(f"`{name}`" for name in language.shared_extensions)
    return ", and ".join(filter(None, [own, shared and f"[some](templates.md) {shared}"]))


def updated(page: str) -> str:
    rows = [
        f"| {one.title} | `{one.name}` | {one.tier} | {_files(one)} |\n"
        for one in sorted(languages().values(), key=lambda language: (language.tier, language.title.lower()))
    ]
    table = "| Language | Name | Tier | Files |\n|---|---|---|---|\n" + "".join(rows)
    return re.sub(r"\| Language \| Name \|.*\n(\|.*\n)*", lambda _: table, page)


if __name__ == "__main__":
    PAGE.write_text(updated(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
