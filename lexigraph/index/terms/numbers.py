"""Numbers for words, phrases and punctuation marks. The variants of a term share its number."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lexigraph.index.phrases import Matches, PhraseIndex
from lexigraph.index.vocabulary import identity
from lexigraph.text.tokens import Tokens, phrase_keys

EDGE = 0
"""What stands before a sentence's first token and after its last."""
UNKNOWN = 1
"""Any token that the sources lack. No index has an entry for it."""
AROUND = (-2, -1, 1, 2)
"""The tokens beside a term that are kept with it, counted from its ends."""


@dataclass(frozen=True)
class Terms:
    """`keys` are as `phrase_keys` gives them, and `numbers` has the term of each."""

    keys: list[str]
    numbers: np.ndarray
    phrases: PhraseIndex
    term_of_phrase: np.ndarray

    @classmethod
    def of(cls, keys: Iterable[str]) -> "Terms":
        distinct = sorted(set(keys) - {""})
        by_identity: dict[str, int] = {}
        numbers = [by_identity.setdefault(identity(key), UNKNOWN + 1 + len(by_identity)) for key in distinct]
        terms = np.array(numbers, np.int32)
        rows = [at for at, key in enumerate(distinct) if " " in key]
        return cls(distinct, terms, PhraseIndex.of([distinct[at] for at in rows]), terms[rows])

    def __len__(self) -> int:
        return int(self.numbers.max(initial=UNKNOWN)) + 1

    def of_keys(self, keys: Iterable[str]) -> np.ndarray:
        """A word that only the sources write in capitals is read as that symbol, and the other way round."""
        known = self._by_key
        found = (known.get(key) or known.get(key.upper()) or known.get(key.lower(), UNKNOWN) for key in keys)
        return np.fromiter(found, np.int32)

    def of_phrases(self, phrases: list[str]) -> np.ndarray:
        return self.of_keys(phrase_keys(phrases))

    def find(self, tokens: Tokens) -> tuple[np.ndarray, Matches]:
        """Each token's own term, and every occurrence of a term: first the tokens in order, then the phrases."""
        own = self.of_keys(tokens.keys)[tokens.key]
        found = self.phrases.find(tokens)
        places = np.arange(len(tokens))
        return own, Matches(
            np.concatenate([own, self.term_of_phrase[found.phrase]]),
            np.concatenate([places, found.first]),
            np.concatenate([places, found.last]),
        )

    @cached_property
    def _by_key(self) -> dict[str, int]:
        return dict(zip(self.keys, self.numbers.tolist(), strict=True))


def around(own: np.ndarray, sentence: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """Span × `AROUND`: the terms beside some spans. `own` and `sentence` have an entry for each token."""
    offsets = np.array(AROUND)
    at = np.where(offsets < 0, first[:, None], last[:, None]) + offsets
    inside = at.clip(0, max(len(own) - 1, 0))
    is_beside = (at == inside) & (sentence[inside] == sentence[first][:, None])
    return np.where(is_beside, own[inside], EDGE).astype(np.int32)


def agreement(beside: np.ndarray, gap: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How many tokens before each span, and how many after it, are the gap's own. Both are as `around` gives them."""
    same = (beside == gap) & (gap != UNKNOWN)
    left = same[:, 1].astype(np.int64) + (same[:, 1] & same[:, 0] & (gap[1] != EDGE))
    right = same[:, 2].astype(np.int64) + (same[:, 2] & same[:, 3] & (gap[2] != EDGE))
    return left, right
