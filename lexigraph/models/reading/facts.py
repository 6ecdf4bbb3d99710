"""The facts of the things that a question names, as sentences to read, and the answers that each stands for."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from math import log
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp, softmax
from wordfreq import zipf_frequency

from lexigraph.core.relations import FROM_THE_OTHER_END, KIND_OF, phrase_of
from lexigraph.index.terms.facts import SENSES_OF_A_TERM, path_to
from lexigraph.index.text import Citation
from lexigraph.index.thesaurus import Thesaurus
from lexigraph.models.reading.finding import Query
from lexigraph.models.reading.offers import Answer, Expectation, of_marking
from lexigraph.models.reading.question import Question
from lexigraph.models.reading.words import Words
from lexigraph.text.identifiers import looks_like_id

MOST_SUBJECTS = 2
MOST_FACTS = 40
MOST_ANSWERS = 60
WIDEST_STEP = 1_000  # Going down from `animal` must not walk the whole dictionary.

# A field's ontology is asked for its own hierarchy, so the direct parent leads. With a general dictionary the everyday
# answer is often several steps up (robin, thrush, ..., bird), and only the base model's preference can pick it.
FIELD_STEPS = 3
FIELD_DISCOUNT = 0.1
GENERAL_STEPS = 8
GENERAL_DISCOUNT = 0.7
FURTHER_WORD = 0.1  # The base model judges a name by its start, so "plant organ" must not get all that "plant" does.
OTHER_CASE = 0.03  # The weight of the village Cheddar, where the question has `cheddar`.


class Step(NamedTuple):
    """The concepts that one more link reaches. `origin` is the place of the one before, in the previous step.

    `bundle` has the links that led here.
    """

    concept: np.ndarray
    weight: np.ndarray
    origin: np.ndarray
    bundle: np.ndarray


@dataclass(frozen=True)
class Fact:
    """All links of one `direction` from a subject's `senses`. Its sentence has one of their ends, the `example`."""

    thesaurus: Thesaurus
    subject: str
    senses: Step
    direction: int
    example: str
    is_general: bool

    @property
    def relation(self) -> str:
        return self.thesaurus.facts.links.relation(self.direction)

    @property
    def words(self) -> str:
        words = phrase_of(self.relation).words
        return words if self._is_forward else FROM_THE_OTHER_END.get(words, words)

    @property
    def is_subject_first(self) -> bool:
        return self._is_forward or phrase_of(self.relation).words in FROM_THE_OTHER_END

    @property
    def _is_forward(self) -> bool:
        return phrase_of(self.relation).is_turned == bool(self.direction % 2)

    @property
    def sentence(self) -> str:
        first, second = (self.subject, self.example) if self.is_subject_first else (self.example, self.subject)
        return f"{first} {self.words} {second}."

    @cached_property
    def ends(self) -> Step:
        return self._next(self.senses)

    @property
    def source(self) -> str:
        return self.thesaurus.facts.links.source(self.ends.bundle[0], self.ends.concept[0])

    def in_full(self, most: int) -> str:
        """Its sentence, with several of its ends."""
        ends = self.ends.concept
        listed = "; ".join(self.thesaurus.facts.label_texts[concept] for concept in ends[:most].tolist())
        return replace(self, example=listed + (f"; and {len(ends) - most:,} more" if len(ends) > most else "")).sentence

    @property
    def commonness(self) -> float:
        """How often English has the subject, on the Zipf scale. A phrase is far rarer than its words."""
        return zipf_frequency(self.subject, "en") - 2 * self.subject.count(" ")

    def features(self, question: Question, query: Query, marked: float, fit: float) -> dict[str, float]:
        is_subject_first = self.subject in question.before.text
        unexplained = log(1 + len(query.rarity.keys() - Words(self.sentence).stems_within()))
        shares_a_word = query.share_of(Words(self.words).stems_within()) > 0
        return {
            "fact": 1,
            "fact_unexplained": unexplained,
            "fact_question_length": question.length,
            "fact_is_a_kind": self.words == KIND_OF,
            "fact_kind_unexplained": (self.words == KIND_OF) * unexplained,
            "fact_is_unasked": self.words != KIND_OF and not unexplained and not shares_a_word,
            "fact_gap_is_inside": is_subject_first and any(question.after.stems[:1]),
            "fact_marked": of_marking(marked),
            "fact_subject_words": log(len(self.subject.split())),
            "fact_shares_a_word": shares_a_word,
            "fact_is_in_order": question.has_gap and is_subject_first == self.is_subject_first,
            "fact_sense": log(self.ends.weight.max()) / 2,
            "fact_is_general": self.is_general,
            "fact_general_fit": self.is_general * max(fit, -15) / 5,
            "fact_commonness": max(self.commonness - 3, 0),
        }

    def answers(self, expected: Expectation, query: Query) -> tuple[list[Answer], float]:
        """Its ends by name, shared out as the base model prefers them, and how well they fit the gap in all."""
        steps = [self.senses, self.ends]
        most_steps = 1 if self.words != KIND_OF else GENERAL_STEPS if self.is_general else FIELD_STEPS
        while len(steps) <= most_steps and 0 < len(steps[-1].concept) <= WIDEST_STEP:
            steps.append(self._next(steps[-1]))
        found: dict[str, tuple[float, int, int]] = {}
        written = {word.lower() for word in (self.subject, *query.words.spellings)}
        for number, step in enumerate(steps[1:], 1):
            for spelling, weight, place in self._names(step):
                if spelling not in found and spelling.lower() not in written:
                    found[spelling] = (weight, number, place)
        if not found:
            return [], 0

        spellings = list(found)
        weights, numbers, places = map(np.array, zip(*found.values(), strict=True))
        fits = expected.fit(spellings) + np.log(weights)
        if self.is_general:
            further_words = np.char.count(spellings, " ")
            shares = softmax(fits + numbers * np.log(GENERAL_DISCOUNT) + further_words * np.log(FURTHER_WORD))
        else:
            shares = np.zeros(len(fits))
            for number in np.unique(numbers).tolist():
                shares[numbers == number] = FIELD_DISCOUNT**number * softmax(fits[numbers == number])
        shares /= shares.sum()
        answers = [
            self._answer(spellings[at], float(shares[at]), steps[: numbers[at] + 1], places[at])
            for at in np.argsort(-shares, kind="stable")[:MOST_ANSWERS].tolist()
        ]
        return answers, float(logsumexp(fits))

    def _next(self, last: Step) -> Step:
        links = self.thesaurus.facts.links
        owner, bundles = links.bundles.first(last.concept)
        is_asked = links.direction[bundles] == self.direction
        bundle_owner, targets = links.targets.first(bundles[is_asked])
        origin = owner[is_asked][bundle_owner]
        likeliest_first = np.argsort(-last.weight[origin], kind="stable")
        concepts, first = np.unique(targets[likeliest_first], return_index=True)
        rows = likeliest_first[first]
        return Step(concepts, last.weight[origin[rows]], origin[rows], bundles[is_asked][bundle_owner[rows]])

    def _names(self, step: Step) -> Iterator[tuple[str, float, int]]:
        """A field's concept is given by its label, and a dictionary's by any name, less often by a rare sense."""
        names = self.thesaurus.facts.names
        places, edges = names.by_concept.first(step.concept, 6 if self.is_general else 1)
        weights = step.weight[places] / np.sqrt(1 + names.rank[edges] * self.is_general)
        spellings = map(self.thesaurus.spellings.__getitem__, names.form[edges].tolist())
        return zip(spellings, weights.tolist(), places.tolist(), strict=True)

    def _answer(self, spelling: str, share: float, steps: list[Step], place: int) -> Answer:
        facts = self.thesaurus.facts
        concepts: list[int] = []
        bundles: list[int] = []
        for step in reversed(steps):
            concepts.insert(0, step.concept[place])
            bundles.insert(0, step.bundle[place])
            place = step.origin[place]
        start, *labels = (facts.label_texts[concept] for concept in concepts)
        start = self.subject if looks_like_id(start) else start
        path = path_to(spelling, f" {facts.links.arrow(self.direction)} ".join([start, *labels]))
        return Answer(
            spelling, share, self.relation, Citation(facts.links.source(bundles[1], concepts[1])), path, self.subject
        )


