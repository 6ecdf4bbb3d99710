"""Reading a sentence as questions to the knowledge graph."""

import logging
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from lexigraph.core.errors import ModelError
from lexigraph.index.phrases import longest
from lexigraph.index.terms.facts import SENSES_OF_A_TERM
from lexigraph.index.terms.term_index import TermIndex
from lexigraph.models.masked_words.backbone.reading import Reading
from lexigraph.models.masked_words.facts.answers import Answers, Question
from lexigraph.models.masked_words.facts.gate import Gate
from lexigraph.models.masked_words.facts.meanings import ENCODER, Meanings, shared_meanings
from lexigraph.models.masked_words.facts.patterns import Pattern, are_in_one_clause
from lexigraph.models.masked_words.facts.phrasebook import Relation
from lexigraph.models.masked_words.facts.wordings import Asked, Wordings

log = logging.getLogger(__name__)

# Each subject costs a pass of the sentence encoder, and with WordNet nearly every word could be one.
FARTHEST_SUBJECT = 14  # In tokens from the gap.
MOST_SUBJECTS = 2
MOST_WORDS_BEYOND = 12  # Outside the clause. A longer sentence says something new, and the ranker reads its paths.
# A word of a general dictionary is a subject only where the sentence is about little else.
MOST_BEYOND_IF_GENERAL = 2
MOST_OUTER_WORDS_IF_GENERAL = 1

MOST_QUESTIONS = 3
LEAST_OF_THE_BEST = 0.3
SHARPNESS = 3  # Otherwise the one answer of the second likeliest question would outrank the many of the first.
LEAST_PROBABILITY = 0.15  # The gate is never quite sure that a sentence asks nothing. A fainter question is let go.


class Subject(NamedTuple):
    """A name in a sentence. `terms` says whose links each direction is: its own, or its long form's."""

    text: str
    terms: dict[int, int]
    asked: Asked


class Facts:
    def __init__(self, sources: TermIndex, meanings: Meanings, gate: Gate) -> None:
        self.sources = sources
        self._relations = [Relation.named(name) for name in sources.knowledge.links.relations]
        self._meanings = meanings
        self._gate = gate

    def answers(self, readings: Sequence[Reading]) -> list[list[Answers]]:
        """For each gap, the answers to each question that it may be asking."""
        subjects = [list(self._subjects(reading)) for reading in readings]
        phrases = [subject.asked.pattern.phrase for own in subjects for subject in own]
        vectors = iter(self._meanings.of_phrases(phrases))
        found = []
        for own in subjects:
            tables = [self._wordings.compare(subject.asked, next(vectors)) for subject in own]
            found.append([Answers(question, self.sources) for question in self._questions(own, tables)])
        return found

    def _questions(self, subjects: list[Subject], tables: list[np.ndarray]) -> Iterator[Question]:
        """The options of all subjects compete, with each other and with asking for nothing."""
        options = []
        scores = []
        for subject, table in zip(subjects, tables, strict=True):
            options += [(subject.text, term, direction) for direction, term in subject.terms.items()]
            scores += self._gate.judge(table, subject.asked.options.option, len(subject.terms)).tolist()
        probabilities = softmax([*scores, 0])[:-1]
        asked = probabilities.sum()
        if asked < LEAST_PROBABILITY:
            return
        likeliest = np.argsort(-probabilities, kind="stable")[:MOST_QUESTIONS]
        likeliest = likeliest[probabilities[likeliest] >= LEAST_OF_THE_BEST * probabilities.max()]
        shares = probabilities[likeliest] ** SHARPNESS
        for at, share in zip(likeliest, shares / shares.sum(), strict=True):
            text, term, direction = options[at]
            yield Question(float(asked * share), text, term, direction, *self._in_hierarchy(direction))

    def _subjects(self, reading: Reading) -> Iterator[Subject]:
        sentence = reading.own_sentence
        words = [reading.word(token) for token in sentence]
        for first, last, written in self._names(reading):
            span = range(first - sentence.start, last + 1 - sentence.start)
            gap = reading.gap - sentence.start
            if not are_in_one_clause(words[min(span.stop, gap + 1) : max(span.start, gap)]):
                continue
            pattern = Pattern.of(words, span, gap)
            lexicon = self.sources.lexicon
            meant = self._meant(written)
            if _is_incidental(pattern, is_of_field=bool(lexicon.is_named[meant].any())):
                continue
            is_special = bool(lexicon.is_special(meant).any())
            if terms := self._directions(written):
                asked = Asked(pattern, is_special, self._wordings.options(list(terms)))
                yield Subject(reading.span(first, last), terms, asked)

    def _meant(self, written: int) -> np.ndarray:
        return self.sources.corpus.abbreviations.with_long_forms(np.array([written]))[1]

    @cached_property
    def _wordings(self) -> Wordings:
        return Wordings(self._relations, self._meanings)

    def _names(self, reading: Reading) -> list[tuple[int, int, int]]:
        """The first token, last token and term of the names beside the gap: the field's own, and then the nearest."""
        lexicon = self.sources.lexicon
        matches = reading.matches
        owner, meant = self.sources.corpus.abbreviations.with_long_forms(matches.phrase)
        is_name = np.zeros(len(matches), bool)
        is_name[owner[self.sources.knowledge.names.by_term.lengths(meant) > 0]] = True
        distance = np.maximum(matches.first - reading.gap, reading.gap - matches.last)
        names = matches[longest(matches, is_name & reading.is_near) & (distance <= FARTHEST_SUBJECT)]
        distance = np.maximum(names.first - reading.gap, reading.gap - names.last)
        names = names[np.lexsort((distance, ~lexicon.is_special(names.phrase)))[:MOST_SUBJECTS]]
        return list(zip(names.first.tolist(), names.last.tolist(), names.phrase.tolist(), strict=True))

    def _directions(self, written: int) -> dict[int, int]:
        """Each direction that a term's concepts have links in, with the term, or its long form, that has them."""
        knowledge = self.sources.knowledge
        terms = self._meant(written)
        term_owner, concepts, _ = knowledge.senses(terms, SENSES_OF_A_TERM)
        owner, bundles = knowledge.links.bundles.first(concepts)
        found: dict[int, int] = {}
        for at, direction in zip(term_owner[owner].tolist(), knowledge.links.direction[bundles].tolist(), strict=True):
            found.setdefault(direction, int(terms[at]))
        return found

    def _in_hierarchy(self, direction: int) -> tuple[bool, bool]:
        """Whether a direction rises from a thing to its kind, and whether it descends."""
        relation = self._relations[direction // 2]
        return (relation.descends, relation.rises) if direction % 2 else (relation.rises, relation.descends)


def _is_incidental(pattern: Pattern, is_of_field: bool) -> bool:
    if is_of_field:
        return pattern.beyond > MOST_WORDS_BEYOND
    return pattern.beyond > MOST_BEYOND_IF_GENERAL or len(pattern.outer_words) > MOST_OUTER_WORDS_IF_GENERAL


def facts_of(sources: TermIndex, encoder: str = ENCODER) -> Facts | None:
    """None if the graph has no triples, or if the sentence encoder cannot be had: the model still answers without."""
    if not sources.knowledge.links.relations:
        return None
    try:
        return Facts(sources, shared_meanings(encoder), Gate.load())
    except ModelError:
        log.warning("Questions about facts are not answered, because the model `%s` cannot be downloaded.", ENCODER)
        return None
