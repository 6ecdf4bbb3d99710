"""Fitting the ranker."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from lexigraph.core.progress import track
from lexigraph.core.ragged import expand, offsets_of
from lexigraph.index.terms.term_index import TermIndex
from lexigraph.index.text import Text
from lexigraph.models.masked_words.backbone.reader import Reader
from lexigraph.models.masked_words.prior.model import Prior
from lexigraph.models.masked_words.ranker import gaps_to_learn
from lexigraph.models.masked_words.ranker.examples import Example, ExampleMaker, balanced
from lexigraph.models.masked_words.ranker.network import NO_SCORE, Scorer
from lexigraph.models.masked_words.ranker.spans import Kind

# Shares of the reading budget.
TEXT_SHARE = 0.55
NAMES_SHARE = 0.3
GENERAL_SHARE = 0.09
GLOSS_SHARE = 0.06

# Nothing is held out to choose an epoch, since examples are few. These were chosen on other text.
EPOCHS = 5
BATCH = 32
FEWEST_BATCHES = 30  # In an epoch, so that a small corpus still gets enough steps.
LEARNING_RATE = 1.5e-2
WEIGHT_DECAY = 0.05
FEWEST_EXAMPLES = 20


class TrainingText(NamedTuple):
    """Text to hide spans of, with the indexes and the piece prior of a corpus that has not counted it."""

    sources: TermIndex
    prior: Prior | None
    text: Text


def fit_scorer(examples: Sequence[Example], seed: int, lacking: str | None = None) -> Scorer:
    """With too few examples, it has learned no feature. One that is `lacking` a source is a baseline."""
    torch.manual_seed(seed)
    scorer = Scorer(lacking)
    if len(examples) >= FEWEST_EXAMPLES:
        _optimise(scorer, _Stacked(balanced(examples)), np.random.default_rng(seed))
    else:
        scorer.reads.zero_()
    return scorer


def gather_examples(
    texts: Sequence[TrainingText], for_names: TrainingText | None, reader: Reader, tokens: int, seed: int
) -> list[Example]:
    """A dev split has few of the field's own names, so `for_names` is more text, of which only those are hidden."""
    rng = np.random.default_rng(seed)
    examples: list[Example] = []
    budget = int(tokens * TEXT_SHARE) // len(texts)
    for sources, prior, text in texts:
        maker = ExampleMaker(sources, prior, reader, rng)
        examples += maker.examples(gaps_to_learn.in_text(text, sources, rng), budget)
    if not examples:
        return []
    ordinary = gaps_to_learn.in_ordinary_sentences(sources, rng)
    examples += maker.examples(ordinary, int(tokens * GENERAL_SHARE), stands_back=True)
    examples += maker.examples(gaps_to_learn.in_glosses(sources, rng), int(tokens * GLOSS_SHARE))
    if for_names:
        names = gaps_to_learn.in_text(for_names.text, for_names.sources, rng, least=Kind.FIELD_NAME)
        examples += ExampleMaker(for_names.sources, None, reader, rng).examples(names, int(tokens * NAMES_SHARE))
    return examples


class _Stacked:
    """The rows of all examples, end to end."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self.table = torch.as_tensor(np.concatenate([example.table for example in examples]))
        self.proposed = np.concatenate([example.proposed for example in examples])
        self.target = np.concatenate([example.target for example in examples])
        self.lengths = np.array([len(example.target) for example in examples])
        self.starts = offsets_of(self.lengths)[:-1]
        self.is_ever_set = torch.as_tensor(np.any([example.table.any(axis=0) for example in examples], axis=0))

    def loss(self, scorer: Scorer, batch: np.ndarray) -> Tensor:
        """An answer that the scorer's own sources did not propose counts as one of the rest."""
        owner, rows = expand(self.starts[batch], self.lengths[batch])
        is_admitted = scorer.admits(self.proposed[rows])
        left_out = np.bincount(owner[~is_admitted], self.target[rows[~is_admitted]], len(batch))
        owner = owner[is_admitted]
        rows = rows[is_admitted]
        place = self.starts[batch][owner] + self.lengths[batch][owner] - 1 - rows  # The rest comes first.
        target = self.target[rows] + np.where(place == 0, left_out[owner], 0).astype(np.float32)

        scores = torch.full((len(batch), self.lengths[batch].max()), NO_SCORE)
        scores[owner, place] = scorer(self.table[rows].float())
        return -(scores.log_softmax(1)[owner, place] * torch.as_tensor(target)).sum() / len(batch)


def _optimise(scorer: Scorer, examples: _Stacked, rng: np.random.Generator) -> None:
    scorer.reads *= examples.is_ever_set  # Its weights for a feature that it never saw would stay random.
    size = len(examples.lengths)
    batches = max(math.ceil(size / BATCH), min(size, FEWEST_BATCHES))
    optimizer = torch.optim.AdamW(scorer.parameters(), LEARNING_RATE, weight_decay=WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, EPOCHS * batches)
    for _ in track(range(EPOCHS), "Fitting the ranker"):
        for batch in np.array_split(rng.permutation(size), batches):
            optimizer.zero_grad()
            examples.loss(scorer, batch).backward()
            optimizer.step()
            schedule.step()
