"""Word similarity: how well cosines follow people's scores."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import stats

from lexigraph.core.progress import track
from lexigraph.index.words.lexicon import Lexicon
from lexigraph.index.words.senses import Senses
from lexigraph.models.imputation.backbone.completion import complete
from lexigraph.models.imputation.backbone.encoder import SentenceEncoder
from lexigraph.models.imputation.backbone.method import Method, Request
from lexigraph.models.imputation.backbone.space import Space
from lexigraph.models.imputation.baselines.encoder_alone import encode_known_words
from lexigraph.models.imputation.evaluation.rows import (
    DAMPING_NOTE,
    ENCODER_ALONE,
    VECTORS_ALONE,
    load_encoder,
    rows_of,
    undamped,
)
from lexigraph.models.imputation.saved import SavedRun
from lexigraph.models.intervals import bootstrap
from lexigraph.models.report import Report
from lexigraph.vectors.known import Known
from lexigraph.vectors.table import paired_cosines

Pair = tuple[str, str, float]

# Cosines that differ only by float32's rounding must tie in a ranking.
COSINE_DECIMALS = 6


def score_similarity(
    run: SavedRun, lexicon: Lexicon, known: Known, pairs: Sequence[Pair], encoder: str | None, refine: bool
) -> Report:
    report = Report(details={"pairs": len(pairs)})
    requests = [Request(word) for word in words_of(pairs)]
    rows = rows_of(run, lexicon, known, ablate=True)
    senses = Senses(lexicon, known)

    def score_method(method: Method | None, refine_in: Space | None = None) -> dict[str, Any]:
        done = complete(known, method, requests, refine_in, senses=senses)
        return score(pairs, done.vectors, done.found)

    if reader := load_encoder(encoder, lexicon, run.device, report):
        for name, vectors in _encoder_rows(reader, lexicon, known, requests, not run.is_paper, refine).items():
            report.metrics[name] = score(pairs, vectors, found=np.ones(len(requests), bool))
        report.notes.append("The sentence encoder answers in its own space, for known words too.")
    report.metrics[VECTORS_ALONE] = score_method(None)
    for name in track(list(rows.methods), "Scoring"):
        report.metrics[name] = score_method(rows.methods[name])
    if not run.is_paper:
        report.notes.append(DAMPING_NOTE)

    if refine:
        space = Space.of(known)
        report.metrics[f"{VECTORS_ALONE}, cleaned"] = score_method(None, space)
        for name in track([*rows.baselines, rows.own], "Scoring refined vectors"):
            report.metrics[f"{name}, refined"] = score_method(rows.methods[name], space)
        report.notes.append("The cleaned and refined rows change known vectors, so compare them only with each other.")

    if report.metrics[rows.own]["spearman"] <= report.metrics[rows.no_graph]["spearman"]:
        report.notes.append(f"The graph's edges add nothing on these pairs: `{rows.no_graph}` scores as well.")
    return report


def _encoder_rows(
    encoder: SentenceEncoder, lexicon: Lexicon, known: Known, requests: Sequence[Request], damp: bool, clean: bool
) -> dict[str, np.ndarray]:
    """The encoder is damped and cleaned in its own space, which is measured on known words and not on the pairs."""
    vectors = encoder.guess(requests).vectors
    rows = {ENCODER_ALONE: vectors}
    if not (damp or clean):
        return rows
    sample = encode_known_words(encoder, lexicon, known)
    if len(sample) < 2:  # Too few to have a mean and a radius.
        return {undamped(ENCODER_ALONE): vectors}
    space = Space.of(Known(sample))
    if damp:
        rows[ENCODER_ALONE] = space.vectors(space.directions(vectors))
        rows[undamped(ENCODER_ALONE)] = vectors
    if clean:
        rows[f"{ENCODER_ALONE}, cleaned"] = space.cleaned(vectors)
    return rows


def words_of(pairs: Sequence[Pair]) -> list[str]:
    return list(dict.fromkeys(word for pair in pairs for word in pair[:2]))


def score(pairs: Sequence[Pair], vectors: np.ndarray, found: np.ndarray) -> dict[str, Any]:
    """Correlations × 100 for vectors of `words_of(pairs)`. As in the paper, a pair with a missing word scores 0."""
    position = {word: at for at, word in enumerate(words_of(pairs))}
    left = [position[first] for first, _, _ in pairs]
    right = [position[second] for _, second, _ in pairs]
    gold = np.array([rating for _, _, rating in pairs])
    covered = found[left] & found[right]
    cosines = np.where(covered, paired_cosines(vectors[left], vectors[right]), 0)
    cosines = cosines.astype(float).round(COSINE_DECIMALS)
    return {
        "spearman": _spearman(cosines, gold),
        "spearman_interval": bootstrap(lambda drawn: _spearman(cosines[drawn], gold[drawn]), len(pairs)),
        "pearson": _pearson(cosines, gold),
        "coverage": 100 * float(covered.mean()),
    }


def _pearson(a: np.ndarray, b: np.ndarray) -> float:
    """0 where one side is constant."""
    if np.ptp(a) == 0 or np.ptp(b) == 0:
        return 0.0
    return 100 * float(np.corrcoef(a, b)[0, 1])


def _spearman(a: np.ndarray, b: np.ndarray) -> float:
    return _pearson(stats.rankdata(a), stats.rankdata(b))
