"""A trained masked-word model."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch

from lexigraph.core.errors import InputError, require_at_least
from lexigraph.core.pieces import Pieces
from lexigraph.models.mgbert import cloze, masks
from lexigraph.models.mgbert.network import MaskedLM
from lexigraph.models.mgbert.settings import MGBertSettings
from lexigraph.models.report import Report

SETTINGS_FILE = "mgbert.json"
FINE_TUNED_BASELINE = "baseline"
_MASK = re.compile(r"\[mask\]|<mask>|_{3,}", re.IGNORECASE)


@dataclass(frozen=True)
class Prediction:
    word: str
    probability: float
    evidence: list[Any] = field(default_factory=list)


@dataclass(frozen=True)
class Filled:
    text: str
    predictions: list[Prediction]


class MaskFiller:
    """A model saved in `folder`."""

    def __init__(self, folder: str | Path, name: str = "", report: Report | None = None) -> None:
        folder = Path(folder)
        self.folder, self.name, self.report = folder, name, report or Report()
        self.settings = MGBertSettings(**json.loads((folder / SETTINGS_FILE).read_text()))
        self.pieces = Pieces(str(folder))

    @cached_property
    def _network(self) -> MaskedLM:
        return MaskedLM.load(str(self.folder))

    @cached_property
    def _base(self) -> MaskedLM:
        return MaskedLM.load(self.settings.base)

    def fill(self, text: str, top: int = 5, *, baseline: bool = False) -> Filled:
        return self.fill_all([text], top, baseline=baseline)[0]

    def fill_all(self, texts: Sequence[str], top: int = 5, *, baseline: bool = False) -> list[Filled]:
        require_at_least(1, top=top)
        asked = [self._parse(text) for text in texts]
        found = {}
        for batch, scores in cloze.log_probabilities(self._base if baseline else self._network, self.pieces, asked):
            best = scores.masked_fill(torch.as_tensor(~self.pieces.ordinary), -torch.inf).topk(top)
            for at, ids, values in zip(batch, best.indices.tolist(), best.values.exp().tolist(), strict=True):
                found[at] = [Prediction(self.pieces.names[n], p) for n, p in zip(ids, values, strict=True)]
        return [Filled(text, found[at]) for at, text in enumerate(texts)]

    def evaluate(
        self, sentences: Sequence[str], train: Sequence[str] = (), count: int = 2_000, seed: int = 0
    ) -> Report:
        """Score this model and its baselines on the same masks, leaving out sentences that occur in `train`."""
        require_at_least(1, masks=count)
        fresh = masks.unseen(masks.encode(sentences, self.pieces), masks.encode(train, self.pieces))
        if not fresh:
            raise InputError("There are no sentences to score outside the training text. Give others with `--file`.")
        asked = masks.sample_masks(fresh, self.pieces, count, np.random.default_rng(seed))
        networks = {"base": self._base}
        if (self.folder / FINE_TUNED_BASELINE).exists():
            networks["fine-tuned base"] = MaskedLM.load(str(self.folder / FINE_TUNED_BASELINE))
        networks["mgbert"] = self._network
        metrics, notes = cloze.compare({k: cloze.outcomes(n, self.pieces, asked) for k, n in networks.items()}, asked)
        return Report(metrics, {"masks": len(asked), "sentences": len(fresh)}, notes)

    def _parse(self, text: str) -> masks.Mask:
        parts = _MASK.split(text)
        if len(parts) != 2:
            raise InputError(f"`{text[:60]}` needs one mask. Write [MASK] in place of the word to predict.")
        before, after = self.pieces.encode(parts)
        return masks.Mask([*before, self.pieces.tokenizer.mask_token_id, *after], len(before)).windowed()
