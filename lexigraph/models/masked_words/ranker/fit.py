"""Fitting the ranker, and its baselines that each lack a source, on the same examples."""

import copy
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from lexigraph.core.progress import track
from lexigraph.core.ragged import expand, offsets_of
from lexigraph.models.masked_words.backbone.reader import Reader
from lexigraph.models.masked_words.lexicon.sources import Sources, Text
from lexigraph.models.masked_words.prior.model import Prior
from lexigraph.models.masked_words.ranker import gaps_to_learn
from lexigraph.models.masked_words.ranker.examples import Example, Teacher, balanced
from lexigraph.models.masked_words.ranker.model import LACKING, Ranker
from lexigraph.models.masked_words.ranker.network import NO_SCORE, Scorer
from lexigraph.models.masked_words.ranker.spans import Kind

# Shares of the reading budget.
LESSONS_SHARE = 0.55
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


class Lesson(NamedTuple):
    """Text to hide spans of, with the indexes and the piece prior of a corpus that has not counted it."""

    sources: Sources
    prior: Prior | None
    text: Text


def fit_ranker(
    lessons: Sequence[Lesson], for_names: Lesson | None, reader: Reader, tokens: int, seed: int
) -> tuple[Ranker, int]:
    """The ranker, and the number of its examples. With too few, it stays as it starts.

    A dev split has few of the field's own names, so `for_names` is more text, of which only those are hidden.
    """
    examples = _gather(lessons, for_names, reader, tokens, np.random.default_rng(seed))
    torch.manual_seed(seed)
    start = Scorer()
    scorers = {lacking: Scorer(lacking) for lacking in LACKING}
    if len(examples) >= FEWEST_EXAMPLES:
        stacked = _Stacked(balanced(examples))
        for scorer in track(list(scorers.values()), "Fitting the ranker"):
            scorer.hidden = copy.deepcopy(start.hidden)
            _optimise(scorer, stacked, np.random.default_rng(seed))
    return Ranker(scorers), len(examples)


def _gather(
    lessons: Sequence[Lesson], for_names: Lesson | None, reader: Reader, tokens: int, rng: np.random.Generator
) -> list[Example]:
    examples: list[Example] = []
    budget = int(tokens * LESSONS_SHARE) // len(lessons)
    for sources, prior, text in lessons:
        teacher = Teacher(sources, prior, reader, rng)
        examples += teacher.examples(gaps_to_learn.in_text(text, sources, rng), budget)
    if not examples:
        return []
    ordinary = gaps_to_learn.in_ordinary_sentences(sources, rng)
    examples += teacher.examples(ordinary, int(tokens * GENERAL_SHARE), stands_back=True)
    examples += teacher.examples(gaps_to_learn.in_glosses(sources, rng), int(tokens * GLOSS_SHARE))
    if for_names:
        names = gaps_to_learn.in_text(for_names.text, for_names.sources, rng, least=Kind.FIELD_NAME)
        examples += Teacher(for_names.sources, None, reader, rng).examples(names, int(tokens * NAMES_SHARE))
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
        is_heard = scorer.hears(self.proposed[rows])
        unheard = np.bincount(owner[~is_heard], self.target[rows[~is_heard]], len(batch))
        owner = owner[is_heard]
        rows = rows[is_heard]
        place = self.starts[batch][owner] + self.lengths[batch][owner] - 1 - rows  # The rest comes first.
        target = self.target[rows] + np.where(place == 0, unheard[owner], 0).astype(np.float32)

        scores = torch.full((len(batch), self.lengths[batch].max()), NO_SCORE)
        scores[owner, place] = scorer(self.table[rows].float())
        return -(scores.log_softmax(1)[owner, place] * torch.as_tensor(target)).sum() / len(batch)


def _optimise(scorer: Scorer, examples: _Stacked, rng: np.random.Generator) -> None:
    scorer.reads *= examples.is_ever_set  # Its weights for a feature that it never saw would stay random.
    size = len(examples.lengths)
    batches = max(math.ceil(size / BATCH), min(size, FEWEST_BATCHES))
    optimizer = torch.optim.AdamW(scorer.parameters(), LEARNING_RATE, weight_decay=WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, EPOCHS * batches)
    for _ in range(EPOCHS):
        for batch in np.array_split(rng.permutation(size), batches):
            optimizer.zero_grad()
            examples.loss(scorer, batch).backward()
            optimizer.step()
            schedule.step()
