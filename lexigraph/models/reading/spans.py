"""The answers that one passage offers: the reader's spans as whole terms, and what the passage is about."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise, takewhile
from math import log

import numpy as np

from lexigraph.index.passage_index import BETWEEN_HEADINGS, Passage
from lexigraph.index.text import Citation
from lexigraph.models.reading.finding import Query
from lexigraph.models.reading.networks import Marks
from lexigraph.models.reading.offers import Answer, Offer, of_marking
from lexigraph.models.reading.question import Question
from lexigraph.models.reading.words import Words

SPANS_A_PASSAGE = 12
LONGEST_SPAN = 16  # In the reader's tokens.
LEAST_PROBABILITY = 1e-4
TOKENS_BESIDE = 3
LONGEST_WORD = 60

_BREAK = re.compile(r"\s[—–→|]\s|[:;.]\s|[()\[\]“”\"]|,\s(?=which|or\b|[a-z]+ing\b)")
_CORE = re.compile(r"[\s'‘,]*(?:(?:[Aa]n?|[Tt]he)\s+)?(.*?)[\s'’,.;:!?]*", re.DOTALL)
_WORD = re.compile(r"[\w@~/.+-]*\w\+*", re.ASCII)
_IDENTIFIER = re.compile(r"_|(?:^|\w\w)\.[A-Za-z]\w|[a-z][A-Z][a-z]")

Span = tuple[int, int]
"""The first character, and the one after the last."""


class ReadPassage:
    def __init__(self, question: Question, query: Query, passage: Passage) -> None:
        self._question = question
        self._query = query
        self._passage = passage
        self._text = passage.text
        self._words = Words(self._text)
        sizes = [len(heading + BETWEEN_HEADINGS) for heading in passage.headings]
        sizes += [len(line.text + " ") for line in passage.lines]
        bounds = list(accumulate(sizes, initial=0))
        self._parts: list[Span] = list(pairwise(bounds))  # Its headings, and then its lines.

    def offers(self, marks: Marks) -> Iterator[Offer]:
        headings = dict(zip(self._passage.headings, self._parts, strict=False))
        subjects = [self._subject_of(*span) for text, span in headings.items() if text != self._passage.stock_heading]
        names = [self._text[start:end] for start, end in filter(None, subjects)]
        marked = dict.fromkeys(filter(None, subjects), 0.0)  # A definition often describes its term without naming it.
        for start, end, probability in _likeliest(marks):
            # A span over several headings means the last, as "Glossary: tuple" does.
            start = max([start, *(first for first, _ in headings.values() if first < end)])
            span = self._as_a_term(start, end)
            if span and self._text[slice(*span)] != self._passage.stock_heading:
                span = self._narrowed(*span, names)
                marked[span] = marked.get(span, 0) + probability

        own_subject = self._text[slice(*subjects[-1])] if subjects and subjects[-1] else None
        for (start, end), probability in marked.items():
            spelling = self._text[start:end]
            cited, stems_cited = self._cite(start)
            stems = self._words.stems_within(start, end)
            features = {
                "span": 1,
                "marked": of_marking(probability),
                "in_passage": self._query.share_of(self._words.stems_within()),
                "in_sentence": self._query.share_of(stems_cited),
                "beside": self._beside(start, end) / TOKENS_BESIDE,
                "is_subject": spelling == own_subject,
                "is_heading": start < len(self._text) - len(self._passage.body),
                "question_length": self._question.length,
                "is_a_stop_word": not stems,
                "words": log(len(spelling.split())),
                "repeats": len(stems & self._query.rarity.keys()) / max(len(stems), 1),
            }
            yield Offer([Answer(spelling, 1, self._passage.kind, cited)], features)

    def _subject_of(self, start: int, end: int) -> Span | None:
        """The name that a heading begins with."""
        first_break = _BREAK.search(self._text, start + 1, end)
        return self._as_a_term(start, first_break.start() if first_break else end)

    def _as_a_term(self, start: int, end: int) -> Span | None:
        """The first part of a span that says something new, in whole words."""
        text = self._text
        for word in _WORD.finditer(text, max(start - LONGEST_WORD, 0), end + LONGEST_WORD):
            if word.start() < end and word.end() > start:
                start, end = min(start, word.start()), max(end, word.end())
        if touched := range(len(self._words.keys))[self._words.within(start, end)]:
            tokens = self._words.tokens
            start, end = min(start, int(tokens.start[touched[0]])), max(end, int(tokens.end[touched[-1]]))
        breaks = [bound for found in _BREAK.finditer(text, start, end) for bound in found.span()]
        for first, last in zip([start, *breaks[1::2]], [*breaks[::2], end], strict=True):
            core = _CORE.fullmatch(text, first, last)
            if core and any(map(str.isalnum, core[1])) and self._is_new(*(span := self._trimmed(*core.span(1)))):
                return span
        return None

    def _trimmed(self, start: int, end: int) -> Span:
        """For "The [MASK] module", "pickle module" is "pickle". And "class pickle.Pickler" is only its identifier."""
        words = [(start + word.start(), start + word.end()) for word in re.finditer(r"\S+", self._text[start:end])]
        identifiers = [word for word in words if _IDENTIFIER.search(self._text[slice(*word)])]
        others = [self._text[slice(*word)] for word in words if word not in identifiers]
        if len(identifiers) == 1 and len(others) <= 2 and all(word.isalpha() and word.islower() for word in others):
            return identifiers[0]
        before, after = self._question.before.keys, self._question.after.keys
        for (_, last), (first, _) in pairwise(words):
            if (tail := self._keys(first, end)) == after[: len(tail)]:
                end = last
                break
        for (_, last), (first, _) in reversed(list(pairwise(words))):
            if first < end and (head := self._keys(start, last)) == before[-len(head) :]:
                return first, end
        return start, end

    def _narrowed(self, start: int, end: int, subjects: list[str]) -> Span:
        """Under the heading "LISTEN", "LISTEN command" is "LISTEN"."""
        name, _, kind = self._text[start:end].rpartition(" ")
        is_named = name in subjects and kind.islower() and not name.islower()
        return (start, start + len(name)) if is_named else (start, end)

    def _is_new(self, start: int, end: int) -> bool:
        """Not the question's own words again. An identifier such as `set_limit` is new unless the question has it."""
        spelling = self._text[start:end]
        if re.search(rf"(?<!\w){re.escape(spelling)}(?!\w)", self._query.text, re.IGNORECASE):
            return False
        stems = {own[0] for own in self._words.stems[self._words.within(start, end)] if own}
        return not stems or not stems <= self._query.rarity.keys() or bool(_IDENTIFIER.search(spelling))

    def _beside(self, start: int, end: int) -> int:
        """How many of the tokens beside the gap also stand beside a span."""
        left = zip(self._question.before.keys[::-1], self._keys(0, start)[::-1][:TOKENS_BESIDE], strict=False)
        right = zip(self._question.after.keys, self._keys(end, len(self._text))[:TOKENS_BESIDE], strict=False)
        return sum(len(list(takewhile(lambda pair: pair[0] == pair[1], side))) for side in (left, right))

    def _cite(self, at: int) -> tuple[Citation, set[str]]:
        """The sentence that has a character, and its stems. A heading is cited before the closest of its sentences."""
        headings, lines = self._passage.headings, self._passage.lines
        part = next(number for number, (_, end) in enumerate(self._parts) if at < end)
        stems = [self._words.stems_within(*span) for span in self._parts]
        if part >= len(headings):
            line = lines[part - len(headings)]
            return line.cited._replace(sentence=line.text), stems[part]
        closest = int(np.argmax(list(map(self._query.share_of, stems[len(headings) :]))))
        cited = lines[closest].cited._replace(sentence=headings[part] + BETWEEN_HEADINGS + lines[closest].text)
        return cited, stems[part] | stems[len(headings) + closest]

    def _keys(self, start: int, end: int) -> list[str]:
        return self._words.keys[self._words.within(start, end)]


def _likeliest(marks: Marks) -> Iterator[tuple[int, int, float]]:
    """The reader's best spans, with their probabilities."""
    spans = np.tril(np.triu(np.outer(marks.start, marks.end)), LONGEST_SPAN)
    for at in np.argsort(-spans, axis=None, kind="stable")[:SPANS_A_PASSAGE].tolist():
        first, last = divmod(at, len(spans))
        if spans[first, last] >= LEAST_PROBABILITY:
            yield int(marks.offsets[first, 0]), int(marks.offsets[last, 1]), float(spans[first, last])
