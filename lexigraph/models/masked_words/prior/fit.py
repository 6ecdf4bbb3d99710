"""Fitting the prior on masks of text that the graph has not counted."""

import copy
import math
from collections.abc import Iterator, Sequence
from importlib import resources
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from lexigraph.core.progress import add_loss, track
from lexigraph.models.masked_words.backbone.masks import CONTEXT, Mask, Sentence, cost, encode
from lexigraph.models.masked_words.backbone.reader import Reader
from lexigraph.models.masked_words.prior.corpus import Corpus
from lexigraph.models.masked_words.prior.evidence import find_candidates
from lexigraph.models.masked_words.prior.model import Correction
from lexigraph.text.pieces import Pieces

MASK_SPACING = 14  # Masks this far apart hardly disturb each other, so one pass of the base model serves several.
VALIDATION_SHARE = 0.12  # Of the sentences. They only choose the epoch, which needs few.

# With fewer sentences than this, chance could leave only a handful to choose the epoch, so a fixed share is dealt out.
FEW_SENTENCES = 200
VALIDATION_SHARE_OF_FEW = 0.2

# General English gets little of the reading budget, and makes up for it in weight.
GENERAL_SHARE = 0.08
GENERAL_WEIGHT = 4

# The network is tiny and starts at zero, so it takes a high rate. The decay keeps it near zero where masks are few.
EPOCHS = 14
BATCH = 64
LEARNING_RATE = 5e-3
WEIGHT_DECAY = 0.05
FEWEST_BATCHES = 12  # In an epoch, so that a small corpus still gets enough steps.

Reading = list[Mask]
"""Masks of one sentence that are hidden together and read in one pass."""


class Uncounted(NamedTuple):
    """Sentences to fit on, with the evidence of a corpus that has not counted them."""

    corpus: Corpus
    sentences: Sequence[Sentence]


class Examples(NamedTuple):
    """A row for each mask. `base` and `right` count the candidates, then the rest of the vocabulary as one more."""

    features: Tensor  # mask × candidate × feature
    base: Tensor  # mask × (candidate + 1): the base model's log-probabilities
    right: Tensor  # mask: the column of the answer
    sentence: Tensor  # mask


def fit_prior(reader: Reader, texts: Sequence[Uncounted], tokens: int, seed: int) -> tuple[Correction, list[float]]:
    """Fit a correction within a budget of tokens to read. Returns it, and each epoch's loss.

    A few sentences of general English join the last text. Their target is the base model's own distribution, so the
    prior learns to stand back outside the corpus's field.
    """
    rng = np.random.default_rng(seed)
    pieces = reader.pieces
    budget_a_text = int(tokens * (1 - GENERAL_SHARE)) // len(texts)
    readings = []
    field_sentences = 0
    for text in texts:
        readings.append(list(_readings(text.sentences, pieces, budget_a_text, field_sentences, rng)))
        field_sentences += len(text.sentences)
    spent = sum(cost(reading[0].tokens) for reading in chain.from_iterable(readings))
    if not spent:
        return Correction(), []
    readings[-1] += _readings(
        encode(general_english(), pieces), pieces, int(spent * GENERAL_SHARE), field_sentences, rng
    )

    batches: list[Examples] = []
    for text, its_readings in zip(texts, readings, strict=True):
        batches += _examples(text.corpus, reader, its_readings)
    examples = Examples(*(torch.cat(column) for column in zip(*batches, strict=True)))
    targets = functional.one_hot(examples.right, examples.base.shape[1]).float()
    is_general = examples.sentence >= field_sentences
    targets[is_general] = GENERAL_WEIGHT * examples.base[is_general].softmax(1)

    torch.manual_seed(seed)
    correction = Correction()
    validating = _validating(examples.sentence.numpy(), is_general.numpy(), rng)
    return correction, _optimise(correction, examples, targets, validating, rng)


