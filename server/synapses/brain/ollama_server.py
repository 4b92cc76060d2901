"""The calls to Ollama. Each has a time limit, and every way in which one can go wrong is an OllamaFault."""

import json
import math
from array import array
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import httpx
import ollama

from synapses.brain.faults import ModelMissing, OllamaFault, OllamaTimeout
from synapses.brain.profile import Profile
from synapses.brain.questions import Question

CONTEXT_TOKENS = 4096
MAX_DIMENSIONS = 8192


class OllamaServer:
    def __init__(self, url: str, profile: Profile) -> None:
        self._url = url
        self._profile = profile
        self._transport = httpx.HTTPTransport()

    def model_digest(self, model: str, capability: str, seconds: float) -> str:
        """Identifies the weights. Ollama would embed with a chat model too, badly, so the capability is checked."""
        with self._client(seconds, model) as client:
            names = (model.lower(), f"{model.lower()}:latest")
            entry = next((entry for entry in client.list().models if (entry.model or "").lower() in names), None)
            if entry is None:
                raise ModelMissing.named(model)
            capabilities = client.show(model).capabilities
            if capabilities and capability not in capabilities:
                setting = "embedding_model" if capability == "embedding" else "model"
                raise ModelMissing(f"{model} is not a model for {capability}. Change `brain.{setting}`.")
            return entry.digest or ""

    def warm(self, seconds: float) -> None:
        with self._client(seconds, self._profile.model) as client:
            options = {"num_ctx": CONTEXT_TOKENS}
            client.generate(self._profile.model, keep_alive=self._profile.keep_warm, options=options)

    def answer(self, question: Question, attempt: int, seconds: float) -> dict[str, Any]:
        """The model's reply; empty if it ran on past its length. A later attempt is given more freedom."""
        options = {
            "num_ctx": CONTEXT_TOKENS,
            "num_predict": question.max_tokens,
            "temperature": 0.6 if attempt else 0,
            "seed": attempt,
        }
        with self._client(seconds, self._profile.model) as client:
            response = client.generate(
                self._profile.model,
                question.prompt,
                system=question.system,
                format=question.schema,
                think=False,
                options=options,
                keep_alive=self._profile.keep_warm,
            )
            if response.done_reason == "length":
                return {}
            reply = json.loads(response.response or "")
            if not isinstance(reply, dict):
                raise ValueError("not an object")
            return reply

    def embed(self, texts: Sequence[str], seconds: float, *, query: bool = False) -> list[bytes]:
        prefix = self._profile.prefixes[0 if query else 1]
        with self._client(seconds, self._profile.embedding_model) as client:
            vectors = client.embed(
                self._profile.embedding_model, [prefix + text for text in texts], keep_alive=self._profile.keep_warm
            ).embeddings
            if len(vectors) != len(texts):
                raise ValueError("the wrong number of vectors")
            return list(map(quantised, vectors))

    @contextmanager
    def _client(self, seconds: float, model: str) -> Iterator[ollama.Client]:
        # Source code goes to the address that the user gave: through no proxy, and after no redirect.
        client = ollama.Client(
            self._url, timeout=seconds, transport=self._transport, trust_env=False, follow_redirects=False
        )
        where = f"Ollama at {self._url}"
        try:
            yield client
        except httpx.TimeoutException as error:
            raise OllamaTimeout(f"{where} did not answer within {seconds:.0f} s.") from error
        except (OSError, httpx.HTTPError, httpx.InvalidURL) as error:
            raise OllamaFault(f"{where} cannot be reached. Start it with `ollama serve`.") from error
        except ollama.ResponseError as error:
            if error.status_code == 404:
                raise ModelMissing.named(model) from error
            said = " ".join(str(error.error).split())[:160]
            what = "is overloaded" if error.status_code in (429, 503) else f"failed with {error.status_code}: {said}"
            raise OllamaFault(f"{where} {what}.") from error
        except (ValueError, TypeError, AttributeError, RecursionError) as error:
            raise OllamaFault(f"{where} sent a reply that makes no sense.") from error


def quantised(vector: Sequence[float]) -> bytes:
    """8 bits a dimension, padded to the 64 that sqlite-vec compares at once. Scaling leaves the cosine as it was."""
    if not 0 < len(vector) <= MAX_DIMENSIONS or not all(map(math.isfinite, vector)) or not any(vector):
        raise ValueError("not a usable vector")
    largest = max(map(abs, vector))
    return array("b", [round(value / largest * 127) for value in vector]).tobytes() + bytes(-len(vector) % 64)
