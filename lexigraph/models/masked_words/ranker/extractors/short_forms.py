"""Abbreviations: a gap beside a bracket, and the other forms of the text's terms."""

from collections.abc import Iterable

import numpy as np

from lexigraph.index.terms.counts import initials_row
from lexigraph.index.terms.forms import initials, same_answer
from lexigraph.models.masked_words.ranker.context import Candidates, GapContext
from lexigraph.models.masked_words.ranker.extractors.extractor import Columns, Extractor, Support
from lexigraph.models.masked_words.ranker.extractors.quotes import quote
from lexigraph.models.masked_words.ranker.features import ABBREVIATES, COUNTS
from lexigraph.text.letters import is_alphanumeric
from lexigraph.text.words import STOP_WORDS

MOST_WORDS = 5  # Of a long form whose initials are proposed.
BY_INITIALS = 12
_CLOSING = (")", ";", ",")


class ShortForms(Extractor):
    """`[MASK] (WD)` gives it the `_short` form, and `Wilson disease ([MASK])` what may be the `_long` one."""

    source = COUNTS
    kinds = (ABBREVIATES,)

    def __init__(self, context: GapContext) -> None:
        super().__init__(context)
        reading = context.reading
        gap = reading.gap
        self._short = ""
        self._long: list[str] = []
        self._across = np.zeros(0, np.int64)
        if reading.word(gap + 1) == "(" and reading.word(gap + 3) in _CLOSING:
            self._short = same_answer(reading.word(gap + 2))
            self._across = reading.own[gap + 2 : gap + 3]
        elif reading.word(gap - 1) == "(" and reading.word(gap + 1) in _CLOSING:
            self._across = reading.matches.phrase[reading.matches.last == gap - 2]
            for first in range(gap - 2, max(gap - 2 - MOST_WORDS, -1), -1):
                if not is_alphanumeric(reading.word(first)[0]):
                    break
                if reading.word(first).lower() not in STOP_WORDS:
                    self._long.append(reading.span(first, gap - 2))

    def forms(self) -> np.ndarray:
        by_initials = self.corpus.by_initials[initials_row(self._short)][:BY_INITIALS]
        return np.concatenate([self.context.forms_of(self._aliases(self._across)[1]), by_initials])

    def spellings(self) -> Iterable[str]:
        return [letters.upper() for letters in map(initials, self._long) if len(letters) > 1]

    def columns(self, candidates: Candidates) -> Columns:
        terms = candidates.forms.term
        has_initials = np.zeros(len(candidates))
        has_letters = np.zeros(len(candidates))
        if self._short:
            for at, spelling in enumerate(candidates.forms.spelling):
                if spelling[0].lower() == self._short[0] and len(spelling) > len(self._short) + 1:
                    has_initials[at] = initials(spelling) == self._short
                    has_letters[at] = _is_spelled_in(self._short, spelling)
        elif self._long:
            all_initials = set(map(initials, self._long))
            for at in np.flatnonzero(candidates.forms.is_symbol | candidates.forms.has_digit).tolist():
                short = same_answer(candidates.forms.spelling[at])
                has_initials[at] = short in all_initials
                has_letters[at] = any(_is_spelled_in(short, long) for long in self._long)
        return {
            "before_bracket": bool(self._short),
            "in_bracket": bool(self._long),
            "has_initials": has_initials,
            "has_letters": has_letters,
            "is_paired": _holds(self._aliases(self._across)[1], terms),
            "alias_near": _holds(self._aliases(self.context.near)[1], terms),
            "alias_far": _holds(self._aliases(self.context.far)[1], terms),
        }

    def cite(self, kind: str, candidates: Candidates, at: int) -> Support | None:
        term = int(candidates.forms.term[at])
        mentioned, aliases = self._aliases(np.concatenate([self._across, self.context.near, self.context.far]))
        partners = mentioned[aliases == term]
        if len(partners):
            return Support(self.context.spelling(partners[0]), 1, quote(self.context, term, int(partners[0])))
        across = self._short.upper() or " ".join(self._long[-1:])
        return Support(across, 0) if across else None

    def _aliases(self, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Some terms, repeated, and the long and short forms of each."""
        short = self.corpus.abbreviations
        owners, aliases = zip(short.long_forms.first(terms, 3), short.short_forms.first(terms, 3), strict=True)
        return terms[np.concatenate(owners)], np.concatenate(aliases)


def _holds(few: np.ndarray, terms: np.ndarray) -> np.ndarray:
    return (terms[:, None] == few).any(axis=1)


def _is_spelled_in(short: str, long: str) -> bool:
    remaining = iter(long.lower())
    return long[:1].lower() == short[:1] and all(letter in remaining for letter in short)
