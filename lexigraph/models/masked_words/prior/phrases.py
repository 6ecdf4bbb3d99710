"""What the text itself says about a gap: phrases that match around it, and sentences that resemble its own."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from lexigraph.core.ragged import expand, spread
from lexigraph.index.pieces import PieceText
from lexigraph.models.masked_words.backbone.masks import Sentence
from lexigraph.search.pairs import unit_rows

REACH = 4  # Tokens compared on each side of a gap: one more than the longest phrase feature needs.
SIMILAR_SENTENCES = 16  # Evidence is weighted by squared similarity, so further sentences add little.
_NOTHING = -1  # Equals no token.

# In a text of more tokens than this, a common token's places are sampled, so that a look-up stops growing.
LARGEST_READ_WHOLE = 300_000
MOST_PLACES = 600
MOST_SENTENCES_A_TOKEN = 300


class Similarities(NamedTuple):
    """The TF-IDF cosine of a context with some sentences, in their order. That of any other is taken as 0."""

    sentences: np.ndarray
    values: np.ndarray

    def of(self, sentences: np.ndarray) -> np.ndarray:
        at = np.minimum(np.searchsorted(self.sentences, sentences), len(self.sentences) - 1)
        return np.where(self.sentences[at] == sentences, self.values[at], 0)


class Matches(NamedTuple):
    """Places where a token stands between the gap's own neighbours, matching `left` and `right` of them, 2 or more."""

    token: np.ndarray
    left: np.ndarray
    right: np.ndarray
    similarity: np.ndarray


class Phrases:
    """An index of a text, for a vocabulary of `size`.

    `ids` has its sentences end to end, with `boundary` between them and all around. `sentence` numbers them.
    """

    def __init__(self, text: PieceText, size: int, boundary: int) -> None:
        self.ids = ids = np.pad(np.insert(text.ids, text.offsets[1:], boundary), REACH + 1, constant_values=boundary)
        self.boundary = boundary
        self.sentence = np.cumsum(ids == boundary)
        self._is_sampled = len(ids) > LARGEST_READ_WHOLE
        most_places = MOST_PLACES if self._is_sampled else len(ids)
        self._adjacent = _PairPlaces(ids, 1, size, most_places)
        self._one_apart = _PairPlaces(ids, 2, size, most_places)

        is_text = ids != boundary
        sentences = self.sentence[-1] + 1
        counts = sparse.csr_array((np.ones(is_text.sum()), (self.sentence[is_text], ids[is_text])), (sentences, size))
        holds = counts.sign()
        self._idf = np.log((1 + sentences) / (1 + holds.sum(axis=0)))
        self._by_sentence = unit_rows(sparse.csr_array(holds.multiply(self._idf)))
        self._by_token = self._by_sentence.T.tocsr()

    def similarities(self, context: np.ndarray) -> Similarities:
        """`context` is some distinct tokens."""
        weights = self._idf[context]
        weights = weights / max(float(np.linalg.norm(weights)), 1e-9)
        if not self._is_sampled:
            return Similarities(np.arange(self._by_token.shape[1]), weights @ self._by_token[context])
        starts = self._by_token.indptr
        owner, at = spread(starts[context], starts[context + 1] - starts[context], MOST_SENTENCES_A_TOKEN)
        sentences, place = np.unique(np.append(self._by_token.indices[at], 0), return_inverse=True)
        values = np.bincount(place[:-1], weights[owner] * self._by_token.data[at], len(sentences))
        return Similarities(sentences, values)

    def in_similar(self, similarities: Similarities) -> tuple[np.ndarray, np.ndarray]:
        """The tokens of the most similar sentences, each with its sentence's similarity."""
        values = similarities.values
        best = np.argpartition(-values, min(SIMILAR_SENTENCES, len(values) - 1))[:SIMILAR_SENTENCES]
        best = best[values[best] > 0]
        sentences = similarities.sentences[best]
        starts = self._by_sentence.indptr
        owner, at = expand(starts[sentences], starts[sentences + 1] - starts[sentences])
        return self._by_sentence.indices[at], values[best][owner]

    def matches(self, tokens: Sentence, at: int, similarities: Similarities) -> Matches:
        """A match has two tokens on the left, one on each side, or two on the right."""
        ids = self.ids
        left, right = self._sides(tokens, at)
        two_left = self._adjacent.of(left[1], left[0]) + 2
        one_each = self._one_apart.of(left[0], right[0]) + 1
        two_right = self._adjacent.of(right[0], right[1]) - 1
        places = np.unique(np.concatenate([two_left, one_each, two_right]))
        places = places[ids[places] != self.boundary]
        matched_left, matched_right = self.agreement(tokens, at, places, places + 1)
        return Matches(ids[places], matched_left, matched_right, similarities.of(self.sentence[places]))

    def agreement(
        self, tokens: Sentence, at: int, starts: np.ndarray, ends: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """How many tokens before each span of the text, and how many after it, equal those around the gap."""
        left, right = self._sides(tokens, at)
        steps = np.arange(REACH)
        same_before = self.ids[starts[:, None] - 1 - steps] == left
        same_after = self.ids[ends[:, None] + steps] == right
        return _leading_trues(same_before), _leading_trues(same_after)

    def _sides(self, tokens: Sentence, at: int) -> tuple[np.ndarray, np.ndarray]:
        """The tokens before the gap and after it, each from the nearest outwards."""
        past_the_end = [self.boundary] + [_NOTHING] * REACH
        left = tokens[:at][::-1] + past_the_end
        right = tokens[at + 1 :] + past_the_end
        return np.array(left[:REACH]), np.array(right[:REACH])


class _PairPlaces:
    """Where each pair of tokens stands at one distance, by the place of its first."""

    def __init__(self, ids: np.ndarray, distance: int, size: int, most: int) -> None:
        keys = ids[:-distance].astype(np.int64) * size + ids[distance:]
        self._places = np.argsort(keys, kind="stable").astype(np.int32)
        self._keys = keys[self._places]
        self._size = size
        self._most = most

    def of(self, first: int, second: int) -> np.ndarray:
        if _NOTHING in (first, second):
            return self._places[:0]
        key = first * self._size + second
        start, end = np.searchsorted(self._keys, [key, key + 1])
        return self._places[start : end : 1 + (end - start) // (self._most + 1)]


def _leading_trues(rows: np.ndarray) -> np.ndarray:
    return rows.cumprod(axis=1).sum(axis=1)
