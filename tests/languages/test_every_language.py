import random
import runpy
from pathlib import Path

import pytest

from support.pages import sections
from synapses.index import worker, workers
from synapses.index.skipped import is_broken_manifest
from synapses.languages.catalog import language_for_name, languages, languages_by_place

PAGES = Path(__file__).with_name("pages")


def samples():
    """Some files of each language, from the pages."""
    found = {}
    for page in sorted(PAGES.rglob("*.md")):
        for section in sections(page):
            placed = languages_by_place(section.files, section.files)
            for path, code in section.files.items():
                name = path if path in placed else path.rpartition("/")[2]
                found.setdefault(placed.get(path) or language_for_name(name), []).append((name, code))
    return {language: sorted(files, key=lambda file: -len(file[1]))[:3] for language, files in found.items()}


def test_each_language_has_a_page():
    assert not languages().keys() - samples().keys()


def test_no_two_languages_claim_one_extension():
    claimed = [name for language in languages().values() for name in (*language.extensions, *language.file_names)]
    assert len(claimed) == len(set(claimed))


def test_every_grammar_survives_empty_truncated_and_garbled_input(project):
    chance, files = random.Random(7), {}
    for language, found in samples().items():
        for number, (name, code) in enumerate(found if language else ()):
            variants = ["", "x", *(code[: chance.randrange(len(code) + 1)] for _ in range(2))]
            for _ in range(3):
                letters = list(code or " ")
                for _ in range(len(letters) // 20 + 1):
                    letters[chance.randrange(len(letters))] = chance.choice(["", *"(){}[]<>\"'.,:;=\n é"])
                variants.append("".join(letters))
            files |= {f"{language}/{number}-{n}/{name}": text.encode() for n, text in enumerate(variants)}
    with project.write(files).workspace.reading() as graph:
        refused = {path: reason for path, reason in graph.skipped.items() if not is_broken_manifest(reason)}
        assert {path: reason for path, reason in refused.items() if reason != "it is not valid JSON"} == {}
        assert graph.files.keys() | graph.skipped.keys() == files.keys()


@pytest.mark.parametrize("fault", ["os.abort()", "re.match('(a+)+b', 'a' * 99)"])
def test_a_parser_that_crashes_or_hangs_costs_only_its_file(project, monkeypatch, capfd, fault):
    faulty = (
        f"import os, re, {worker.__name__} as w; w.PARSE_SECONDS = 2; real = w.extract; "
        f"w.extract = lambda i, path, *rest: {fault} if path == 'bad.py' else real(i, path, *rest); w.main()"
    )
    monkeypatch.setattr(workers, "_START", f"import sys; sys.path[:] = sys.argv[1:]; {faulty}")
    with project.write(dict.fromkeys(["a.py", "bad.py", "c.py"], "def f(): ...\n")).workspace.reading() as graph:
        assert list(graph.files) == ["a.py", "c.py"]
        assert graph.skipped == {"bad.py": "its parser crashed or ran out of time"}
    assert "Fatal Python error" not in capfd.readouterr().err


def test_a_grammar_that_cannot_load_is_named_and_others_work(project, monkeypatch):
    broken = (
        "from importlib.machinery import PathFinder as F; real = F.find_spec; "
        "F.find_spec = lambda name, *rest: None if name.endswith('bindings.ruby') else real(name, *rest); "
    )
    monkeypatch.setattr(workers, "_START", broken + workers._START)
    with project.write({"a.rb": "def f; end\n", "b.py": "def f(): ...\n"}).workspace.reading() as graph:
        assert list(graph.files) == ["b.py"]
        assert graph.skipped["a.rb"].startswith("the ruby grammar cannot be loaded")


def test_files_are_recognised_by_name_shebang_and_settings(project):
    project.write({"bin/tool": "#!/usr/bin/env python3\ndef f(): ...\n", "Makefile": "all:\n", "LICENSE": "Text.\n"})
    project.write({"a.tpl": "def g(): ...\n", "synapses.json": '{"languages": {"*.tpl": "python"}}'})
    with project.workspace.reading() as graph:
        found = {path: file.language for path, file in graph.files.items()}
    assert found == {"bin/tool": "python", "Makefile": "make", "a.tpl": "python", "synapses.json": "json"}


def test_lock_files_and_data_dumps_do_not_flood_the_graph(project):
    dump = "{" + ",\n".join(f'"key{n}": {n}' for n in range(2000)) + "}"
    with project.write(
        {"package-lock.json": dump, "dump.json": dump, "pnpm-lock.yaml": "a: 1"}
    ).workspace.reading() as graph:
        assert [node.name for node in graph.all_nodes()] == ["dump.json"]


def test_the_table_in_the_docs_is_current():
    script = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "update_language_table.py"))
    page = script["PAGE"].read_text(encoding="utf-8")
    assert page == script["updated"](page), "run scripts/update_language_table.py"
