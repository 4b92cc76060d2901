"""Proposes rules that the code already keeps, or nearly keeps."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from synapses.graph.graph import Graph
from synapses.model.graph import TYPE_ONLY
from synapses.query.tests import test_file_ids
from synapses.rules.check import Check
from synapses.rules.code import Code
from synapses.rules.cycles import cyclic_components
from synapses.rules.evaluation import Evaluation, check_for
from synapses.rules.violation import Suggestion
from synapses.settings.rules import Exemption, ForbiddenEdge, PublicInterface, Rule

MAX_SUGGESTIONS = 12
_TOLERANCE = 0.05
"""A boundary is nearly kept when no more than this share of the imports across it go the wrong way."""
_LEAST_IMPORTS = 3
_COVERED_SHARE = 0.9
_MOST_LAYERED_FOLDERS = 40
_MOST_OF_ONE_KIND = 4
_NAMES_SHOWN = 5

_Import = tuple[str, str]
_Proposal = tuple[int, Rule, str]
"""How many imports bear it out, the rule, and the evidence in words."""


def suggest(graph: Graph, root: Path, existing: Sequence[Rule]) -> list[Suggestion]:
    """The best supported first. One that is only nearly kept is a warning, so that adopting it fails no build."""
    code = Code(graph, root)
    paths = code.selection.paths
    tests = {paths[file] for file in graph.derived(test_file_ids)}
    # A rule leaves such a folder out as a whole, so its helpers count as tests too.
    test_folders = set(map(_test_folder, tests)) - {""}
    tests |= {path for path in paths.values() if _test_folder(path) in test_folders}
    every = {
        (paths[file], code.path(use.target))
        for file, uses in code.imports.items()
        for use in uses
        if not use.place & TYPE_ONLY and use.target_file in code.selection.own
    }
    tests &= {path for pair in every for path in pair}
    imports = sorted(pair for pair in every if tests.isdisjoint(pair))
    proposals = sorted(_proposals(imports, every, tests), key=lambda proposal: (-proposal[0], proposal[1].id))
    taken, meanings, kinds = {rule.id for rule in existing}, {_meaning(rule) for rule in existing}, Counter[str]()
    chosen, in_force = {}, [check_for(rule, code.selection) for rule in existing]
    for _, rule, evidence in proposals:
        if kinds[rule.kind] >= _MOST_OF_ONE_KIND or rule.id in taken or _meaning(rule) in meanings:
            continue
        check = check_for(rule, code.selection)
        if not any(_repeats(check, other) for other in in_force):
            kinds[rule.kind] += 1
            taken.add(rule.id)
            in_force.append(check)
            chosen[rule] = evidence
    rules = list(chosen)[:MAX_SUGGESTIONS]
    broken = Counter(violation.rule for violation in Evaluation(graph, root, rules).violations)
    return [
        Suggestion(rule._replace(severity="warning") if broken[rule.id] else rule, chosen[rule], broken[rule.id])
        for rule in rules
    ]


def _repeats(check: Check, other: Check) -> bool:
    """Whether the other rule already keeps the same groups of files apart. Layers leave no room for a cycle."""
    if other.rule.kind != check.rule.kind and (other.rule.kind, check.rule.kind) != ("layers", "acyclic"):
        return False
    shared = [other.groups[file] for file in check.groups if file in other.groups]
    if not shared or len(shared) < _COVERED_SHARE * len(check.groups):
        return False
    return len(shared) >= _COVERED_SHARE * len(other.groups) if check.rule.public_interface else len(set(shared)) > 1


def _proposals(imports: list[_Import], every: set[_Import], tests: set[str]) -> Iterator[_Proposal]:
    crossings: dict[str, Counter[_Import]] = defaultdict(Counter)
    entries: dict[str, Counter[str]] = defaultdict(Counter)
    for source, target in imports:
        shared = [folder for folder in _folders(target) if source.startswith(folder)]
        one, other = _child(shared[-1], source), _child(shared[-1], target)
        crossings[shared[-1]][one, other] += 1
        for folder in _folders(target)[len(shared) :]:
            entries[folder][target] += 1
    contents: dict[str, list[str]] = defaultdict(list)
    for path in sorted({path for pair in imports for path in pair}):
        for folder in _folders(path):
            contents[folder].append(path)
    test_imports = [pair for pair in every if pair[0] in tests]
    tests_in = Counter(folder for path in tests for folder in _folders(path))

    def patterns(folder: str, *chosen: str) -> str | tuple[str, ...]:
        """Tests that sit among the code may import anything, so they are left out."""
        listed = (*chosen, *_test_patterns(folder, tests)) if tests_in[folder] else chosen
        return listed if listed[1:] else listed[0]

    for folder, files in contents.items():
        children = sorted({child for path in files if (child := _child(folder, path)).endswith("/")})
        between = Counter({pair: n for pair, n in crossings[folder].items() if pair[0][-1] == pair[1][-1] == "/"})
        yield from _layers(folder, between, patterns)
        if len(children) >= 3 and not between and len(files) >= 2 * len(children) and folder:
            description = f"The folders in {folder} must not import each other."
            rule = Rule(_id(folder, "independent"), description, independent=patterns(folder, f"{_literal(folder)}*/"))
            yield len(files) // 4, rule, f"None of {_names(children)} in {folder} imports another."
        elif len(children) >= 3 and between.total() >= _LEAST_IMPORTS and not _has_cycle(between):
            description = f"The folders in {folder or 'the root'} must not import each other in a circle."
            rule = Rule(_id(folder, "no-cycles"), description, acyclic=patterns(folder, f"{_literal(folder)}*/"))
            yield between.total() // 2, rule, f"{_names(children)} in {folder or 'the root'} form no cycle."
        yield from _interface(folder, files, entries[folder], test_imports)
    yield from _tests_stay_out(every, tests, contents)


def _layers(
    folder: str, between: Counter[_Import], patterns: Callable[..., str | tuple[str, ...]]
) -> Iterator[_Proposal]:
    traffic = Counter[str]()
    for pair, count in between.items():
        traffic.update(dict.fromkeys(pair, count))
    units = sorted(unit for unit, _ in traffic.most_common(_MOST_LAYERED_FOLDERS))
    while len(units) >= 2:
        order = _order(units, between)
        rank = {unit: position for position, unit in enumerate(order)}
        inside = {pair: n for pair, n in between.items() if pair[0] in rank and pair[1] in rank}
        upward = {pair: n for pair, n in inside.items() if rank[pair[0]] > rank[pair[1]]}
        total, wrong = sum(inside.values()), sum(upward.values())
        if total < _LEAST_IMPORTS:
            return
        if wrong <= _TOLERANCE * total:
            # A folder sits one level above the highest that it imports, or that wrongly imports it.
            level: dict[str, int] = {}
            for unit in reversed(order):
                level[unit] = 1 + max((n for o, n in level.items() if between[unit, o] or between[o, unit]), default=0)
            tiers = [[unit for unit in units if level[unit] == n] for n in range(max(level.values()), 0, -1)]
            layers = tuple(patterns(folder, *(f"{_literal(unit)}**" for unit in tier)) for tier in tiers)
            downwards, within = " > ".join(map(_names, tiers)), folder or "the root"
            evidence = f"{total - wrong} of the {total} imports between folders in {within} point down: {downwards}."
            yield (
                total,
                Rule(_id(folder, "layers"), f"Imports in {within} point down: {downwards}.", layers=layers),
                evidence,
            )
            return
        units.remove(max(units, key=lambda unit: sum(n for pair, n in upward.items() if unit in pair) / traffic[unit]))


def _order(units: list[str], between: Counter[_Import]) -> list[str]:
    """Highest first, with few imports pointing up: each folder in turn is moved to where it does best."""
    order = sorted(units, key=lambda unit: sum(between[other, unit] - between[unit, other] for other in units))
    for unit in order * 3:
        order.remove(unit)
        costs = [0]
        for other in order:
            costs.append(costs[-1] + between[unit, other] - between[other, unit])
        order.insert(costs.index(min(costs)), unit)
    return order


def _interface(
    folder: str, files: list[str], entries: Counter[str], test_imports: list[_Import]
) -> Iterator[_Proposal]:
    total, public_files = (
        entries.total(),
        sorted(path for path, n in entries.most_common(2) if n > _TOLERANCE * entries.total()),
    )
    through = sum(entries[public_file] for public_file in public_files)
    if (
        total >= _LEAST_IMPORTS * len(public_files) > 0
        and len(files) >= len(public_files) + 3
        and through >= (1 - _TOLERANCE) * total
    ):
        interface = PublicInterface(f"{_literal(folder)}**", tuple(map(_literal, public_files)))
        through_names = " or ".join(path[len(folder) :] for path in public_files)
        evidence = f"{through} of the {total} imports into {folder} use {through_names}, of its {len(files)} files."
        tests_inside = {
            s for s, t in test_imports if t.startswith(folder) and t not in public_files and not s.startswith(folder)
        }
        free = tuple(pattern[1:] for pattern in _test_patterns("", tests_inside))
        exemptions = (Exemption(free, reason="Tests may look inside."),) if free else ()
        description = f"From outside, import {folder} only through {through_names}."
        rule = Rule(_id(folder, "interface"), description, public_interface=interface, exemptions=exemptions)
        yield total, rule, evidence


def _tests_stay_out(every: set[_Import], tests: set[str], contents: dict[str, list[str]]) -> Iterator[_Proposal]:
    found = _test_patterns("", tests)
    if (
        found
        and contents
        and len(tests) >= _LEAST_IMPORTS
        and not any(target in tests and source not in tests for source, target in every)
    ):
        ban = ForbiddenEdge(to_file_pattern=tuple(pattern[1:] for pattern in found))
        rule = Rule("no-tests-in-code", "Only tests may import test code.", forbidden_edge=ban)
        yield _LEAST_IMPORTS, rule, f"Nothing else imports any of the {len(tests)} test files."


def _test_patterns(folder: str, tests: set[str]) -> list[str]:
    """Negated patterns that cover the tests under the folder."""
    found = set()
    for path in (path for path in tests if path.startswith(folder)):
        named = _test_folder(path)
        affix = re.search(r"^test_|^conftest\.\w+|(?:[._](?:test|spec)|Tests?)\.\w+$", path.rpartition("/")[2])
        if named:
            found.add(f"!{named}/")
        elif affix:
            found.add(f"!{affix[0]}*" if affix[0] == "test_" else f"!*{affix[0]}")
    return sorted(found)


def _test_folder(path: str) -> str:
    return next((part for part in path.split("/")[:-1] if re.fullmatch(r"_*(?:tests?|specs?|testing)_*", part)), "")


def _has_cycle(between: Counter[_Import]) -> bool:
    successors = defaultdict(list)
    for source, target in between:
        successors[source].append(target)
    return bool(cyclic_components(successors))


def _folders(path: str) -> list[str]:
    """From the root, which is empty, down to the file's own. The others end in a slash."""
    return ["", *(path[: slash.end()] for slash in re.finditer("/", path))]


def _child(folder: str, path: str) -> str:
    name, slash, _ = path[len(folder) :].partition("/")
    return folder + name + slash


def _names(folders: Sequence[str]) -> str:
    names = [folder.rstrip("/").rpartition("/")[2] for folder in folders]
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {len(names) - _NAMES_SHOWN} more" if names[_NAMES_SHOWN:] else "")


def _literal(path: str) -> str:
    return re.sub(r"[\[\]?]|^[!#]", r"\\\g<0>", path) or "/"


def _id(folder: str, kind: str) -> str:
    words = re.findall(r"\w+", "/".join(folder.split("/")[-3:]).lower())
    return "-".join([*words, kind])[-80:].lstrip("-")


def _meaning(rule: Rule) -> Rule:
    return rule._replace(id="", description="", severity="error", exemptions=())
