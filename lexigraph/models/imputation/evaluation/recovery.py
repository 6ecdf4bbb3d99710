"""Held-out recovery: how often a hidden word's true vector is among the nearest to its imputed one."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lexigraph.core.advice import Setting
from lexigraph.core.errors import InputError
from lexigraph.core.progress import track
from lexigraph.index.words.lexicon import Lexicon
from lexigraph.models.imputation.backbone.held_out import SEARCHED, Recovery, recover
from lexigraph.models.imputation.backbone.method import Guesses, Request
from lexigraph.models.imputation.baselines.encoder_alone import MappedEncoder
from lexigraph.models.imputation.evaluation.rows import DAMPING_NOTE, VECTORS_ALONE, load_encoder, rows_of
from lexigraph.models.imputation.saved import SavedRun
from lexigraph.models.intervals import mean_interval
from lexigraph.models.report import Report
from lexigraph.vectors.known import Known


def score_recovery(
    run: SavedRun, lexicon: Lexicon, known: Known, words: Sequence[str] | None, encoder: str | None, ablate: bool
) -> Report:
    """`words` must be among those that the run excluded. They default to those that it held out."""
    table = known.table
    words = _unseen_words(run, known, words)
    report = Report(details={"words": len(words), "searched": min(len(table), SEARCHED)})
    readable = known.without(words)
    reader = load_encoder(encoder, lexicon, run.device, report)
    mapped_encoder = MappedEncoder(reader, lexicon, readable) if reader else None
    rows = rows_of(run, lexicon, readable, ablate, mapped_encoder)

    requests = [Request(word) for word in words]
    no_vectors = np.zeros((len(words), table.width), np.float32)
    guesses = {VECTORS_ALONE: Guesses(no_vectors, found=np.zeros(len(words), bool))}
    for name in track(list(rows.methods), "Imputing held-out words"):
        guesses[name] = rows.methods[name].guess(requests)
    others_excluded = known.hidden & ~Known(table, words).hidden
    results = {name: recover(table, words, guesses[name], others_excluded) for name in track(list(guesses), "Scoring")}

    own = results[rows.own]
    for name, result in results.items():
        report.metrics[name] = _metrics(result)
        if name != rows.own:
            report.metrics[name] |= _gains(own, result)
    if ablate and not run.is_paper:
        report.notes.append(DAMPING_NOTE)
    least_gain_from_graph, _ = report.metrics[rows.no_graph]["gain_interval"]
    if least_gain_from_graph <= 0:
        report.notes.append(f"The graph adds nothing measurable to top-10 recovery over `{rows.no_graph}`.")
    report.details |= _by_third(guesses[rows.own].confidence, own.hits)
    return report


def _unseen_words(run: SavedRun, known: Known, words: Sequence[str] | None) -> Sequence[str]:
    if not words:
        if not run.held_out:
            raise InputError("This run held out no words. Train on more words that have a vector and a definition.")
        return run.held_out
    for word, row in zip(words, known.table.index.find_all(words), strict=True):
        if row < 0 or not known.hidden[row]:
            problem = "is not in the table" if row < 0 else "was seen in training"
            raise InputError(
                f"`{word}` {problem}. Score only known words that the run had in ", Setting("exclude"), "."
            )
    return words


def _metrics(result: Recovery) -> dict[str, Any]:
    return {
        "top10": 100 * float(result.hits.mean()),
        "top10_interval": mean_interval(100.0 * result.hits),
        "cosine": 100 * float(result.cosines.mean()),
        "coverage": 100 * float(result.found.mean()),
    }


def _gains(own: Recovery, other: Recovery) -> dict[str, Any]:
    """What the run's model adds to another row, paired by word."""
    in_hits = 100.0 * (own.hits.astype(int) - other.hits.astype(int))
    in_cosine = 100.0 * (own.cosines - other.cosines)
    return {
        "gain": float(in_hits.mean()),
        "gain_interval": mean_interval(in_hits),
        "cosine_gain": float(in_cosine.mean()),
        "cosine_gain_interval": mean_interval(in_cosine),
    }


def _by_third(confidence: np.ndarray | None, hits: np.ndarray) -> dict[str, list[float]]:
    """The stated confidence beside the real recovery, from the least sure third of the words to the surest."""
    if confidence is None or len(hits) < 3:
        return {}
    thirds = np.array_split(np.argsort(confidence), 3)
    return {
        "confidence_by_third": [round(100 * float(confidence[third].mean()), 1) for third in thirds],
        "top10_by_third": [round(100 * float(hits[third].mean()), 1) for third in thirds],
    }
