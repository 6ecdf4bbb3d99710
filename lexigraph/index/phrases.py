"""Finding many phrases in tokenised text at once, by the hashes of their keys."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lexigraph.core.hashing import followed_by, hashes
from lexigraph.index.arrays import places_in
from lexigraph.text.tokens import Tokens

_NO_PHRASE = -1


@dataclass(frozen=True)
class Matches:
    """For each match: the phrase's number, and the positions of its first and last token."""

    phrase: np.ndarray
    first: np.ndarray
    last: np.ndarray

    def __len__(self) -> int:
        return len(self.phrase)

    def __getitem__(self, rows: np.ndarray) -> "Matches":
        return Matches(self.phrase[rows], self.first[rows], self.last[rows])

    def spellings(self, texts: Sequence[str], tokens: Tokens) -> list[str]:
        places = (tokens.text[self.first], tokens.start[self.first], tokens.end[self.last])
        return [texts[at][start:end] for at, start, end in zip(*(part.tolist() for part in places), strict=True)]

    def alike(self, tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
        """Groups a phrase's matches that are written alike: the first row of each group, and each row's group."""
        written = tokens.form.astype(np.uint64) << 32 | tokens.before
        group = followed_by(self.phrase.astype(np.uint64), tokens.form[self.first].astype(np.uint64))
        rows = np.arange(len(self))
        at = self.first
        while (goes_on := at < self.last[rows]).any():
            rows = rows[goes_on]
            at = at[goes_on] + 1
            group[rows] = followed_by(group[rows], written[at])
        numbers = pa.array(group).dictionary_encode().indices.to_numpy()
        firsts = np.flatnonzero(np.diff(np.maximum.accumulate(numbers), prepend=-1))
        return firsts, numbers


@dataclass(frozen=True)
class PhraseIndex:
    """`prefixes` has the sorted hashes of each phrase's first token, its first two, and so on. `phrase` has the number
    of the phrase that each of them spells in full, or -1. It is only arrays, so it loads without being built again.
    """

    prefixes: np.ndarray
    phrase: np.ndarray

    @classmethod
    def of(cls, keys: Sequence[str]) -> "PhraseIndex":
        """`keys` are distinct and not empty, as `phrase_keys` gives them. A phrase's number is its place among them."""
        split = pc.split_pattern(pa.array(keys, pa.string()), " ")
        tokens = split.flatten().dictionary_encode()
        prefixes = hashes(tokens.dictionary.to_pylist())[tokens.indices.to_numpy()]
        bounds = split.offsets.to_numpy()
        is_last = np.zeros(len(prefixes), bool)
        is_last[bounds[1:] - 1] = True
        at = bounds[:-1]
        while len(at := at[~is_last[at]] + 1):
            prefixes[at] = followed_by(prefixes[at - 1], prefixes[at])
        distinct = np.unique(prefixes)
        phrase = np.full(len(distinct), _NO_PHRASE, np.int32)
        phrase[np.searchsorted(distinct, prefixes[is_last])] = np.arange(len(keys))
        return cls(distinct, phrase)

    def find(self, tokens: Tokens) -> Matches:
        """Every occurrence, nested and overlapping ones too, from the first token to the last."""
        by_key = hashes(tokens.keys)
        is_continued = np.append(tokens.text[1:] == tokens.text[:-1], False)
        first = last = np.arange(len(tokens))
        prefix = places_in(self.prefixes, by_key)[tokens.key]
        found = [np.zeros((3, 0), np.int64)]
        while len(rows := np.flatnonzero(prefix < len(self.prefixes))):
            whole = rows[self.phrase[prefix[rows]] != _NO_PHRASE]
            found.append(np.stack([self.phrase[prefix[whole]], first[whole], last[whole]]))
            rows = rows[is_continued[last[rows]]]
            first = first[rows]
            last = last[rows] + 1
            prefix = places_in(self.prefixes, followed_by(self.prefixes[prefix[rows]], by_key[tokens.key[last]]))
        matches = Matches(*np.concatenate(found, axis=1))
        return matches[np.argsort(matches.first, kind="stable")]


def longest(matches: Matches, allowed: np.ndarray) -> np.ndarray:
    """Which of the `allowed` matches to keep so that none overlap: the longest, and of equals the earliest."""
    kept = np.zeros(len(matches), bool)
    taken = np.zeros(matches.last.max(initial=0) + 1, bool)
    lengths = matches.last - matches.first + 1
    for length in np.unique(lengths[allowed])[::-1].tolist():
        rows = np.flatnonzero(allowed & (lengths == length) & ~taken[matches.first] & ~taken[matches.last])
        rows = rows[np.argsort(matches.first[rows], kind="stable")]
        rows = rows[_apart(matches.first[rows], length)]
        kept[rows] = True
        for step in range(length):
            taken[matches.first[rows] + step] = True
    return kept


def _apart(starts: np.ndarray, length: int) -> np.ndarray:
    """Of sorted spans of one length, those that do not overlap an earlier one that is kept."""
    kept = np.diff(starts, prepend=-length) >= length
    free_from = 0
    for row in np.flatnonzero(~kept).tolist():
        if kept[row - 1]:
            free_from = starts[row - 1] + length
        kept[row] = starts[row] >= free_from
    return kept


def covering(matches: Matches, spans: np.ndarray, size: int) -> np.ndarray:
    """For each of `size` tokens, the row of the match that covers it, or -1. `spans` picks matches that are apart."""
    rows = np.flatnonzero(spans)
    steps = np.zeros(size + 1, np.int64)
    steps[matches.first[rows]] += rows + 1
    steps[matches.last[rows] + 1] -= rows + 1
    return np.cumsum(steps[:-1]) - 1
