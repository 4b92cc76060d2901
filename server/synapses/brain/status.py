"""The brain's health and progress, for the status bar and for `synapses doctor`."""

import time
from typing import TYPE_CHECKING

from synapses.brain.faults import ModelUnusable, OllamaFault
from synapses.brain.notes import BrainStatus
from synapses.brain.profile import Profile
from synapses.brain.storage import NO_VECTORS, CacheReader, OpenCache
from synapses.brain.worker import Worker
from synapses.settings.user import BrainSettings

if TYPE_CHECKING:
    from synapses.brain.ollama_server import OllamaServer

DIAGNOSIS_SECONDS = 3

_COUNTED = {
    "summary": "summaries",
    "violation": "explanations",
    "insight": "insights",
    "package": "packages",
    "dropped": "dropped",
}


def of_worker(settings: BrainSettings, profile: Profile, worker: Worker) -> BrainStatus:
    details = [_models(settings, profile)]
    scheduler = worker.scheduler
    if scheduler is None:
        return BrainStatus("starting", "Brain starting", details=tuple(details))
    state, activity = scheduler.state, scheduler.activity
    if (latency := scheduler.writing.pulse.latency) is not None:
        details.append(f"A note takes {latency:.1f} s")
    text = {
        "working": f"Brain: {activity or 'working'}",
        "paused": f"Brain paused: {activity}",
        "idle": "Brain ready",
    }.get(state, f"Brain {state}")
    return BrainStatus(state, text, (*scheduler.problems, *filter(None, [worker.crash])), tuple(details))


def diagnosis(settings: BrainSettings, profile: Profile, server: "OllamaServer", cache: CacheReader) -> BrainStatus:
    from synapses.brain.health import Pulse, free_memory

    problems, details = [], [_models(settings, profile)]
    started = time.monotonic()
    try:
        for model, capability in ((profile.model, "completion"), (profile.embedding_model, "embedding")):
            try:
                server.model_digest(model, capability, DIAGNOSIS_SECONDS)
            except ModelUnusable as unusable:
                problems.append(str(unusable))
        details.append(f"Ollama at {settings.ollama_url} answered in {(time.monotonic() - started) * 1000:.0f} ms")
    except OllamaFault as fault:
        problems.append(str(fault))
    if cache.read(lambda opened: opened.vectors is None):
        problems.append(NO_VECTORS)
    details.append(cache.read(_progress) or "Nothing is cached yet")
    paused = ", so background work is paused" if Pulse().pressure() else ""
    details.append(f"{free_memory() / 1e9:.1f} GB of memory is free{paused}")
    if problems:
        return BrainStatus("unavailable", "Brain unavailable", tuple(problems), tuple(details))
    return BrainStatus("idle", "Brain ready", details=tuple(details))


def _models(settings: BrainSettings, profile: Profile) -> str:
    return f"Mode {settings.intelligence_mode}: {profile.model} writes, {profile.embedding_model} embeds"


def _progress(cache: OpenCache) -> str:
    counts = cache.notes.counts()
    embedded = cache.vectors.symbol_count() if cache.vectors else 0
    return f"Cached: embeddings {embedded:,}, " + ", ".join(
        f"{title} {counts.get(kind, 0):,}" for kind, title in _COUNTED.items()
    )
