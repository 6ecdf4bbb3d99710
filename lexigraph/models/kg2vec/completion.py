"""A vector for any word: its own if the table has one, else a method's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lexigraph.core.vectors import unit
from lexigraph.models.kg2vec.known import Known
from lexigraph.models.kg2vec.lexicon import Request
from lexigraph.models.kg2vec.method import Evidence, Guesses, Method
from lexigraph.models.kg2vec.space import Space, blend_shares


@dataclass(frozen=True)
class Completed:
    """`rows` is each word's row in the table, or -1. `confidence` is NaN where there is none."""

    vectors: np.ndarray
    found: np.ndarray
    rows: np.ndarray
    confidence: np.ndarray
    evidence: dict[int, list[Evidence]]


def complete(
    known: Known,
    method: Method | None,
    requests: Sequence[Request],
    refine_in: Space | None = None,
    explain: bool = False,
) -> Completed:
    """With `refine_in`, rare known words move towards their prediction, and every vector is centred on its mean.

    A word that comes with a definition is known only under its exact spelling: the user may mean another word.
    """
    table, rows = known.table, known.rows([request.word for request in requests])
    rows[[at for at, r in enumerate(requests) if r.definition and r.word not in table.index.exact]] = -1
    found, confidence = rows >= 0, np.full(len(rows), np.nan)
    vectors = np.where(found[:, None], table.matrix[rows], np.float32(0))
    shares = np.where(found, blend_shares(rows.clip(0), len(table)) if refine_in else 0, 1)
    asked, evidence = np.flatnonzero(shares > 0), {}
    if method and len(asked):
        guesses = method.guess([requests[at] for at in asked], explain)
        _merge(vectors, asked, guesses, shares[asked], refine_in)
        found[asked] |= guesses.found
        if guesses.confidence is not None:
            confidence[asked] = np.where(guesses.found & (rows[asked] < 0), guesses.confidence, np.nan)
        evidence = dict(zip(asked.tolist(), guesses.evidence or (), strict=False))
    if refine_in:
        vectors[found] -= refine_in.mean
    return Completed(vectors, found, rows, confidence, evidence)


def _merge(vectors: np.ndarray, asked: np.ndarray, guesses: Guesses, shares: np.ndarray, space: Space | None) -> None:
    new, blended = guesses.found & (shares == 1), guesses.found & (shares < 1)
    vectors[asked[new]] = guesses.vectors[new]
    if space:
        own, share = vectors[asked[blended]] - space.mean, shares[blended, None]
        direction = unit((1 - share) * unit(own) + share * space.directions(guesses.vectors[blended]))
        vectors[asked[blended]] = space.mean + np.linalg.norm(own, axis=1, keepdims=True) * direction
