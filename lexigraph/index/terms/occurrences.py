"""Finding every term in many texts."""

from collections.abc import Sequence

import numpy as np

from lexigraph.index.phrases import Matches
from lexigraph.index.terms.forms import letters
from lexigraph.index.terms.numbers import UNKNOWN, Terms, around
from lexigraph.index.terms.passages import Occurrences
from lexigraph.index.terms.spellings import Spellings
from lexigraph.text.tokens import Tokens

OPENING_WEIGHT = 0.001  # A text's first word has a capital anyway, so it says little about the spelling.


def find_occurrences(
    texts: Sequence[str], tokens: Tokens, terms: Terms, spellings: Spellings, weight: float, is_deleted: np.ndarray
) -> tuple[Occurrences, np.ndarray]:
    """The occurrences, with spellings' numbers for forms, and which of them are single tokens.

    Each gives its spelling `weight`. `is_deleted` marks the forms of `tokens` that do not count.
    """
    own, matches = terms.find(tokens)
    is_answer = np.array([bool(letters(form)) for form in tokens.forms], bool)
    own = np.where((is_deleted & is_answer)[tokens.form], UNKNOWN, own)
    is_usable = own != UNKNOWN
    matches = matches[(is_answer[tokens.form] & is_usable)[matches.first] & is_usable[matches.last]]
    matches = matches[np.argsort(matches.first, kind="stable")]
    numbers = _spell(texts, tokens, matches, spellings)
    spellings.vote(numbers, weight * np.where(tokens.start[matches.first] == 0, OPENING_WEIGHT, 1))
    beside = around(own, tokens.text, matches.first, matches.last)
    return Occurrences(tokens.text[matches.first], matches.phrase, numbers, beside), matches.first == matches.last


def _spell(texts: Sequence[str], tokens: Tokens, matches: Matches, spellings: Spellings) -> np.ndarray:
    """The number of each match's spelling. One that recurs is cut from its text only once."""
    examples, place = matches.alike(tokens)
    spelled = matches[examples].spellings(texts, tokens)
    return spellings.add(spelled, matches.phrase[examples])[place]
