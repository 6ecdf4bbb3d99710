"""The terms of a text that has a gap."""

from dataclasses import dataclass

import numpy as np

from lexigraph.index.phrases import Matches
from lexigraph.index.terms.numbers import around
from lexigraph.index.terms.term_list import TermList
from lexigraph.models.masked_words.backbone.gaps import Gap
from lexigraph.text.pieces import MASK
from lexigraph.text.tokens import Tokens, tokenise

BLANK = "□"
"""Stands for a mask. It is a token of its own, and no letter."""
_FULL_STOPS = ".?!。।"


@dataclass(frozen=True)
class Reading:
    """`gap` is the number of the gap's token. `matches` has every term but stop words, nested ones too."""

    text: str
    tokens: Tokens
    gap: int
    own: np.ndarray  # The term of each token.
    sentence: np.ndarray  # The sentence of each token.
    matches: Matches
    around: np.ndarray  # The terms beside the gap.

    @classmethod
    def of(cls, gap: Gap, lexicon: TermList) -> "Reading":
        before = MASK.sub(BLANK, gap.before)
        text = before + BLANK + MASK.sub(BLANK, gap.after)
        tokens = tokenise([text])
        place = np.searchsorted(tokens.start, [len(before)])
        own, matches = lexicon.terms.find(tokens)
        sentence = _sentence_numbers(tokens)
        beside = around(own, sentence, place, place)[0]
        return cls(text, tokens, int(place[0]), own, sentence, matches[lexicon.is_content[matches.phrase]], beside)

    @property
    def is_near(self) -> np.ndarray:
        """Which matches are in the gap's own sentence."""
        return self.sentence[self.matches.first] == self.sentence[self.gap]

    @property
    def own_sentence(self) -> range:
        """The numbers of the tokens in the gap's sentence."""
        number = self.sentence[self.gap]
        return range(*np.searchsorted(self.sentence, [number, number + 1]))

    def word(self, token: int) -> str:
        """A token as it is written, or nothing past either end."""
        return self.tokens.forms[self.tokens.form[token]] if 0 <= token < len(self.tokens) else ""

    def span(self, first: int, last: int) -> str:
        return self.text[self.tokens.start[first] : self.tokens.end[last]]


def _sentence_numbers(tokens: Tokens) -> np.ndarray:
    """A sentence ends at a full stop that a space follows, unless the next word is in lower case."""
    is_stop = np.array([form in _FULL_STOPS for form in tokens.forms])[tokens.form]
    is_lower_case = np.array([form.islower() for form in tokens.forms])[tokens.form]
    opens = is_stop[:-1] & (tokens.start[1:] > tokens.end[:-1]) & ~is_lower_case[1:]
    return np.concatenate([[0], np.cumsum(opens)])
