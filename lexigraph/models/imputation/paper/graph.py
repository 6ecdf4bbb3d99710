"""KG2Vec's graph. With D_v the words of v's definitions, two nodes are joined where

    s_vu = |D_v ∩ D_u| / |D_v ∪ D_u| > η

The nodes are V', the most frequent known words after the very commonest, and every defined word that has no vector.
s_vu is the weight of an OVERLAPS edge. One departure: frequency is the table's order, not a count over Wikipedia.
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


class KnownNodes(NamedTuple):
    nodes: np.ndarray
    rows: np.ndarray


class OverlapGraph:
    """`edges=False` keeps the nodes and removes every edge."""

    def __init__(self, lexicon: Lexicon, known: Known, edges: bool) -> None:
        self._lexicon = lexicon
        self._known = known
        self._has_edges = edges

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
        return KnownNodes(nodes[chosen], rows[chosen])

    @cached_property
    def weights(self) -> sparse.csr_array:
        """s_vu over all the lexicon's words. A word that is not one of the paper's nodes has no edge."""
        overlaps = self._lexicon.overlaps
        if not self._has_edges:
            return sparse.csr_array(overlaps.shape, dtype=overlaps.dtype)
        strong = overlaps.multiply(overlaps > THRESHOLD).tocsr()
        linked = np.flatnonzero(np.diff(strong.indptr))
        is_node = np.zeros(strong.shape[0], np.float32)
        is_node[linked] = self._known.rows([self._lexicon.words[node] for node in linked]) < 0
        is_node[self.known_nodes.nodes] = 1
        only_nodes = sparse.diags_array(is_node)
        weights = sparse.csr_array(only_nodes @ strong @ only_nodes)
        weights.eliminate_zeros()
        return weights

    @property
    def isolated_share(self) -> float:
        """The share of known nodes that have no edge."""
        degrees = np.diff(self.weights.indptr)
        return float((degrees[self.known_nodes.nodes] == 0).mean())

    def weights_of_new_words(self, requests: Sequence[Request]) -> sparse.csr_array:
        """request × word: s_vu between the definitions that requests bring and those of the known nodes."""
        count = len(requests)
        shape = (count, len(self._lexicon.words))
        if not self._has_edges or not any(request.definition for request in requests):
            return sparse.csr_array(shape, dtype=np.float32)
        nodes = self.known_nodes.nodes
        new_words = [request if request.definition else Request("") for request in requests]
        known_words = [Request(self._lexicon.words[node]) for node in nodes]
        sets, _ = definition_sets(self._lexicon, new_words + known_words)

        sizes = np.diff(sets.indptr)
        shared = (sets[:count] @ sets[count:].T).tocoo()
        union = sizes[shared.row] + sizes[count + shared.col] - shared.data
        jaccard = shared.data / union
        keep = jaccard > THRESHOLD
        cells = (shared.row[keep], nodes[shared.col[keep]])
        return sparse.csr_array((jaccard[keep], cells), shape, np.float32)
