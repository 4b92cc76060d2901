"""Works out who must be resolved again when a file changes: only those who looked up something that differs."""

from array import array
from collections import defaultdict
from collections.abc import Iterable

from synapses.model.facts import DATA, EXISTS, MEMBERS, PUBLISHED, Interface, lookup_key

_FEW_KEYS = 16


def changed_keys(path: str, old: Interface | None, new: Interface | None) -> set[int]:
    """The look-ups whose answers differ between two versions of a file. None stands for no file."""
    keys = set()
    if (old and bool(old.definitions)) != (new and bool(new.definitions)):
        keys.add(lookup_key(path, EXISTS))
    old, new = old or Interface(), new or Interface()
    if old.data != new.data:
        keys.add(lookup_key(path, DATA))
    keys.update(lookup_key(PUBLISHED, key) for key, _ in set(old.published) ^ set(new.published))
    if old.definitions != new.definitions:
        before, after = _answers(old), _answers(new)
        keys.update(lookup_key(path, name) for name in before.keys() | after.keys() if before[name] != after[name])
    return keys


def readers_of(keys: set[int], lookups: Iterable[tuple[int, bytes]]) -> set[int]:
    if not keys:
        return set()
    if len(keys) <= _FEW_KEYS:
        # Searching bytes is much faster. A match across two keys only costs a needless re-resolution.
        needles = [array("I", [key]).tobytes() for key in keys]
        return {file_id for file_id, looked_up in lookups if any(needle in looked_up for needle in needles)}
    return {file_id for file_id, looked_up in lookups if not keys.isdisjoint(memoryview(looked_up).cast("I"))}


def _answers(interface: Interface) -> dict[str, list[object]]:
    """What each look-up in the file finds: by name, and by listing a scope's members."""
    found: dict[str, list[object]] = defaultdict(list)
    for definition in interface.definitions:
        local_id, parent_id, kind, name, *_ = definition
        found[name].append(definition)
        found[f"{MEMBERS}{parent_id}"].append((local_id, kind, name))
    return found
