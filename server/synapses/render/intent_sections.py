"""The sections that only some intents have."""

from collections.abc import Sequence
from posixpath import basename

from synapses.graph.graph import Graph
from synapses.query.carve import Carving
from synapses.query.folders import folder_of
from synapses.query.intent_findings import boundaries, call_chains, error_sites, sibling_files
from synapses.query.links import Relation
from synapses.query.members import with_members
from synapses.render.context import Section
from synapses.render.entities import located, name_and_line, site
from synapses.render.text import code, listed


def intent_sections(graph: Graph, carving: Carving, intent: str) -> list[Section]:
    make = {"debug": _for_debugging, "review": _for_review, "add": _for_adding, "plan": _for_planning}.get(intent)
    return [section for section in make(graph, carving) if section[1]] if make else []


def _for_debugging(graph: Graph, carving: Carving) -> list[Section]:
    chains = []
    for chain in call_chains(graph, carving):
        steps, path = [], ""
        for node, line in chain:
            steps.append(f"{code(node.file)} " * (node.file != path) + name_and_line(node, line))
            path = node.file
        chains.append(f"- {' → '.join(steps)} → here")
    errors = [f"- {located(node)} at {site(graph, node.file, line)}" for node, line in error_sites(graph, carving)]
    return [("Call chains", chains), ("Error paths", errors)]


def _for_review(graph: Graph, carving: Carving) -> list[Section]:
    target = carving.target
    public = [node for node in with_members(graph, target)[1:] if node.exported and node.parent == target.id]
    folders = boundaries(graph, target).used_from
    lines = [f"- It is {'public' if target.exported else 'not public'}."]
    lines += [f"- Public members: {listed([name_and_line(node) for node in public], 12)}"] if public else []
    lines += [f"- Used from {_counts(folders, '/')}"] if folders else []
    if not any(found.relation == Relation.TEST for found in carving.neighbours):
        lines.append("- No test is known to reach it.")
    return [("Surface", lines)]


def _for_adding(graph: Graph, carving: Carving) -> list[Section]:
    names = [code(basename(path)) for path in sibling_files(graph, carving.target)]
    folder = code(f"{folder_of(carving.target.file)}/")
    return [("Its package", [f"- {folder} also has {listed(names, 10)}"] if names else [])]


def _for_planning(graph: Graph, carving: Carving) -> list[Section]:
    used_from, file_uses, libraries = boundaries(graph, carving.target)
    lines = [f"- Used from {_counts(used_from, '/')}"] if used_from else []
    lines += [f"- Its file uses {_counts(file_uses, '/')}"] if file_uses else []
    lines += [f"- Its file imports {listed([code(name) for name, _ in libraries], 12)}"] if libraries else []
    return [("Package dependencies", lines)]


def _counts(counts: Sequence[tuple[str, int]], suffix: str) -> str:
    return listed([f"{code(name + suffix)} ×{count}" for name, count in counts], 10)
