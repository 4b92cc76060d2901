"""What the pages cannot say of templates: that their edges stay current, and which files are templates."""

import os
import random
from pathlib import Path

import pytest

from support.mutations import check_random_edits
from support.pages import sections

PAGES = Path(__file__).with_name("pages")
SEEDS = int(os.environ.get("SYNAPSES_TEST_SEEDS", "1"))
VIEW = (
    "from django.shortcuts import render\nimport shop\ndef show(r): return render(r, 'page.html', {'a': shop.%s()})\n"
)
APPLICATION = {
    "shop.py": "class Cart:\n    def total(self): ...\nclass Bill:\n    def total(self): ...\n",
    "views.py": VIEW % "Cart",
    "templates/page.html": "{% include 'part.html' %}\n",
    "templates/part.html": "{{ a.total }}\n",
}


def targets_of(project, path):
    with project.workspace.reading() as graph:
        return [graph.node(edge.target).qualified_name for edge in graph.edges_in(path)]


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("page", ["python/models", "prisma/client"])
def test_random_edits(project, tmp_path, page, seed):
    check_random_edits(project, tmp_path, sections(PAGES / f"{page}.md")[0].files, random.Random(seed))


def test_a_variable_follows_its_view_and_the_includes_on_the_way(project):
    assert targets_of(project.write(APPLICATION), "templates/part.html") == ["Cart.total"]
    assert targets_of(project.write({"views.py": VIEW % "Bill"}), "templates/part.html") == ["Bill.total"]
    project.workspace.index.set_buffer("templates/page.html", "{% include 'part.html' only %}\n")
    assert targets_of(project, "templates/part.html") == []
    project.workspace.index.drop_buffer("templates/page.html")
    assert targets_of(project, "templates/part.html") == ["Bill.total"]


def test_html_is_a_template_only_beside_its_host_language(project):
    def language():
        with project.workspace.reading() as graph:
            return graph.files["templates/page.html"].language

    project.write({"templates/page.html": "{{ .Title }}\n", "main.go": "package main\n"})
    assert language() == "html"
    project.write({"views.py": "import django\n"})
    assert language() == "jinja"


def test_templates_of_configuration_are_not_indexed(project):
    names = ["templates/app.yml.j2", "templates/app.yml.jinja", "prod.env.jinja2", "views/database.yml.erb"]
    with project.write({"a.py": "", **dict.fromkeys(names, "password: hunter2\n")}).workspace.reading() as graph:
        assert list(graph.files) == ["a.py"]
