from pathlib import Path

import pytest

from support.pages import differences, sections

PAGES = Path(__file__).with_name("pages")


@pytest.mark.parametrize(
    "section",
    [
        pytest.param(section, id=f"{page.relative_to(PAGES).with_suffix('').as_posix()}: {section.title}")
        for page in sorted(PAGES.rglob("*.md"))
        for section in sections(page)
    ],
)
def test_page(project, section):
    project.write({path: code.encode() for path, code in section.files.items()})
    with project.workspace.reading() as graph:
        problems = differences(section, graph)
    assert not problems, "\n".join(problems)
