"""Uses of a member that are not calls, on a value of unknown type: a method read as a value, a field, a keyword.

The graph keeps no loose end for these, since they outnumber calls. They are recognised among the lines that hold
the member's name and that nothing else explains.
"""

import re

from synapses.graph.graph import Graph
from synapses.graph.possible import is_visible_from
from synapses.model.graph import CALLABLE_KINDS, CONSTRUCTOR, POSSIBLE, TYPE_KINDS, Edge, EdgeKind, Node
from synapses.query.text_lines import Match, line_around

_FIELD_KINDS = ("field", "property")
_LONGEST_CALL = 600
_MEMBER_ACCESS = re.compile(r"(?:^\s*|[\w)\]?!])(?:\.|->|::)$")
_TYPE_BEFORE_COLONS = re.compile(r"(?<![\w$])([A-Z]\w+)::$")
_PARENTHESES = re.compile(r"[()]")
_CALLEE = re.compile(r"(?:(def|fn|func|function)\s+|(\.))?(\w+)$")


def possible_read(graph: Graph, member: Node, path: str, text: str, match: Match) -> Edge | None:
    """The possible edge from an unexplained match of the member's name in code; None if it does not read as one."""
    if (member.kind != "method" and member.kind not in _FIELD_KINDS) or member.flags & CONSTRUCTOR:
        return None
    line, column = line_around(text, match.offset)
    lead, rest = line[:column], line[column + len(member.name) :]
    if lead.endswith((".", "->", "::")) and _MEMBER_ACCESS.search(lead):
        # Calls of methods have loose ends, by which graph/possible.py has judged them already.
        is_use = member.kind != "method" or not rest.startswith("(")
        is_use = is_use and not (lead.endswith("::") and _is_path_to_something_else(graph, lead, rest))
    else:
        is_keyword = rest.startswith("=") and not rest.startswith("==") and member.kind in _FIELD_KINDS
        is_use = is_keyword and _may_set_field(graph, member, text[max(match.offset - _LONGEST_CALL, 0) : match.offset])
    if not is_use or not is_visible_from(graph, member, (user := graph.node_at(path, match.line)).id):
        return None
    return Edge(user.id, EdgeKind.REFERENCES, member.id, match.line, len(lead.encode()), len(member.name), POSSIBLE)


def _is_path_to_something_else(graph: Graph, lead: str, rest: str) -> bool:
    """As in `crate::name::item`, or `Vec::name` where the project has no such type."""
    owner = _TYPE_BEFORE_COLONS.search(lead)
    return rest.startswith("::") or bool(owner and owner[1] != "Self" and not graph.nodes_named(owner[1]))


def _may_set_field(graph: Graph, field: Node, before: str) -> bool:
    """Whether the call that is open at the end of the text may be of the field's class, or of a library."""
    depth = 0
    for bracket in reversed(list(_PARENTHESES.finditer(before))):
        depth += 1 if bracket[0] == ")" else -1
        if depth < 0:
            callee = _CALLEE.search(before[: bracket.start()].rpartition("\n")[2])
            if not callee or callee[1]:
                return False
            known = [node for node in graph.nodes_named(callee[3]) if node.kind in TYPE_KINDS | CALLABLE_KINDS]
            return bool(callee[2]) or not known or any(node.id == field.parent for node in known)
    return False
