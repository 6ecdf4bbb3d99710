"""The piece prior: a small network corrects the base model's log-probability of each candidate.

    log p'(c) = log p(c) + δ(features of c) - log Z,    δ = 0 outside the candidates

Z sums over the whole vocabulary.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from lexigraph.models.masked_words.backbone.masks import Mask
from lexigraph.models.masked_words.files import PRIOR_FILE
from lexigraph.models.masked_words.prior.corpus import Corpus
from lexigraph.models.masked_words.prior.evidence import Candidates, find_candidates
from lexigraph.models.masked_words.prior.features import COLUMN, FEATURES
from lexigraph.models.weights import Inputs, load_weights, save_weights

HIDDEN = 48  # About a unit a feature: a dev split gives only some thousands of masks to fit them on.


class Correction(nn.Module):
    """δ. It starts at zero, where the prior changes nothing."""

    def __init__(self) -> None:
        super().__init__()
        self.direct = nn.Linear(len(FEATURES), 1)
        self.out = nn.Linear(HIDDEN, 1, bias=False)
        self.hidden = nn.Sequential(nn.Linear(len(FEATURES), HIDDEN), nn.SiLU(), nn.Linear(HIDDEN, HIDDEN), nn.SiLU())
        for parameter in (*self.direct.parameters(), self.out.weight):
            nn.init.zeros_(parameter)

    @staticmethod
    def inputs(names: Sequence[str] = tuple(COLUMN)) -> Inputs:
        return {"direct.weight": (None, names), "hidden.0.weight": (None, names)}

    @classmethod
    def load(cls, folder: Path) -> "Correction":
        correction = cls()
        correction.load_state_dict(load_weights(folder / PRIOR_FILE, correction.state_dict(), cls.inputs()))
        return correction

    def save(self, folder: Path) -> None:
        save_weights(self.state_dict(), self.inputs(), folder / PRIOR_FILE)

    def forward(self, features: Tensor) -> Tensor:
        """From … × feature to one number for each candidate."""
        return (self.direct(features) + self.out(self.hidden(features)))[..., 0]


@dataclass(frozen=True)
class Adjusted:
    """One mask's log-probabilities with the prior, and what went into them."""

    mask: Mask
    scores: Tensor
    candidates: Candidates


@dataclass(frozen=True)
class Prior:
    """A fitted `correction`, reading the evidence of a `corpus`."""

    corpus: Corpus
    correction: Correction

    @torch.no_grad()
    def adjust(self, masks: Sequence[Mask], scores: Tensor) -> list[Adjusted]:
        """`scores` is the base model's log-probabilities, mask × vocabulary."""
        found = find_candidates(self.corpus, masks, scores)
        corrected = scores.scatter_add(1, found.ids, self.correction(found.features)).log_softmax(-1)
        return [
            Adjusted(mask, corrected[at], Candidates(found.ids[at], found.features[at]))
            for at, mask in enumerate(masks)
        ]
