"""The text of a workspace, searched for the mentions of any word or phrase.

The term graph lists the mentions of terms. A model learns from the mentions of ordinary known words too, and from
definitions as well as from a corpus, so it searches the text itself.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from lexigraph.core.ragged import expand, offsets_of
from lexigraph.text.keys import LONGEST_SYMBOL, is_symbol

# Indexing all the definitions of an encyclopedia takes as long as a dozen scans of them. So the first few searches,
# if they are for few phrases, index only the texts that a scan finds.
SCANS_BEFORE_AN_INDEX = 8
MOST_PHRASES_TO_SCAN = 64

_TEXTS_AT_ONCE = 50_000
_LONGEST_PATTERN = 40
_OTHER_PUNCTUATION = r"[^\x00-\x7f\pL\pM\pN]"
_WITHOUT_PUNCTUATION = np.array([byte if byte > 127 or chr(byte).isalnum() else ord(" ") for byte in range(256)], "u1")


def _no_texts() -> pa.Array:
    return pa.array([], pa.string())


@dataclass(frozen=True)
class Sentences:
    """Sentences of corpora, each with the user's name for its document."""

    text: pa.Array = field(default_factory=_no_texts)
    document: pa.Array = field(default_factory=_no_texts)


class Mentions(NamedTuple):
    """For each mention: the position of what was asked for, its text, its first token, and the token after it."""

    word: np.ndarray
    text: np.ndarray
    first: np.ndarray
    end: np.ndarray

    def take(self, chosen: np.ndarray) -> "Mentions":
        return Mentions(*(column[chosen] for column in self))


class Neighbours(NamedTuple):
    """The tokens around mentions: each one's mention, its key's number, and its distance, from 1."""

    mention: np.ndarray
    key: np.ndarray
    distance: np.ndarray


class TextIndex:
    """Texts as tokens. A token's key is its lower case, except that a symbol keeps its own: `WAS` is not `was`.

    `numbers` is what the caller calls each text, and `counts` how often each of the `keys` occurs.
    """

    def __init__(self, texts: pa.Array, numbers: np.ndarray | None = None) -> None:
        self.numbers = np.arange(len(texts)) if numbers is None else numbers
        self.keys, self._tokens, self._starts = _tokenise(texts)
        self._number_of_key = dict(zip(self.keys, range(len(self.keys)), strict=True))
        size = len(self._tokens)
        one_key_a_row = (np.ones(size, bool), self._tokens, np.arange(size + 1, dtype=np.int32))
        by_key = sparse.csr_array(one_key_a_row, shape=(size, len(self.keys))).tocsc()
        self._places = by_key.indices
        self._first_place = by_key.indptr
        self.counts = np.diff(by_key.indptr)

    def find(self, phrases: Sequence[Sequence[str]], most: int) -> Mentions:
        """The mentions of each list of phrases. Of more than `most`, an even spread is kept."""
        keys, tokens, starts = _tokenise(_as_texts(phrase for group in phrases for phrase in group))
        own_keys = np.array([self._number_of_key.get(key, -1) for key in keys], np.int64)[tokens].tolist()
        bounds = pairwise(starts.tolist())
        found = [np.zeros((3, 0), np.int64)]
        for word, group in enumerate(phrases):
            spelled = dict.fromkeys(tuple(own_keys[slice(*next(bounds))]) for _ in group)
            spans = [self._spans(phrase, most) for phrase in spelled if phrase and min(phrase) >= 0]
            if spans:
                first, end = _spread(np.concatenate(spans, axis=1), most)
                found.append(np.stack([np.full(len(first), word), first, end]))
        word_of_mention, first, end = np.concatenate(found, axis=1)
        texts = np.asarray(np.searchsorted(self._starts, first, "right")) - 1
        return Mentions(word_of_mention, texts, first, end)

    def count(self, token: str) -> int:
        key = self._number_of_key.get(token if is_symbol(token) else token.lower())
        return 0 if key is None else int(self.counts[key])

    def symbols(self) -> list[str]:
        """The symbols that the texts have more often than their lower case."""
        return [key for key in self.keys if is_symbol(key) and self.count(key) > self.count(key.lower())]

    def _spans(self, phrase: tuple[int, ...], most: int) -> np.ndarray:
        """2 × mention: first tokens and ends. The rarest token's places are checked for the others."""
        rarest = min(range(len(phrase)), key=lambda at: self.counts[phrase[at]])
        key = phrase[rarest]
        first = self._places[self._first_place[key] : self._first_place[key + 1]].astype(np.int64) - rarest
        if len(phrase) > 1:
            text = np.searchsorted(self._starts, first + rarest, "right") - 1
            first = first[(first >= self._starts[text]) & (first + len(phrase) <= self._starts[text + 1])]
            for at, wanted in enumerate(phrase):
                first = first[self._tokens[first + at] == wanted]
        first = _spread(first, most)
        return np.stack([first, first + len(phrase)])

    def middles(self, words: np.ndarray, texts: np.ndarray) -> Mentions:
        """Mentions of no length, for texts that are about a word without spelling it."""
        middle = (self._starts[texts] + self._starts[texts + 1]) // 2
        return Mentions(words, texts, middle, middle)

    def places(self, mentions: Mentions) -> tuple[np.ndarray, np.ndarray]:
        """How many tokens come before each mention in its text, and how many that text has."""
        starts = self._starts[mentions.text]
        return mentions.first - starts, self._starts[mentions.text + 1] - starts

    def around(self, mentions: Mentions, window: int) -> Neighbours:
        """Up to `window` tokens on each side of each mention, within its text."""
        before = np.minimum(mentions.first - self._starts[mentions.text], window)
        after = np.minimum(self._starts[mentions.text + 1] - mentions.end, window)
        left, left_places = expand(mentions.first - before, before)
        right, right_places = expand(mentions.end, after)
        return Neighbours(
            mention=np.concatenate([left, right]),
            key=self._tokens[np.concatenate([left_places, right_places])],
            distance=np.concatenate([mentions.first[left] - left_places, right_places - mentions.end[right] + 1]),
        )


