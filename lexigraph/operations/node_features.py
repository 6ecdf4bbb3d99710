"""An imputation run's vectors as the features of an export's words, concepts and documents."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from lexigraph.core.graph import among, numbers
from lexigraph.core.schema import EDGES
from lexigraph.models.field.space import FieldSpace
from lexigraph.models.imputation.imputer import Imputer
from lexigraph.store.export.subgraph import Subgraph
from lexigraph.store.storage import Storage
from lexigraph.text.pieces import CONTINUATION
from lexigraph.vectors.table import Features, NodeVectors


def with_features(storage: Storage, graph: Subgraph, model: Imputer | FieldSpace) -> Subgraph:
    words, rows = _word_vectors(model, graph.keys("Word").to_pylist())
    nodes = {"Word": words, "Concept": _concept_vectors(model, graph.nodes["Concept"])}
    if len(documents := graph.keys("Document")):
        mentions = storage.read(lambda now: now.graph.edges(EDGES["MENTIONS"]))
        nodes["Document"] = _document_vectors(model, documents, mentions)
    return replace(graph, features=Features(words.matrix, rows, nodes))


def _word_vectors(model: Imputer | FieldSpace, words: list[str]) -> tuple[NodeVectors, np.ndarray]:
    """Also each word's row in the table. A word piece such as `##ing` is no word, and is not imputed."""
    asked = np.array([at for at, word in enumerate(words) if word.strip()], np.int64)
    done = model.vectors([words[at] for at in asked])
    is_piece = np.array([words[at].startswith(CONTINUATION) for at in asked], bool)
    rows = np.full(len(words), -1)
    rows[asked] = done.rows
    return _spread(len(words), asked, done.vectors, done.found & ~(is_piece & (done.rows < 0))), rows


def _concept_vectors(model: Imputer | FieldSpace, concepts: pa.Table) -> NodeVectors:
    names = concepts["name"].to_pylist()
    named = np.array([at for at, name in enumerate(names) if name and name.strip()], np.int64)
    done = model.concept_vectors([names[at] for at in named], concepts["gloss"].take(named).to_pylist())
    return _spread(len(names), named, done.vectors, done.found)


def _document_vectors(model: Imputer | FieldSpace, documents: pa.Array, mentions: pa.Table) -> NodeVectors:
    """The mean of a document's terms, by TF-IDF. It has all its terms, whichever of them the export holds."""
    holding = pc.value_counts(mentions["end"])
    total = pc.count_distinct(mentions["start"]).as_py()
    mentions = mentions.filter(among(mentions["start"], documents))
    terms = pc.dictionary_encode(mentions["end"].combine_chunks())
    vectors, _ = _word_vectors(model, terms.dictionary.to_pylist())
    frequencies = holding.field("counts").take(pc.index_in(terms.dictionary, holding.field("values"))).to_numpy()
    idf = np.where(vectors.found, 1 + np.log(total / frequencies), 0)
    term = terms.indices.to_numpy()
    weights = np.log1p(numbers(mentions, "count")) * idf[term]
    cells = (pc.index_in(mentions["start"], documents).to_numpy(), term)
    matrix = sparse.csr_array((weights, cells), shape=(len(documents), len(idf)), dtype=np.float32)
    sums = matrix.sum(axis=1)
    return NodeVectors(matrix @ vectors.matrix / np.where(sums > 0, sums, 1)[:, None], sums > 0)


def _spread(size: int, places: np.ndarray, vectors: np.ndarray, found: np.ndarray) -> NodeVectors:
    result = NodeVectors(np.zeros((size, vectors.shape[1]), np.float32), np.zeros(size, bool))
    result.matrix[places[found]] = vectors[found]
    result.found[places[found]] = True
    return result
