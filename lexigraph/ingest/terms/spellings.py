"""Choosing the spelling that stands for a term, among those that the text has."""

from collections import defaultdict

import pyarrow as pa

from lexigraph.index.vocabulary import Vocabulary
from lexigraph.text.keys import without_possessive

_OPENING_WEIGHT = 0.001
"""A sentence's first word has a capital anyway, so it counts only if the term is seen nowhere else."""
_PLURAL_WEIGHT = 0.1


def ranked_spellings(counts: pa.Table, vocabulary: Vocabulary) -> dict[int, list[str]]:
    """Each term's spellings. The first is its own: the commonest, or its singular if that is not rare."""
    spellings = counts["spelling"].to_pylist()
    rows = zip(
        counts["term"].to_pylist(),
        spellings,
        vocabulary.keys_of(spellings),
        counts["opens_sentence"].to_pylist(),
        counts["count"].to_pylist(),
        strict=True,
    )
    weights: dict[int, dict[str, float]] = {}
    inflected = set()
    for term, spelling, key, opens_sentence, count in rows:
        spelling = without_possessive(spelling)  # It belongs to the sentence, not to the term.
        if vocabulary.number(key) != term:  # From a line in capitals. Alone, it would read as a symbol.
            spelling = spelling.lower()
        elif spelling.endswith("s") and not key.endswith("s"):
            inflected.add(spelling)
        weights.setdefault(term, defaultdict(float))[spelling] += count * _OPENING_WEIGHT if opens_sentence else count
    return {term: _best_first(found, inflected) for term, found in weights.items()}


def _best_first(weights: dict[str, float], inflected: set[str]) -> list[str]:
    lower_case_first = sorted(weights, reverse=True)
    discounted = {own: weight * (_PLURAL_WEIGHT if own in inflected else 1) for own, weight in weights.items()}
    return sorted(lower_case_first, key=lambda spelling: -round(discounted[spelling], 6))
