"""Says why a definition matched: the words that it has, and the line that shows them best."""

from heapq import nlargest

from synapses.extract.search_terms import terms
from synapses.graph.graph import Graph
from synapses.query.members import own_lines
from synapses.query.search.hits import Hit
from synapses.query.search.question import stem_of, stems_of
from synapses.query.search.synonyms import synonyms_of
from synapses.query.text_index import TextIndex

_LINES_EXPLAINED = 300
_LINES_STEMMED = 5


def explained(graph: Graph, hit: Hit, words: dict[str, str]) -> Hit:
    """Adds the words that the node has, and the line that has the rarest of them."""
    node, index = hit.node, graph.derived(TextIndex)
    found = set((stems_of(node.qualified_name) | stems_of(node.file)) & words.keys())
    lines = graph.lines(node.file)
    # Stemming every line would take longer than the search, so the starts of the words pick a few to look at.
    starts = {stem[:-1] or stem: index.rarity(word) for stem, word in words.items()}
    numbers = own_lines(graph, node)[:_LINES_EXPLAINED]
    text = "\n".join([lines[number - 1] for number in numbers]).lower().replace("_", "")
    promise = dict.fromkeys(numbers, 0.0)
    for start, rarity in starts.items():
        position, row = 0, 0
        while (place := text.find(start, position)) >= 0:
            row += text.count("\n", position, place)
            promise[numbers[row]] += rarity
            position, row = text.find("\n", place) + 1 or len(text), row + 1
    promise = {number: rarity for number, rarity in promise.items() if rarity}
    best_line, best = 0, 0.0
    for number in nlargest(_LINES_STEMMED, promise, key=promise.__getitem__):
        held = words.keys() & map(stem_of, terms(lines[number - 1]).split())
        found |= held
        if number != node.line and (score := sum(index.rarity(words[stem]) for stem in held)) > best:
            best_line, best = number, score
    matched = tuple(word for stem, word in words.items() if stem in found and not word.endswith("_"))
    name = stems_of(node.name, wholes=False) - words.keys()
    matched += tuple(
        f"{synonym} for {word}"
        for stem, word in words.items()
        if stem not in found and hit.reason == "words"
        for other, synonym in synonyms_of(stem).items()
        if other in name
    )
    return hit._replace(words=matched, lines=(best_line,) if best_line else ())
