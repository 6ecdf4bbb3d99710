"""What every way of imputing is asked, and what it answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from lexigraph.index.words.lexicon import Request


@dataclass(frozen=True)
class Evidence:
    """A word that shaped a vector. The weights of one answer add up to at most 1.

    One from text has the `document` and the `sentence`, and one from a knowledge graph has the `path`.
    A corpus's sentence also has its document's id, and its `place` there, from 0.
    """

    word: str
    kind: str
    weight: float
    document: str | None = None
    sentence: str | None = None
    path: str | None = None
    document_id: str | None = None
    place: int | None = None


@dataclass(frozen=True)
class Guesses:
    """A row of `vectors` for each request. It means nothing where `found` is false: there was no evidence."""

    vectors: np.ndarray
    found: np.ndarray
    evidence: Sequence[list[Evidence]] | None = None
    confidence: np.ndarray | None = None


class Method(Protocol):
    def guess(self, requests: Sequence[Request], explain: bool = False) -> Guesses: ...
