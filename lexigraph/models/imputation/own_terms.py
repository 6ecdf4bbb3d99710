"""The vectors of a workspace's own terms, in any space, and those nearest to another vector."""

from dataclasses import dataclass

import numpy as np

from lexigraph.index.vocabulary import identity
from lexigraph.text.tokens import phrase_keys
from lexigraph.vectors.table import unit


@dataclass(frozen=True)
class Similar:
    word: str
    similarity: float


@dataclass(frozen=True)
class OwnTerms:
    """`vectors` are of unit length. No two `terms` are variants, and each has its identity."""

    terms: list[str]
    identities: list[str]
    vectors: np.ndarray

    @staticmethod
    def distinct(terms: list[str]) -> dict[str, str]:
        """The first spelling of each identity."""
        found: dict[str, str] = {}
        for term, key in zip(terms, phrase_keys(terms), strict=True):
            found.setdefault(identity(key), term)
        return found

    def nearest(self, words: list[str], vectors: np.ndarray, top: int) -> list[list[Similar]]:
        """A word is not its own neighbour."""
        found = []
        for key, vector in zip(phrase_keys(words), unit(vectors), strict=True):
            cosines = self.vectors @ vector
            rows = np.argpartition(-cosines, top)[: top + 1] if len(cosines) > top else np.arange(len(cosines))
            rows = rows[np.lexsort((rows, -cosines[rows]))]
            others = [row for row in rows.tolist() if self.identities[row] != identity(key) and cosines[row]]
            found.append([Similar(self.terms[row], float(cosines[row])) for row in others[:top]])
        return found
