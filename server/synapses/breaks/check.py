"""Finds what a change broke, and remembers between calls which files were sound."""

from collections.abc import Iterator

from synapses.breaks.arguments import misfit
from synapses.breaks.difference import Difference, files_reading
from synapses.breaks.gone import lost_target
from synapses.breaks.inheritance import abstract_instance, mismatched_override, unimplemented_by, unsatisfied_interface
from synapses.breaks.lookup import leads_nowhere, lookup_of, type_behind
from synapses.breaks.missing import missing_target
from synapses.breaks.state import CodeState, Use
from synapses.breaks.syntax import new_syntax_error
from synapses.breaks.use import Breakage, BrokenUse, broken_use
from synapses.breaks.wiring import UnmetRequest, names_of_lost_definitions, requests_to_lost_routes, unmet_requests
from synapses.index.changes import changed_keys
from synapses.index.update_log import UpdateLog
from synapses.model.cancellation import stop_if_cancelled
from synapses.model.facts import EXTENSION, Interface
from synapses.model.faults import Fault, fault_row
from synapses.model.graph import LINE_SHIFT, EdgeKind, SourceFile
from synapses.query.text_lines import word_pattern
from synapses.resolve.values import Named


class EditCheck:
    """Keep one for a run of changes from the same earlier state: each call redoes only what the latest touches."""

    def __init__(self) -> None:
        self._earlier_files: frozenset[SourceFile] = frozenset()
        self._edited: dict[str, tuple[SourceFile | None, Interface | None]] = {}
        self._sound: set[str] = set()
        self._always_unmet: set[UnmetRequest] = set()
        """Requests that no route served in the earlier state either."""
        self._log = UpdateLog()

    def broken_uses(self, difference: Difference) -> list[BrokenUse]:
        graph = difference.after.graph
        earlier_files = frozenset(difference.before.graph.source_files.values())
        edited = {path: (graph.files.get(path), new) for path, (_, new) in difference.interfaces.items()}
        is_comparable = earlier_files == self._earlier_files and self._edited.keys() <= edited.keys()
        sound = self._sound - self._touched(difference, edited) if is_comparable and self._sound else set()
        found = []
        for path in sorted(difference.files_to_examine() - sound):
            found += (broken := _broken_in(difference, path))
            if path in difference.unchecked:
                self._log.fault(path, difference.unchecked[path])
            elif not broken:
                sound.add(path)
        unmet, always_unmet = unmet_requests(difference), self._always_unmet if is_comparable else set()
        requests = [] if unmet <= always_unmet else list(requests_to_lost_routes(difference))
        always_unmet = always_unmet if requests else always_unmet | unmet
        wired = {(use.file, use.line, use.name): use for use in (*requests, *names_of_lost_definitions(difference))}
        for use in found:
            wired.pop((use.file, use.line, use.name), None)
        self._earlier_files, self._edited, self._sound = earlier_files, edited, sound
        self._always_unmet = always_unmet
        return sorted([*found, *wired.values()], key=lambda use: (use.file, use.line, use.column))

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
        return paths | files_reading(difference.after.graph, keys) | (difference.files_with_duties if keys else set())


def _broken_in(difference: Difference, path: str) -> list[BrokenUse]:
    stop_if_cancelled()
    found: dict[tuple[int, str], BrokenUse] = {}
    for place, breakage in _breakages_in(difference, path):
        found.setdefault(
            (place >> LINE_SHIFT, breakage.name), broken_use(difference.after.graph, path, place, breakage)
        )
    for state in (difference.before, difference.after):
        state.finish_file()
    return list(found.values())


def _breakages_in(difference: Difference, path: str) -> Iterator[tuple[int, Breakage]]:
    if path in difference.interfaces and (error := new_syntax_error(difference, path)):
        yield error
    for use in difference.uses_to_examine(path):
        try:
            breakage = _breakage_at(difference, use)
        except (RecursionError, LookupError, TypeError, ValueError, AttributeError, AssertionError) as error:
            # Code that no compiler would accept can trip a language's rules. That costs this site only.
            difference.unchecked.setdefault(path, Fault(*fault_row(error, use.place >> LINE_SHIFT)))
            continue
        if (
            breakage
            and not _is_due_to_damage(difference, path, breakage)
            and not _is_expected(difference.after, use, breakage)
        ):
            yield use.place, breakage


def _breakage_at(difference: Difference, use: Use) -> Breakage | None:
    after = difference.after
    if use.kind == EdgeKind.RECEIVES:
        return mismatched_override(difference, use.scope)
    declares_type = use.kind == EdgeKind.IMPLEMENTS and (use.expr is None or use.scope.kind == EXTENSION)
    must_implement = declares_type and after.certainty(use.scope.file).checks_implementations
    if must_implement and (breakage := unimplemented_by(difference, use.scope)):
        return breakage
    lookup = lookup_of(use)
    if lookup.expr is None:
        return None
    meaning = after.meaning(*lookup)
    if leads_nowhere(meaning):
        breakage = lost_target(difference, lookup, meaning) or missing_target(difference, use, lookup, meaning)
    elif isinstance(meaning, Named) and meaning.symbols[0].file.is_library:
        breakage = lost_target(difference, lookup, meaning) if type_behind(meaning.receiver) else None
    elif use.kind == EdgeKind.CALLS:
        return misfit(difference, use) or abstract_instance(difference, use) or unsatisfied_interface(difference, use)
    else:
        return None
    # A local variable repeats the expression that it holds, and the breakage is where that was written.
    is_here = breakage and (use.kind == EdgeKind.IMPORTS or (lookup.name or breakage.name) in after.written(use))
    return breakage if is_here else None


def _is_due_to_damage(difference: Difference, path: str, breakage: Breakage) -> bool:
    """Where the parser stumbles, definitions are lost or cut short."""
    after = difference.after
    if breakage.cause == "missing":
        return any(word_pattern(breakage.name).search(after.text(other)) for other in after.damaged)
    newly_damaged = after.damaged - difference.before.damaged
    if breakage.cause == "gone" and breakage.defined_in in (newly_damaged if breakage.is_renamed else after.damaged):
        return bool(word_pattern(breakage.name).search(after.text(breakage.defined_in)))
    return breakage.cause != "gone" and not newly_damaged.isdisjoint((path, breakage.defined_in))


def _is_expected(state: CodeState, use: Use, breakage: Breakage) -> bool:
    certainty, line = state.certainty(use.scope.file), use.place >> LINE_SHIFT
    if certainty.excuses.search("\n".join(state.graph.lines(use.path)[max(line - 2, 0) : line])):
        return True
    # A handler that was written for something else would hide the loss, and that is worse than an error.
    if not certainty.knows_members or (breakage.is_renamed and use.kind != EdgeKind.IMPORTS):
        return False
    site = state.syntax_at(use)
    return site is not None and certainty.is_guarded(site, breakage.cause in ("arguments", "unimplemented"))
