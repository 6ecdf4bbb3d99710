"""What the rest of the user's own text has: a term that is used once is likely to be used again."""

from collections.abc import Iterable
from itertools import islice

import numpy as np

from lexigraph.index.arrays import best, greatest, places_in
from lexigraph.index.phrases import Matches
from lexigraph.index.terms.forms import same_answer
from lexigraph.index.terms.numbers import UNKNOWN, agreement, around
from lexigraph.index.terms.term_list import NO_FORM
from lexigraph.index.text import Citation
from lexigraph.models.masked_words.backbone.reading import BLANK
from lexigraph.models.masked_words.ranker.context import Candidates, GapContext
from lexigraph.models.masked_words.ranker.extractors.extractor import Columns, Extractor, Support
from lexigraph.models.masked_words.ranker.features import ALWAYS, SAME_TEXT
from lexigraph.text.abbreviations import find_abbreviations
from lexigraph.text.letters import is_alphanumeric

PROPOSED = 56
NEW_WORDS = 12
NEW_LONG_FORMS = 6


class SameText(Extractor):
    """Words and long forms that the lexicon lacks are numbered after its terms."""

    source = ALWAYS
    kinds = (SAME_TEXT,)

    def __init__(self, context: GapContext) -> None:
        super().__init__(context)
        reading = context.reading
        self._new: dict[str, tuple[str, int]] = {}
        parts = [reading.matches, *map(self._places_of, [*self._new_words(), *self._long_forms()])]
        found = Matches(
            *(np.concatenate([getattr(part, name) for part in parts]) for name in ("phrase", "first", "last"))
        )
        self._found = found
        self._is_whole = np.append(context.is_whole, np.ones(len(found) - len(reading.matches), bool))
        self._is_near = reading.sentence[found.first] == reading.sentence[reading.gap]
        self._terms, self._place = np.unique(found.phrase, return_inverse=True)
        beside = around(reading.own, reading.sentence, found.first, found.last)
        self._left, self._right = agreement(beside, reading.around)

    def forms(self) -> np.ndarray:
        is_known = self._terms < len(self.lexicon.is_content)
        terms = self._terms[is_known]
        say = np.bincount(self._place, 1 + self._left + self._right, len(self._terms))[is_known]
        short = self.corpus.abbreviations
        terms = best(terms, np.sqrt(say) * self.corpus.sections.idf(terms), PROPOSED)
        aliases = [rows.first(terms, 1)[1] for rows in (short.long_forms, short.short_forms)]
        return self.context.forms_of(np.concatenate([terms, *aliases]))

    def spellings(self) -> Iterable[str]:
        return [spelling for spelling, _ in self._new.values()]

    def columns(self, candidates: Candidates) -> Columns:
        context = self.context
        size = len(self._terms) + 1
        is_far = ~self._is_near
        distance = np.abs(self._found.first - context.reading.gap)
        by_term = {
            "in_sentence": greatest(self._place, self._is_near, size),
            "in_text": np.log1p(np.bincount(self._place, is_far, size)),
            "alone_in_text": np.log1p(np.bincount(self._place, is_far & self._is_whole, size)),
            "text_left": greatest(self._place, self._left, size),
            "text_right": greatest(self._place, self._right, size),
            "text_distance": greatest(self._place, 3 / np.sqrt(distance + 4), size),
        }
        self._rows = places_in(self._terms, self._numbers(candidates))
        columns: Columns = {name: values[self._rows] for name, values in by_term.items()}
        return columns | {
            "repeats_neighbour": self._repeats_neighbour(candidates),
            "near_terms": np.log1p(len(context.near)) / 2,
            "far_terms": np.log1p(len(context.far)) / 3,
            "near_rarity": np.count_nonzero(~self.lexicon.is_common[context.near]) / max(len(context.near), 1),
        }

    def cite(self, kind: str, candidates: Candidates, at: int) -> Support | None:
        rows = np.flatnonzero(self._place == self._rows[at])
        if not len(rows):
            return None
        reading = self.context.reading
        row = rows[(self._left + self._right)[rows].argmax()]
        tokens = np.flatnonzero(reading.sentence == reading.sentence[self._found.first[row]])
        sentence = reading.span(tokens[0], tokens[-1]).replace(BLANK, "[MASK]")
        return Support(candidates.forms.spelling[at], len(rows), Citation(SAME_TEXT, sentence))

    def _numbers(self, candidates: Candidates) -> np.ndarray:
        numbers = candidates.forms.term.copy()
        for at in np.flatnonzero(candidates.ids == NO_FORM):
            _, numbers[at] = self._new.get(same_answer(candidates.forms.spelling[at]), ("", numbers[at]))
        return numbers

    def _repeats_neighbour(self, candidates: Candidates) -> np.ndarray:
        reading = self.context.reading
        before = reading.word(reading.gap - 1).lower()
        after = reading.word(reading.gap + 1).lower()
        split = (spelling.lower().replace("-", " ").split(" ") for spelling in candidates.forms.spelling)
        return np.array([words[0] == before or words[-1] == after for words in split])

    def _new_words(self) -> list[range]:
        """The first token of each of the commonest words that the lexicon lacks."""
        reading = self.context.reading
        unknown = np.flatnonzero(reading.own == UNKNOWN)
        _, first, times = np.unique(reading.tokens.key[unknown], return_index=True, return_counts=True)
        tokens = unknown[first[np.argsort(-times, kind="stable")]].tolist()
        words = (range(token, token + 1) for token in tokens if is_alphanumeric(reading.word(token)[0]))
        return list(islice(words, NEW_WORDS))

    def _long_forms(self) -> list[range]:
        """The tokens of the long forms that the text defines and the lexicon lacks."""
        reading = self.context.reading
        known = set(zip(reading.matches.first.tolist(), reading.matches.last.tolist(), strict=True))
        spans = []
        for _, long in find_abbreviations(reading.text):
            start = reading.text.find(long)
            first, stop = np.searchsorted(reading.tokens.start, [start, start + len(long)]).tolist()
            if BLANK not in long and stop - first > 1 and (first, stop - 1) not in known:
                spans.append(range(first, stop))
        return spans[:NEW_LONG_FORMS]

    def _places_of(self, span: range) -> Matches:
        """Number a span as a new term, and find it everywhere in the text."""
        keys = self.context.reading.tokens.key
        spelling = self.context.reading.span(span[0], span[-1])
        _, number = self._new.setdefault(
            same_answer(spelling), (spelling, len(self.lexicon.is_content) + len(self._new))
        )
        first = np.arange(len(keys) - len(span) + 1)
        for step, token in enumerate(span):
            first = first[keys[first + step] == keys[token]]
        return Matches(np.full(len(first), number), first, first + len(span) - 1)
