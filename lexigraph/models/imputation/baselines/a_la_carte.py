"""À la carte embedding (Khodak et al., ACL 2018): the mean of a word's contexts, times a fitted matrix."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from lexigraph.index.words.contexts import find_contexts
from lexigraph.index.words.lexicon import Lexicon
from lexigraph.index.words.senses import Sense, Senses
from lexigraph.models.imputation.backbone.held_out import mentioned_rows
from lexigraph.models.imputation.backbone.method import Guesses, Request
from lexigraph.vectors.known import Known

# The paper's window.
WINDOW = 5

# The matrix is fitted on the corpus's known words and on this many more, as definitions use them.
MOST_FITTED = 20_000

# As a share of the mean variance of the inputs. It matters only where few words are fitted.
RIDGE = 0.01


class ALaCarte:
    """It reads the same mentions as the evidence network."""

    def __init__(self, lexicon: Lexicon, known: Known) -> None:
        self._lexicon = lexicon
        self._known = known
        self._senses = Senses(lexicon, known)

    def guess(self, requests: Sequence[Request], explain: bool = False) -> Guesses:
        means, counts = self._context_means([self._senses.of(request) for request in requests])
        return Guesses((_with_ones(means) @ self._matrix).astype(np.float32), found=counts > 0)

    @cached_property
    def _matrix(self) -> np.ndarray:
        """Least squares, in which a word weighs the log of its mentions."""
        table = self._known.table
        frequent = np.flatnonzero(~self._known.not_offered)[:MOST_FITTED]
        rows = np.union1d(mentioned_rows(self._lexicon, self._known)[:MOST_FITTED], frequent)
        words = [table.words[row] for row in rows.tolist()]
        means, counts = self._context_means([Sense(word, mentions=(word,), in_definitions=True) for word in words])
        inputs = _with_ones(means)
        weighted = inputs.T * np.log1p(counts)
        covariance = weighted @ inputs
        ridge = RIDGE * means.var(axis=0).mean() * np.log1p(counts).sum() + 1e-9
        return np.linalg.solve(covariance + ridge * np.eye(len(covariance)), weighted @ table.matrix[rows])

    def _context_means(self, senses: Sequence[Sense]) -> tuple[np.ndarray, np.ndarray]:
        table = self._known.table
        sums = np.zeros((len(senses), table.width))
        counts = np.zeros(len(senses))
        for contexts in find_contexts(self._lexicon, self._known, senses):
            near = contexts.distance <= WINDOW
            cells = (contexts.word[near], contexts.row[near])
            sums += (
                sparse.csr_array((np.ones(len(cells[0]), np.float32), cells), (len(senses), len(table))) @ table.matrix
            )
            counts += np.bincount(contexts.mentions.word, minlength=len(senses))
        return sums / np.maximum(counts, 1)[:, None], counts


def _with_ones(matrix: np.ndarray) -> np.ndarray:
    return np.column_stack([matrix, np.ones(len(matrix))])
