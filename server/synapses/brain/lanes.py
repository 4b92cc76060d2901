"""The model manager, and the running of one job. Each model has a lane, so a fault of one does not stop the other."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from synapses.brain.faults import ModelUnusable, OllamaFault, OllamaTimeout
from synapses.brain.health import CircuitBreaker, Pulse
from synapses.brain.jobs import Job, SymbolsJob, TextsJob
from synapses.brain.ollama_server import OllamaServer
from synapses.brain.profile import Profile
from synapses.brain.questions import Question
from synapses.brain.storage import NO_VECTORS, OpenCache
from synapses.brain.store.vectors import Embedder

CHECK_SECONDS = 5


class Lane:
    def __init__(self, server: OllamaServer, profile: Profile) -> None:
        self.breaker = CircuitBreaker()
        self.pulse = Pulse()
        self.ready = False
        """Whether the model has been found and loaded since the last fault."""
        self.sweep: Iterator[Job] | None = None
        self.background_job: Job | None = None
        self._server = server
        self._profile = profile

    def prepare(self, cache: OpenCache) -> None:
        raise NotImplementedError

    def fail(self, fault: OllamaFault) -> None:
        self.ready = False
        self.breaker.trip(str(fault))
        if isinstance(fault, OllamaTimeout):
            self.pulse.record_timeout()

    @contextmanager
    def _timed(self) -> Iterator[float]:
        started = time.monotonic()
        yield self.pulse.patience
        self.pulse.record(time.monotonic() - started)


class WritingLane(Lane):
    def prepare(self, cache: OpenCache) -> None:
        self._server.model_digest(self._profile.model, "completion", CHECK_SECONDS)
        self._server.warm(self.pulse.patience)

    def write(self, question: Question, attempt: int) -> object:
        with self._timed() as seconds:
            reply = self._server.answer(question, attempt, seconds)
        return question.note_from(reply)


class EmbeddingLane(Lane):
    def __init__(self, server: OllamaServer, profile: Profile, on_warm: Callable[[], None]) -> None:
        super().__init__(server, profile)
        self._on_warm = on_warm
        self._embedder = Embedder("", "", 0)

    def prepare(self, cache: OpenCache) -> None:
        if cache.vectors is None:
            raise ModelUnusable(NO_VECTORS)
        model = self._profile.embedding_model
        digest = self._server.model_digest(model, "embedding", CHECK_SECONDS)
        (probe,) = self._server.embed(["warm"], self.pulse.patience)
        self._embedder = Embedder(model, f"{digest} {self._profile.prefixes[1]}", len(probe))
        cache.vectors.use_embedder(self._embedder)
        self._on_warm()

    def embed(self, cache: OpenCache, job: SymbolsJob | TextsJob) -> None:
        assert cache.vectors, "the lane is ready only with sqlite-vec"
        if cache.vectors.embedder() != self._embedder:
            raise OllamaFault("Another process has changed the embedding model.")
        if isinstance(job, SymbolsJob):
            vectors = self._vectors([text for _, _, text in job.symbols])
            rows = [(job.path, key, name, vector) for (key, name, _), vector in zip(job.symbols, vectors, strict=True)]
            cache.vectors.add_symbols(self._embedder, rows)
        elif keys := sorted(job.texts.keys() - cache.vectors.embedded_texts(job.texts.keys())):
            vectors = self._vectors([job.texts[key] for key in keys])
            cache.vectors.add_texts(self._embedder, zip(keys, vectors, strict=True))

    def _vectors(self, texts: list[str]) -> list[bytes]:
        with self._timed() as seconds:
            vectors = self._server.embed(texts, seconds)
        if any(len(vector) != self._embedder.dimensions for vector in vectors):
            raise OllamaFault(f"The vectors of {self._embedder.model} have changed their length.")
        return vectors
