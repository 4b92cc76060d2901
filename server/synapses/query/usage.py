"""All that is known of who uses a target: the sites, the other lines with its name, and why it may run unseen."""

from collections.abc import Sequence
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.model.graph import CONSTRUCTOR, WIRED_KINDS, Node
from synapses.query.direct_uses import DirectUses, direct_uses
from synapses.query.members import with_members
from synapses.query.mentions import NameAccount, account_for
from synapses.query.unseen_callers import Reason, reasons_to_run


class Usage(NamedTuple):
    inside: list[Node]
    """The target, its overloads, and all that is defined in them."""
    uses: DirectUses
    account: NameAccount | None
    """None for a folder or a route. A file's is of its file name."""
    reasons: list[Reason] | None
    """Why it may still run. None where nobody need ask: product code uses it, or it is a file or a folder."""
    tests_use_it: bool = False


def usage_of(graph: Graph, meant: Sequence[Node]) -> Usage:
    """`meant` is a target with its overloads."""
    target = meant[0]
    inside = list(dict.fromkeys(member for node in meant for member in with_members(graph, node)))
    account = None if target.kind in ("package", "route") else account_for(graph, meant)
    if target.kind in WIRED_KINDS:
        return Usage(inside, direct_uses(graph, meant, inside), account, None)
    if not account or not target.parent:
        return Usage(inside, direct_uses(graph, (), inside), account, None)
    uses = direct_uses(graph, meant, inside, account.further_guesses)
    own = {node.id for node in inside}
    users = graph.nodes(edge.source for edge in uses.proven if edge.source not in own).values()
    if any(target.is_test or not user.is_test for user in users):
        return Usage(inside, uses, account, None)
    reasons = reasons_to_run(graph, target)
    if target.flags & CONSTRUCTOR:
        reasons += [reason for reason in reasons_to_run(graph, graph.node(target.parent)) if reason not in reasons]
    return Usage(inside, uses, account, reasons, bool(users))


def usage_of_changes(graph: Graph, changed: Sequence[Node]) -> Usage:
    return Usage(list(changed), direct_uses(graph, (), changed), None, None)
