"""The whole picture of a name: what each line that holds it is, and why code with no caller may still run."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from synapses.graph.graph import Graph
from synapses.query.folders import files_of_tests
from synapses.query.line_sorts import LineSort
from synapses.query.mentions import Mention, NameAccount, is_distinctive
from synapses.query.unseen_callers import Cause, Reason
from synapses.render.allowance import Allowance
from synapses.render.entities import located
from synapses.render.places import Place, PlaceList, by_file_on_one_line, fit_lists
from synapses.render.text import Page, code, counted, shorten

_NAMESAKES_NAMED = 3
_REASONS_SHOWN = 3
_A_CROWD = 20
_FOR_LIKELY_MENTIONS = 2800
_FOR_THEIR_CODE = 900
_FOR_A_LINE = 300
_FOR_A_COUNT = 55
_SEE_ALL = "search(mode=exact) lists all."
_WEAK_CAUSES = (Cause.DECORATED_OWNER, Cause.EXPORTED)
_WORDING = {
    Cause.TEST: "a test runner finds it by its name",
    Cause.ENTRY_POINT: "it is an entry point",
    Cause.SPECIAL_METHOD: "it is a special method, which runs without being named",
    Cause.DECORATED: "it is marked {}",
    Cause.OVERRIDES_LIBRARY: "it overrides or implements a method of {}, outside the project",
    Cause.LIBRARY_BASE: "the library behind its base {} may use it",
    Cause.DECORATED_OWNER: "its class is marked {}",
    Cause.OWNER_HANDED_OVER: "its class is passed or named at {}, so a library may call it",
    Cause.COMPUTED_NAME: "names are built at run time from {}",
    Cause.EXPORTED: "it is exported, so code outside the project may use it",
}


def account_lines(graph: Graph, account: NameAccount, allowance: Allowance, room: int) -> list[str]:
    """The counts, then the mentions as far as they fit."""
    page = Page(room)
    title = f"## {code(shorten(account.name, 80))} is on {counted(account.total, 'line')} in all files"
    if not account.total:
        page.add(title, *unsearched_lines(account.unsearched))
    elif page.add(title, _counts(account, named=True)) or page.add(title, _counts(account, named=False)):
        page.add(*unsearched_lines(account.unsearched))
        for_code = _FOR_THEIR_CODE // (3 if _is_mostly_noise(account) and not is_distinctive(account.name) else 1)
        page.add(*mention_lines(graph, account.mentions, allowance, page.room, for_code))
    return page.lines


def mention_lines(
    graph: Graph, mentions: Sequence[Mention], allowance: Allowance, room: int, for_code: int = _FOR_THEIR_CODE
) -> list[str]:
    """Those that read as code with their lines; the others by number."""
    others = [mention for mention in mentions if not mention.reads_as_code]
    groups = {
        "As a plain word": [each for each in others if each.sort < LineSort.COMMENT],
        "In comments and docs": [each for each in others if LineSort.COMMENT <= each.sort < LineSort.MINIFIED],
        "In minified files": [each for each in others if each.sort == LineSort.MINIFIED],
    }
    likely = [each for each in mentions if each.reads_as_code]
    in_tests = files_of_tests(graph, {each.path for each in likely})

    def is_title(mention: Mention) -> bool:
        """Of a test, which holds the name of what it tests."""
        if mention.sort != LineSort.STRING or mention.path not in in_tests:
            return False
        return graph.node_at(mention.path, mention.line).line == mention.line

    places = [
        Place(
            each.path, each.line, None if is_title(each) else partial(_shown, graph, each), None, each.path in in_tests
        )
        for each in likely
    ]
    listed = PlaceList("", places, _SEE_ALL)
    for_likely = min(
        room - _FOR_A_COUNT * sum(map(bool, groups.values())), allowance.for_side_list(_FOR_LIKELY_MENTIONS)
    )
    fit_lists([listed], for_likely, allowance.for_side_list(for_code))
    page, waiting = Page(room), [(label, group) for label, group in groups.items() if group]
    page.add(*listed.lines())
    for position, (label, group) in enumerate(waiting, 1):
        for_line = min(allowance.for_side_list(_FOR_A_LINE), page.room - _FOR_A_COUNT * (len(waiting) - position))
        page.add(*_on_one_line(f"{label} ({len(group):,})", group, for_line))
    return page.lines


def verdict_on_no_user(account: NameAccount, reasons: Sequence[Reason], *, tests_use_it: bool, guessed: bool) -> str:
    """For a definition that no product code is proven to use."""
    opening = "Only tests are proven to use it" if tests_use_it else "No use of it is proven"
    if reasons:
        reasons = [reason for reason in reasons if reason.cause not in _WEAK_CAUSES] or reasons
        worded = (_WORDING[cause].format(code(shorten(detail, 90)) or "a type") for cause, detail in reasons)
        return f"{opening}, but it may still run: {'; '.join(list(worded)[:_REASONS_SHOWN])}."
    if guessed or any(mention.sort < LineSort.COMMENT for mention in account.mentions):
        return f"{opening}, but the lines below may."
    if tests_use_it:
        return f"{opening}."
    if account.unsearched:
        return f"{opening}, but not every file was searched."
    return "No code uses it, but comments or docs name it." if account.mentions else "Nothing uses it."


def unsearched_lines(unsearched: Mapping[str, str]) -> list[str]:
    counts = Counter(unsearched.values())
    example = {why: path for path, why in reversed(list(unsearched.items()))}
    parts = [
        f"{code(shorten(example[why], 80)) if count == 1 else counted(count, 'file')} ({why})"
        for why, count in counts.most_common(3)
    ]
    return [f"Not searched: {', '.join(parts)}."] if parts else []


def account_data(account: NameAccount) -> dict[str, object]:
    return {
        "name": account.name,
        "lines": account.total,
        "definitions": account.definitions,
        "uses": account.uses,
        "possible": account.possible,
        "namesakes": [{"target": node.key, "lines": count} for node, count in account.namesakes],
        "library": account.library,
        "others": mentions_data(account.mentions),
        "unsearched": account.unsearched,
    }


def mentions_data(mentions: Iterable[Mention]) -> list[dict[str, str | int]]:
    return [{"file": each.path, "line": each.line, "sort": each.sort.name.lower()} for each in mentions]


def _is_mostly_noise(account: NameAccount) -> bool:
    return not account.is_mentioned_in_its_language and len(account.mentions) > _A_CROWD


def _counts(account: NameAccount, *, named: bool) -> str:
    namesakes = account.namesakes
    whose = f"namesakes ({counted(len(namesakes), 'definition')})"
    if named and len(namesakes) <= _NAMESAKES_NAMED:
        whose = f"namesake{'s' * (len(namesakes) > 1)} ({', '.join(located(node) for node, _ in namesakes)})"
    counts = {
        "its definition": account.definitions,
        "its uses and imports": account.uses,
        "possible uses": account.possible,
        whose: sum(count for _, count in namesakes),
        "a library's": account.library,
    }
    text = ", ".join(f"{label} {count:,}" for label, count in counts.items() if count)
    rest = "No other line has it."
    if account.mentions:
        aside = ", though none reads as a use in its language" * _is_mostly_noise(account)
        rest = f"The other {len(account.mentions):,} may or may not mean it{aside}:"
    return f"{text[:1].upper()}{text[1:]}. {rest}" if text else rest


def _shown(graph: Graph, mention: Mention) -> str:
    return code(mention.shown(graph))


def _on_one_line(label: str, mentions: Sequence[Mention], room: int) -> list[str]:
    """A few line numbers out of hundreds tell nothing, so a crowd is given by the files that hold most of it."""
    numbers: dict[str, list[str]] = {}
    for mention in mentions:
        numbers.setdefault(mention.path, []).append(str(mention.line))
    if sum(len(path) + 4 + sum(len(number) + 2 for number in each) for path, each in numbers.items()) <= 2 * room:
        return by_file_on_one_line(label, numbers, room)
    shorter = max(room // 2, min(room, _FOR_A_COUNT))
    fullest = sorted(numbers, key=lambda path: -len(numbers[path]))
    return by_file_on_one_line(label, {path: [f"×{len(numbers[path])}"] for path in fullest}, shorter, "file")
