"""A file that is edited again and again is parsed with the help of its last tree. That never changes its facts."""

import random
from pathlib import Path

import pytest

from support.mutations import mutate
from support.pages import sections
from synapses.extract.extractor import extract
from synapses.languages.catalog import language_for_name, languages

PAGES = Path(__file__).parents[1] / "languages" / "pages"
NAMES = [name for name, one in languages().items() if not one.tier and name != "notebook" and (PAGES / name).is_dir()]


@pytest.mark.parametrize("name", NAMES)
def test_facts_do_not_depend_on_the_text_before(name):
    chance = random.Random(name)
    files = [
        (path, text)
        for page in sorted((PAGES / name).glob("*.md"))
        for section in sections(page)
        for path, text in section.files.items()
        if language_for_name(path.rpartition("/")[2]) == name
    ]
    for path, text in chance.choices(files, k=8):
        versions = [text]
        for _ in range(8):
            versions.append(mutate({path: chance.choice(versions)}, chance).get(path) or text)
        in_a_row = [extract(1, path, name, version) for version in versions]
        for version, facts in zip(versions, in_a_row, strict=True):
            extract(1, f"other/{path}", name, text)
            assert extract(1, path, name, version) == facts, version
