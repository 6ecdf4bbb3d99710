"""An exported graph, arranged for looking up what it says about words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from lexigraph.core.graph import Graph, numbers, strength
from lexigraph.core.ragged import expand, offsets_of, rank_within
from lexigraph.core.words import fold, spellings

EDGE_TYPES = ("DEFINED_AS", "OVERLAPS", "NAMES", "RELATED", "PMI", "OCCURS_WITH")


@dataclass(frozen=True)
class Request:
    """A word to impute. A `definition` stands in for whatever the graph says that the word means."""

    word: str
    definition: str | None = None
    examples: tuple[str, ...] = ()


@dataclass(frozen=True)
class Definitions:
    """Definitions of requests. `rank` is a sense's place within its source, and `exact` is false for a folded match."""

    request: np.ndarray
    text: pa.Array
    rank: np.ndarray
    exact: np.ndarray


class Adjacency:
    """Edges grouped by one end, each group in falling order of `score`. `ties` makes that the same on any engine."""

    def __init__(self, start: np.ndarray, score: np.ndarray, size: int, ties: np.ndarray) -> None:
        self._order = np.lexsort((ties, -score, start))
        self._offsets = offsets_of(np.bincount(start, minlength=size))

    def degrees(self, rows: np.ndarray) -> np.ndarray:
        return self._offsets[rows + 1] - self._offsets[rows]

    def of(self, rows: np.ndarray, most: int = 2**31) -> tuple[np.ndarray, np.ndarray]:
        """The first `most` edges of each row: positions in `rows`, and edge numbers."""
        owner, at = expand(self._offsets[rows], self.degrees(rows).clip(max=most))
        return owner, self._order[at]


class Concepts:
    """Words' concepts and their relations. A triple that has no reverse is also followed back, as `inverse ...`."""

    def __init__(self, graph: Graph) -> None:
        size = len(graph.nodes["Concept"])
        self.word, self.concept = graph.ends("NAMES")
        self.rank = numbers(graph.edges["NAMES"], "rank", 0)
        self.senses = Adjacency(self.word, -self.rank, len(graph.nodes["Word"]), self.concept)
        self.names = Adjacency(self.concept, -self.rank, size, self.word)
        self.named = np.bincount(self.word, minlength=len(graph.nodes["Word"])) > 0

        head, tail = (ends.astype(np.int64) for ends in graph.ends("RELATED"))
        column = graph.edges["RELATED"]["relation"].fill_null("related")
        stated = pc.unique(column).sort()
        codes = pc.index_in(column, stated).to_numpy()
        one_way = ~np.isin(tail * size + head, head * size + tail)
        self.relations: list[str] = [*stated.to_pylist(), *(f"inverse {name}" for name in stated.to_pylist())]
        start, self.target = np.concatenate([head, tail[one_way]]), np.concatenate([tail, head[one_way]])
        self.relation = np.concatenate([codes, codes[one_way] + len(stated)])
        _, group, counts = np.unique(start * len(self.relations) + self.relation, False, True, True)
        self.fan_out = counts[group]
        # A concept's one hypernym comes before its hundred hyponyms.
        self.links = Adjacency(start, -self.fan_out, size, self.target * len(self.relations) + self.relation)


class Lexicon:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.words: list[str] = graph.keys("Word").to_pylist()
        self._texts = graph.nodes["Definition"]["text"].combine_chunks().fill_null("")
        edges = graph.edges["DEFINED_AS"]
        self._defining, self._definition = graph.ends("DEFINED_AS")
        self._ranks = numbers(edges, "rank", 0)
        self._sources = pc.dictionary_encode(edges["source"].fill_null("").combine_chunks()).indices.to_numpy()
        self._defined = Adjacency(self._defining, -self._ranks, len(self.words), self._definition)

    @cached_property
    def _by_fold(self) -> dict[str, list[int]]:
        groups: dict[str, list[int]] = {}
        for row, word in enumerate(self.words):
            groups.setdefault(fold(word), []).append(row)
        return groups

    @cached_property
    def defined(self) -> np.ndarray:
        """Which words have a definition."""
        return np.bincount(self._defining, minlength=len(self.words)) > 0

    @cached_property
    def concepts(self) -> "Concepts":
        return Concepts(self.graph)

    @cached_property
    def company(self) -> sparse.csr_array:
        """Corpus neighbours, by the score that ranks them for people."""
        pmi, whole = (self.graph.matrix(name, strength(self.graph.edges[name])) for name in ("PMI", "OCCURS_WITH"))
        return pmi + whole

    @cached_property
    def overlaps(self) -> sparse.csr_array:
        return self.graph.matrix("OVERLAPS")

    def matches(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The graph's spellings of words: position in `words`, graph row, and distance (0 for the exact spelling)."""
        found = []
        for at, word in enumerate(words):
            for row in self._by_fold.get(fold(word), ()):
                spelling = self.words[row]
                close = [word] if spelling == word else spellings(word)
                found.append((at, row, close.index(spelling) if spelling in close else len(close)))
        position, rows, distance = np.array(found, np.int64).reshape(-1, 3).T
        return position, rows, distance

    def closest(self, words: Sequence[str], having: np.ndarray) -> np.ndarray:
        """Each word's closest graph row among those where `having` is true, or -1."""
        position, rows, distance = self.matches(words)
        keep = having[rows]
        position, rows = position[keep], rows[keep]
        best = rank_within(position, -distance[keep]) == 0
        found = np.full(len(words), -1)
        found[position[best]] = rows[best]
        return found

    def definitions(self, requests: Sequence[Request]) -> Definitions:
        """Each source gives the definitions of its closest spelling, so `Polish` and `polish` stay apart."""
        position, rows, distance = self.matches(["" if r.definition else r.word for r in requests])
        match, edge = self._defined.of(rows)
        request, distance = position[match], distance[match]
        _, group = np.unique(request * (self._sources.max(initial=0) + 1) + self._sources[edge], return_inverse=True)
        nearest = np.full(len(group), np.iinfo(np.int64).max)
        np.minimum.at(nearest, group, distance)
        keep = distance == nearest[group]
        given = [at for at, r in enumerate(requests) if r.definition]
        own = pa.array([requests[at].definition for at in given], pa.string())
        return Definitions(
            np.concatenate([request[keep], given]).astype(np.int64),
            pa.concat_arrays([self._texts.take(self._definition[edge[keep]]), own]),
            np.concatenate([self._ranks[edge[keep]], np.zeros(len(given))]),
            np.concatenate([distance[keep] == 0, np.ones(len(given), bool)]),
        )
