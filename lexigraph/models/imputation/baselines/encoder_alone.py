"""A sentence encoder as a rival, in its own space or in the table's."""

from collections.abc import Sequence

import numpy as np

from lexigraph.index.words.lexicon import Lexicon
from lexigraph.models.imputation.backbone.encoder import SentenceEncoder
from lexigraph.models.imputation.backbone.held_out import choose_held_out
from lexigraph.models.imputation.backbone.method import Guesses, Request
from lexigraph.vectors.known import Known
from lexigraph.vectors.table import VectorTable

# Ten words for each dimension of a small encoder, which reads them in about a minute on a CPU.
SAMPLED_WORDS = 4_000


def encode_known_words(encoder: SentenceEncoder, lexicon: Lexicon, known: Known) -> VectorTable:
    """The encoder's vectors for a sample of the known words that have a definition."""
    words = choose_held_out(lexicon, known, SAMPLED_WORDS, seed=0, most_share=1)
    return VectorTable(words, encoder.guess([Request(word) for word in words]).vectors)


class MappedEncoder:
    """The encoder alone, brought into the table's space by ridge regression on known words."""

    def __init__(self, encoder: SentenceEncoder, lexicon: Lexicon, known: Known) -> None:
        sample = encode_known_words(encoder, lexicon, known)
        targets = known.table.matrix[known.rows(sample.words)]
        self._encoder = encoder
        self._input_mean = sample.matrix.mean(axis=0)
        self._target_mean = targets.mean(axis=0)
        inputs = sample.matrix - self._input_mean
        ridge = np.eye(encoder.width)
        self._map = np.linalg.solve(inputs.T @ inputs + ridge, inputs.T @ (targets - self._target_mean))

    def guess(self, requests: Sequence[Request], explain: bool = False) -> Guesses:
        encoded = self._encoder.guess(requests)
        vectors = (encoded.vectors - self._input_mean) @ self._map + self._target_mean
        return Guesses(vectors.astype(np.float32), encoded.found)
