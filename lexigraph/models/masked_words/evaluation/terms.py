"""Scoring whole answers: one mask hides a term, and the right answer has the term's letters and digits."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from torch import Tensor

from lexigraph.index.arrays import best, places_in
from lexigraph.index.terms.forms import same_answer
from lexigraph.index.terms.term_index import TermIndex
from lexigraph.models.masked_words.backbone.gaps import Gap
from lexigraph.models.masked_words.backbone.masks import CONTEXT, MOST_MASKS, Mask
from lexigraph.models.masked_words.backbone.reader import Reader
from lexigraph.models.masked_words.evaluation import cloze
from lexigraph.models.masked_words.filling.terms import TermFiller
from lexigraph.models.masked_words.ranker.context import GapContext
from lexigraph.models.masked_words.ranker.network import Scorer
from lexigraph.models.masked_words.ranker.ranking import Ranking
from lexigraph.models.masked_words.ranker.spans import Kind, spans_of
from lexigraph.models.report import Report

GIVEN_LENGTH = "base, given the length"
COMMONEST = "commonest co-occurring term"
TOP = 10


class HiddenTerm(NamedTuple):
    """Characters `start` to `end` of one of a document's sentences. `group` numbers the document."""

    sentences: Sequence[str]
    sentence: int
    start: int
    end: int
    group: int

    @property
    def answer(self) -> str:
        return self.sentences[self.sentence][self.start : self.end]

    def gap(self, in_document: bool) -> Gap:
        before = "".join(text + " " for text in self.sentences[: self.sentence]) if in_document else ""
        after = "".join(" " + text for text in self.sentences[self.sentence + 1 :]) if in_document else ""
        return Gap.at(self.sentences[self.sentence], self.start, self.end, before, after)


def mined_terms(documents: Sequence[Sequence[str]], sources: TermIndex) -> Iterator[HiddenTerm]:
    """Every mention of a term that the model's corpus or ontologies have."""
    for group, sentences in enumerate(documents):
        for number, sentence in enumerate(sentences):
            for span in spans_of(sentence, sources):
                if span.kind >= Kind.TERM:
                    yield HiddenTerm(sentences, number, span.start, span.end, group)


def score_terms(
    filler: TermFiller, hidden: Sequence[HiddenTerm], in_document: bool, ablated: Sequence[Scorer]
) -> Report:
    """`ablated` are rankers that each lack a source."""
    gaps = [term.gap(in_document) for term in hidden]
    answers = [same_answer(term.answer) for term in hidden]
    scorers = {f"{cloze.OURS}, no {scorer.lacking}": scorer for scorer in ablated} | {cloze.OURS: filler.scorer}
    ranks = {name: np.full(len(hidden), TOP + 1) for name in (cloze.BASE, GIVEN_LENGTH, COMMONEST, *scorers)}
    pieces = filler.base.pieces
    untouched = filler.untouched_scores(gaps)
    for at, pool in filler.pools(gaps, TOP):
        plain = untouched.get(at, pool.context.plain)
        first_choices = sorted(best(np.arange(len(plain)), plain, TOP), key=lambda piece: -plain[piece])
        ranks[cloze.BASE][at] = _rank(
            answers[at], [pieces.names[piece] for piece in first_choices if pieces.opens_word[piece]]
        )
        ranks[COMMONEST][at] = _rank(answers[at], _commonest_company(pool.context))
        for name, scorer in scorers.items():
            rows = Ranking(pool, scorer).best(TOP)
            ranks[name][at] = _rank(answers[at], [pool.candidates.forms.spelling[row] for row in rows])
    for at, guesses in _given_length(filler.base, gaps, [term.answer for term in hidden]):
        ranks[GIVEN_LENGTH][at] = _rank(answers[at], guesses)

    documents = np.array([term.group for term in hidden])
    report = Report(details={"masks": len(hidden), "context": "document" if in_document else "sentence"})
    for name, own in ranks.items():
        report.metrics[name] = {f"hits@{k}": 100 * float((own <= k).mean()) for k in (1, TOP)}
        if name != cloze.OURS:
            report.metrics[name] |= cloze.gain(ranks[cloze.OURS], own, documents)
            if report.metrics[name]["gain_interval"][0] <= 0:
                report.notes.append(
                    f"The model adds nothing measurable to Hits@1 over `{name}` on these {len(hidden)} terms."
                )
    return report


def _rank(answer: str, guesses: Sequence[str]) -> int:
    distinct = list(dict.fromkeys(map(same_answer, guesses)))
    return distinct.index(answer) + 1 if answer in distinct else TOP + 1


def _commonest_company(context: GapContext) -> list[str]:
    """The corpus's terms that share the most sentences with the text's, other than those and everyday words."""
    lexicon = context.sources.lexicon
    postings = context.sources.corpus.sentences.postings
    mentioned = np.union1d(context.near, context.far)
    _, sentences = postings.passages.first(mentioned[lexicon.is_mined[mentioned]])
    terms, times = np.unique(postings.terms.first(sentences)[1], return_counts=True)
    is_new = places_in(context.near, terms) == len(context.near)
    times = times * (is_new & lexicon.is_mined[terms] & ~lexicon.is_common[terms])
    return [context.spelling(terms[at]) for at in np.argsort(-times, kind="stable")[:TOP] if times[at]]


def _given_length(base: Reader, gaps: Sequence[Gap], answers: Sequence[str]) -> Iterator[tuple[int, list[str]]]:
    """The base model's best strings when the gap has a mask for each of the answer's pieces."""
    pieces = base.pieces
    lengths = [min(max(len(ids), 1), MOST_MASKS) for ids in pieces.encode(answers)]
    rows = []
    for gap, length in zip(gaps, lengths, strict=True):
        mask = Mask.of_text(gap.filled("[MASK]"), pieces)
        row = mask.before + [pieces.mask_id] * length + mask.after
        excess = max(len(row) - CONTEXT, 0)
        rows.append(row[excess:] if len(mask.before) > len(mask.after) else row[: len(row) - excess])
    for batch, scores in base.read(rows):
        for at, by_mask in zip(batch, scores.split([lengths[at] for at in batch]), strict=True):
            yield at, [pieces.spell(ids) for ids in _best_strings(by_mask)]


def _best_strings(by_mask: Tensor) -> list[list[int]]:
    beam: list[tuple[float, list[int]]] = [(0.0, [])]
    for values, ids in zip(*(part.tolist() for part in by_mask.topk(TOP)), strict=True):
        longer = (
            [(score + value, [*string, piece]) for value, piece in zip(values, ids, strict=True)]
            for score, string in beam
        )
        beam = sorted(chain.from_iterable(longer), reverse=True)[:TOP]
    return [string for _, string in beam]
