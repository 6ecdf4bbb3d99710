"""A graph and a text in a base model's word pieces."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from lexigraph.core.graph import Graph, numbers
from lexigraph.index.index import Index
from lexigraph.text.pieces import Pieces


def piece_matrix(graph: Graph, name: str, pieces: Pieces, values: np.ndarray | None = None) -> sparse.csr_array:
    """A word-to-word edge type, piece × piece. Words that are not single pieces are left out."""
    ids = pieces.ids_of(graph.keys("Word"))
    rows = np.flatnonzero(ids >= 0)
    select = sparse.csr_array((np.ones(len(rows), np.float32), (ids[rows], rows)), shape=(len(pieces), len(ids)))
    return sparse.csr_array(select @ graph.matrix(name, values) @ select.T)


@dataclass(frozen=True)
class PieceText:
    """Sentence i is `ids[offsets[i]:offsets[i + 1]]`. `is_counted` says which sentences the graph has counted."""

    ids: np.ndarray
    offsets: np.ndarray
    is_counted: np.ndarray

    @classmethod
    def of(cls, index: Index, pieces: Pieces) -> "PieceText":
        def encoded() -> PieceText:
            return cls(*pieces.encode_flat(index.text.texts), index.text.sentences["counted"].to_numpy())

        return index.kept(f"pieces-{pieces.fingerprint}", cls, encoded)

    def is_deleted(self, graph: Graph, pieces: Pieces) -> np.ndarray:
        """The pieces that were counted and have no NEXT edge. A user took those out of the graph, and so of answers."""
        is_deleted = np.zeros(len(pieces), bool)
        is_deleted[self.ids[np.repeat(self.is_counted, np.diff(self.offsets))]] = True
        piece_of_word = pieces.ids_of(graph.keys("Word"))
        linked = piece_of_word[np.unique(np.concatenate(graph.ends("NEXT")))]
        is_deleted[linked[linked >= 0]] = False
        return is_deleted

    def follows(self, graph: Graph, pieces: Pieces, distance: int) -> sparse.csr_array:
        """Piece × piece: the graph's NEXT counts at one distance, plus those of the text that it has not counted."""
        edges = graph.edges["NEXT"]
        stored = piece_matrix(graph, "NEXT", pieces, numbers(edges, "count") * (numbers(edges, "distance") == distance))
        sentence = np.repeat(np.arange(len(self.is_counted)), np.diff(self.offsets))
        is_new = ~self.is_counted[sentence] & (pieces.ordinary & ~self.is_deleted(graph, pieces))[self.ids]
        at = np.flatnonzero(is_new[:-distance] & is_new[distance:] & (sentence[:-distance] == sentence[distance:]))
        cells = (self.ids[at], self.ids[at + distance])
        return stored + sparse.csr_array((np.ones(len(at), np.float32), cells), stored.shape)
