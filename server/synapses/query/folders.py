"""Folders as nodes. The graph stores only files, so a package is made up when it is asked for."""

from bisect import bisect_left
from collections.abc import Iterable
from posixpath import basename, dirname

from synapses.graph.graph import Graph
from synapses.model.graph import EXPORTED, Node, file_node_id

ROOT = "."


def package_node(folder: str) -> Node:
    """Its id is 0, which no edge has. Its `file` is the folder, and `.` for the whole project."""
    return Node(0, 0, "package", basename(folder), folder, 1, 0, 1, 1, EXPORTED, "", "", 0, folder, "")


def files_under(graph: Graph, folder: str) -> list[str]:
    paths = graph.derived(_paths)
    if folder == ROOT:
        return list(paths)
    # "0" is the character after "/".
    return paths[bisect_left(paths, f"{folder}/") : bisect_left(paths, f"{folder}0")]


def files_of_tests(graph: Graph, paths: Iterable[str]) -> set[str]:
    """Those of the files that are indexed and hold tests."""
    ids = (file_node_id(graph.files[path].id) for path in paths if path in graph.files)
    return {node.file for node in graph.nodes(ids).values() if node.is_test}


def folder_of(path: str) -> str:
    return path.rpartition("/")[0] or ROOT


def all_folders(graph: Graph) -> list[str]:
    found: set[str] = set()
    for path in graph.files:
        while (path := dirname(path)) and path not in found:
            found.add(path)
    return sorted(found)


def _paths(graph: Graph) -> list[str]:
    return list(graph.files)
