"""The calls to Ollama. Each has a time limit, and every way in which one can go wrong is an OllamaFault."""

import json
import math
import re
from array import array
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import httpx
import ollama

from synapses.brain.faults import ModelUnusable, OllamaFault, OllamaTimeout
from synapses.brain.profile import Profile
from synapses.brain.questions import Question

CONTEXT_TOKENS = 4096
THINKING_TOKENS = 2048
MAX_DIMENSIONS = 8192

_CLOUD_NAME = re.compile(r"[:-]cloud(:latest)?$")


class OllamaServer:
    def __init__(self, url: str, profile: Profile) -> None:
        self._url = url
        self._profile = profile
        self._transport = httpx.HTTPTransport()
        self._found_local: set[str] = set()
        self._thinking_tokens = 0
        """Room that is added once the model has been seen to think although it was told not to."""

    def model_digest(self, model: str, capability: str, seconds: float) -> str:
        """Identifies the weights. Ollama would embed with a chat model too, badly, so the capability is checked."""
        with self._client(seconds, model) as client:
            digest = self._require_local(model, seconds)
            capabilities = client.show(model).capabilities
            if capabilities and capability not in capabilities:
                setting = "embedding_model" if capability == "embedding" else "model"
                raise ModelUnusable(f"{model} is not a model for {capability}. Change `brain.{setting}`.")
            return digest

    def warm(self, seconds: float) -> None:
        with self._client(seconds, self._profile.model) as client:
            options = {"num_ctx": CONTEXT_TOKENS + self._thinking_tokens}
            client.generate(self._profile.model, keep_alive=self._profile.keep_warm, options=options)

    def answer(self, question: Question, attempt: int, seconds: float) -> dict[str, object]:
        """The model's reply; empty if it ran on past its length. A later attempt is given more freedom."""
        model = self._profile.model
        with self._client(seconds, model) as client:
            self._require_local(model, seconds)
            response = self._generate(client, question, attempt)
            if response.thinking and response.done_reason == "length" and not self._thinking_tokens:
                self._thinking_tokens = THINKING_TOKENS
                response = self._generate(client, question, attempt)
            if response.done_reason == "length":
                if response.thinking and not response.response:
                    raise OllamaFault(f"{model} uses up its replies on thinking. Choose another `brain.model`.")
                return {}
            # The schema can keep a model from ever ending its thinking, which is then the reply.
            reply = json.loads(response.response or response.thinking or "")
            if not isinstance(reply, dict):
                raise ValueError("not an object")
            return reply

    def embed(self, texts: Sequence[str], seconds: float, *, query: bool = False) -> list[bytes]:
        prefix = self._profile.prefixes[0 if query else 1]
        with self._client(seconds, self._profile.embedding_model) as client:
            # A query holds no code, and somebody is waiting for it.
            if not query or self._profile.embedding_model not in self._found_local:
                self._require_local(self._profile.embedding_model, seconds)
            vectors = client.embed(
                self._profile.embedding_model, [prefix + text for text in texts], keep_alive=self._profile.keep_warm
            ).embeddings
            if len(vectors) != len(texts):
                raise ValueError("the wrong number of vectors")
            return list(map(quantised, vectors))

    def _generate(self, client: ollama.Client, question: Question, attempt: int) -> ollama.GenerateResponse:
        options = {
            "num_ctx": CONTEXT_TOKENS + self._thinking_tokens,
            "num_predict": question.max_tokens + self._thinking_tokens,
            "temperature": 0.6 if attempt else 0,
            "seed": attempt,
        }
        return client.generate(
            self._profile.model,
            question.prompt,
            system=question.system,
            format=question.schema,
            # This family cannot stop thinking, and takes only a level.
            think="low" if "gpt-oss" in self._profile.model.lower() else False,
            options=options,
            keep_alive=self._profile.keep_warm,
        )

    def _require_local(self, model: str, seconds: float) -> str:
        """Returns its digest. A copy of a cloud model can have any name, so Ollama is asked too, and each time."""
        is_allowed = _plain_name(model) in map(_plain_name, self._profile.allowed_cloud_models)
        self._found_local.discard(model)
        if _CLOUD_NAME.search(model.lower()) and not is_allowed:
            raise ModelUnusable.in_the_cloud(model)
        # The client library drops the fields that tell of a remote model.
        http = httpx.Client(base_url=self._url, timeout=seconds, transport=self._transport, trust_env=False)
        if not (listing := http.get("/api/tags")).is_success:
            raise ollama.ResponseError(listing.text, listing.status_code)
        models = listing.json().get("models") or ()
        entry = next((entry for entry in models if _plain_name(entry.get("model", "")) == _plain_name(model)), None)
        if entry is None:
            raise ModelUnusable.missing(model)
        if (entry.get("remote_host") or entry.get("remote_model")) and not is_allowed:
            raise ModelUnusable.in_the_cloud(model)
        self._found_local.add(model)
        return str(entry.get("digest", ""))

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
                raise ModelUnusable.missing(model) from error
            said = " ".join(str(error.error).split())[:160]
            what = "is overloaded" if error.status_code in (429, 503) else f"failed with {error.status_code}: {said}"
            raise OllamaFault(f"{where} {what}.") from error
        except (ValueError, TypeError, AttributeError, RecursionError) as error:
            raise OllamaFault(f"{where} sent a reply that makes no sense.") from error


def _plain_name(model: str) -> str:
    return model.lower().removesuffix(":latest")


def quantised(vector: Sequence[float]) -> bytes:
    """8 bits a dimension, padded to the 64 that sqlite-vec compares at once. Scaling leaves the cosine as it was."""
    if not 0 < len(vector) <= MAX_DIMENSIONS or not all(map(math.isfinite, vector)) or not any(vector):
        raise ValueError("not a usable vector")
    largest = max(map(abs, vector))
    return array("b", [round(value / largest * 127) for value in vector]).tobytes() + bytes(-len(vector) % 64)
