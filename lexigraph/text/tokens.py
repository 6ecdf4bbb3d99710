"""Splitting many texts into whole words and punctuation marks at once, in any script, with each token's offsets.

Spaces, and hyphens between words, are not tokens. So `wind-turbine` and `wind turbines` have the same keys.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lexigraph.text.keys import token_key

# What a character is. The first four are the characters of words.
_LOWER, _UPPER, _DIGIT, _UNCASED, _SPACE, _HYPHEN, _APOSTROPHE, _POINT, _SINGLE = range(9)
_KINDS = {"_": _SPACE, ".": _POINT, "\u200c": _UNCASED, "\u200d": _UNCASED, "\u00ad": _UNCASED}
_KINDS |= dict.fromkeys("-\u2010\u2011\u2012\u2013\u2212", _HYPHEN) | dict.fromkeys("'’", _APOSTROPHE)
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA")
"""These have no spaces between words, so each character is a token, and a word is a phrase of them."""
_NOTE_MARK = re.compile(r"[⁰¹²³⁴-⁹](?<=[^\W\d_]{3}.)[⁰¹²³⁴-⁹]*+(?![⁺⁻])")
"""A raised number after a word is no part of it. After a symbol, as in m² and Ca²⁺, it is."""


@dataclass(frozen=True)
class Tokens:
    """The arrays have an entry for each token, in reading order. Offsets count characters within the token's text."""

    text: np.ndarray  # The number of its text.
    start: np.ndarray
    end: np.ndarray
    form: np.ndarray  # Its spelling, as a position in `forms`.
    key: np.ndarray  # What it shares with its variants, as a position in `keys`.
    before: np.ndarray  # The character before it, as a code point. It tells `wind turbine` from `wind-turbine`.
    forms: list[str]
    keys: list[str]

    def __len__(self) -> int:
        return len(self.text)

    def spelled(self, places: np.ndarray, test: Callable[[str], Any], kind: type = bool) -> np.ndarray:
        """What a function says of the spellings of some tokens. It is called once for each spelling."""
        forms, own = np.unique(self.form[places], return_inverse=True)
        return np.array([test(self.forms[form]) for form in forms.tolist()], kind)[own]


def tokenise(texts: Sequence[str]) -> Tokens:
    whole = "\n" + "\n".join(texts) + "\n"
    encoded = _NOTE_MARK.sub(lambda mark: " " * len(mark[0]), whole).encode(errors="replace")
    codes = np.frombuffer(encoded.decode().encode("utf-32-le"), np.uint32)
    kinds = _kinds(codes)
    start, end = _spans(kinds)
    forms = _spellings(encoded, len(codes), start, end).dictionary_encode()
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    text_starts = np.cumsum(lengths + 1) - lengths
    text = (np.searchsorted(text_starts, start, side="right") - 1).astype(np.int32)
    form = forms.indices.to_numpy()
    spellings = forms.dictionary.to_pylist()
    key, keys = _keys(form, spellings, _in_capitals(kinds, text_starts)[text])
    offset = text_starts[text]
    places = ((start - offset).astype(np.int32), (end - offset).astype(np.int32))
    return Tokens(text, *places, form, key, codes[start - 1].astype(np.uint16), spellings, keys)


def tokenise_all(batches: Iterable[Sequence[str]]) -> Tokens:
    """As `tokenise` on the batches' texts together, with only one batch's temporary arrays at a time."""
    forms: dict[str, int] = {}
    keys: dict[str, int] = {}
    parts = []
    before = 0
    for texts in chain([()], batches):
        tokens = tokenise(texts)
        form = np.array([forms.setdefault(spelling, len(forms)) for spelling in tokens.forms], np.int32)
        key = np.array([keys.setdefault(own, len(keys)) for own in tokens.keys], np.int32)
        parts.append(
            [tokens.text + before, tokens.start, tokens.end, form[tokens.form], key[tokens.key], tokens.before]
        )
        before += len(texts)
    text, start, end, form, key, previous = map(np.concatenate, zip(*parts, strict=True))
    return Tokens(text, start, end, form, key, previous, list(forms), list(keys))


def phrase_keys(phrases: Sequence[str]) -> list[str]:
    """Each phrase's token keys, joined by spaces. Two phrases are variants when these are equal."""
    tokens = tokenise(phrases)
    offsets = np.searchsorted(tokens.text, np.arange(len(phrases) + 1))
    keys = pa.array(tokens.keys, pa.string()).take(tokens.key)
    return pc.binary_join(pa.ListArray.from_arrays(offsets.astype(np.int32), keys), " ").to_pylist()


def keys_in_a_sentence(phrases: Sequence[str]) -> list[str]:
    """Of phrases in capitals. Alone, `REST API` reads as ordinary words, and in a sentence as two symbols."""
    return [
        key[:-2] for key in phrase_keys([f"{phrase} x" for phrase in phrases if phrase.isupper() and " " in phrase])
    ]


