"""What a passage or a fact offers as the answer."""

from dataclasses import dataclass
from math import log
from typing import NamedTuple, Protocol

import numpy as np

from lexigraph.index.text import Citation


class Answer(NamedTuple):
    """`share` is its part of its offer. `kind` is `passage`, `definition`, or the name of a fact's relation."""

    spelling: str
    share: float
    kind: str
    cited: Citation
    path: str | None = None
    subject: str = ""


@dataclass(frozen=True)
class Offer:
    """A span of a passage is one answer, and a fact may have many. `weights.py` explains the `features`."""

    answers: list[Answer]
    features: dict[str, float]


class Expectation(Protocol):
    """What the base model makes of the gap, knowing nothing of the sources."""

    @property
    def sureness(self) -> float:
        """The probability of its first choice."""

    def fit(self, spellings: list[str]) -> np.ndarray:
        """About the log-probability of each, whatever its length."""


def of_marking(probability: float) -> float:
    """The feature for the reader's probability of an answer."""
    return log(probability + 1e-4) / 4
