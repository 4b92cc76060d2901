"""The brain while it is switched on: it answers from the cache, and hands what is missing to the worker.

The Ollama client is slow to import, so only the worker's thread, or a caller that has chosen to wait, loads it.
"""

import threading
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from synapses.brain import questions, status
from synapses.brain.faults import OllamaFault
from synapses.brain.jobs import Job, JobQueue, NoteJob, Priority, TextsJob, package_job, symbol_job
from synapses.brain.notes import MARK, BrainStatus, BrokenRule, Event, Explanation, Insight, QueryVector, Summary
from synapses.brain.profile import profile_for
from synapses.brain.query_embedder import QueryEmbedder
from synapses.brain.storage import CacheReader, OpenCache
from synapses.brain.store.vectors import VectorTables
from synapses.brain.subjects import files_under, is_complex, is_symbol, key_of, may_show, package_key, symbol_key
from synapses.brain.sweeps import EMBEDDED_CHARACTERS, EMBEDDING_BATCH
from synapses.brain.worker import Worker
from synapses.graph.graph import Graph
from synapses.index.index import Index
from synapses.model.errors import UserError
from synapses.model.graph import Node
from synapses.settings.user import BrainSettings

if TYPE_CHECKING:
    from synapses.brain.ollama_server import OllamaServer
    from synapses.brain.scheduler import Scheduler

Id = TypeVar("Id")
T = TypeVar("T")

MAX_ASKED_AT_ONCE = 12
MAX_UNSAVED_NOTES = 500
LINES_AROUND_VIOLATION = 4


