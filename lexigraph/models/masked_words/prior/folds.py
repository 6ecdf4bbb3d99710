"""Fitting text for a corpus whose dev split is too small: each fold of the train split, against the others' graph."""

from collections.abc import Callable, Sequence
from itertools import compress

import numpy as np

from lexigraph.core.graph import Graph
from lexigraph.index.pieces import PieceText
from lexigraph.models.masked_words.backbone.masks import Sentence, encode, unseen
from lexigraph.models.masked_words.prior.corpus import Corpus
from lexigraph.models.masked_words.prior.fit import MASK_SPACING, Uncounted
from lexigraph.text.pieces import Pieces

# Each piece of a dev split is one mask. Below this many, the sentences that are kept for scoring are only a handful.
ENOUGH_MASKS = 1_500
FOLD_TOKENS = ENOUGH_MASKS * MASK_SPACING  # Reading this much gives about that many masks.

CountFolds = Callable[[], Sequence[tuple[Graph, np.ndarray]]]
"""Gives, for each fold, the graph of the other folds, and which of the train sentences are the fold's own."""


def is_too_small(dev: Sequence[Sentence]) -> bool:
    return sum(map(len, dev)) < ENOUGH_MASKS


def uncounted_folds(
    folds: Sequence[tuple[Graph, np.ndarray]], train: Sequence[str], pieces: Pieces
) -> list[tuple[Uncounted, np.ndarray]]:
    """Each fold's sentences, other than copies of another fold's, and which of `train` it counts.

    A fold with none is left out.
    """
    texts = []
    for graph, is_own in folds:
        others = list(compress(train, ~is_own))
        counted = encode(others, pieces)
        own = unseen(encode(list(compress(train, is_own)), pieces), counted)
        if own and counted:
            corpus = Corpus(graph, pieces, PieceText(*pieces.encode_flat(others), np.ones(len(others), bool)))
            texts.append((Uncounted(corpus, own), ~is_own))
    return texts
