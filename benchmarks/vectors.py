"""The time of a semantic search's vector query over 200,000 symbols. It needs no corpus and no model.

python benchmarks/vectors.py [CORPORA_DIR]
"""

import random
import tempfile
import time
from pathlib import Path
from statistics import median

from synapses.brain.store.cache import BrainCache
from synapses.brain.store.vectors import Embedder, VectorTables

SYMBOLS = 200_000
RESULTS = 60
QUERIES = 15


def measure(path: Path, dimensions: int) -> tuple[float, float, float]:
    chance, embedder = random.Random(0), Embedder("random", "", dimensions)
    writer = BrainCache.for_writing(path, None).connection
    tables = VectorTables(writer)
    tables.use_embedder(embedder)
    rows = ((f"{n // 20}.py", b"%d" % n, f"symbol_{n}", chance.randbytes(dimensions)) for n in range(SYMBOLS))
    tables.add_symbols(embedder, rows)
    writer.close()
    reader = BrainCache.for_reading(path).connection
    tables, wall, cpu = VectorTables(reader), [], []
    for _ in range(QUERIES):
        started, cpu_started = time.perf_counter(), time.process_time()
        assert len(tables.nearest_symbols(chance.randbytes(dimensions), RESULTS)) == RESULTS
        wall.append(time.perf_counter() - started)
        cpu.append(time.process_time() - cpu_started)
    reader.close()
    return median(wall) * 1000, median(cpu) * 1000, path.stat().st_size / 1e6


def main() -> None:
    print(f"| Dimensions | Query over {SYMBOLS:,} symbols, median ms | CPU ms | Cache, MB |\n|---|---|---|---|")
    for dimensions in (384, 768, 1024):
        with tempfile.TemporaryDirectory() as folder:
            wall, cpu, size = measure(Path(folder, "brain"), dimensions)
        print(f"| {dimensions} | {wall:.0f} | {cpu:.0f} | {size:.0f} |")


if __name__ == "__main__":
    main()
