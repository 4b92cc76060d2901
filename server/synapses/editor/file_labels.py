"""Short names for files that are shown together."""

from collections import Counter
from collections.abc import Iterable


def file_labels(paths: Iterable[str]) -> dict[str, str]:
    """Each one's name, with as many of its folders as tell it from the others."""
    labels: dict[str, str] = {}
    rest, length = set(paths), 0
    while rest:
        length += 1
        endings = {path: "/".join(path.split("/")[-length:]) for path in rest}
        counts = Counter(endings.values())
        labels |= {path: ending for path, ending in endings.items() if counts[ending] == 1}
        rest -= labels.keys()
    return labels
