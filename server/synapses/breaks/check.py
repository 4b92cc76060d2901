"""Finds what a change broke, and remembers between calls which files were sound."""

from collections.abc import Iterator

from synapses.breaks.arguments import misfit
from synapses.breaks.difference import Difference, files_reading
from synapses.breaks.gone import lost_target
from synapses.breaks.inheritance import abstract_instance, mismatched_override, unimplemented_by
from synapses.breaks.lookup import leads_nowhere, lookup_of, type_behind
from synapses.breaks.missing import missing_target
from synapses.breaks.state import CodeState, Use, unless_it_trips
from synapses.breaks.syntax import new_syntax_error
from synapses.breaks.use import BrokenUse, Fault, broken_use
from synapses.index.changes import changed_keys
from synapses.model.cancellation import stop_if_cancelled
from synapses.model.facts import EXTENSION, Interface
from synapses.model.graph import LINE_SHIFT, EdgeKind, SourceFile
from synapses.query.text_lines import word_pattern
from synapses.resolve.values import Named


class EditCheck:
    """Keep one for a run of changes from the same earlier state: each call redoes only what the latest touches."""

    def __init__(self) -> None:
        self._earlier_files: frozenset[SourceFile] = frozenset()
        self._edited: dict[str, tuple[SourceFile | None, Interface | None]] = {}
        self._sound: set[str] = set()

    def broken_uses(self, difference: Difference) -> list[BrokenUse]:
        graph = difference.after.graph
        earlier_files = frozenset(difference.before.graph._files.values())
        edited = {path: (graph.files.get(path), new) for path, (_, new) in difference.interfaces.items()}
        is_comparable = earlier_files == self._earlier_files and self._edited.keys() <= edited.keys()
        sound = self._sound - self._touched(difference, edited) if is_comparable and self._sound else set()
        found = []
        for path in sorted(((difference.readers() | edited.keys()) & graph.files.keys()) - sound):
            found += (broken := _broken_in(difference, path))
            sound.update([] if broken else [path])
        self._earlier_files, self._edited, self._sound = earlier_files, edited, sound
        return found

    def _touched(
        self, difference: Difference, edited: dict[str, tuple[SourceFile | None, Interface | None]]
    ) -> set[str]:
        """The files that were edited since the last call, or that looked up something which was."""
        paths, keys = set(), set()
        for path, (file, interface) in edited.items():
            if path not in self._edited or self._edited[path][0] != file:
                last = self._edited[path][1] if path in self._edited else difference.interfaces[path][0]
                paths.add(path)
                keys |= changed_keys(path, last, interface)
        return paths | files_reading(difference.after.graph, keys)


def _broken_in(difference: Difference, path: str) -> list[BrokenUse]:
    stop_if_cancelled()
    found: dict[tuple[int, str], BrokenUse] = {}
    for place, fault in _faults_in(difference, path):
        found.setdefault((place >> LINE_SHIFT, fault.name), broken_use(difference.after.graph, path, place, fault))
    for state in (difference.before, difference.after):
        state.finish_file()
    return sorted(found.values(), key=lambda use: (use.line, use.column))


def _faults_in(difference: Difference, path: str) -> Iterator[tuple[int, Fault]]:
    if path in difference.interfaces and (error := new_syntax_error(difference, path)):
        yield error
    for use in difference.uses_to_examine(path):
        fault = unless_it_trips(_fault_at, difference, use)
        if fault and not _is_due_to_damage(difference, path, fault) and not _is_expected(difference.after, use, fault):
            yield use.place, fault


def _fault_at(difference: Difference, use: Use) -> Fault | None:
    after = difference.after
    if use.kind == EdgeKind.RECEIVES:
        return mismatched_override(difference, use.scope)
    declares_type = use.kind == EdgeKind.IMPLEMENTS and (use.expr is None or use.scope.kind == EXTENSION)
    must_implement = declares_type and after.certainty(use.scope.file).checks_implementations
    if must_implement and (fault := unimplemented_by(difference, use.scope)):
        return fault
    lookup = lookup_of(use)
    if lookup.expr is None:
        return None
    meaning = after.meaning(*lookup)
    if leads_nowhere(meaning):
        fault = lost_target(difference, lookup, meaning) or missing_target(difference, use, lookup, meaning)
    elif isinstance(meaning, Named) and meaning.symbols[0].file.is_library:
        fault = lost_target(difference, lookup, meaning) if type_behind(meaning.receiver) else None
    else:
        return (misfit(difference, use) or abstract_instance(difference, use)) if use.kind == EdgeKind.CALLS else None
    # A local variable repeats the expression that it holds, and the fault is where that was written.
    is_here = fault and (use.kind == EdgeKind.IMPORTS or (lookup.name or fault.name) in after.written(use))
    return fault if is_here else None


def _is_due_to_damage(difference: Difference, path: str, fault: Fault) -> bool:
    """Where the parser stumbles, definitions are lost or cut short."""
    after = difference.after
    if fault.cause == "missing":
        return any(word_pattern(fault.name).search(after.text(other)) for other in after.damaged)
    newly_damaged = after.damaged - difference.before.damaged
    if fault.cause == "gone" and fault.defined_in in newly_damaged:
        return bool(word_pattern(fault.name).search(after.text(fault.defined_in)))
    return fault.cause != "gone" and not newly_damaged.isdisjoint((path, fault.defined_in))


def _is_expected(state: CodeState, use: Use, fault: Fault) -> bool:
    certainty, line = state.certainty(use.scope.file), use.place >> LINE_SHIFT
    if certainty.excuses.search("\n".join(state.graph.lines(use.path)[max(line - 2, 0) : line])):
        return True
    # A handler that was written for something else would hide the loss, and that is worse than an error.
    if not certainty.knows_members or (fault.is_renamed and use.kind != EdgeKind.IMPORTS):
        return False
    site = state.syntax_at(use)
    return site is not None and certainty.is_guarded(site, fault.cause in ("arguments", "unimplemented"))