def _kind(character: str) -> int:
    category = unicodedata.category(character)
    if character in _KINDS:
        return _KINDS[character]
    if character.isspace() or category in ("Cc", "Cf"):
        return _SPACE
    if category == "Ll":
        return _LOWER
    if category in ("Lu", "Lt"):
        return _UPPER
    if category[0] == "N":
        return _DIGIT
    if category[0] in "LM" and not unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS):
        return _UNCASED
    return _SINGLE


def _kinds(codes: np.ndarray) -> np.ndarray:
    present = np.zeros(codes.max() + 1, bool)
    present[codes] = True
    table = np.zeros(len(present), np.uint8)
    for code in np.flatnonzero(present).tolist():
        table[code] = _kind(chr(code))
    return table[codes]


def _spans(kinds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each token starts and ends. The first and last characters are spaces."""
    is_letter = kinds <= _UNCASED
    before = np.roll(kinds, 1)
    after = np.roll(kinds, -1)
    follows_letter = before <= _UNCASED
    precedes_letter = after <= _UNCASED
    in_word = is_letter.copy()
    in_word |= (kinds == _APOSTROPHE) & follows_letter & precedes_letter  # Huntington's
    in_word |= (kinds == _POINT) & (before == _DIGIT) & (after == _DIGIT)  # Xp21.2
    in_word[_hyphens_in_symbols(kinds, in_word)] = True
    is_joiner = (kinds == _HYPHEN) & (follows_letter | precedes_letter)
    is_joiner &= precedes_letter | (before != _UPPER)  # The minus of BBB- is a token, as a plus is.
    is_joiner |= (kinds == _APOSTROPHE) & follows_letter  # Graves' disease
    is_single = ~in_word & ~is_joiner & (kinds != _SPACE)
    start = np.flatnonzero((in_word & ~np.roll(in_word, 1)) | is_single)
    end = np.flatnonzero((in_word & ~np.roll(in_word, -1)) | is_single) + 1
    return start, end


def _hyphens_in_symbols(kinds: np.ndarray, in_word: np.ndarray) -> np.ndarray:
    """The hyphens of `A-T`, `X-ALD` and `IL-2`: between capitals and a single capital or a number."""
    start = np.flatnonzero(in_word & ~np.roll(in_word, 1))
    end = np.flatnonzero(in_word & ~np.roll(in_word, -1)) + 1
    if len(start) < 2:
        return start[:0]
    is_possessive = (kinds == _LOWER) & (np.roll(kinds, 1) == _APOSTROPHE)
    has_lower = np.logical_or.reduceat((kinds == _LOWER) & ~is_possessive, start)
    has_upper = np.logical_or.reduceat(kinds == _UPPER, start)
    is_capitals = has_upper & ~has_lower
    is_number = (kinds[start] == _DIGIT) & ~has_upper & ~has_lower
    is_slight = is_number | (is_capitals & (end - start == 1))
    hyphenated = (start[1:] - end[:-1] == 1) & (kinds[end[:-1]] == _HYPHEN)
    belong_together = (is_capitals[:-1] & is_slight[1:]) | (is_slight[:-1] & is_capitals[1:])
    return end[:-1][hyphenated & belong_together]


def _spellings(encoded: bytes, characters: int, start: np.ndarray, end: np.ndarray) -> pa.Array:
    """The tokens' text, cut from the bytes without making a Python string of each."""
    bounds = np.zeros(2 * len(start) + 1, np.int64)
    bounds[1::2] = start
    bounds[2::2] = end
    if len(encoded) != characters:
        begins_character = np.frombuffer(encoded, np.uint8) & 0xC0 != 0x80
        bounds = np.flatnonzero(begins_character)[bounds]
    gaps_and_tokens = pa.LargeStringArray.from_buffers(len(bounds) - 1, pa.py_buffer(bounds), pa.py_buffer(encoded))
    return gaps_and_tokens.take(np.arange(1, len(gaps_and_tokens), 2))


def _in_capitals(kinds: np.ndarray, text_starts: np.ndarray) -> np.ndarray:
    """Which texts are several words with no lower-case letter. Their words are ordinary ones, not symbols."""
    if not len(text_starts):
        return np.zeros(0, bool)
    between_capitals = (kinds == _SPACE) & (np.roll(kinds, 1) == _UPPER) & (np.roll(kinds, -1) == _UPPER)
    between_capitals[text_starts - 1] = False
    has_several_words = np.logical_or.reduceat(between_capitals, text_starts)
    return has_several_words & ~np.logical_or.reduceat(kinds == _LOWER, text_starts)


def _keys(form: np.ndarray, spellings: list[str], in_capitals: np.ndarray) -> tuple[np.ndarray, list[str]]:
    numbers: dict[str, int] = {}
    by_form = [numbers.setdefault(token_key(spelling), len(numbers)) for spelling in spellings]
    key = np.array(by_form, np.int32)[form]
    shouted, position = np.unique(form[in_capitals], return_inverse=True)
    by_shouted = [numbers.setdefault(token_key(spellings[at].lower()), len(numbers)) for at in shouted]
    key[in_capitals] = np.array(by_shouted, np.int32)[position]
    return key, list(numbers)
