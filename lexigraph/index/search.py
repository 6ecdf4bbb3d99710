"""The one search of sentences: where some texts have a word or a phrase, in any of its variants."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from lexigraph.core.ragged import expand
from lexigraph.index.arrays import ALL, Rows
from lexigraph.text.keys import is_symbol, other_keys, without_possessive
from lexigraph.text.tokens import Tokens, keys_in_a_sentence, phrase_keys, tokenise_all

_TEXTS_AT_ONCE = 20_000


class Hits(NamedTuple):
    """For each hit: the position of what was asked for, its text, its first token, and the token after it."""

    word: np.ndarray
    text: np.ndarray
    first: np.ndarray
    end: np.ndarray

    def take(self, chosen: np.ndarray) -> "Hits":
        return Hits(*(column[chosen] for column in self))


@dataclass(frozen=True)
class TextSearch:
    """`starts` has each text's first token, and `places` the tokens that have each key.

    `TextSearch.of(pa.array(["Two A-T cells."])).find([["A-T cell"]])` has one hit, from token 1 up to token 3.
    """

    tokens: Tokens
    starts: np.ndarray
    places: Rows

    @classmethod
    def of(cls, texts: pa.Array | pa.ChunkedArray) -> "TextSearch":
        batches = (texts.slice(at, _TEXTS_AT_ONCE) for at in range(0, len(texts), _TEXTS_AT_ONCE))
        tokens = tokenise_all(batch.to_numpy(zero_copy_only=False).tolist() for batch in batches)
        starts = np.searchsorted(tokens.text, np.arange(len(texts) + 1))
        return cls(tokens, starts, Rows.grouped(tokens.key, np.arange(len(tokens), dtype=np.int32), len(tokens.keys)))

    def find(self, phrases: Sequence[Sequence[str]], most: int = ALL) -> Hits:
        """The hits of each list of phrases. Of more than `most`, an even spread is kept."""
        keys = iter(phrase_keys([phrase for group in phrases for phrase in group]))
        found = [np.zeros((3, 0), np.int64)]
        for word, group in enumerate(phrases):
            own = [next(keys) for _ in group] + (keys_in_a_sentence(group) if any(map(str.isupper, group)) else [])
            distinct = dict.fromkeys([*own, *(other for key in own for other in other_keys(key))])
            numbered = ([self._key_numbers.get(token, -1) for token in key.split(" ")] for key in distinct)
            if spans := [self._spans(phrase, most) for phrase in numbered if min(phrase) >= 0]:
                first, end = _spread(np.concatenate(spans, axis=1), most)
                found.append(np.stack([np.full(len(first), word), first, end]))
        words, first, end = np.concatenate(found, axis=1)
        return Hits(words, self.tokens.text[first].astype(np.int64), first, end)

    def _spans(self, phrase: list[int], most: int) -> np.ndarray:
        """2 × hit: first tokens and ends. The rarest token's places are checked for the others."""
        rarest = int(self.places.lengths(np.array(phrase)).argmin())
        places = self.places[phrase[rarest]]
        first = places.astype(np.int64) - rarest
        if len(phrase) > 1:
            text = self.tokens.text[places]
            first = first[(first >= self.starts[text]) & (first + len(phrase) <= self.starts[text + 1])]
            for at, wanted in enumerate(phrase):
                first = first[self.tokens.key[first + at] == wanted]
        first = _spread(first, most)
        return np.stack([first, first + len(phrase)])

    def around(self, hits: Hits, window: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Up to `window` tokens on each side of each hit, within its text: their hits, forms and distances from 1."""
        before = np.minimum(hits.first - self.starts[hits.text], window)
        after = np.minimum(self.starts[hits.text + 1] - hits.end, window)
        left, left_places = expand(hits.first - before, before)
        right, right_places = expand(hits.end, after)
        distance = np.concatenate([hits.first[left] - left_places, right_places - hits.end[right] + 1])
        return np.concatenate([left, right]), self.tokens.form[np.concatenate([left_places, right_places])], distance

    @cached_property
    def words(self) -> list[str]:
        """Each form in lower case, except that a symbol keeps its own: `WAS` is not `was`. None is possessive."""
        return [form if is_symbol(form) else form.lower() for form in map(without_possessive, self.tokens.forms)]

    @cached_property
    def counts(self) -> Counter[str]:
        """How often the texts have each of `words`."""
        counts: Counter[str] = Counter()
        for word, count in zip(self.words, np.bincount(self.tokens.form).tolist(), strict=True):
            counts[word] += count
        return counts

    def count(self, token: str) -> int:
        return self.counts[token if is_symbol(token) else token.lower()]

    def symbols(self) -> list[str]:
        """The symbols that the texts have more often than their lower case."""
        return [word for word, count in self.counts.items() if is_symbol(word) and count > self.counts[word.lower()]]

    @cached_property
    def _key_numbers(self) -> dict[str, int]:
        return {key: number for number, key in enumerate(self.tokens.keys)}


def _spread(columns: np.ndarray, most: int) -> np.ndarray:
    count = columns.shape[-1]
    return columns if count <= most else columns[..., np.arange(most) * count // most]
