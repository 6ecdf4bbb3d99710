"""The key that the variants of a token share: other letter cases, accents, hyphens, possessives and plurals."""

import re
from functools import lru_cache

from lexigraph.text.plurals import singular
from lexigraph.text.words import STOP_WORDS, fold

LONGEST_SHORT_FORM = 10
MOST_LETTERS = 6
"""A longer word in capitals is nearly always an ordinary word in a heading, or means the same in lower case."""

_GREEK_NAMES = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma tau
    upsilon phi chi psi omega""".split()  # noqa: SIM905
_GREEK = {
    ord(cased): name
    for letter, name in zip("αβγδεζηθικλμνξοπρστυφχψω", _GREEK_NAMES, strict=True)
    for cased in (letter, letter.upper())
}
_ENDS_IN_GREEK = re.compile(r"(\w{2,6}?) ?(alpha|beta|gamma|delta|epsilon|kappa|lambda)")
_NUMERALS = ("i", "II", "III", "IV", "v", "VI", "VII", "VIII", "IX", None, "XI", "XII", "XIII")  # X is mostly a letter.
_ROMAN = {str(number): numeral for number, numeral in enumerate(_NUMERALS, 1) if numeral}
ARABIC = {cased: number for number, numeral in _ROMAN.items() for cased in (numeral, numeral.lower())}
"""The numbers that Roman numerals stand for, by their keys. That holds only after a word, as in `type II`."""

_POSSESSIVE = re.compile(r"(?<=.)['’][sS]$")
_HYPHENS = re.compile(r"[-\u2010-\u2013\u2212]")


@lru_cache(maxsize=1 << 17)
def token_key(token: str) -> str:
    """`Mutations` has the key `mutation`, and `BRCA-1` has `brca1`. A symbol keeps its case, so `WAS` is not `was`."""
    if not token.isascii():
        token = _with_greek_names(token)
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


def _with_greek_names(token: str) -> str:
    """`γ` is `gamma`, and `IFNγ` is `IFNgamma`. A Greek word stays, and so does a unit such as `μg`."""
    if _HYPHENS.fullmatch(token):
        return "-"
    is_a_label = len(token) == 1 or (any(map(str.isascii, token)) and token[0] not in "μµ")
    return token.translate(_GREEK) if is_a_label else token


def other_keys(key: str) -> list[str]:
    """The keys of a phrase's other ways to write a numeral, or to attach a Greek letter."""
    first, *rest = key.split(" ")
    found = []
    if not (ARABIC.keys().isdisjoint(rest) and _ROMAN.keys().isdisjoint(rest)):
        arabic = [ARABIC.get(token, token) for token in rest]
        for numerals in ({}, _ROMAN, {number: numeral.lower() for number, numeral in _ROMAN.items()}):
            found.append(" ".join([first, *(numerals.get(token, token) for token in arabic)]))
    if attached := _ENDS_IN_GREEK.fullmatch(key):
        word, letter = attached.groups()
        found += [word.lower() + letter, f"{word} {letter}", f"{word.upper()} {letter}"]
    return found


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
