"""A baseline that reads only a word's letters."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from lexigraph.models.imputation.backbone.method import Guesses, Request
from lexigraph.models.imputation.backbone.ngrams import letters, letters_of_rows, ngrams
from lexigraph.text.words import fold
from lexigraph.vectors.known import Known
from lexigraph.vectors.table import TINY


class CharacterNgrams:
    """An n-gram's vector is the mean of the known words that have it. A word's is the idf mean of its n-grams'."""

    def __init__(self, known: Known) -> None:
        self.known = known

    @cached_property
    def _known_ngrams(self) -> sparse.csr_array:
        return ngrams(letters_of_rows(self.known))

    def guess(self, requests: Sequence[Request], explain: bool = False) -> Guesses:
        table = self.known.table
        asked = ngrams([letters(fold(request.word)) for request in requests])
        used = np.unique(asked.indices)
        asked = asked[:, used]  # request × n-gram
        holders = sparse.csr_array(self._known_ngrams[:, used].T, dtype=np.float32)  # n-gram × row

        counts = np.diff(holders.indptr)
        divisors = np.maximum(counts, 1)
        idf = np.where(counts > 0, np.log(1 + len(table) / divisors), 0)
        weighted_ngrams = (idf / divisors)[:, None] * (holders @ table.matrix)

        total_idf = asked @ idf
        vectors = asked @ weighted_ngrams / np.maximum(total_idf, TINY)[:, None]
        return Guesses(vectors.astype(np.float32), found=total_idf > 0)
