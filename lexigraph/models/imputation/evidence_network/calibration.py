"""From the network's estimate of its own answer to the chance that the true vector is among the 10 nearest.

The same estimate means different things for a defined word, a phrase and a string of letters, so each kind of evidence
has a curve of its own, measured on held-out words of that kind.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.optimize import isotonic_regression

from lexigraph.models.imputation.evidence_network.features import TRAITS
from lexigraph.models.imputation.evidence_network.slots import Slots

Curves = Mapping[str, Sequence[Sequence[float]]]
"""For each kind, rising estimates and the chance at each."""

ANY = "any"
SPELLING = "spelling"

# A point of a curve rests on this many words, which makes it good to about four points in a hundred.
WORDS_A_POINT = 120
MOST_POINTS = 12

# A kind with fewer words takes the curve of a wider kind. With fewer in all, no confidence is stated.
FEWEST_FOR_A_KIND = 50
FEWEST_IN_ALL = 10

# The table's own words are mostly what their letters suggest, and a word that it lacks often is not. Held-out words
# therefore flatter spelling, and a guess from letters alone is never called more likely right than wrong.
MOST_FOR_SPELLING = 0.45


def kinds_of(slots: Slots) -> list[str]:
    """Each word's kind of evidence and its shape, from wide to narrow, as in `any/definition/phrase/in text`."""
    in_text = slots.has("corpus", "context")
    described = slots.has("definition", "overlap", "concept")
    evidence = np.where(described, "definition", np.where(in_text, "context", SPELLING))
    linked = np.where(in_text, "in text", np.where(slots.has("overlap", "concept"), "linked", "alone"))
    is_phrase = slots.traits[:, TRAITS.index("phrase")] > 0
    is_short = slots.traits[:, TRAITS.index("short form")] > 0
    shape = np.where(is_phrase, "phrase", np.where(is_short, "short form", "word"))
    return [f"{ANY}/{what}/{form}/{how}" for what, form, how in zip(evidence, shape, linked, strict=True)]


def is_spelled_word(kind: str) -> bool:
    return kind.startswith(f"{ANY}/{SPELLING}") and "/phrase/" not in kind


def fit_curves(kinds: Sequence[str], estimates: np.ndarray, hits: np.ndarray) -> Curves:
    members: dict[str, list[int]] = {}
    for at, kind in enumerate(kinds):
        for wider in _narrowest_first(kind):
            members.setdefault(wider, []).append(at)
    curves = {}
    for kind, words in members.items():
        if len(words) >= (FEWEST_IN_ALL if kind == ANY else FEWEST_FOR_A_KIND):
            curves[kind] = _curve(estimates[words], hits[words])
    return curves


def chances(curves: Curves, kinds: Sequence[str], estimates: np.ndarray) -> np.ndarray:
    """The curves of spelling are scaled down, to below the typical chance of a definition."""
    defined = curves.get(f"{ANY}/definition", curves[ANY])
    most_for_spelling = min(MOST_FOR_SPELLING, float(np.median(defined[1][1:])))
    found = np.zeros(len(kinds))
    distinct, numbers = np.unique(kinds, return_inverse=True)
    for number, kind in enumerate(distinct.tolist()):
        words = numbers == number
        points, values = next(curves[wider] for wider in _narrowest_first(kind) if wider in curves)
        most = most_for_spelling if kind.startswith(f"{ANY}/{SPELLING}") else 1
        found[words] = np.interp(estimates[words], points, values) * min(most / max(values), 1)
    return found


def _narrowest_first(kind: str) -> list[str]:
    steps = kind.split("/")
    return ["/".join(steps[:depth]) for depth in range(len(steps), 0, -1)]


def _curve(estimates: np.ndarray, hits: np.ndarray) -> list[list[float]]:
    """The share of hits in equal bins, made to rise. It starts from no chance, at a cosine of zero or less."""
    bins = np.array_split(np.argsort(estimates), int(np.clip(len(hits) // WORDS_A_POINT, 3, MOST_POINTS)))
    points = [float(estimates[words].mean()) for words in bins]
    # Half a hit and half a miss more keep a bin of only hits from stating certainty.
    shares = [(hits[words].sum() + 0.5) / (len(words) + 1) for words in bins]
    return [[min(0.0, points[0] - 0.1), *points], [0.0, *isotonic_regression(shares).x.tolist()]]
