"""The part of a vector table that a model may read."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from lexigraph.text.keys import is_symbol
from lexigraph.text.words import fold
from lexigraph.vectors.table import VectorTable

_SAMPLED_ROWS = 20_000


class Known:
    """A table with some rows hidden. A hidden word is unknown under every spelling that folds to it."""

    def __init__(self, table: VectorTable, hidden_words: Iterable[str] = ()) -> None:
        self.table = table
        self.hidden_words = tuple(hidden_words)
        self.hidden = np.zeros(len(table), bool)
        if folds := set(map(fold, self.hidden_words)):
            self.hidden[:] = [word in folds for word in table.index.folds]

    def without(self, words: Iterable[str]) -> "Known":
        return Known(self.table, (*self.hidden_words, *words))

    def rows(self, words: Sequence[str]) -> np.ndarray:
        """Each word's row, or -1."""
        rows = self.table.index.find_all(words)
        return np.where(self.hidden[rows], -1, rows)

    def row(self, word: str) -> int:
        row = self.table.index.find(word)
        return -1 if self.hidden[row] else row

    def rows_as_written(self, words: Sequence[str]) -> np.ndarray:
        """As `rows`, but a symbol needs its own spelling: the row of `was` says nothing about `WAS`."""
        exact = self.table.index.exact
        is_lacking = np.array([word not in exact and is_symbol(word) for word in words], bool)
        return np.where(is_lacking, -1, self.rows(words))

    def families_of(self, words: Sequence[str]) -> np.ndarray:
        """For each word, the first row that folds to it, hidden or not, or -1."""
        by_fold = self.table.index.by_fold
        return np.array([by_fold.get(fold(word), -1) for word in words], np.int64)

    @cached_property
    def mean(self) -> np.ndarray:
        """The mean of rows from all over the table."""
        rows = np.flatnonzero(~self.not_offered)
        return self.table.matrix[rows[:: 1 + len(rows) // _SAMPLED_ROWS]].mean(axis=0)

    @cached_property
    def not_offered(self) -> np.ndarray:
        """Rows that are never a word's neighbours."""
        return self.hidden | self.table.pieces