def _validating(sentence: np.ndarray, is_general: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Which masks choose the epoch, given each one's sentence. Some are always from the field.

    General English alone would always choose the untrained prior, which equals the base model and so is its target.
    """
    field = np.unique(sentence[~is_general])
    if len(field) >= FEW_SENTENCES:
        sentence_validates = rng.random(sentence.max() + 1) < VALIDATION_SHARE
        return sentence_validates[sentence]
    if len(field) == 1:
        return np.ones(len(sentence), bool)
    general = np.unique(sentence[is_general])
    chosen = rng.permutation(field)[: math.ceil(VALIDATION_SHARE_OF_FEW * len(field))]
    chosen_general = rng.permutation(general)[: round(VALIDATION_SHARE_OF_FEW * len(general))]
    return np.isin(sentence, chosen) | np.isin(sentence, chosen_general)


def general_english() -> list[str]:
    return resources.files(__package__).joinpath("general.txt").read_text().splitlines()


def _readings(
    sentences: Sequence[Sentence], pieces: Pieces, budget: int, first_number: int, rng: np.random.Generator
) -> Iterator[Reading]:
    """Every sentence in turn, each time with other masks, until the budget of tokens is spent."""
    parts = []
    for number, sentence in enumerate(sentences, first_number):
        parts += [(number, sentence[at : at + CONTEXT]) for at in range(0, len(sentence), CONTEXT)]
    first_places = [rng.permutation(min(len(part), MASK_SPACING)).tolist() for _, part in parts]
    for turn in range(MASK_SPACING):
        for at in rng.permutation(len(parts)):
            if turn >= len(first_places[at]):
                continue
            number, part = parts[at]
            places = range(first_places[at][turn], len(part), MASK_SPACING)
            reading = [Mask(part, place, number) for place in places if pieces.ordinary[part[place]]]
            if reading:
                budget -= cost(part)
                if budget < 0:
                    return
                yield reading


def _hidden(reading: Reading, mask_id: int) -> Sentence:
    tokens = list(reading[0].tokens)
    for mask in reading:
        tokens[mask.at] = mask_id
    return tokens


def _examples(corpus: Corpus, reader: Reader, readings: list[Reading]) -> Iterator[Examples]:
    for batch, scores in reader.read([_hidden(reading, reader.pieces.mask_id) for reading in readings]):
        masks = [mask for at in batch for mask in readings[at]]
        found = find_candidates(corpus, masks, scores)
        rest = scores.scatter(1, found.ids, -torch.inf).logsumexp(1, keepdim=True)
        base = torch.cat([scores.gather(1, found.ids), rest], 1)
        is_answer = found.ids == torch.tensor([mask.answer for mask in masks])[:, None]
        right = torch.where(is_answer.any(1), is_answer.int().argmax(1), found.ids.shape[1])
        yield Examples(found.features, base, right, torch.tensor([mask.group for mask in masks]))


def _optimise(
    correction: Correction, examples: Examples, targets: Tensor, validating: np.ndarray, rng: np.random.Generator
) -> list[float]:
    """The best epoch on the validating masks is kept. With too few masks to split, all of them do both jobs."""

    def loss(rows: np.ndarray) -> Tensor:
        corrections = functional.pad(correction(examples.features[rows]), (0, 1))  # The rest is not corrected.
        return functional.cross_entropy(examples.base[rows] + corrections, targets[rows])

    if validating.all() or not validating.any():
        train = validation = np.arange(len(targets))
    else:
        train = np.flatnonzero(~validating)
        validation = np.flatnonzero(validating)
    batches = max(math.ceil(len(train) / BATCH), min(len(train), FEWEST_BATCHES))
    optimizer = torch.optim.AdamW(correction.parameters(), LEARNING_RATE, weight_decay=WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, EPOCHS * batches)
    best_loss = loss(validation).item()
    best_weights = copy.deepcopy(correction.state_dict())
    losses: list[float] = []
    for _ in track(range(EPOCHS), "Fitting the prior"):
        total = 0.0
        for batch in np.array_split(rng.permutation(train), batches):
            optimizer.zero_grad()
            batch_loss = loss(batch)
            batch_loss.backward()
            optimizer.step()
            schedule.step()
            total += batch_loss.item()
        add_loss(losses, total / batches)
        validation_loss = loss(validation).item()
        if validation_loss < best_loss:
            best_loss = validation_loss
            best_weights = copy.deepcopy(correction.state_dict())
    correction.load_state_dict(best_weights)
    return losses
