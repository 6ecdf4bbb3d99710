"""A word's contexts as evidence: the telling words in slots, and the means of all of them as summaries."""

from collections.abc import Callable, Iterable

import numpy as np
from scipy import sparse

from lexigraph.core.ragged import rank_within
from lexigraph.index.words.contexts import CORPUS, DEFINITIONS, EXAMPLES, WINDOW, Contexts
from lexigraph.models.imputation.evidence_network.features import GROUPS, SUMMARIES
from lexigraph.models.imputation.evidence_network.slots import Collector
from lexigraph.vectors.table import unit

# A word's nearest tokens, function words included, tell its part of speech and its kind.
BESIDE = 2

# A word four tokens away weighs half as much as the next one.
HALF_WEIGHT_DISTANCE = 4

# A word of this frequency weighs half as much as a rare one, as in Arora, Liang and Ma's smooth inverse frequency.
HALF_WEIGHT_FREQUENCY = 5e-4

# The field's own text says more about its sense of a word than a dictionary's does.
SOURCE_WEIGHTS = {CORPUS: 1.0, EXAMPLES: 1.0, DEFINITIONS: 0.5}
_SOURCES = tuple(SOURCE_WEIGHTS)


def origin_of(source: str, text: np.ndarray) -> np.ndarray:
    """A text's source and number as one number, which a slot can hold."""
    return text * len(_SOURCES) + _SOURCES.index(source)


def text_of(origin: int) -> tuple[str, int]:
    text, source = divmod(origin, len(_SOURCES))
    return _SOURCES[source], text


def add_contexts(
    collector: Collector, parts: Iterable[Contexts], directions_of: Callable[[np.ndarray], np.ndarray]
) -> None:
    for contexts in parts:
        closeness = 1 / (1 + (contexts.distance - 1) / HALF_WEIGHT_DISTANCE)
        rareness = HALF_WEIGHT_FREQUENCY / (HALF_WEIGHT_FREQUENCY + contexts.frequency)
        weight = SOURCE_WEIGHTS[contexts.source] * closeness * rareness
        counts = np.bincount(contexts.mentions.word, minlength=len(collector.summaries))
        collector.mentions[:, int(contexts.source == DEFINITIONS)] += counts
        if len(weight):
            _add_telling_words(collector, contexts, weight, counts)
            _add_summaries(collector, contexts, weight, directions_of)
    collector.summaries[:] = unit(collector.summaries)


def _add_telling_words(collector: Collector, contexts: Contexts, weight: np.ndarray, mentions: np.ndarray) -> None:
    word_and_row = contexts.word << 32 | contexts.row
    _, first, pair, times = np.unique(word_and_row, return_index=True, return_inverse=True, return_counts=True)
    word = contexts.word[first]
    totals = np.bincount(pair, weight)
    kept = rank_within(word, totals) < GROUPS["context"].slots
    expected = 2 * WINDOW * mentions[word] * contexts.frequency[first]
    features = {
        "times": np.log(times)[kept],
        "distance": np.log(np.bincount(pair, contexts.distance) / times)[kept],
        "surprise": np.log1p(times / expected)[kept] / 3,
        "in_corpus": float(contexts.source != DEFINITIONS),
    }
    first = first[kept]
    origin = origin_of(contexts.source, contexts.text[contexts.mention[first]])
    collector.add("context", word[kept], contexts.row[first], totals[kept], features, origin=origin)


def _add_summaries(
    collector: Collector, contexts: Contexts, weight: np.ndarray, directions_of: Callable[[np.ndarray], np.ndarray]
) -> None:
    rows, column = np.unique(contexts.row, return_inverse=True)
    words, line = np.unique(contexts.word, return_inverse=True)
    directions = directions_of(rows)
    weights = {"beside": np.where(contexts.distance <= BESIDE, SOURCE_WEIGHTS[contexts.source], 0), "around": weight}
    for at, name in enumerate(SUMMARIES):
        bags = sparse.csr_array((weights[name].astype(np.float32), (line, column)), (len(words), len(rows)))
        bags.eliminate_zeros()
        collector.summaries[words, at] += bags @ directions
