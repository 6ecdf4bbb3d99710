"""What a word's letters suggest: known words that are spelled like it, and the known words inside it."""

import re
import zlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import regex

from lexigraph.models.imputation.backbone.ngrams import MOST_LETTERS, letters_of_rows, ngrams
from lexigraph.search.jaccard import JaccardIndex
from lexigraph.text.words import fold
from lexigraph.vectors.known import Known

# The network learns a vector for a word's first and last one to four letters, hashed into buckets.
AFFIX_LENGTHS = (1, 2, 3, 4)
AFFIXES = 2 * len(AFFIX_LENGTHS)
AFFIX_BUCKETS = 2**13

# Two words that share this many letters at one end count as sharing all of it.
COMPARED_LETTERS = 16

# A large table has almost every string of two letters, and many of three. So a part needs three letters if the rest
# of the word is known too, and four if it is not.
SHORTEST_HALF = 3
SHORTEST_STEM = 4

# With one ending, these fill at most seven slots for a word, about as many as the group has.
MOST_SPLITS = 2
MOST_STEMS = 2

# The values of the feature "wholeness".
WORD_OF_A_PHRASE = 1.0
HALF_OF_A_COMPOUND = 0.5
STEM_OR_ENDING = 0.0

_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_TOKEN = regex.compile(r"[\p{L}\p{M}\p{Nl}\p{No}_]+|\d+")


class Lookalikes(NamedTuple):
    """Pairs of a word's position and a row that is spelled like it."""

    word: np.ndarray
    row: np.ndarray
    jaccard: np.ndarray
    shared_start: np.ndarray
    shared_end: np.ndarray
    length_ratio: np.ndarray


class Part(NamedTuple):
    row: int
    share: float
    starts: bool
    ends: bool
    wholeness: float


def affixes(words: Sequence[bytes]) -> np.ndarray:
    """word × `AFFIXES`, as buckets."""
    hashes = []
    for word in words:
        for length in AFFIX_LENGTHS:
            hashes.append(zlib.crc32(b"<" + word[:length]))
            hashes.append(zlib.crc32(word[-length:] + b">"))
    return np.array(hashes, np.int64).reshape(-1, AFFIXES) % AFFIX_BUCKETS


class _Outlines:
    """The length of each word, its first letters, and its last letters backwards."""

    def __init__(self, words: Sequence[bytes]) -> None:
        self.lengths = np.array([len(word) for word in words])
        self.starts = _first_letters(words)
        self.ends = _first_letters([word[::-1] for word in words])


def _first_letters(words: Sequence[bytes]) -> np.ndarray:
    """word × `COMPARED_LETTERS`, padded with zeros."""
    cut_and_padded = np.array(words, f"S{COMPARED_LETTERS}")
    return cut_and_padded.view(np.uint8).reshape(-1, COMPARED_LETTERS)


def _letters_in_common(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """For each pair of rows, how many letters agree before the first that does not."""
    agree = (left == right) & (left > 0)
    return np.logical_and.accumulate(agree, axis=1).sum(axis=1)


class Spelling:
    def __init__(self, known: Known) -> None:
        self.known = known

    @cached_property
    def _table(self) -> tuple[JaccardIndex, _Outlines]:
        words = letters_of_rows(self.known)
        return JaccardIndex(ngrams(words)), _Outlines(words)

    def lookalikes(self, words: Sequence[bytes], keep: int, least: float) -> Lookalikes:
        """Up to `keep` rows for each word, whose n-grams overlap with its own by at least `least`."""
        index, theirs = self._table
        own = _Outlines(words)
        word, row, jaccard = index.search(ngrams(words), least, keep, "Comparing spellings")
        shorter = np.minimum(own.lengths[word], theirs.lengths[row]).clip(1, COMPARED_LETTERS)
        return Lookalikes(
            word,
            row,
            jaccard.astype(float),
            shared_start=_letters_in_common(own.starts[word], theirs.starts[row]) / shorter,
            shared_end=_letters_in_common(own.ends[word], theirs.ends[row]) / shorter,
            length_ratio=np.log(theirs.lengths[row] / own.lengths[word]),
        )

    def parts(self, word: str) -> Iterator[Part]:
        """The known words of a phrase, and the known words inside its other words."""
        tokens = _TOKEN.findall(fold(_CAMEL_CASE.sub(" ", word[:MOST_LETTERS])))
        total = sum(len(token) for token in tokens)
        for at, token in enumerate(tokens):
            is_first = at == 0
            is_last = at == len(tokens) - 1
            row = self._row(token)
            if len(tokens) > 1 and row >= 0:
                yield Part(row, len(token) / total, is_first, is_last, WORD_OF_A_PHRASE)
            else:
                yield from self._parts_of_token(token, total, is_first, is_last)

    def unknown_words(self, phrase: str) -> Iterator[tuple[str, Part]]:
        """The words of a phrase that have no row, each as the part that it would be."""
        tokens = _TOKEN.findall(fold(phrase[:MOST_LETTERS]))
        total = sum(len(token) for token in tokens)
        for at, token in enumerate(tokens):
            if len(tokens) > 1 and len(token) >= SHORTEST_STEM and self._row(token) < 0:
                yield token, Part(-1, len(token) / total, at == 0, at == len(tokens) - 1, WORD_OF_A_PHRASE)

    def _parts_of_token(self, token: str, total: int, is_first: bool, is_last: bool) -> Iterator[Part]:
        # The rows of the known words before and after each place where the token can be cut.
        heads = {}
        tails = {}
        for cut in range(1, len(token)):
            if cut >= SHORTEST_HALF and (row := self._row(token[:cut])) >= 0:
                heads[cut] = row
            if len(token) - cut >= SHORTEST_HALF and (row := self._row(token[cut:])) >= 0:
                tails[cut] = row

        def head(cut: int, wholeness: float) -> Part:
            return Part(heads.pop(cut), cut / total, is_first, False, wholeness)

        def tail(cut: int, wholeness: float) -> Part:
            return Part(tails.pop(cut), (len(token) - cut) / total, False, is_last, wholeness)

        # The likeliest split is the one whose rarer half is the most frequent.
        splits = sorted(heads.keys() & tails.keys(), key=lambda cut: max(heads[cut], tails[cut]))
        for cut in splits[:MOST_SPLITS]:
            yield head(cut, HALF_OF_A_COMPOUND)
            yield tail(cut, HALF_OF_A_COMPOUND)
        for cut in sorted(heads)[-MOST_STEMS:]:
            if cut >= SHORTEST_STEM:
                yield head(cut, STEM_OR_ENDING)
        if tails and len(token) - min(tails) >= SHORTEST_STEM:
            yield tail(min(tails), STEM_OR_ENDING)

    def _row(self, folded: str) -> int:
        row = self.known.table.index.by_fold.get(folded, -1)
        return -1 if self.known.hidden[row] else row
