"""Filling gaps with whole words and phrases: one pass of the base model for a gap, then the ranker."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from lexigraph.index.terms.term_index import TermIndex
from lexigraph.index.text import Text
from lexigraph.models.masked_words.backbone.gaps import Gap, without_masks
from lexigraph.models.masked_words.backbone.masks import Mask, parse, parse_as_written
from lexigraph.models.masked_words.backbone.reader import Reader
from lexigraph.models.masked_words.backbone.reading import Reading
from lexigraph.models.masked_words.filling.answers import LEAST_BEAM
from lexigraph.models.masked_words.filling.predictor import Predictor
from lexigraph.models.masked_words.predictions import GUESS, PREDICTED, Prediction
from lexigraph.models.masked_words.ranker.context import GapContext
from lexigraph.models.masked_words.ranker.network import Scorer
from lexigraph.models.masked_words.ranker.pool import CandidatePool
from lexigraph.models.masked_words.ranker.ranking import UNSUPPORTED, Explained, Ranking
from lexigraph.text.pieces import MASK


class Choice(NamedTuple):
    """An answer to one gap, with its log-probability by the model and by the untouched base."""

    explained: Explained
    score: float
    plain: float


@dataclass(frozen=True)
class Attempt:
    """A text whose first gaps are filled by `choices`. `rest` begins after the last of those."""

    rest: str
    filled: str = ""
    choices: list[Choice] = field(default_factory=list)

    @property
    def score(self) -> float:
        return sum(choice.score for choice in self.choices)

    @property
    def gap(self) -> Gap:
        gap = Gap.first_in(self.rest)
        return Gap(self.filled + gap.before, gap.after)

    def with_next(self, choice: Choice) -> "Attempt":
        gap = self.gap
        return Attempt(gap.after, gap.before + without_masks(choice.explained.spelling), [*self.choices, choice])


@dataclass(frozen=True)
class TermFiller:
    """`base` is the untouched base model, which may be the predictor's own network."""

    predictor: Predictor
    base: Reader
    sources: TermIndex
    text: Text
    scorer: Scorer

    def pools(self, gaps: Sequence[Gap], wanted: int, words: Sequence[str] = ()) -> Iterator[tuple[int, CandidatePool]]:
        """Each gap's position in `gaps` and its candidates, in no order."""
        predictor = self.predictor
        assert predictor.prior
        masks = [Mask.of_text(gap.filled("[MASK]"), predictor.pieces) for gap in gaps]
        readings = [Reading.of(gap, self.sources.lexicon) for gap in gaps]
        for batch, plain in predictor.read_masks(masks):
            adjusted = predictor.prior.adjust([masks[at] for at in batch], plain)
            for at, own, with_prior in zip(batch, plain, adjusted, strict=True):
                context = GapContext(self.sources, readings[at], own.numpy(), with_prior.scores.numpy(), self.text)
                yield at, CandidatePool(context, predictor.pieces, wanted, words)

    def likeliest(self, texts: Sequence[str], top: int) -> list[list[Attempt]]:
        """A beam search over each text's gaps, from left to right."""
        beams = [[Attempt(text)] for text in texts]
        widths = [top if len(MASK.findall(text)) == 1 else max(top, LEAST_BEAM) for text in texts]
        while unfinished := [number for number, beam in enumerate(beams) if beam and MASK.search(beam[0].rest)]:
            growing = [(number, attempt) for number in unfinished for attempt in beams[number]]
            grown: dict[int, list[Attempt]] = {number: [] for number in unfinished}
            choices = self._choices([attempt.gap for _, attempt in growing], [widths[number] for number, _ in growing])
            for (number, attempt), own in zip(growing, choices, strict=True):
                grown[number] += map(attempt.with_next, own)
            for number, attempts in grown.items():
                beams[number] = sorted(attempts, key=lambda attempt: -attempt.score)[: widths[number]]
        return [beam[:top] for beam in beams]

    def _choices(self, gaps: list[Gap], widths: list[int]) -> list[list[Choice]]:
        choices: list[list[Choice]] = [[] for _ in gaps]
        untouched = self.untouched_scores(gaps)
        for at, pool in self.pools(gaps, max(widths)):
            ranking = Ranking(pool, self.scorer)
            plain = untouched.get(at, pool.context.plain)
            for row in ranking.best(widths[at]):
                choices[at].append(
                    Choice(ranking.explain(row), float(ranking.scores[row]), ranking.base_score(row, plain))
                )
        return choices

    def untouched_scores(self, gaps: list[Gap]) -> dict[int, np.ndarray]:
        """The base model's own scores, where the predictor's network is fine-tuned or reads the text otherwise."""
        pieces = self.base.pieces
        is_tuned = self.base.network is not self.predictor.network
        masks = {}
        for at, gap in enumerate(gaps):
            as_written = parse_as_written(gap.filled("[MASK]"), pieces)
            if is_tuned or as_written != parse(gap.filled("[MASK]"), pieces):
                masks[at] = Mask.first_in(as_written, pieces)
        numbers = list(masks)
        found: dict[int, np.ndarray] = {}
        for batch, scores in self.base.read_masks(list(masks.values())) if masks else ():
            found |= {numbers[at]: row for at, row in zip(batch, scores.numpy(), strict=True)}
        return found


def prediction_of(choices: list[Choice]) -> Prediction:
    words = [choice.explained.spelling for choice in choices]
    notes = dict.fromkeys(choice.explained.note for choice in choices)
    return Prediction(
        " ".join(words),
        probability=math.exp(sum(choice.score for choice in choices)),
        base_probability=math.exp(sum(choice.plain for choice in choices)),
        evidence=[
            replace(reason, gap=gap) if len(choices) > 1 else reason
            for gap, choice in enumerate(choices)
            for reason in choice.explained.reasons
        ],
        words=words,
        note=next(iter(notes)) if len(notes) == 1 else None,
        basis=GUESS if set(notes) == {UNSUPPORTED} else PREDICTED,
    )
