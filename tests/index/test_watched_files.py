"""Once the kernel vouches for the files, they are not looked at. Every way to change one must still show at once."""

import mmap
import os
import random
import time

import pytest

from synapses.index.stamps import CLOCK_TICK_NANOSECONDS
from synapses.query.text_lines import lines_with_word


def in_place(file, text, outside):
    file.write_text(text)


def with_its_old_times(file, text, outside):
    before = file.stat()
    file.write_text(text)
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


def by_renaming(file, text, outside):
    outside.write_text(text)
    outside.replace(file)


def anew(file, text, outside):
    file.unlink()
    file.write_text(text)


def through_a_new_hard_link(file, text, outside):
    outside.hardlink_to(file)
    outside.write_text(text)


def through_a_memory_map(file, text, outside):
    with file.open("r+b") as opened, mmap.mmap(opened.fileno(), 0) as mapped:
        mapped[:] = text.encode()


def with_its_folder(file, text, outside):
    file.parent.rename(outside)
    file.parent.mkdir()
    for other in outside.iterdir():
        (file.parent / other.name).write_text(text if other.name == file.name else other.read_text())


WAYS = [in_place, with_its_old_times, by_renaming, anew, through_a_new_hard_link, through_a_memory_map, with_its_folder]


@pytest.mark.parametrize("path", ["src/deep/a.py", "src/deep/notes.unread"])
@pytest.mark.parametrize("seed", range(2))
def test_a_change_after_a_quiet_spell_shows(project, tmp_path, seed, path):
    project.write({"src/deep/a.py": "name_00 = 1\n", "src/deep/notes.unread": "name_00 = 1\n", "b.py": "x = 1\n"})

    def files_with(word):
        with project.workspace.reading() as graph:
            return set(lines_with_word(graph, word).files)

    for number, way in enumerate(random.Random(seed).sample(WAYS, len(WAYS)), 1):
        time.sleep(1.5 * CLOCK_TICK_NANOSECONDS / 1e9)
        for _ in range(5):
            assert path in files_with(f"name_{number - 1:02}")
        way(project.root / path, f"name_{number:02} = 1\n", tmp_path / f"outside_{number}")
        assert files_with(f"name_{number:02}") == {path}, way.__name__
        # Twice in a row, since a file that was written in place is then the only one that is looked at.
        for word in (f"next_{number:02}", f"name_{number:02}"):
            in_place(project.root / path, f"{word} = 1\n", None)
            assert files_with(word) == {path}, way.__name__


def test_a_write_shows_under_each_name_of_a_file(project):
    project.write({"a.py": "old = 1\n"})
    (project.root / "b.py").hardlink_to(project.root / "a.py")
    time.sleep(1.5 * CLOCK_TICK_NANOSECONDS / 1e9)
    for word in ["old"] * 5 + ["new"]:
        if word == "new":
            in_place(project.root / "a.py", "new = 1\n", None)
        with project.workspace.reading() as graph:
            assert {node.file for node in graph.nodes_named(word)} == {"a.py", "b.py"}
