"""Turning hidden spans into the ranker's training examples, with one pass of the base model for each sentence."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lexigraph.models.masked_words.backbone.gaps import without_masks
from lexigraph.models.masked_words.backbone.masks import CONTEXT, Mask, Sentence, cost, parse
from lexigraph.models.masked_words.backbone.reader import Reader
from lexigraph.models.masked_words.lexicon.forms import same_answer
from lexigraph.models.masked_words.lexicon.reading import Reading
from lexigraph.models.masked_words.lexicon.sources import Sources
from lexigraph.models.masked_words.prior.model import Prior
from lexigraph.models.masked_words.ranker.case import Case
from lexigraph.models.masked_words.ranker.features import COLUMN
from lexigraph.models.masked_words.ranker.gaps_to_learn import Hiding
from lexigraph.models.masked_words.ranker.hearing import Hearing
from lexigraph.models.masked_words.ranker.spans import Kind, Span
from lexigraph.models.masked_words.ranker.witnesses.base_model import SCORE_SCALE

IN_DOCUMENT = 0.35  # The share of gaps that are also shown with the rest of their document.
FIELD_NAME_WEIGHT = 2.5  # A text has few of the field's own names, which matter most.
GENERAL_WEIGHT = 4  # General English gets little of the reading budget, and makes up for it in weight.

LEAST_SHARES = {Kind.STOP_WORD: 0.17, Kind.WORD: 0.31}
"""Terms get most of the reading budget. With less weight than this, ordinary words lose to terms in any gap."""


class Example(NamedTuple):
    """The rows of a `Hearing`. `target` says how much each is the answer. General English has no `kind`."""

    table: np.ndarray
    proposed: np.ndarray
    target: np.ndarray
    kind: Kind | None


@dataclass(frozen=True)
class Teacher:
    """`sources` and `prior` have not counted the text that it hides spans of. Without a prior, it lifts nothing."""

    sources: Sources
    prior: Prior | None
    reader: Reader
    rng: np.random.Generator

    def examples(self, hidings: Iterable[Hiding], budget: int, stands_back: bool = False) -> Iterator[Example]:
        """Read up to `budget` tokens. Where the ranker `stands_back`, its target is the base model's own answer."""
        pieces = self.reader.pieces
        read = list(self._within(hidings, budget))
        for batch, plain in self.reader.read([tokens for _, tokens in read]):
            asked = [(read[at][0], span) for at in batch for span in read[at][0].spans]
            masks = [Mask(read[at][1], place) for at in batch for place in _places(read[at][1], pieces.mask_id)]
            lifted = [one.scores for one in self.prior.adjust(masks, plain)] if self.prior else list(plain)
            for (hiding, span), own, adjusted in zip(asked, plain, lifted, strict=True):
                has_document = bool(hiding.before or hiding.after) and self.rng.random() < IN_DOCUMENT
                for in_document in (False, True)[: 1 + has_document]:
                    reading = Reading.of(hiding.gap(span, in_document), self.sources.lexicon)
                    hearing = Hearing(Case(self.sources, reading, own.numpy(), adjusted.numpy()), pieces)
                    target = _base_answer(hearing) if stands_back else _right_answer(hearing, hiding, span)
                    kind = None if stands_back else span.kind
                    yield Example(hearing.table.astype(np.float16), hearing.proposed, target, kind)

    def _within(self, hidings: Iterable[Hiding], budget: int) -> Iterator[tuple[Hiding, Sentence]]:
        for hiding in hidings:
            bounds = [0, *(bound for span in hiding.spans for bound in (span.start, span.end)), len(hiding.sentence)]
            kept = [hiding.sentence[start:end] for start, end in list(pairwise(bounds))[::2]]
            tokens = parse("[MASK]".join(map(without_masks, kept)), self.reader.pieces)
            if len(tokens) > CONTEXT or tokens.count(self.reader.pieces.mask_id) != len(hiding.spans):
                continue
            budget -= cost(tokens)
            if budget < 0:
                return
            yield hiding, tokens


def balanced(examples: Sequence[Example]) -> list[Example]:
    """Ordinary words are raised to their `LEAST_SHARES` of the text's weight, and the other kinds give way."""
    weights: dict[Kind, float] = defaultdict(float)
    for example in examples:
        if example.kind is not None:
            weights[example.kind] += float(example.target.sum())
    total = sum(weights.values())
    wanted = {kind: LEAST_SHARES.get(kind, 0) * total for kind in weights}
    raised = [kind for kind in weights if wanted[kind] > weights[kind]]
    others = [kind for kind in weights if kind not in raised]

    factors: dict[Kind | None, float] = {kind: wanted[kind] / weights[kind] for kind in raised}
    for kind in others:
        factors[kind] = (total - sum(map(wanted.__getitem__, raised))) / sum(map(weights.__getitem__, others))
    return [example._replace(target=example.target * factors.get(example.kind, 1)) for example in examples]


def _places(tokens: Sentence, mask_id: int) -> list[int]:
    return [at for at, token in enumerate(tokens) if token == mask_id]


def _right_answer(hearing: Hearing, hiding: Hiding, span: Span) -> np.ndarray:
    """The candidate that is spelled like the hidden text, or else the rest."""
    spellings = hearing.candidates.forms.spelling
    hidden = hiding.sentence[span.start : span.end]
    wanted = same_answer(hidden)
    alike = [
        at
        for at, spelling in enumerate(spellings)
        if spelling[0].lower() == wanted[:1] and same_answer(spelling) == wanted
    ]
    same_case = [at for at in alike if spellings[at][1:] == hidden[1:]]
    target = np.zeros(len(hearing.table), np.float32)
    target[next(iter(same_case or alike), -1)] = FIELD_NAME_WEIGHT if span.kind == Kind.FIELD_NAME else 1
    return target


def _base_answer(hearing: Hearing) -> np.ndarray:
    table = hearing.table
    is_base = (table[:, COLUMN["is_piece"]] + table[:, COLUMN["is_rest"]]) > 0
    probabilities = np.exp(SCORE_SCALE * table[:, COLUMN["start"]]) * is_base
    return GENERAL_WEIGHT * probabilities / probabilities.sum()
