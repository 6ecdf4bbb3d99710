"""A corpus counted again without each part of its train split, so that every part can stand in for new text."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pyarrow as pa

from lexigraph.core.graph import Graph
from lexigraph.ingest.corpus.splits import fold_numbers
from lexigraph.ingest.counting.edges import count_piece_edges
from lexigraph.text.pieces import Pieces

FOLDS = 5  # Four fifths of the text give a graph much like the whole one, and more folds take more counts.
_ENDS = ["start", "end"]


def count_folds(
    train: pa.Table, stored: Graph, pieces: Pieces, window: int, by_sentence: bool, caps: Mapping[str, int]
) -> list[tuple[Graph, np.ndarray]]:
    """For each fold, the graph of the other folds, and which rows of `train` are the fold's own.

    `stored` is the graph of all of `train`, counted with these settings. An edge deleted from it is in no fold's graph.
    """
    folds = fold_numbers(train, FOLDS)
    if not folds.any():
        return []
    count = partial(count_piece_edges, pieces=pieces, window=window, by_sentence=by_sentence, caps=caps)
    deleted = {name: _without(edges, stored.keyed(name)) for name, edges in count(train).items()}
    counted = []
    for fold in np.unique(folds):
        is_own = folds == fold
        edges = {name: _without(edges, deleted[name]) for name, edges in count(train.filter(~is_own)).items()}
        counted.append((Graph.from_keys(edges), is_own))
    return counted


def _without(edges: pa.Table, others: pa.Table) -> pa.Table:
    """The edges whose two words `others` does not join."""
    return edges.join(others.select(_ENDS), _ENDS, join_type="left anti", use_threads=False)
