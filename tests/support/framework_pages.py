"""Checks a framework's test page. It is written like a language's (see pages.py), with these words:

    route: POST /orders -> create        a route that is declared on the line, and its handlers if it has any
    guards: login_required, audit        the guards of the routes on the line
    event: paid -> thank + ship          an event whose node is on the line, and its handlers
    sends: POST /orders, paid            what the line certainly sends to
    may-send: GET /orders                what it possibly sends to
    reads: DATABASE_URL; sets: DEBUG     settings
    links: Cart.total                    any other edge that a framework made from the line, to a qualified name

Everything that frameworks add must be listed, so a line without a comment says that it leads nowhere. Only `guards`
is checked just in the sections that use it. Where a line can hold no comment, `route@+1:` speaks for the next.
"""

import re
from collections import defaultdict

from synapses.model.graph import WIRED, WRITE, EdgeKind
from synapses.model.wiring import guards_of, is_wired

WORDS = "route|guards|event|sends|may-send|reads|sets|links"
EXPECTATION = re.compile(rf"(?:#|//|--|/\*|<!--) ((?:{WORDS})(?:@[+-]\d)?: .*?)(?: ?(?:\*/|-->|#\}}|%>))?$")


def differences(section, graph):
    expected = defaultdict(set)
    for path, code in section.files.items():
        for number, line in enumerate(code.split("\n"), 1):
            for clause in match[1].split("; ") if (match := EXPECTATION.search(line)) else ():
                word, _, listed = clause.partition(": ")
                word, _, below = word.partition("@")
                expected[path, number + int(below or 0), word].update(listed.strip().split(", "))
    if not expected:
        return ["the section expects nothing"]
    found, checks_guards = _found(graph), any(word == "guards" for _, _, word in expected)
    problems = [f"{path} was skipped: {reason}" for path, reason in graph.skipped.items()]
    for key in sorted(expected.keys() | {key for key in found if checks_guards or key[2] != "guards"}):
        path, line, word = key
        problems += [f"{path}:{line} lacks {word}: {item}" for item in sorted(expected[key] - found[key])]
        problems += [f"{path}:{line} also has {word}: {item}" for item in sorted(found[key] - expected[key])]
    return problems


def _found(graph):
    found = defaultdict(set)
    for node in graph.wired_nodes:
        if node.kind != "setting":
            handled = [edge for edge in graph.outgoing(node.id) if edge.kind == EdgeKind.HANDLED_BY]
            handlers = " + ".join(sorted({_name(graph.node(edge.target)) + "?" * edge.possible for edge in handled}))
            found[node.file, node.line, node.kind].add(f"{node.name} -> {handlers}" if handlers else node.name)
            found[node.file, node.line, "guards"].update(guards_of(node))
    for path in graph.files:
        for edge in graph.edges_in(path):
            if edge.flags & WIRED and (edge.kind == EdgeKind.SENDS or not is_wired(edge.source)):
                target = graph.node(edge.target)
                if edge.kind == EdgeKind.SENDS:
                    word = "may-send" if edge.possible else "sends"
                elif target.kind == "setting":
                    word = "sets" if edge.flags & WRITE else "reads"
                else:
                    word = "links"
                found[path, edge.line, word].add(_name(target))
    return found


def _name(node):
    return node.file if node.kind == "file" else node.qualified_name
