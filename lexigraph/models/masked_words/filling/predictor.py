"""A network, with or without the graph, as a distribution over the vocabulary for each mask."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from torch import Tensor

from lexigraph.models.masked_words.backbone.masks import Mask
from lexigraph.models.masked_words.backbone.reader import Reader
from lexigraph.models.masked_words.backbone.reasons import Reason
from lexigraph.models.masked_words.prior.model import Adjusted, Prior
from lexigraph.models.masked_words.prior.reasons import reasons_for


@dataclass(frozen=True)
class Scores:
    """Log-probabilities for one mask. `plain` is the network's own, and `full` includes the prior."""

    plain: Tensor
    full: Tensor
    adjusted: Adjusted | None = None


@dataclass(frozen=True)
class Predictor(Reader):
    prior: Prior | None = None

    def scores(self, masks: Sequence[Mask]) -> Iterator[tuple[int, Scores]]:
        """Each mask's position in `masks` and its scores, in no order."""
        for batch, plain in self.read_masks(masks):
            if self.prior:
                adjusted = self.prior.adjust([masks[at] for at in batch], plain)
                found = map(Scores, plain, (one.scores for one in adjusted), adjusted)
            else:
                found = map(Scores, plain, plain)
            yield from zip(batch, found, strict=True)

    def reasons(self, scores: Scores, token: int) -> list[Reason]:
        found = reasons_for(self.prior, scores.adjusted, token) if self.prior and scores.adjusted else []
        return sorted(found, key=lambda reason: -abs(reason.effect))
