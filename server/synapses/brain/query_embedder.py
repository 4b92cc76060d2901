"""Embeds search queries without letting Ollama hold a search up.

A query is waited for only while Ollama has been answering at once. Otherwise it is embedded in the background,
where it serves to find out whether Ollama is quick again.
"""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress

from synapses.brain.faults import OllamaFault, OllamaTimeout

QUICK_SECONDS = 0.2
REQUIRED_SECONDS = 15.0
MAX_IN_FLIGHT = 4
MAX_REMEMBERED = 256
MAX_QUERY_CHARACTERS = 1_000


class QueryEmbedder:
    def __init__(self, embed: Callable[[str, float], bytes]) -> None:
        self._embed = embed
        self._lock = threading.Lock()
        self._requests: dict[str, Future[bytes]] = {}
        self._quick = False
        self._hung = False

    def model_warmed(self) -> None:
        """Forgets earlier vectors, which may be another model's, and times the one that is loaded now."""
        with self._lock:
            self._requests.clear()
        self._time_a_probe()

    def if_quick(self, text: str) -> bytes | None:
        quick = self._quick
        try:
            return self._request(text).result(QUICK_SECONDS if quick else 0)
        except (TimeoutError, OllamaFault):
            if quick:
                self._quick = False
            return None

    def required(self, text: str) -> bytes:
        try:
            return self._request(text).result(QUICK_SECONDS if self._hung else REQUIRED_SECONDS)
        except (TimeoutError, OllamaTimeout) as error:
            self._hung = True
            raise OllamaTimeout("Ollama is not answering.") from error

    def _request(self, text: str) -> Future[bytes]:
        text = text[:MAX_QUERY_CHARACTERS]
        with self._lock:
            request = self._requests.get(text)
            if request and not (request.done() and request.exception()):
                return request
            if sum(not other.done() for other in self._requests.values()) >= MAX_IN_FLIGHT:
                raise OllamaFault("Ollama has yet to answer earlier searches.")
            if len(self._requests) >= MAX_REMEMBERED:
                del self._requests[next(iter(self._requests))]
            request = self._requests[text] = Future()
        # Not an executor: its threads are joined at exit, and this one may be waiting for a server that hangs.
        threading.Thread(target=self._fulfil, args=(text, request), name="synapses-query", daemon=True).start()
        return request

    def _fulfil(self, text: str, request: Future[bytes]) -> None:
        try:
            request.set_result(self._timed(text))
        except OllamaFault as fault:
            request.set_exception(fault)
            return
        if not self._quick:
            # The time may have gone on loading the model.
            self._time_a_probe()

    def _time_a_probe(self) -> None:
        with suppress(OllamaFault):
            self._timed("how quick")

    def _timed(self, text: str) -> bytes:
        started, quick = time.monotonic(), False
        try:
            vector = self._embed(text, REQUIRED_SECONDS)
            quick = time.monotonic() - started < QUICK_SECONDS * 0.75
            self._hung = False
            return vector
        finally:
            self._quick = quick
