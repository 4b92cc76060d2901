"""What Synapses works out by itself, for inspection: gaps in what is known, and the patterns it has learned."""

import time
from typing import TYPE_CHECKING

from synapses.knowledge import records
from synapses.knowledge.gaps import detected_gaps
from synapses.knowledge.render.records import answer_page, bullets, record_line
from synapses.knowledge.service import CO_CHANGE_RESET
from synapses.knowledge.store import patterns as stored
from synapses.knowledge.store import records as stored_records
from synapses.knowledge.store import team
from synapses.render.text import code, counted, escape
from synapses.workspace.operation import Answer

if TYPE_CHECKING:
    from synapses.workspace.workspace import Workspace


def gaps(workspace: "Workspace", limit: int) -> Answer:
    """A saved record closes a detected gap: it describes its code, or answers the question."""
    knowledge = workspace.knowledge
    with workspace.reading() as graph:
        recorded = [each for each in knowledge.records(graph, ("gap",), -1) if each.record.status == "open"]
        detected = []
        for gap in graph.derived(detected_gaps):
            if any(each.record.kind not in ("gap", "link") for each in knowledge.records_on(graph, gap.node)):
                gap = gap._replace(lacks=tuple(lack for lack in gap.lacks if lack != "description"))
            detected += [gap] * bool(gap.lacks)
    asked = knowledge.activity.unanswered(5 * limit)
    with knowledge.database.reading() as connection:
        questions = {
            text: times
            for text, times in asked.items()
            if (words := records.query_words(text))
            and not stored_records.matching(connection, words, None, 1, every_word=True)
        }
    sections = {
        "Recorded gaps": [record_line(each) for each in recorded],
        "Heavily used code": [
            f"{code(node.key)} line {node.line}: {callers} callers, no {' and no '.join(lacks)}"
            for node, callers, lacks in detected
        ],
        "Questions that found nothing": [f"{escape(text)} ({counted(n, 'time')})" for text, n in questions.items()],
    }
    data = {
        "recorded": [each.record for each in recorded[:limit]],
        "detected": [{"target": gap.node.key, "callers": gap.callers, "lacks": gap.lacks} for gap in detected[:limit]],
        "questions": questions,
    }
    return Answer(_sections(sections, limit) or "No gaps are known.", data)


def patterns(workspace: "Workspace", limit: int) -> Answer:
    knowledge = workspace.knowledge
    with workspace.reading() as graph:
        knowledge.settle(graph)
        pairs = {
            (min(path, other.path), max(path, other.path)): other.commits
            for path in knowledge.history.files()
            for other in knowledge.changed_with(path)
            if path in graph.files and other.path in graph.files
        }
    with knowledge.database.reading() as connection:
        evidence = stored.edge_evidence(connection)
    weights = {
        intent: {kind.name: weight for kind, weight in own.items()}
        for intent, own in knowledge.learner.weights().items()
    }
    together = sorted(pairs.items(), key=lambda pair: (-pair[1], pair[0]))
    sections = {
        "Edge weights": [
            escape(f"{row.intent}: {row.edge} × {weights.get(row.intent, {}).get(row.edge, 1):.2f}")
            + f" ({row.edited:.0f} edited of {row.shown:.0f} shown)"
            for row in evidence
        ],
        "Files that change together": [f"{code(a)} and {code(b)}: {count} commits" for (a, b), count in together],
    }
    data = {"weights": weights, "together": [{"files": files, "commits": count} for files, count in together[:limit]]}
    text = _sections(sections, limit) or "Nothing has been learned yet."
    return Answer(f"{text}\n{escape(knowledge.history.problem)}".strip(), data)


def reset_patterns(workspace: "Workspace", agent: str) -> Answer:
    knowledge = workspace.knowledge
    knowledge.learner.stop_watching()
    knowledge.activity.forget_misses()
    with knowledge.database.writing() as connection:
        stored.clear_edge_evidence(connection)
        stored.clear_questions(connection)
        stored.put_fact(connection, CO_CHANGE_RESET, str(int(time.time())))
        team.log(connection, agent, "reset the learned patterns")
    return Answer(
        "Edge weights and unanswered questions are reset. Only later commits will count as changing together."
    )


def _sections(sections: dict[str, list[str]], limit: int) -> str:
    page = answer_page()
    share = page.room // len(sections)
    for position, (title, lines) in enumerate(sections.items(), 1):
        more = [f"… and {len(lines) - limit} more: raise `limit`"] * (len(lines) > limit)
        page.add_section(title, bullets(lines[:limit]) + more, keep=share * (len(sections) - position) // 2)
    return page.text()