def facts_of(query: Query, thesaurus: Thesaurus) -> list[Fact]:
    """The subjects are the field's own names in a query, and then the rarest words that a dictionary has."""
    names = query.names
    subjects = [
        list(_facts(thesaurus, query.words.span(first, last), term))
        for term, first, last in zip(names.phrase.tolist(), names.first.tolist(), names.last.tolist(), strict=True)
    ]
    ranked = sorted(filter(None, subjects), key=lambda own: (own[0].is_general, own[0].commonness))
    distinct: dict[object, Fact] = {}  # A dictionary states most facts from both ends.
    for own in ranked[:MOST_SUBJECTS]:
        for fact in own[:MOST_FACTS]:
            distinct.setdefault((fact.subject, fact.words, fact.ends.concept.tobytes()), fact)
    return list(distinct.values())


def _facts(thesaurus: Thesaurus, subject: str, term: int) -> Iterator[Fact]:
    """A short form has its long form's facts. Where a field's source has the name, a dictionary's senses give way."""
    facts = thesaurus.facts
    terms = thesaurus.abbreviations.with_long_forms(np.array([term]))[1]
    _, concepts, edges = facts.senses(terms, SENSES_OF_A_TERM)
    is_linked = facts.links.bundles.lengths(concepts) > 0
    is_general = bool(facts.names.is_general[edges][is_linked].all())
    is_kept = is_linked & (facts.names.is_general[edges] == is_general)
    concepts, weights = concepts[is_kept], 1 / (1 + facts.names.rank[edges][is_kept])
    is_a_proper_name = [not thesaurus.spellings[form].islower() for form in facts.names.form[edges[is_kept]].tolist()]
    weights = weights * np.where(subject.islower() & np.array(is_a_proper_name, bool), OTHER_CASE, 1)
    senses = Step(concepts, weights, *np.zeros((2, len(concepts)), np.int64))
    bundles = facts.links.bundles.first(concepts[np.argsort(-weights, kind="stable")])[1]
    for at in np.unique(facts.links.direction[bundles], return_index=True)[1].tolist():
        direction = int(facts.links.direction[bundles[at]])
        ends = facts.links.targets[bundles[at]]
        example = facts.label_texts[ends[direction % len(ends)]]  # Relations with the same ends get other examples.
        yield Fact(thesaurus, subject, senses, direction, example, is_general)
