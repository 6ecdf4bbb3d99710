"""A corpus's edges and text, arranged for look-up by piece."""

import numpy as np

from lexigraph.core.graph import Graph
from lexigraph.index.pieces import PieceText, piece_matrix
from lexigraph.models.masked_words.backbone.masks import Mask
from lexigraph.models.masked_words.prior.features import OFFSETS
from lexigraph.models.masked_words.prior.phrases import Phrases
from lexigraph.text.pieces import Pieces

# By Zipf's law, the word of rank r is about 1 / (10 r) of English text. The shift flattens the first ranks.
ZIPF_DIVISOR = 10
ZIPF_SHIFT = 20.0
SMOOTHING = 0.5  # Half a count keeps the surprise of an unseen piece finite.


class Corpus:
    """`pmi` and `tfidf` are piece × piece. `frequency` and `surprise` have an entry for each piece."""

    def __init__(self, graph: Graph, pieces: Pieces, text: PieceText) -> None:
        self.pieces = pieces
        self.phrases = Phrases(text, len(pieces), pieces.tokenizer.ids["sep"])
        self.pmi = piece_matrix(graph, "PMI", pieces)
        self.tfidf = piece_matrix(graph, "TFIDF", pieces)

        follows = {distance: text.follows(graph, pieces, distance) for distance in (1, 2)}
        # Row: the token at that offset from the mask. Column: the candidate.
        self._next = {offset: follows[-offset] if offset < 0 else follows[offset].T.tocsr() for offset in OFFSETS}
        self.frequency = np.maximum(follows[1].sum(axis=0), follows[1].sum(axis=1))
        self.surprise = np.log((self.frequency + SMOOTHING) / (self._expected_frequency() + SMOOTHING))

    def _expected_frequency(self) -> np.ndarray:
        """Each piece's count in as much of the base model's own text. A vocabulary is in order of frequency."""
        first_ordinary = np.argmax(self.pieces.ordinary)
        rank = (np.arange(len(self.pieces)) - first_ordinary).clip(0)
        return self.frequency.sum() / (ZIPF_DIVISOR * (rank + ZIPF_SHIFT))

    def context(self, mask: Mask) -> np.ndarray:
        """The sentence's other distinct tokens."""
        tokens = np.unique(np.array(mask.before + mask.after, np.int64))
        return tokens[self.pieces.ordinary[tokens]]

    def neighbour(self, mask: Mask, offset: int) -> int:
        """The token at an offset from the mask. Past either end it is a token that has no edges."""
        at = mask.at + offset
        return mask.tokens[at] if 0 <= at < len(mask.tokens) else self.phrases.boundary

    def next_counts(self, mask: Mask, offset: int) -> np.ndarray:
        """Each piece's NEXT count with the token at an offset from the mask."""
        matrix = self._next[offset]
        row = self.neighbour(mask, offset)
        entries = slice(matrix.indptr[row], matrix.indptr[row + 1])
        counts = np.zeros(matrix.shape[1], np.float32)
        counts[matrix.indices[entries]] = matrix.data[entries]
        return counts
