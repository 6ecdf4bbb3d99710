"""Scoring a model on probes: prompts with known right answers, and sometimes known wrong ones."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from lexigraph.core.errors import InputError
from lexigraph.models.masked_words.backbone.masks import Mask
from lexigraph.models.masked_words.evaluation.cloze import BASE, OURS, gain, hits
from lexigraph.models.masked_words.filling.predictor import Predictor
from lexigraph.models.masked_words.predictions import Filled
from lexigraph.models.report import Report
from lexigraph.text.pieces import Pieces

Probe = tuple[str, list[str], list[str]]
"""A prompt, its right answers and its wrong ones."""


Fill = Callable[[Sequence[str], int], list[Filled]]
ANSWERS_COMPARED = 20


class _Encoded(NamedTuple):
    text: str
    mask: Mask
    right: list[int]
    wrong: list[int]


def score_probes(base: Predictor, ours: Predictor, fill: Fill | None, probes: Sequence[Probe]) -> Report:
    """Hits@k for any right answer, and how often one beats every wrong answer.

    A model that reads the sources is scored through its `fill`. Its answers of several pieces count as wrong ones.
    """
    usable = _encode(probes, ours.pieces)
    if not usable:
        raise InputError("No probe has an answer that is one piece of the model's vocabulary.")
    report = Report(details={"probes": len(usable), "skipped": len(probes) - len(usable)})
    found = {BASE: _answer(base, usable), OURS: _answer(ours, usable, fill)}
    for name, (ranks, prefers_right) in found.items():
        report.metrics[name] = hits(ranks)
        if prefers_right:
            report.metrics[name]["prefers_right"] = 100 * float(np.mean(prefers_right))
    report.metrics[BASE] |= gain(found[OURS][0], found[BASE][0])
    return report


def _encode(probes: Sequence[Probe], pieces: Pieces) -> list[_Encoded]:
    def single_pieces(words: list[str]) -> list[int]:
        return [ids[0] for ids in pieces.encode(words) if len(ids) == 1]

    usable = []
    for text, right_words, wrong_words in probes:
        if right := single_pieces(right_words):
            usable.append(_Encoded(text, Mask.of_text(text, pieces), right, single_pieces(wrong_words)))
    return usable


def _answer(predictor: Predictor, probes: list[_Encoded], fill: Fill | None = None) -> tuple[np.ndarray, list[bool]]:
    """The rank of each probe's best right answer, and whether it beats the wrong ones, where there are any."""
    ranks = np.zeros(len(probes))
    prefers_right = []
    filled = fill([probe.text for probe in probes], ANSWERS_COMPARED) if fill else []
    for at, by_piece in predictor.scores([probe.mask for probe in probes]):
        scores = by_piece.full.numpy()
        if filled:
            answers = predictor.pieces.encode([one.word for one in filled[at].predictions])
            scores = np.append(scores, np.full(len(answers), -np.inf))
            for place, ids in reversed(list(enumerate(answers))):  # They come before any log-probability.
                scores[ids[0] if len(ids) == 1 else -1 - place] = len(answers) - place
        best_right = scores[probes[at].right].max()
        ranks[at] = (scores > best_right).sum() + 1
        if probes[at].wrong:
            prefers_right.append(bool(best_right > scores[probes[at].wrong].max()))
    return ranks, prefers_right
