"""Scoring masked-word predictions: Hits@k and perplexity."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from lexigraph.core.pieces import Pieces
from lexigraph.core.progress import stage
from lexigraph.models.intervals import mean_interval
from lexigraph.models.mgbert.masks import Mask, by_length, collate
from lexigraph.models.mgbert.network import MaskedLM


def log_probabilities(
    network: MaskedLM, pieces: Pieces, masks: Sequence[Mask], description: str = "Predicting"
) -> Iterator[tuple[list[int], Tensor]]:
    """Batches of positions in `masks`, each with its log-probabilities, batch × vocabulary, on the CPU."""
    network.eval()
    with stage(description, len(masks)) as advance:
        for batch in by_length(masks):
            with torch.no_grad():
                logits = network(*collate([masks[at] for at in batch], pieces, network.device))
            yield batch, logits[:, : len(pieces)].float().log_softmax(-1).cpu()
            advance(len(batch))


@dataclass
class Outcomes:
    """For each mask, the right token's rank from 1 and its log-probability. A tie counts against the model."""

    ranks: np.ndarray
    log_probabilities: np.ndarray

    @classmethod
    def empty(cls, size: int) -> "Outcomes":
        return cls(np.zeros(size, np.int64), np.zeros(size))

    def record(self, masks: Sequence[Mask], batch: list[int], scores: Tensor) -> None:
        right = scores[torch.arange(len(batch)), [masks[at].answer for at in batch]]
        self.ranks[batch] = (~(scores < right[:, None])).sum(1).numpy()
        self.log_probabilities[batch] = right.numpy()

    @property
    def loss(self) -> float:
        return float(-self.log_probabilities.mean())


def outcomes(network: MaskedLM, pieces: Pieces, masks: Sequence[Mask], description: str = "Scoring") -> Outcomes:
    found = Outcomes.empty(len(masks))
    for batch, scores in log_probabilities(network, pieces, masks, description):
        found.record(masks, batch, scores)
    return found


def compare(rows: dict[str, Outcomes], masks: Sequence[Mask]) -> tuple[dict[str, dict[str, Any]], list[str]]:
    """Metrics of models on the same masks, and a verdict. The last row is ours.

    Each other row has `gain`, the points of Hits@1 that ours adds to it, with a paired interval over sentences.
    Perplexity is exp of the mean negative log-likelihood.
    """
    *baselines, ours = rows
    groups = np.array([mask.group for mask in masks])
    metrics: dict[str, dict[str, Any]] = {
        name: {f"hits@{k}": 100 * float((found.ranks <= k).mean()) for k in (1, 5)}
        | {"perplexity": float(np.exp(found.loss))}
        for name, found in rows.items()
    }
    notes = []
    for name in baselines:
        gains = 100.0 * ((rows[ours].ranks == 1).astype(int) - (rows[name].ranks == 1))
        metrics[name] |= {"gain": float(gains.mean()), "gain_interval": mean_interval(gains, groups)}
        if metrics[name]["gain_interval"][0] <= 0:
            notes.append(f"The graph adds nothing measurable to Hits@1 over `{name}` on these {len(masks)} masks.")
    return metrics, notes
