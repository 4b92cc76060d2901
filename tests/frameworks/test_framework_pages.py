from pathlib import Path

import pytest

from support.framework_pages import differences
from support.pages import sections
from synapses.frameworks.catalog import frameworks

PAGES = Path(__file__).with_name("pages")


@pytest.mark.parametrize(
    "section",
    [
        pytest.param(section, id=f"{page.stem}: {section.title}")
        for page in sorted(PAGES.glob("*.md"))
        for section in sections(page)
    ],
)
def test_page(project, section):
    project.write({path: code.encode() for path, code in section.files.items()})
    with project.workspace.reading() as graph:
        problems = differences(section, graph)
    assert not problems, "\n".join(problems)


def test_every_framework_has_a_page():
    assert {one.folder for one in frameworks().values()} <= {page.stem for page in PAGES.glob("*.md")}
