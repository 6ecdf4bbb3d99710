"""KG2Vec's graph. With D_v the words of v's definitions, two nodes are joined where

    s_vu = |D_v ∩ D_u| / |D_v ∪ D_u| > η

The nodes are V', the most frequent known words after the very commonest, and the words that are asked about.
The stored OVERLAPS edges would not do: they are capped, and so join thousands of plurals through a few rare words.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from lexigraph.index.words.lexicon import Lexicon
from lexigraph.models.imputation.backbone.method import Request
from lexigraph.models.imputation.paper.features import definition_sets
from lexigraph.vectors.known import Known

# The paper's values.
SKIPPED = 2_000
KNOWN_NODES = 9_000  # |V'|
THRESHOLD = 0.5  # η

NO_EDGES = 1.0  # A threshold that no overlap is above.
ROWS_AT_ONCE = 1_000


class KnownNodes(NamedTuple):
    words: list[str]
    rows: np.ndarray


class OverlapGraph:
    """A node is a place in `known_nodes`."""

    def __init__(self, lexicon: Lexicon, known: Known, threshold: float = THRESHOLD) -> None:
        self._lexicon = lexicon
        self._known = known
        self._threshold = threshold

    @cached_property
    def known_nodes(self) -> KnownNodes:
        """V'. Where several rows spell one node, the most frequent stands for it."""
        table = self._known.table
        skipped = min(SKIPPED, len(table) // 5)  # A small table skips only a fifth of its words.
        rows = np.flatnonzero(~self._known.not_offered)[skipped:]
        nodes = self._lexicon.closest([table.words[row] for row in rows], self._lexicon.defined)
        _, firsts = np.unique(nodes, return_index=True)
        defined = firsts[nodes[firsts] >= 0]
        chosen = np.sort(defined)[:KNOWN_NODES]
        return KnownNodes([self._lexicon.words[node] for node in nodes[chosen]], rows[chosen])

    @cached_property
    def weights(self) -> sparse.csr_array:
        """s_vu among the known nodes."""
        above_diagonal = sparse.triu(self._overlaps(*self._known_sets), 1)
        return sparse.csr_array(above_diagonal + above_diagonal.T)

    @property
    def isolated_share(self) -> float:
        """The share of known nodes that have no edge."""
        return float((np.diff(self.weights.indptr) == 0).mean())

    def weights_of(self, requests: Sequence[Request]) -> sparse.csr_array:
        """s_vu, request × known node."""
        return self._overlaps(*self.sets_of(requests))

    def sets_of(self, requests: Sequence[Request]) -> tuple[sparse.csr_array, list[str]]:
        return definition_sets(self._lexicon, requests)

    @cached_property
    def _known_sets(self) -> tuple[sparse.csr_array, list[str]]:
        return self.sets_of([Request(word) for word in self.known_nodes.words])

    @cached_property
    def _columns(self) -> dict[str, int]:
        _, words = self._known_sets
        return {word: column for column, word in enumerate(words)}

    def _overlaps(self, sets: sparse.csr_array, words: list[str]) -> sparse.csr_array:
        known_sets, _ = self._known_sets
        sizes, known_sizes = np.diff(sets.indptr), np.diff(known_sets.indptr)
        columns = np.array([self._columns.get(word, -1) for word in words], np.int64)
        nodes_with_word = known_sets[:, columns[columns >= 0]].T.tocsr()
        blocks = [sparse.csr_array((0, len(known_sizes)), dtype=np.float32)]
        for start in range(0, len(sizes), ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            shared = (sets[rows][:, columns >= 0] @ nodes_with_word).tocoo()
            jaccard = shared.data / (sizes[rows][shared.row] + known_sizes[shared.col] - shared.data)
            keep = jaccard > self._threshold
            cells = (shared.row[keep], shared.col[keep])
            blocks.append(sparse.csr_array((jaccard[keep], cells), shared.shape, np.float32))
        return sparse.vstack(blocks, format="csr")
