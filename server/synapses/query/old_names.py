"""Where the name of a definition that was renamed or removed is still written, in a file of any type."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.model.graph import CALLABLE_KINDS, CONSTRUCTOR, OUTLINE_KINDS, Node
from synapses.query.line_sorts import LineSort
from synapses.query.mentions import Mention, NameAccount, is_distinctive, mentions_of
from synapses.query.reach.suite import is_test_case

# Each name costs a search of the project. A change that takes away more is a rewrite, and its calls are checked anyway.
MAX_OLD_NAMES = 200


class OldName(NamedTuple):
    gone: Node
    """The definition as it was."""
    mentions: list[Mention]
    unsearched: dict[str, str]


def gone_definitions(old: Graph, new: Graph, paths: Iterable[str]) -> list[Node]:
    """Those that the files had and that are nowhere now. One that only moved keeps its name, and is not gone."""
    return [
        node
        for path in paths
        if path in old.files
        for node in old.nodes_in(path)[1:]
        if _can_be_named_from_afar(old, node)
        and not any(
            other.qualified_name == node.qualified_name and (other.file == path or other.key not in _keys(old, node))
            for other in new.nodes_named(node.name)
        )
    ]


def old_names_still_written(
    new: Graph, gone: Iterable[Node], reported: Collection[tuple[str, int]] = ()
) -> list[OldName]:
    """Lines that now mean another definition or a library's are left out, as are the `reported` files and lines.

    Of a name that is an ordinary word, only the lines that read as code count.
    """
    found = []
    by_name: dict[str, Node] = {}
    for node in sorted(gone, key=lambda node: node.is_test):
        by_name.setdefault(node.name, node)
    for name, node in list(by_name.items())[:MAX_OLD_NAMES]:
        account = mentions_of(new, name)
        mentions = [
            mention
            for mention in account.mentions
            if (mention.path, mention.line) not in reported and _may_mean_it(mention, account)
        ]
        if mentions:
            found.append(OldName(node, mentions, account.unsearched))
    return found


def unsought_old_names(gone: Iterable[Node]) -> list[str]:
    """A sentence, if there are more than `old_names_still_written` looks for."""
    count = len({node.name for node in gone})
    return [f"{count:,} names are gone, and only {MAX_OLD_NAMES} were looked for in the text."] * (
        count > MAX_OLD_NAMES
    )


def _can_be_named_from_afar(graph: Graph, node: Node) -> bool:
    if is_test_case(graph, node):
        return False
    is_special = node.flags & CONSTRUCTOR or (node.name.startswith("__") and node.name.endswith("__"))
    return node.kind not in OUTLINE_KINDS and not is_special and graph.node(node.parent).kind not in CALLABLE_KINDS


def _may_mean_it(mention: Mention, account: NameAccount) -> bool:
    if is_distinctive(account.name):
        return True
    # A call of `save` on a value of unknown type is as likely to mean one that is still there.
    return mention.reads_as_code and not (mention.sort == LineSort.CODE and account.namesakes)


def _keys(graph: Graph, node: Node) -> set[str]:
    return {other.key for other in graph.nodes_named(node.name)}
