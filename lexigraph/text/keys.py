"""The key that the variants of a token share: other letter cases, accents, hyphens, possessives and plurals."""

import re
from functools import lru_cache

from lexigraph.text.plurals import singular
from lexigraph.text.words import STOP_WORDS, fold

LONGEST_SHORT_FORM = 10
MOST_LETTERS = 6
"""A longer word in capitals is nearly always an ordinary word in a heading, or means the same in lower case."""

_POSSESSIVE = re.compile(r"(?<=.)['’][sS]$")
_HYPHENS = re.compile(r"[-\u2010-\u2013\u2212]")


@lru_cache(maxsize=1 << 17)
def token_key(token: str) -> str:
    """`Mutations` has the key `mutation`, and `BRCA-1` has `brca1`. A symbol keeps its case, so `WAS` is not `was`."""
    if len(token) == 1:
        return fold(token)
    word = token
    if not word.isalnum():
        word = _HYPHENS.sub("", without_possessive(word)).replace("’", "'")
    is_plural_symbol = len(word) > 2 and word.endswith("s") and word[-2].isupper()
    stem = word[:-1] if is_plural_symbol else word
    if is_symbol(stem):
        return stem
    key = fold(stem)
    if key in STOP_WORDS or not key.isascii() or not key.isalpha():
        return key
    return singular(key)


def without_possessive(word: str) -> str:
    return _POSSESSIVE.sub("", word)


def is_short_form(word: str) -> bool:
    """A spelling whose capitals matter, such as `WAS`, `mRNA`, `A-T` or `C7`."""
    if word.islower() or not 1 < len(word) <= LONGEST_SHORT_FORM or " " in word:
        return False
    capitals = sum(map(str.isupper, word))
    others = sum(map(str.isalpha, word)) - capitals
    has_inner_capital = word.isalpha() and word[1:] != word[1:].lower()
    return capitals + others <= MOST_LETTERS and (has_inner_capital or capitals > others)


def is_symbol(word: str) -> bool:
    """A short form of letters alone. With a digit it is no ordinary word in any case, so `BRCA1` is `brca1`."""
    return word.isalpha() and is_short_form(word)
