"""Gathering the spellings of terms from texts and names, and merging them into forms."""

from collections.abc import Sequence

import numpy as np

from lexigraph.index.terms.forms import same_answer, without_joiners
from lexigraph.index.terms.numbers import UNKNOWN
from lexigraph.index.terms.term_list import NO_FORM


class Spellings:
    """Numbers each spelling of a term as it is met. `merged` then says which form each number became."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[str, int], int] = {("", UNKNOWN): NO_FORM}
        self._weights = np.zeros(1)

    def add(self, spellings: Sequence[str], terms: np.ndarray) -> np.ndarray:
        known = self._numbers
        pairs = zip(spellings, terms.tolist(), strict=True)
        return np.array([known.setdefault(pair, len(known)) for pair in pairs], np.int32)

    def vote(self, numbers: np.ndarray, weights: np.ndarray | float) -> None:
        """Of the spellings of one form, the one with the most weight stands for it."""
        added = np.bincount(numbers, np.broadcast_to(weights, numbers.shape), len(self._numbers)).astype(float)
        added[: len(self._weights)] += self._weights
        self._weights = added

    def merged(self, keeps_case: bool) -> tuple[list[str], np.ndarray, np.ndarray]:
        """Each form's spelling and term, the weightiest first, and the form of each number.

        A base model that `keeps_case` tells `Paris` from `paris`, so for it they are two forms.
        """
        shared = without_joiners if keeps_case else same_answer
        met = list(self._numbers)
        forms: dict[tuple[str, int], int] = {}
        spellings: list[str] = []
        form_of_number = np.zeros(len(met), np.int32)
        self._weights[NO_FORM] = np.inf
        for number in np.argsort(-self._weights, kind="stable").tolist():
            spelling, term = met[number]
            form_of_number[number] = forms.setdefault((shared(spelling), term), len(forms))
            if len(forms) > len(spellings):
                spellings.append(spelling)
        return spellings, np.array([term for _, term in forms], np.int32), form_of_number
