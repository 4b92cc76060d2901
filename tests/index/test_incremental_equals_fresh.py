"""Random edits to the projects of the language pages, on disk and in buffers, never leave a stale edge."""

import os
import random
from pathlib import Path

import pytest

from support.mutations import check_random_edits
from support.pages import sections
from synapses.languages.catalog import languages

PAGES = Path(__file__).parents[1] / "languages" / "pages"
SEEDS = int(os.environ.get("SYNAPSES_TEST_SEEDS", "2"))
CASES = [
    (name, seed)
    for name, language in languages().items()
    if language.tier <= 1 and (PAGES / name).is_dir()
    for seed in range(SEEDS if language.tier == 0 else (SEEDS + 1) // 2)
]


@pytest.mark.parametrize(("language", "seed"), CASES)
def test_incremental_graph_equals_a_fresh_one(project, tmp_path, language, seed):
    chance = random.Random(f"{language}{seed}")
    every = [section for page in sorted((PAGES / language).glob("*.md")) for section in sections(page)]
    suitable = [section for section in every if len(section.files) > 1] or every
    chosen = chance.sample(suitable, min(3, len(suitable)))
    original = {f"p{n}/{path}": text for n, section in enumerate(chosen) for path, text in section.files.items()}
    check_random_edits(project, tmp_path, original, chance)
