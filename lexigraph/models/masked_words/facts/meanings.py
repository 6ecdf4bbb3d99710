"""How alike two wordings are, by a sentence encoder, and two words, by its vectors and their stems."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import torch

from lexigraph.text.hub import from_pretrained
from lexigraph.vectors.table import unit

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
"""The gate is fitted for it. It picks the relation of a new wording far more often than BERT's own vectors do."""
PHRASES_AT_ONCE = 64
COMPARED_LETTERS = 12
SHORTEST_STEM = 4
LONGEST_ENDING = 3  # `diagnoses` and `diagnosis` share a stem. `contains` and `contrary` do not.
_REMEMBERED_WORDS = 20_000


class WordList(NamedTuple):
    vectors: np.ndarray  # word × width
    letters: np.ndarray  # word × COMPARED_LETTERS
    lengths: np.ndarray


class Meanings:
    def __init__(self, encoder: str = ENCODER) -> None:
        self._tokenizer = from_pretrained("AutoTokenizer", encoder)
        self._model = from_pretrained("AutoModel", encoder)
        self._embeddings = self._model.get_input_embeddings().weight.detach().numpy()
        self._centre = self._embeddings.mean(axis=0)
        self._vector = lru_cache(_REMEMBERED_WORDS)(self._unit_vector)

    @torch.no_grad()
    def of_phrases(self, phrases: Sequence[str]) -> np.ndarray:
        """Phrase × width: the mean of each one's tokens."""
        distinct = sorted(set(phrases), key=lambda phrase: (len(phrase), phrase))
        vectors: dict[str, np.ndarray] = {}
        for start in range(0, len(distinct), PHRASES_AT_ONCE):
            texts = distinct[start : start + PHRASES_AT_ONCE]
            batch = self._tokenizer(texts, padding=True, truncation=True, return_tensors="pt")
            is_present = batch["attention_mask"][..., None]
            means = (self._model(**batch)[0] * is_present).sum(1) / is_present.sum(1)
            vectors |= dict(zip(texts, means.numpy(), strict=True))
        return np.array([vectors[phrase] for phrase in phrases])

    def of_words(self, words: Sequence[str]) -> WordList:
        vectors = np.array([self._vector(word) for word in words], np.float32).reshape(len(words), len(self._centre))
        letters = np.array(words, f"U{COMPARED_LETTERS}").view(np.uint32).reshape(len(words), COMPARED_LETTERS)
        return WordList(vectors, letters, np.count_nonzero(letters, axis=1))

    def rarity(self, word: str) -> int:
        """A vocabulary is in order of frequency, and a word of several pieces is rarer than any of one."""
        ids = self._ids(word)
        return ids[0] if len(ids) == 1 else len(self._embeddings)

    def _ids(self, word: str) -> list[int]:
        return self._tokenizer.backend_tokenizer.encode(word, add_special_tokens=False).ids or [
            self._tokenizer.unk_token_id
        ]

    def _unit_vector(self, word: str) -> np.ndarray:
        """A word's first piece holds its stem, so it counts as much as all the others."""
        rows = self._embeddings[self._ids(word)] - self._centre
        return unit(rows[0] + rows.mean(axis=0))


@cache
def shared_meanings(encoder: str = ENCODER) -> Meanings:
    """Every model of a process reads with the same encoder."""
    return Meanings(encoder)


def likeness(some: WordList, others: WordList) -> np.ndarray:
    """Word × other word: 1 for a shared stem, and otherwise the cosine of their vectors, from 0."""
    cosines = (some.vectors @ others.vectors.T).clip(0, 0.99)
    rows, columns = np.nonzero(some.letters[:, None, 0] == others.letters[:, 0])
    shorter = np.minimum(some.lengths[rows], others.lengths[columns])
    shared = (some.letters[rows] == others.letters[columns]).cumprod(axis=1).sum(axis=1)
    is_same_stem = (shared >= np.maximum(SHORTEST_STEM, shorter - LONGEST_ENDING)) | (
        (shared >= shorter) & (shorter > 2)
    )
    cosines[rows[is_same_stem], columns[is_same_stem]] = 1
    return cosines
