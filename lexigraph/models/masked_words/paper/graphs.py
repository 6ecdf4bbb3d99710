"""The static multi-graph of equation 2: one adjacency matrix over the vocabulary for each relation r.

    Aᵢⱼ = λᵣ · weightᵣ(i, j),    Aᵢᵢ = 1,    Â = D^-½ A D^-½

The relations are K (the knowledge graph), P (positive PMI) and T (TF-IDF).
"""

import numpy as np
from scipy import sparse

from lexigraph.core.graph import Graph
from lexigraph.core.ragged import expand
from lexigraph.index.pieces import piece_matrix
from lexigraph.search.pairs import row_cosines
from lexigraph.text.pieces import Pieces

STORED_RELATIONS = {"P": "PMI", "T": "TFIDF"}
KNOWLEDGE_CAP = 200  # The edges that a piece keeps when K is too large, so that a step reads few rows.


def relation_weights(graph: Graph, pieces: Pieces, letters: str) -> dict[str, sparse.csr_array]:
    """The weights of the relations that `letters` names, each piece × piece."""
    weights = {}
    for letter in letters:
        if letter == "K":
            weights[letter] = knowledge_matrix(graph, pieces)
        else:
            weights[letter] = piece_matrix(graph, STORED_RELATIONS[letter], pieces)
    return weights


def knowledge_matrix(graph: Graph, pieces: Pieces) -> sparse.csr_array:
    """K: the cosines of the rows of M·A, without the diagonal.

    M is piece × concept, 1 where one of the concept's names has the piece. A is the symmetric concept adjacency with
    self-loops, so two pieces are linked when their concepts are at most two steps apart.

    Departures: the paper sums the paths, where a cosine keeps a piece that is in thousands of names from outweighing
    the rest. It also keeps every pair, where this caps a graph that has too many.
    """
    related = graph.matrix("RELATED", np.ones(len(graph.edges["RELATED"])))
    adjacency = (related + related.T + sparse.eye_array(related.shape[0])).sign()
    reached = _pieces_of_concepts(graph, pieces) @ adjacency
    return row_cosines(reached, "Knowledge edges", KNOWLEDGE_CAP).matrix(len(pieces))


def _pieces_of_concepts(graph: Graph, pieces: Pieces) -> sparse.csr_array:
    words, concepts = graph.ends("NAMES")
    ids, offsets = pieces.encode_flat(graph.keys("Word").take(words).to_pylist())
    edge_of_piece, _ = expand(offsets[:-1], np.diff(offsets))
    keep = pieces.ordinary[ids]
    shape = (len(pieces), len(graph.nodes["Concept"]))
    counts = sparse.csr_array((np.ones(keep.sum()), (ids[keep], concepts[edge_of_piece[keep]])), shape=shape)
    return counts.sign()


def normalise(weights: sparse.csr_array, scale: float) -> sparse.csr_array:
    """Â, for a relation whose λ is `scale`."""
    positive = weights.maximum(0)
    off_diagonal = positive - sparse.diags_array(positive.diagonal())
    adjacency = scale * off_diagonal + sparse.eye_array(weights.shape[0])
    inverse_root = sparse.diags_array(adjacency.sum(axis=1) ** -0.5)
    return sparse.csr_array(inverse_root @ adjacency @ inverse_root).astype(np.float32)
