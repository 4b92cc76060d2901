"""Calls that a function's new parameters take just as the old ones did."""

from synapses.breaks.arguments import has_spread, keywords_of
from synapses.breaks.difference import Difference
from synapses.breaks.lookup import lookup_of
from synapses.breaks.state import Use
from synapses.model.facts import OPTIONAL, RECEIVER_FIRST, VARIADIC
from synapses.model.forms import CALL, NEW, TAG
from synapses.model.graph import LINE_SHIFT, EdgeKind, Node
from synapses.resolve.overloads import matched_slots


def fitting_calls(difference: Difference, was: Node, now: Node, places: set[tuple[str, int]]) -> set[tuple[str, int]]:
    """Those of the files and lines at which each argument goes to the parameter that it went to, of the same type."""
    old, new = difference.before.symbol(was.id), difference.after.symbol(now.id)
    if old is None or new is None or not difference.after.certainty(new.file).checks_arguments:
        return set()
    (old_list, _, old_result), (new_list, _, new_result) = (
        "".join(node.signature.partition(node.name)[2].split()).rpartition(")") for node in (was, now)
    )
    has_names = all(name for name, _, _ in old.parameters)
    is_extended = new_list.startswith(old_list) and new.parameters[: len(old.parameters)] == old.parameters
    if old_result != new_result or not (has_names or is_extended):
        return set()
    if is_extended and all(flags & (OPTIONAL | VARIADIC) for _, _, flags in new.parameters[len(old.parameters) :]):
        return places
    first = 1 if old.flags & RECEIVER_FIRST else 0

    def still_fits(keywords: tuple[str | None, ...]) -> bool:
        takers = [
            None if slots is None else [function.parameters[slot][:2] for slot in slots]
            for function in (old, new)
            for slots in [matched_slots(function.parameters, first, keywords)]
        ]
        return takers[0] is not None and takers[0] == takers[1]

    verdicts: dict[tuple[str, int], bool] = {}
    for path in {path for path, _ in places}:
        for use in difference.after.uses_in(path):
            place = path, use.place >> LINE_SHIFT
            if place in places and (keywords := _keywords_of_call(difference, use, now)) is not None:
                verdicts[place] = verdicts.get(place, True) and still_fits(keywords)
    return {place for place, fits in verdicts.items() if fits}


def _keywords_of_call(difference: Difference, use: Use, function: Node) -> tuple[str | None, ...] | None:
    """None unless it is a call of that name with all of its arguments written out."""
    call = use.expr
    if use.kind != EdgeKind.CALLS or call is None or call[TAG] not in (CALL, NEW):
        return None
    if lookup_of(use).name not in function.qualified_name.split(".") or has_spread(difference.after, use, call):
        return None
    return keywords_of(call)
