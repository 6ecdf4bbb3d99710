"""A vector for any word: its own if the table has one, else a method's."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from lexigraph.index.words.senses import Senses
from lexigraph.models.imputation.backbone.method import Evidence, Method, Request
from lexigraph.models.imputation.backbone.space import Space
from lexigraph.vectors.known import Known
from lexigraph.vectors.table import paired_cosines, unit

# Refining trusts the most frequent 1% of a table, whose vectors were learned from plenty of text.
TRUSTED_SHARE = 0.01

# A known word's own vector always counts for at least as much as its prediction.
MOST_BLENDED = 0.5

# A row means something else when its cosine with the field's sense, both centred, is below this.
# In medical abstracts A-T has 0.3, PCR 0.5 and DNA 0.6. It errs high, since a needless imputation is still related.
LEAST_AGREEMENT = 0.4

# A glossary lists a word because the field means something particular by it, so more is asked of that word's row.
# In software manuals, the rows of "class" and "loader" have 0.43 and 0.55, and those of "query" and "server" 0.7.
LEAST_AGREEMENT_WITH_A_GLOSSARY = 0.6


@dataclass(frozen=True)
class Completed:
    """`rows` is each word's row in the table, or -1. `confidence` is NaN where there is none.

    `set_aside` has the words whose row means something else in this workspace, by position, with the reason.
    """

    vectors: np.ndarray
    found: np.ndarray
    rows: np.ndarray
    confidence: np.ndarray
    evidence: dict[int, list[Evidence]]
    unrefined: np.ndarray
    set_aside: dict[int, str] = field(default_factory=dict)


def complete(
    known: Known,
    method: Method | None,
    requests: Sequence[Request],
    refine_in: Space | None = None,
    explain: bool = False,
    senses: Senses | None = None,
) -> Completed:
    """With `refine_in`, rare known words move towards their prediction, and every vector loses what words share.

    With `senses`, a spelling that the workspace uses for something else is imputed although the table has a row.
    """
    rows = known.rows([request.word for request in requests])
    claims = {}
    if senses:
        claims = {at: claim for at in np.flatnonzero(rows >= 0).tolist() if (claim := senses.claim(requests[at]))}
    is_known = rows >= 0
    own = known.table.rows_or_zeros(rows)

    # How much of each answer is to come from the method.
    shares = np.where(is_known, 0.0, 1.0)
    if refine_in:
        shares[is_known] = _blend_shares(rows[is_known], len(known.table))

    guessed = np.zeros_like(own)
    is_guessed = np.zeros(len(rows), bool)
    confidence = np.full(len(rows), np.nan)
    evidence = {}
    asked = sorted({*np.flatnonzero(shares > 0).tolist(), *claims})
    if method and asked:
        defined = {at for at, claim in claims.items() if claim.is_defined}
        guesses = method.guess([replace(requests[at], in_the_field=at in defined) for at in asked], explain)
        guessed[asked] = guesses.vectors
        is_guessed[asked] = guesses.found
        if guesses.confidence is not None:
            confidence[asked] = guesses.confidence
        if guesses.evidence is not None:
            evidence = dict(zip(asked, guesses.evidence, strict=True))
    shares[~is_guessed] = 0

    set_aside = {}
    for at, claim in claims.items():
        least = LEAST_AGREEMENT_WITH_A_GLOSSARY if claim.is_glossed else LEAST_AGREEMENT
        if is_guessed[at] and (claim.certain or _agreement(known, own[at], guessed[at]) < least):
            set_aside[at] = claim.reason
            rows[at] = -1
            is_known[at] = False
            shares[at] = 1
        elif not shares[at]:
            evidence.pop(at, None)

    is_imputed = is_guessed & ~is_known
    confidence[~is_imputed] = np.nan
    unrefined = own
    unrefined[is_imputed] = guessed[is_imputed]
    found = is_known | is_imputed

    vectors = unrefined
    if refine_in:
        vectors = _refine(unrefined, guessed, shares, refine_in)
        vectors[~found] = 0
    return Completed(vectors, found, rows, confidence, evidence, unrefined, set_aside)


def _agreement(known: Known, own: np.ndarray, guessed: np.ndarray) -> float:
    """Seen from the frequent words' centre any two rare words agree, so the whole table's mean is the origin."""
    return float(paired_cosines((own - known.mean)[None], (guessed - known.mean)[None])[0])


def _blend_shares(rows: np.ndarray, table_size: int) -> np.ndarray:
    """How far known rows move. The share rises with log rank, from nothing at the top 1% to its most at the top 10%."""
    tenfolds_rarer = np.log10((rows + 1) / (TRUSTED_SHARE * table_size))
    return MOST_BLENDED * tenfolds_rarer.clip(0, 1)


def _refine(vectors: np.ndarray, guessed: np.ndarray, shares: np.ndarray, space: Space) -> np.ndarray:
    own = space.cleaned(vectors)
    share = shares[:, None].astype(np.float32)
    blended = (1 - share) * unit(own) + share * unit(space.cleaned(guessed))
    return unit(blended) * np.linalg.norm(own, axis=1, keepdims=True)
