"""The names of a graph's concepts, as its NAMES edges give them."""

import numpy as np
import pyarrow.compute as pc

from lexigraph.core.graph import Graph, among, numbers
from lexigraph.index.arrays import Rows, distinct_rows
from lexigraph.index.names import general_sources
from lexigraph.index.terms.facts import Facts, Links, Names, twins_of
from lexigraph.index.terms.numbers import UNKNOWN
from lexigraph.text.identifiers import looks_like_id
from lexigraph.text.tokens import phrase_keys


class GraphNames:
    """`spellings`, `keys` and `is_general` have an entry for each edge, in the same order on any engine."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        edges = graph.edges["NAMES"].sort_by([("start", "ascending"), ("end", "ascending"), ("source", "ascending")])
        self._concept = edges["end"].to_numpy()
        self._concepts = len(graph.nodes["Concept"])
        self._rank = numbers(edges, "rank", 0)
        words = graph.keys("Word").take(edges["start"])
        labels = graph.nodes["Concept"]["name"].take(edges["end"])
        self._is_label = pc.equal(words, labels).fill_null(False).to_numpy(zero_copy_only=False)
        self.spellings: list[str] = words.to_pylist()
        self.keys = phrase_keys(self.spellings)

        self.is_general = among(edges["source"], general_sources(words, edges["source"]))

    def facts(self, terms: np.ndarray, forms: np.ndarray, size: int) -> Facts:
        """`terms` and `forms` number each edge's name, among `size` terms."""
        referring, referred = twins_of(self._graph)
        names = self._indexed(terms, forms, size, referring, referred)
        ids = self._graph.keys("Concept").to_pylist()
        labels = list(ids)
        for concept, edge in zip(*names.by_concept.first(np.arange(len(ids)), 1), strict=True):
            labels[concept] = self.spellings[edge]
        return Facts(ids, labels, names, Links.of(self._graph), distinct_rows(referring, referred, len(ids)))

    def _indexed(
        self, terms: np.ndarray, forms: np.ndarray, size: int, referring: np.ndarray, referred: np.ndarray
    ) -> Names:
        """A concept that is known only by its id takes the label of one that is `referring` to it."""
        edges = np.flatnonzero(terms != UNKNOWN)
        is_id = np.array([looks_like_id(spelling) for spelling in self.spellings], bool)
        merit = np.where(self._is_label, 1, -self._rank)
        words = edges[~is_id[edges]]
        by_word = Rows.grouped(self._concept[words], words, self._concepts, merit[words])
        is_nameless = by_word.lengths(referred) == 0
        origin, borrowed = by_word.first(referring[is_nameless], 1)

        owners = np.concatenate([self._concept[edges], referred[is_nameless][origin]])
        merits = np.concatenate([merit[edges], np.full(len(borrowed), 2)])
        by_concept = Rows.grouped(owners, np.concatenate([edges, borrowed]), self._concepts, merits)
        field_first = np.where(self.is_general, -self._rank, 1)
        by_term = Rows.grouped(terms[edges], edges, size, field_first[edges])
        return Names(self._concept, forms, self._rank.astype(np.int32), self.is_general, by_term, by_concept)
