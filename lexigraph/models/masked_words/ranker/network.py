"""The ranker's network, which scores each candidate and the rest.

    score(c) = start(c) + lift(c) + δ(features of c),    p = softmax of the scores

δ begins at zero, where the ranker only divides the piece prior's probability among the words that a piece begins.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from lexigraph.models.masked_words.files import RANKER_FILE
from lexigraph.models.masked_words.ranker.extractors.base_model import LIFT_SCALE, SCORE_SCALE
from lexigraph.models.masked_words.ranker.features import COLUMN, FEATURES, SOURCES, without
from lexigraph.models.weights import Inputs, load_weights, save_weights

HIDDEN = 64
NO_SCORE = -1e4

PRESUMED = {"is_described": 5.0, "gloss_left": 1.0, "gloss_right": 1.0, "similar_left": 1.0, "similar_right": 1.0}
"""The weights of features that training never saw, as when the first glossary comes after the run."""


class Scorer(nn.Module):
    """One that is trained `lacking` a source is a baseline. `reads` is 0 for the features that it must not use."""

    reads: Tensor
    presumed: Tensor

    def __init__(self, lacking: str | None = None) -> None:
        super().__init__()
        self.lacking = lacking
        self.register_buffer("reads", torch.as_tensor(without(lacking), dtype=torch.float32))
        presumed = without(lacking) * [PRESUMED.get(name, 0) for name in COLUMN]
        self.register_buffer("presumed", torch.as_tensor(presumed, dtype=torch.float32), persistent=False)
        self.direct = nn.Linear(len(FEATURES), 1, bias=False)
        self.hidden = nn.Sequential(nn.Linear(len(FEATURES), HIDDEN), nn.SiLU(), nn.Linear(HIDDEN, HIDDEN), nn.SiLU())
        self.out = nn.Linear(HIDDEN, 1, bias=False)
        nn.init.zeros_(self.direct.weight)
        nn.init.zeros_(self.out.weight)

    @staticmethod
    def inputs(names: Sequence[str] = tuple(COLUMN)) -> Inputs:
        return {"reads": (names,), "direct.weight": (None, names), "hidden.0.weight": (None, names)}

    @classmethod
    def load(cls, folder: Path) -> "Scorer":
        scorer = cls()
        scorer.load_state_dict(load_weights(folder / RANKER_FILE, scorer.state_dict(), cls.inputs()))
        return scorer

    def save(self, folder: Path) -> None:
        save_weights(self.state_dict(), self.inputs(), folder / RANKER_FILE)

    def forward(self, features: Tensor) -> Tensor:
        """From … × feature to one number for each row."""
        start = SCORE_SCALE * features[..., COLUMN["start"]] + LIFT_SCALE * features[..., COLUMN["lift"]]
        start = start + features @ (self.presumed * (1 - self.reads))
        features = features * self.reads
        return start + (self.direct(features) + self.out(self.hidden(features)))[..., 0]

    @torch.no_grad()
    def scores(self, table: np.ndarray) -> np.ndarray:
        return self(torch.as_tensor(table)).numpy().astype(np.float64)

    def admits(self, proposed: np.ndarray) -> np.ndarray:
        """Which rows one of its own sources proposed. The rest is always admitted."""
        return np.asarray(proposed[:, [source != self.lacking for source in SOURCES]].any(axis=1))
