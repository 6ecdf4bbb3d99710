"""A node's feature f_v: the mean vector of D_v, the words of its definitions. Alone, it is the centroid baseline."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from lexigraph.index.words.lexicon import Lexicon
from lexigraph.models.imputation.backbone.method import Evidence, Guesses, Request
from lexigraph.text.word_sets import word_sets
from lexigraph.vectors.known import Known


def definition_sets(lexicon: Lexicon, requests: Sequence[Request]) -> tuple[sparse.csr_array, list[str]]:
    """D_v for each request, as a 0/1 matrix, and the words of its columns."""
    definitions = lexicon.definitions(requests)
    count = len(definitions.text)
    cells = (definitions.request, np.arange(count))
    owners = sparse.csr_array((np.ones(count), cells), shape=(len(requests), count))
    sets, words = word_sets(definitions.text, owners)
    return sets, words.to_pylist()


class Centroid:
    """The mean vector of the distinct words in a word's definitions, other than the word itself."""

    def __init__(self, lexicon: Lexicon, known: Known) -> None:
        self.lexicon = lexicon
        self.known = known

    def guess(self, requests: Sequence[Request], explain: bool = False) -> Guesses:
        table = self.known.table
        sets, words = definition_sets(self.lexicon, requests)
        owners, columns = sets.nonzero()
        rows = self.known.rows(words)[columns]
        own_rows = self.known.rows([request.word for request in requests])
        keep = (rows >= 0) & (rows != own_rows[owners])
        owners = owners[keep]
        rows = rows[keep]

        counts = np.bincount(owners, minlength=len(requests))
        shares = sparse.csr_array((1 / counts[owners], (owners, rows)), (len(requests), len(table)), np.float32)
        evidence: list[list[Evidence]] = [[] for _ in requests]
        if explain:
            for owner, row in zip(owners, rows, strict=True):
                evidence[owner].append(Evidence(table.words[row], "definition", 1 / int(counts[owner])))
        return Guesses(shares @ table.matrix, counts > 0, evidence)
