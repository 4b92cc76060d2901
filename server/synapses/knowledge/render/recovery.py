"""What is said of snapshots and imports, as plain text."""

from synapses.knowledge.recovery.keeper import Offer
from synapses.knowledge.store.transfer import Merged
from synapses.render.text import counted


def offer_line(offer: Offer) -> str:
    held = [counted(number, noun) for number, noun in ((offer.records, "record"), (offer.rules, "rule")) if number]
    return (
        f"A snapshot of {offer.snapshot.origin.root} holds {' and '.join(held)} that this project lacks. "
        f'If that is the same project, its owner can restore them: synapses knowledge import "{offer.snapshot.path}"'
    )


def merged_line(merged: Merged) -> str:
    parts = [f"added {counted(merged.added, 'record')}, updated {merged.updated:,}."]
    parts += [f"Left out {counted(merged.still_erased, 'erased record')}."] * bool(merged.still_erased)
    parts += [f'The rule "{old}" differs from the one here, and is now "{new}".' for old, new in merged.renamed_rules]
    return " ".join(parts)
