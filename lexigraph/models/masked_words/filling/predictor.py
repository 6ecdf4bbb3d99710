"""A network, with or without the graph, as a distribution over the vocabulary for each mask."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from lexigraph.models.masked_words.backbone.masks import Mask
from lexigraph.models.masked_words.backbone.reader import Reader
from lexigraph.models.masked_words.backbone.reading import Reading
from lexigraph.models.masked_words.backbone.reasons import Reason
from lexigraph.models.masked_words.facts.answers import Answers
from lexigraph.models.masked_words.facts.mixing import Mixed, mix
from lexigraph.models.masked_words.facts.questions import Facts
from lexigraph.models.masked_words.prior.model import Adjusted, Prior
from lexigraph.models.masked_words.prior.reasons import reasons_for


@dataclass(frozen=True)
class Scores:
    """Log-probabilities for one mask. `plain` is the network's own, and `full` includes the prior and the facts.

    `mixed` has a row for each of the pieces that are `named` by a fact, and a last one for any other.
    """

    plain: Tensor
    full: Tensor
    adjusted: Adjusted | None = None
    mixed: Mixed | None = None
    named: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Predictor(Reader):
    prior: Prior | None = None
    facts: Facts | None = None

    def scores(self, masks: Sequence[Mask]) -> Iterator[tuple[int, Scores]]:
        """Each mask's position in `masks` and its scores, in no order."""
        facts = self._facts_for(masks)
        for batch, plain in self.read_masks(masks):
            if not self.prior:
                yield from zip(batch, map(Scores, plain, plain), strict=True)
                continue
            for at, own, adjusted in zip(
                batch, plain, self.prior.adjust([masks[at] for at in batch], plain), strict=True
            ):
                yield (
                    at,
                    self._with_facts(own, adjusted, facts[at]) if facts[at] else Scores(own, adjusted.scores, adjusted),
                )

    def reasons(self, scores: Scores, token: int) -> list[Reason]:
        found = reasons_for(self.prior, scores.adjusted, token) if self.prior and scores.adjusted else []
        if scores.mixed:
            found += scores.mixed.reasons(scores.named.index(token) if token in scores.named else -1)
        return sorted(found, key=lambda reason: -abs(reason.effect))

    def _facts_for(self, masks: Sequence[Mask]) -> list[list[Answers]]:
        if not self.facts:
            return [[] for _ in masks]
        lexicon = self.facts.sources.lexicon
        return self.facts.answers([Reading.of(mask.gap or mask.spelled(self.pieces), lexicon) for mask in masks])

    def _with_facts(self, plain: Tensor, adjusted: Adjusted, facts: list[Answers]) -> Scores:
        assert self.facts
        every_form = self.facts.sources.lexicon.forms
        forms = np.unique(np.concatenate([answers.form for answers in facts]))
        forms = forms[(every_form.piece_count[forms] == 1) & self.pieces.ordinary[every_form.first_piece[forms]]]
        named, first = np.unique(every_form.first_piece[forms], return_index=True)
        no_form = -1
        mixed = mix(facts, np.append(forms[first], no_form), np.append(adjusted.scores.numpy()[named], 0))
        full = adjusted.scores + float(mixed.scores[-1])
        full[named] = torch.as_tensor(mixed.scores[:-1], dtype=full.dtype)
        return Scores(plain, full, adjusted, mixed, named.tolist())
