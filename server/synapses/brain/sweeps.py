"""P2: the work that nobody has asked for yet. Each sweep yields the jobs whose results the cache lacks."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import PurePosixPath

from synapses.brain.jobs import Job, NoteJob, SymbolsJob, package_job, symbol_job
from synapses.brain.profile import Profile
from synapses.brain.saved_code import CodeChanged, saved_graph, source_of
from synapses.brain.store.cache import BrainCache
from synapses.brain.store.graph import nodes_by_importance
from synapses.brain.store.vectors import VectorTables
from synapses.brain.subjects import (
    EMBEDDED_KINDS,
    SYMBOL_KINDS,
    files_under,
    is_complex,
    is_symbol,
    key_of,
    package_key,
    symbol_key,
)
from synapses.graph.graph import Graph
from synapses.index.index import Index
from synapses.model.graph import Node, file_id_of

EMBEDDING_BATCH = 16
EMBEDDED_CHARACTERS = 1_000

Report = Callable[[str], None]
"""Takes the progress, as the status bar shows it."""


def embedding_sweep(index: Index, vectors: VectorTables, report: Report) -> Iterator[Job]:
    with saved_graph(index) as graph:
        digests = {file.path: file.digest for file in files_under(graph, "")}
    embedded = vectors.embedded_files()
    if gone := embedded.keys() - digests.keys():
        vectors.forget_files(gone)
    # A file that was embedded before has just been edited, and so is the likeliest to be searched for.
    paths = sorted((path for path in digests if embedded.get(path) != digests[path]), key=lambda p: p not in embedded)
    for done, path in enumerate(paths, len(digests) - len(paths)):
        report(f"embedding, {done:,} of {len(digests):,} files")
        with suppress(CodeChanged):
            yield from _embed_file(index, vectors, path)


def note_sweep(index: Index, cache: BrainCache, profile: Profile, report: Report) -> Iterator[Job]:
    with saved_graph(index) as graph:
        rows = nodes_by_importance(graph.reader, SYMBOL_KINDS, profile.background_summaries)
        files = {file.id: file for file in files_under(graph, "")}
        nodes = [Node(*row, file.path, file.language) for row in rows if (file := files.get(file_id_of(row[0])))]
        summaries = [symbol_job(index, node, "summary", profile.model) for node in nodes]
        candidates = nodes[: profile.background_insights]
        insights = [symbol_job(index, node, "insight", profile.model) for node in candidates if is_complex(graph, node)]
        folders = Counter(str(PurePosixPath(node.file).parent) for node in nodes if not node.is_test)
        packages = [
            package_job(index, package_key(graph, folder, profile.model), folder, profile.model)
            for folder, _ in folders.most_common(profile.background_packages)
            if folder != "."
        ]
    del graph, rows
    for stage, jobs in (("summaries", summaries), ("insights", insights), ("packages", packages)):
        yield from _unsettled(cache, stage, jobs, report)


def _unsettled(cache: BrainCache, stage: str, jobs: Sequence[NoteJob], report: Report) -> Iterator[Job]:
    settled = cache.settled([job.key for job in jobs])
    left = [job for job in jobs if job.key not in settled]
    for done, job in enumerate(left, len(jobs) - len(left)):
        report(f"{stage}, {done:,} of {len(jobs):,}")
        yield job


def _embed_file(index: Index, vectors: VectorTables, path: str) -> Iterator[Job]:
    with saved_graph(index) as graph:
        if path not in graph.files:
            return
        digest = graph.files[path].digest
        nodes = {symbol_key(node): node for node in graph.nodes_in(path) if is_symbol(node, EMBEDDED_KINDS)}
        symbols = [(key, node.qualified_name, _embedded_text(graph, node)) for key, node in nodes.items()]
    present = vectors.begin_file(path, nodes.keys())
    missing = [symbol for symbol in symbols if symbol[0] not in present]
    for start in range(0, len(missing), EMBEDDING_BATCH):
        batch = missing[start : start + EMBEDDING_BATCH]
        yield SymbolsJob(key_of("symbols", path, [symbol[0] for symbol in batch]), path, batch)
    vectors.finish_file(path, digest, len(nodes))


def _embedded_text(graph: Graph, node: Node) -> str:
    source = " ".join(source_of(graph, node, 4 * EMBEDDED_CHARACTERS).split())
    return f"{node.file} {node.qualified_name}\n{source[:EMBEDDED_CHARACTERS]}"
