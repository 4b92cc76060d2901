"""What is learned from use: evidence for edge weights, questions that found nothing, and single facts."""

import apsw

from synapses.knowledge.store.model import EdgeEvidence


def edge_evidence(connection: apsw.Connection) -> list[EdgeEvidence]:
    return list(map(EdgeEvidence._make, connection.execute("SELECT * FROM edge_evidence ORDER BY intent, edge")))


def put_edge_evidence(connection: apsw.Connection, evidence: EdgeEvidence) -> None:
    connection.execute("REPLACE INTO edge_evidence VALUES (?, ?, ?, ?, ?)", evidence)


def clear_edge_evidence(connection: apsw.Connection) -> None:
    connection.execute("DELETE FROM edge_evidence")


def count_question(connection: apsw.Connection, text: str, at: float) -> None:
    connection.execute(
        "INSERT INTO questions VALUES (?, 1, ?) ON CONFLICT DO UPDATE SET times = times + 1, at = excluded.at",
        (text, at),
    )


def questions(connection: apsw.Connection, limit: int) -> list[tuple[str, int]]:
    """Each with how often it was asked, the commonest first."""
    rows = connection.execute("SELECT text, times FROM questions ORDER BY times DESC, at DESC LIMIT ?", (limit,))
    return [(text, times) for text, times in rows]


def clear_questions(connection: apsw.Connection) -> None:
    connection.execute("DELETE FROM questions")


def fact(connection: apsw.Connection, name: str) -> str:
    return str(connection.execute("SELECT value FROM facts WHERE name = ?", (name,)).get or "")


def has_fact(connection: apsw.Connection, name: str) -> bool:
    return bool(connection.execute("SELECT 1 FROM facts WHERE name = ?", (name,)).get)


def facts_under(connection: apsw.Connection, prefix: str) -> dict[str, str]:
    return dict(connection.execute("SELECT name, value FROM facts WHERE name GLOB ?", (f"{prefix}*",)))


def put_fact(connection: apsw.Connection, name: str, value: str) -> None:
    connection.execute("REPLACE INTO facts VALUES (?, ?)", (name, value))
