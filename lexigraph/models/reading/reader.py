"""What the sources state in answer to a question."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import compress
from math import log

import numpy as np
import torch

from lexigraph.index.library import Library
from lexigraph.index.passage_index import DEFINITION
from lexigraph.index.terms.forms import same_answer
from lexigraph.models.reading import weights
from lexigraph.models.reading.facts import facts_of
from lexigraph.models.reading.finding import Query
from lexigraph.models.reading.networks import shared_judge, shared_marker
from lexigraph.models.reading.offers import Answer, Expectation, Offer, of_marking
from lexigraph.models.reading.question import Question
from lexigraph.models.reading.searching import judged
from lexigraph.models.reading.spans import ReadPassage

PASSAGES_JUDGED = 10
PASSAGES_READ = 3
FACTS_READ = 8
STATED = 0.55
"""The probability from which an answer counts as stated. On dev questions, nine in ten such answers are right."""
ABOUT_SOMETHING_ELSE = 0.5
"""Where the question has a name that no source has, this keeps every answer from counting as stated."""
# Odds grow by these, times a trained predictor's probability: an answer's by its own, and no answer's by the highest.
AGREEMENT = 10
DISAGREEMENT = 2
CITED = 2


@dataclass(frozen=True)
class Statement:
    """One answer under all of its names. Its `support` is the best first, each with what it adds to the probability.

    `firmness` is the probability that it is right. That is higher where a fact has several right answers.
    """

    probability: float
    firmness: float
    support: list[Answer]

    @property
    def spelling(self) -> str:
        return self.support[0].spelling

    @property
    def is_stated(self) -> bool:
        return self.firmness >= STATED


@dataclass(frozen=True)
class SourceReader:
    library: Library
    marker: str
    device: torch.device

    def statements(
        self, question: Question, query: Query, expected: Expectation, predicted: Mapping[str, float]
    ) -> dict[str, Statement]:
        """By meaning. What their probabilities lack of 1 is that of the sources not answering.

        `predicted` has a trained predictor's probabilities, by meaning. An answer gains from its agreement.
        """
        offers = self.offers(question, query, expected)
        meanings = self.meanings(answer.spelling for offer in offers for answer in offer.answers)
        subjects = self.subjects(question, query)
        offers = [offer for offer in offers if meanings[offer.answers[0].spelling] not in subjects]
        groups: dict[str, list[Answer]] = defaultdict(list)
        firmness: dict[str, float] = defaultdict(float)
        total = 1 + DISAGREEMENT * max(predicted.values(), default=0)
        for offer in offers:
            odds = weights.odds(offer)
            own = [meanings[answer.spelling] for answer in offer.answers]
            shares = [
                odds * answer.share * (1 + AGREEMENT * predicted.get(meaning, 0))
                for answer, meaning in zip(offer.answers, own, strict=True)
            ]
            total += sum(shares)
            for answer, meaning, share in zip(offer.answers, own, shares, strict=True):
                groups[meaning].append(answer._replace(share=share))
            for meaning in dict.fromkeys(own):
                firmness[meaning] += sum(shares)
        total /= ABOUT_SOMETHING_ELSE if query.unknown else 1
        found = {}
        for meaning, answers in groups.items():
            answers = [answer._replace(share=answer.share / total) for answer in answers]
            probability = sum(answer.share for answer in answers)
            found[meaning] = Statement(probability, firmness[meaning] / total, _best_support(answers))
        return found

    def subjects(self, question: Question, query: Query) -> set[str]:
        """The meanings that cannot be the answer, since the question is about them."""
        return set() if question.asks_for_a_name else set(self.meanings(query.subjects).values())

    def meanings(self, spellings: Iterable[str]) -> dict[str, str]:
        """What the names of one answer share. `pickle.dumps` is `dumps`."""
        distinct = list(dict.fromkeys(spellings))
        short = [name.rpartition(".")[2] if all(map(str.isidentifier, name.split("."))) else name for name in distinct]
        known = self.library.thesaurus.meanings(short)
        return {name: own or same_answer(end) for name, end, own in zip(distinct, short, known, strict=True)}

    def offers(self, question: Question, query: Query, expected: Expectation) -> list[Offer]:
        offers = [*self._from_passages(question, query, expected), *self._from_facts(question, query, expected)]
        for offer in offers:
            is_rejected = self.library.rejected.among([answer.spelling for answer in offer.answers])
            offer.answers[:] = compress(offer.answers, ~is_rejected)
        offers = [offer for offer in offers if offer.answers]
        meanings = self.meanings([*query.named, *(offer.answers[0].spelling for offer in offers)])
        named = {meanings[name] for name in query.named}
        for offer in offers:
            offer.features.update(
                unknown_name=bool(query.unknown),
                base_sureness=expected.sureness * question.has_gap,
                is_question=not question.has_gap,
                is_another_name=meanings[offer.answers[0].spelling] in named,
            )
        return offers

    def _from_passages(self, question: Question, query: Query, expected: Expectation) -> list[Offer]:
        found = judged(query, PASSAGES_JUDGED, self.device)[:PASSAGES_READ]
        if not found:
            return []
        marker = shared_marker(self.marker, self.device)
        marks = marker.marks(question.text, [one.passage.text for one in found])
        offers = []
        dictionaries = self.library.thesaurus.dictionaries
        for rank, (one, own) in enumerate(zip(found, marks, strict=True)):
            for offer in ReadPassage(question, query, one.passage).offers(own):
                offer.features.update(relevance=one.relevance / 5, rank=log(1 + rank), rarity=log(1 + query.weight) - 3)
                offers.append(offer)

        spellings = [offer.answers[0].spelling for offer in offers]
        marked = [f" {own.lower()} " for own, offer in zip(spellings, offers, strict=True) if _is_marked(offer)]
        for offer, spelling, fit in zip(offers, spellings, expected.fit(spellings) if offers else (), strict=True):
            spaced = f" {spelling.lower()} "
            is_general = offer.answers[0].kind == DEFINITION and offer.answers[0].cited.document in dictionaries
            offer.features.update(
                fit=question.has_gap * (max(fit, -12) + 12) / 6,
                in_a_dictionary=is_general,
                holds_another=any(other in spaced for other in marked if other != spaced),
                is_in_another=any(spaced in other for other in marked if other != spaced),
            )
        return offers

    def _from_facts(self, question: Question, query: Query, expected: Expectation) -> Iterator[Offer]:
        """The likeliest facts are read as one passage, so that the reader chooses among them."""
        facts = [] if question.is_a_denial else facts_of(query, self.library.thesaurus)
        if not facts:
            return
        relevance = shared_judge(self.device).relevance(question.text, [fact.sentence for fact in facts])
        chosen = np.argsort(-relevance, kind="stable")[:FACTS_READ].tolist()
        passage = " ".join(facts[at].sentence for at in chosen)
        [marks] = shared_marker(self.marker, self.device).marks(question.text, [passage])
        start = 0
        for at in chosen:
            fact = facts[at]
            example = start + fact.is_subject_first * len(f"{fact.subject} {fact.words} ")
            marked = marks.of_span(example, example + len(fact.example))
            start += len(fact.sentence + " ")
            answers, fit = fact.answers(expected, query)
            if answers:
                features = {"fact_relevance": relevance[at] / 5, "fact_behind": (relevance.max() - relevance[at]) / 5}
                yield Offer(answers, features | fact.features(question, query, marked, fit))


def _is_marked(offer: Offer) -> bool:
    return offer.features["marked"] > of_marking(0.05)


def _best_support(answers: list[Answer]) -> list[Answer]:
    """The spelling with the most probability comes first, and each sentence or path is cited once."""
    totals: dict[str, float] = defaultdict(float)
    for answer in answers:
        totals[answer.spelling] += answer.share
    best = max(totals, key=totals.__getitem__)
    own = sorted((answer for answer in answers if answer.spelling == best), key=lambda answer: -answer.share)
    distinct: dict[object, Answer] = {}
    for answer in own:
        has_a_place = answer.cited.document_id is not None  # It is the same sentence, with or without its heading.
        cited = answer.cited._replace(sentence=None) if has_a_place else answer.cited
        distinct.setdefault((cited, answer.path), answer)
    return list(distinct.values())[:CITED]
