"""Turning hidden spans into the ranker's training examples, with one pass of the base model for each sentence."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lexigraph.index.terms.forms import same_answer
from lexigraph.index.terms.term_index import TermIndex
from lexigraph.models.masked_words.backbone.gaps import without_masks
from lexigraph.models.masked_words.backbone.masks import CONTEXT, Mask, Sentence, cost, parse
from lexigraph.models.masked_words.backbone.reader import Reader
from lexigraph.models.masked_words.backbone.reading import Reading
from lexigraph.models.masked_words.prior.model import Prior
from lexigraph.models.masked_words.ranker.context import GapContext
from lexigraph.models.masked_words.ranker.extractors.base_model import SCORE_SCALE
from lexigraph.models.masked_words.ranker.features import COLUMN
from lexigraph.models.masked_words.ranker.gaps_to_learn import MaskedSentence
from lexigraph.models.masked_words.ranker.pool import CandidatePool
from lexigraph.models.masked_words.ranker.spans import Kind, Span

IN_DOCUMENT = 0.35  # The share of gaps that are also shown with the rest of their document.
FIELD_NAME_WEIGHT = 2.5  # A text has few of the field's own names, which matter most.
GENERAL_WEIGHT = 4  # General English gets little of the reading budget, and makes up for it in weight.

LEAST_SHARES = {Kind.STOP_WORD: 0.17, Kind.WORD: 0.31}
"""Terms get most of the reading budget. With less weight than this, ordinary words lose to terms in any gap."""


class Example(NamedTuple):
    """The rows of a `CandidatePool`. `target` says how much each is the answer. General English has no `kind`."""

    table: np.ndarray
    proposed: np.ndarray
    target: np.ndarray
    kind: Kind | None


@dataclass(frozen=True)
class ExampleMaker:
    """`sources` and `prior` have not counted the text that it hides spans of. Without a prior, it lifts nothing."""

    sources: TermIndex
    prior: Prior | None
    reader: Reader
    rng: np.random.Generator

    def examples(
        self, sentences: Iterable[MaskedSentence], budget: int, stands_back: bool = False
    ) -> Iterator[Example]:
        """Read up to `budget` tokens. Where the ranker `stands_back`, its target is the base model's own answer."""
        pieces = self.reader.pieces
        read = list(self._within(sentences, budget))
        for batch, plain in self.reader.read([tokens for _, tokens in read]):
            asked = [(read[at][0], span) for at in batch for span in read[at][0].spans]
            masks = [Mask(read[at][1], place) for at in batch for place in _places(read[at][1], pieces.mask_id)]
            lifted = [one.scores for one in self.prior.adjust(masks, plain)] if self.prior else list(plain)
            for (masked, span), own, adjusted in zip(asked, plain, lifted, strict=True):
                has_document = bool(masked.before or masked.after) and self.rng.random() < IN_DOCUMENT
                for in_document in (False, True)[: 1 + has_document]:
                    reading = Reading.of(masked.gap(span, in_document), self.sources.lexicon)
                    pool = CandidatePool(GapContext(self.sources, reading, own.numpy(), adjusted.numpy()), pieces)
                    target = _base_answer(pool) if stands_back else _right_answer(pool, masked, span)
                    kind = None if stands_back else span.kind
                    yield Example(pool.table.astype(np.float16), pool.proposed, target, kind)

    def _within(self, sentences: Iterable[MaskedSentence], budget: int) -> Iterator[tuple[MaskedSentence, Sentence]]:
        for masked in sentences:
            bounds = [0, *(bound for span in masked.spans for bound in (span.start, span.end)), len(masked.sentence)]
            kept = [masked.sentence[start:end] for start, end in list(pairwise(bounds))[::2]]
            tokens = parse("[MASK]".join(map(without_masks, kept)), self.reader.pieces)
            if len(tokens) > CONTEXT or tokens.count(self.reader.pieces.mask_id) != len(masked.spans):
                continue
            budget -= cost(tokens)
            if budget < 0:
                return
            yield masked, tokens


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


def _right_answer(pool: CandidatePool, masked: MaskedSentence, span: Span) -> np.ndarray:
    """The candidate that is spelled like the hidden text, or else the rest."""
    spellings = pool.candidates.forms.spelling
    hidden = masked.sentence[span.start : span.end]
    wanted = same_answer(hidden)
    alike = [
        at
        for at, spelling in enumerate(spellings)
        if spelling[0].lower() == wanted[:1] and same_answer(spelling) == wanted
    ]
    same_case = [at for at in alike if spellings[at][1:] == hidden[1:]]
    target = np.zeros(len(pool.table), np.float32)
    target[next(iter(same_case or alike), -1)] = FIELD_NAME_WEIGHT if span.kind == Kind.FIELD_NAME else 1
    return target


def _base_answer(pool: CandidatePool) -> np.ndarray:
    table = pool.table
    is_base = (table[:, COLUMN["is_piece"]] + table[:, COLUMN["is_rest"]]) > 0
    probabilities = np.exp(SCORE_SCALE * table[:, COLUMN["start"]]) * is_base
    return GENERAL_WEIGHT * probabilities / probabilities.sum()
