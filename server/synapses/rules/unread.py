"""Source files that a rule applies to but that could not be read, so that the rule cannot be called kept."""

from collections.abc import Callable, Sequence
from posixpath import splitext

from synapses.index.skipped import is_broken_manifest, unread_sources
from synapses.index.source_files import CLOSED_FOLDER
from synapses.languages.catalog import language_named, manifest_readers
from synapses.rules.check import Check
from synapses.rules.code import Code
from synapses.rules.selection import Selection
from synapses.rules.violation import SEVERITIES, Violation
from synapses.settings.rules import Rule


def unread_files(code: Code, rules: Sequence[Rule], check_for: Callable[[Rule, Selection], Check]) -> list[Violation]:
    """One for each file, under the most severe of the rules that apply to it."""
    unread = {path: reason for path, reason in unread_sources(code.graph).items() if code.is_own(path)}
    if not unread:
        return []
    stand_for = {path: _files_concerned(code, path, reason) for path, reason in unread.items()}
    paths = {*code.graph.files, *(file for files in stand_for.values() for file in files)}
    ids = {path: position for position, path in enumerate(sorted(paths))}
    selection = Selection(ids, code.is_own)
    checks = [check_for(rule, selection) for rule in sorted(rules, key=lambda rule: SEVERITIES.index(rule.severity))]
    found = []
    for path, reason in unread.items():
        concerned = [ids[file] for file in stand_for[path]]
        if rule := next((check.rule for check in checks if any(map(check.applies_to, concerned))), None):
            message = f'Not checked: {reason}. If the rules need not see it, list it under "exclude" in synapses.json.'
            found.append(Violation(rule.id, rule.severity, path, 1, 0, 1, message))
    return found


def unresolved_lines(code: Code, checks: Sequence[Check]) -> list[Violation]:
    """Where Synapses itself failed. That is no fault of the project's, so it is only a warning."""
    found = []
    for path, line, cause in code.graph.reader.resolver_faults():
        file = code.selection.ids.get(path)
        if file is None or file in code.graph.overlay.resolutions:
            continue
        if rule := next((check.rule for check in checks if check.applies_to(file)), None):
            message = f"Not checked: Synapses failed on this line ({cause}). See `synapses explain`."
            found.append(Violation(rule.id, "warning", path, line, 0, 1, message))
    return found


def _files_concerned(code: Code, path: str, reason: str) -> list[str]:
    if reason == CLOSED_FOLDER:
        # It may hold any sort of file that the project has.
        return [f"{path}file{extension}" for extension in {splitext(file)[1] for file in code.graph.files}]
    return _governed_by(code, path) if is_broken_manifest(reason) else [path]


def _governed_by(code: Code, manifest: str) -> list[str]:
    """The files whose imports may be resolved wrongly without it."""
    folder, slash, name = manifest.rpartition("/")
    families = {language.family for language in manifest_readers(name)}
    below = (file for file in code.graph.files.values() if file.path.startswith(folder + slash))
    return [file.path for file in below if language_named(file.language).family in families]
