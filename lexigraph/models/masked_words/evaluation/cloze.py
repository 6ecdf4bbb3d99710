"""Scoring masked-word predictions: Hits@k and perplexity."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from torch import Tensor

from lexigraph.models.intervals import mean_interval
from lexigraph.models.masked_words.backbone.masks import Mask
from lexigraph.models.masked_words.filling.predictor import Predictor

# The rows of a report. Stored runs and users' programs read these names.
BASE = "base"
FINE_TUNED_BASE = "fine-tuned base"
WITHOUT_PRIOR = "mgbert, no prior"
OURS = "mgbert"


@dataclass
class Outcomes:
    """For each mask, the right token's rank from 1 and its log-probability. A tie counts against the model."""

    ranks: np.ndarray
    log_probabilities: np.ndarray

    @classmethod
    def empty(cls, size: int) -> "Outcomes":
        return cls(np.zeros(size, np.int64), np.zeros(size))

    def record(self, answer: int, at: int, scores: Tensor) -> None:
        values = scores.numpy()
        beaten = np.count_nonzero(values < values[answer])
        self.ranks[at] = len(values) - beaten
        self.log_probabilities[at] = values[answer]

    def metrics(self) -> dict[str, Any]:
        """Perplexity is exp of the mean negative log-likelihood."""
        return hits(self.ranks) | {"perplexity": float(np.exp(-self.log_probabilities.mean()))}


class Scored(NamedTuple):
    """How a predictor does without its prior, and with it."""

    plain: Outcomes
    full: Outcomes


def outcomes(predictor: Predictor, masks: Sequence[Mask]) -> Scored:
    scored = Scored(Outcomes.empty(len(masks)), Outcomes.empty(len(masks)))
    for at, scores in predictor.scores(masks):
        scored.plain.record(masks[at].answer, at, scores.plain)
        scored.full.record(masks[at].answer, at, scores.full)
    return scored


def hits(ranks: np.ndarray) -> dict[str, Any]:
    return {f"hits@{k}": 100 * float((ranks <= k).mean()) for k in (1, 5)}


def gain(ours: np.ndarray, theirs: np.ndarray, groups: np.ndarray | None = None) -> dict[str, Any]:
    """The points of Hits@1 by which one list of ranks leads another, with a paired interval over `groups`."""
    points = np.where(ours == 1, 100.0, 0.0) - np.where(theirs == 1, 100.0, 0.0)
    return {"gain": float(points.mean()), "gain_interval": mean_interval(points, groups)}


def compare(rows: dict[str, Outcomes], masks: Sequence[Mask]) -> tuple[dict[str, dict[str, Any]], list[str]]:
    """Metrics of models on the same masks, with notes. The last row is ours, and each other has our gain on it."""
    *baselines, ours = rows
    sentences = np.array([mask.group for mask in masks])
    metrics = {name: found.metrics() for name, found in rows.items()}
    notes = []
    for name in baselines:
        metrics[name] |= gain(rows[ours].ranks, rows[name].ranks, sentences)
        lowest_gain, _ = metrics[name]["gain_interval"]
        if lowest_gain <= 0:
            notes.append(f"The graph adds nothing measurable to Hits@1 over `{name}` on these {len(masks)} masks.")
    return metrics, notes