class LazyIndex:
    """Gives an index that has every text with some phrases."""

    def __init__(self, texts: pa.Array) -> None:
        self._texts = texts
        self._searches = 0

    def holding(self, phrases: Sequence[Sequence[str]]) -> TextIndex:
        self._searches += 1
        distinct = {phrase for group in phrases for phrase in group}
        if len(distinct) > MOST_PHRASES_TO_SCAN:
            self._searches += SCANS_BEFORE_AN_INDEX
        if self._searches > SCANS_BEFORE_AN_INDEX:
            return self._whole
        keys, tokens, starts = _tokenise(_as_texts(distinct))
        longest = set()
        for first, end in pairwise(starts):
            longest.add(max((keys[token] for token in tokens[first:end]), key=len, default=""))
        pattern = "|".join(re.escape(key[:_LONGEST_PATTERN]) for key in longest if key)
        holds = pc.match_substring_regex(self._texts, pattern or "$^", ignore_case=True)
        return TextIndex(self._texts.filter(holds), np.flatnonzero(holds.to_numpy(zero_copy_only=False)))

    @cached_property
    def _whole(self) -> TextIndex:
        return TextIndex(self._texts)


def _as_texts(phrases: Iterable[str]) -> pa.Array:
    """A command line can bring bytes that are no text."""
    return pa.array([phrase.encode(errors="replace") for phrase in phrases], pa.binary()).cast(pa.string())


def _spread(columns: np.ndarray, most: int) -> np.ndarray:
    count = columns.shape[-1]
    return columns if count <= most else columns[..., np.arange(most) * count // most]


def _tokenise(texts: pa.Array) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The distinct keys, each token's place among them, and where each text's tokens start."""
    parts = []
    lengths = [np.zeros(0, np.int64)]
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        lists = pc.ascii_split_whitespace(_spaced(texts.slice(start, _TEXTS_AT_ONCE)))
        tokens = lists.flatten()
        is_token = pc.not_equal(tokens, "")
        parts.append(tokens.filter(is_token))
        lengths.append(np.bincount(pc.list_parent_indices(lists).filter(is_token).to_numpy(), minlength=len(lists)))
    encoded = pc.dictionary_encode(pa.chunked_array(parts, pa.string())).combine_chunks()
    spellings = encoded.dictionary
    is_short = pc.match_substring_regex(spellings, rf"^\pL{{2,{LONGEST_SYMBOL}}}$")
    keeps_case = pc.and_(is_short, pc.match_substring_regex(spellings, r".\p{Lu}"))
    keys = pc.dictionary_encode(pc.if_else(keeps_case, spellings, pc.utf8_lower(spellings)))
    numbers = keys.indices.to_numpy()[encoded.indices.to_numpy()]
    return keys.dictionary.to_pylist(), numbers, offsets_of(np.concatenate(lengths))


def _spaced(texts: pa.Array) -> pa.Array:
    """With spaces for punctuation. A table of bytes does ASCII several times faster than a regular expression."""
    texts = pc.replace_substring_regex(texts, _OTHER_PUNCTUATION, " ")
    _, offsets, data = texts.buffers()
    spaced = _WITHOUT_PUNCTUATION[np.frombuffer(data, np.uint8)]
    return pa.StringArray.from_buffers(len(texts), offsets, pa.py_buffer(spaced))