class Engine:
    def __init__(
        self,
        index: Index,
        settings: BrainSettings,
        long_lived: bool,
        announce: Callable[[Event], None],
        check_settings: Callable[[], object],
    ) -> None:
        """`check_settings` closes the engine if the user's settings have changed."""
        self.settings = settings
        self._profile = profile_for(settings)
        self._index = index
        self._long_lived = long_lived
        self._announce = announce
        self._check_settings = check_settings
        self._cache = CacheReader(index.root)
        self._unsaved_notes: dict[bytes, Any] = {}
        self._queue = JobQueue()
        self._worker = Worker(self._make_scheduler, self._after_step)
        self._queries = QueryEmbedder(lambda text, seconds: self._server().embed([text], seconds, query=True)[0])
        self._server_lock = threading.Lock()
        self._ollama: OllamaServer | None = None
        self._seen: tuple[int, int] | None = None
        self._announced: BrainStatus | None = None

    def start(self) -> None:
        if self._long_lived:
            self._worker.wake()

    def notice(self, graph: Graph) -> None:
        # A rebuilt graph counts its generations anew, but has another reader.
        seen, self._seen = self._seen, (id(graph.reader), graph.generation)
        if not self._long_lived:
            return
        if seen != self._seen:
            self._worker.notice_change()
        else:
            self._worker.notice_use()

    def summaries(self, nodes: Iterable[Node]) -> dict[int, Summary]:
        jobs = {
            node.id: symbol_job(self._index, node, "summary", self._profile.model) for node in filter(is_symbol, nodes)
        }
        notes = self._notes(list(jobs.values()))
        return {id_: Summary(note[0], tuple(note[1])) for id_, job in jobs.items() if (note := notes.get(job.key))}

    def insight(self, graph: Graph, node: Node) -> Insight | None:
        if not is_symbol(node) or not is_complex(graph, node):
            return None
        note = self._note(symbol_job(self._index, node, "insight", self._profile.model))
        return Insight(note[0], tuple(note[1]), note[2], tuple(note[3])) if note else None

    def package_insight(self, graph: Graph, folder: str) -> Insight | None:
        folder = "" if folder == "." else folder.strip("/")
        key = package_key(graph, folder, self._profile.model)
        note = self._note(package_job(self._index, key, folder, self._profile.model))
        return Insight(note[0], tuple(note[1])) if note else None

    def explanations(
        self, graph: Graph, violations: Sequence[BrokenRule], open_files: Collection[str]
    ) -> list[Explanation | None]:
        keys = [key_of("violation", self._profile.model, *violation[:4]) for violation in violations]
        notes = self._cached(keys)
        edited = {*open_files, *(overlaid.file.path for overlaid in graph.overlay.files.values())}
        missing = {
            key: violation
            for key, violation in zip(keys, violations, strict=True)
            if key not in notes and violation.file in graph.files and may_show(graph.files[violation.file].language)
        }
        for priority in Priority if self._long_lived else ():
            due = [item for item in missing.items() if (item[1].file in edited) == (priority == Priority.EDITING)]
            self._submit(priority, [_violation_job(graph, *item) for item in due[:MAX_ASKED_AT_ONCE]])
        return [Explanation(*notes[key]) if key in notes else None for key in keys]

    def claim_advice(self, graph: Graph, wanted: str, conflicts: Sequence[str], free: Sequence[str]) -> str | None:
        key = key_of("advice", self._profile.model, wanted, sorted(conflicts))
        question = partial(questions.ask_for_advice, wanted, conflicts, free)
        note = self._note(NoteJob(key, "advice", question, _is_saved(graph)))
        return f"{note} {MARK}" if note else None

    def boilerplate(self, title: str, blocks: Sequence[str]) -> frozenset[int]:
        key = key_of("page", self._profile.model, *blocks)
        return frozenset(self._note(NoteJob(key, "page", partial(questions.ask_for_boilerplate, title, blocks))) or ())

    def embed_query(self, text: str, required: bool) -> QueryVector | None:
        scheduler = self._worker.scheduler
        problem = scheduler.embedding.breaker.problem if scheduler else ""
        if not required:
            vector = self._queries.if_quick(text) if scheduler and scheduler.embedding.ready else None
            return QueryVector(self._profile.embedding_model, vector) if vector else None
        if self._long_lived:
            self._worker.notice_use()
        if problem:
            raise UserError(f"Semantic search is unavailable. {problem}")
        if not self._with_vectors(None, lambda vectors: vectors.has_symbols()):
            how = "It is being done now." if self._long_lived else "`synapses brain run` does it, as does any server."
            how = " ".join(self.status().problems) or how
            raise UserError(f"No symbols have been embedded with {self._profile.embedding_model} yet. {how}")
        try:
            query = QueryVector(self._profile.embedding_model, self._queries.required(text))
        except OllamaFault as fault:
            raise UserError(f"Semantic search is unavailable. {fault}") from fault
        if not self._with_vectors(query, lambda vectors: True):
            raise UserError(f"{query.model} has changed since the symbols were embedded. Run `synapses brain run`.")
        return query

    def nearest(self, graph: Graph, query: QueryVector, limit: int) -> list[Node]:
        found = []
        # More than the limit, because the vectors of edited symbols are passed over.
        for path, key, name in self._with_vectors(query, lambda v: v.nearest_symbols(query.vector, 2 * limit)) or ():
            named = graph.nodes_in(path) if path in graph.files else ()
            found += [node for node in named if node.qualified_name == name and symbol_key(node) == key][:1]
            if len(found) >= limit:
                break
        return found

    def files_not_embedded(self, graph: Graph) -> int:
        embedded = self._with_vectors(None, lambda vectors: vectors.embedded_files()) or {}
        return sum(embedded.get(file.path) != file.digest for file in files_under(graph, ""))

    def remember_texts(self, texts: Iterable[str]) -> None:
        if self._long_lived:
            wanted = {key_of(text): text[: 2 * EMBEDDED_CHARACTERS] for text in texts if text.strip()}
            embedded = self._with_vectors(None, lambda vectors: vectors.embedded_texts(wanted.keys()))
            keys = sorted(wanted.keys() - (embedded or set()))
            batches = [keys[start : start + EMBEDDING_BATCH] for start in range(0, len(keys), EMBEDDING_BATCH)]
            jobs = [TextsJob(key_of(batch), {key: wanted[key] for key in batch}) for batch in batches]
            self._submit(Priority.ASKED, jobs)

    def nearest_texts(self, query: QueryVector | None, texts: Mapping[Id, str], limit: int) -> list[tuple[Id, float]]:
        self.remember_texts(texts.values())
        if query is None:
            return []
        keys = {id_: key_of(text) for id_, text in texts.items()}
        similar = self._with_vectors(query, lambda vectors: vectors.similarities(query.vector, keys.values())) or {}
        found = [(id_, similar[key]) for id_, key in keys.items() if key in similar]
        return sorted(found, key=lambda pair: -pair[1])[:limit]

    def status(self) -> BrainStatus:
        return status.of_worker(self.settings, self._profile, self._worker)

    def diagnose(self) -> BrainStatus:
        return status.diagnosis(self.settings, self._profile, self._server(), self._cache)

    def catch_up(self) -> BrainStatus:
        self._worker.wait_until_resting()
        return self.status()

    def close(self) -> None:
        self._worker.close()
        self._cache.close()

    def _note(self, job: NoteJob) -> Any:
        return self._notes([job]).get(job.key)

    def _notes(self, jobs: Sequence[NoteJob]) -> dict[bytes, Any]:
        notes = self._cached([job.key for job in jobs])
        self._submit(Priority.ASKED, [job for job in jobs if job.key not in notes][:MAX_ASKED_AT_ONCE])
        return notes

    def _cached(self, keys: Sequence[bytes]) -> dict[bytes, Any]:
        notes = (self._cache.read(lambda cache: cache.notes.notes(keys)) if keys else None) or {}
        return notes | {key: note for key in keys if (note := self._unsaved_notes.get(key))}

    def _submit(self, priority: Priority, jobs: Sequence[Job]) -> None:
        if jobs and self._long_lived:
            self._queue.add(priority, jobs)
            self._worker.wake()

    def _with_vectors(self, query: QueryVector | None, ask: Callable[[VectorTables], T]) -> T | None:
        """Vectors of another model count as none."""

        def checked(cache: OpenCache) -> T | None:
            embedder = cache.vectors.embedder() if cache.vectors else None
            if not cache.vectors or not embedder or embedder.model != self._profile.embedding_model:
                return None
            fits = query is None or (query.model, len(query.vector)) == (embedder.model, embedder.dimensions)
            return ask(cache.vectors) if fits else None

        return self._cache.read(checked)

    def _server(self) -> "OllamaServer":
        from synapses.brain.ollama_server import OllamaServer

        with self._server_lock:
            self._ollama = self._ollama or OllamaServer(self.settings.ollama_url, self._profile)
            return self._ollama

    def _make_scheduler(self) -> "Scheduler":
        from synapses.brain.scheduler import Scheduler

        return Scheduler(
            self._index, self._server(), self._profile, self._queue, self._deliver, self._queries.model_warmed
        )

    def _deliver(self, kind: Event, key: bytes, note: object, stored: bool) -> None:
        if not stored:
            self._unsaved_notes[key] = note
            if len(self._unsaved_notes) > MAX_UNSAVED_NOTES:
                del self._unsaved_notes[next(iter(self._unsaved_notes))]
        self._announce(kind)

    def _after_step(self) -> None:
        self._check_settings()
        if (now := self.status()) != self._announced:
            self._announced = now
            self._announce("status")


def _violation_job(graph: Graph, key: bytes, violation: BrokenRule) -> NoteJob:
    first = max(0, violation.line - 1 - LINES_AROUND_VIOLATION)
    lines = graph.lines(violation.file)[first : violation.line + LINES_AROUND_VIOLATION]
    code = "\n".join(line[:200] for line in lines)
    return NoteJob(key, "violation", partial(questions.ask_for_explanation, violation, code), _is_saved(graph))


def _is_saved(graph: Graph) -> bool:
    return not graph.overlay.hidden_nodes
