"""Exact co-occurrence counts over sliding windows, and PMI from them."""

import numpy as np
from numba import njit

from lexigraph.core.pairs import Block, allocate, strongest
from lexigraph.core.ragged import offsets_of


class Windows:
    """The windows of a corpus: `max(1, n - width + 1)` for a sentence of n tokens.

    A token counts once a window, so each position is credited with the windows in which it is its token's first
    occurrence. Those form an interval, and two tokens share as many windows as their intervals overlap.
    That takes O(n·width) steps, not O(n·width²), and rows are independent.
    """

    def __init__(self, ids: np.ndarray, offsets: np.ndarray, size: int, width: int, usable: np.ndarray) -> None:
        self._ids, self._width, self._usable = ids.astype(np.int32), width, usable
        self._low, self._high, self._positions = _intervals(self._ids, offsets, size, width)
        self._starts = offsets_of(np.bincount(ids, minlength=size))
        lengths = np.diff(offsets)
        self.total = int(np.maximum(1, lengths[lengths > 0] - width + 1).sum())
        self.holding = np.bincount(ids, np.maximum(self._high - self._low, 0), size)

    def positive_pairs(self, first: int, last: int, keep: int) -> Block:
        """A `Kernel`: the pairs with positive PMI and their counts. The strongest have the highest PMI·√count."""
        corpus = (self._ids, self._low, self._high, self._positions, self._starts)
        return _count(corpus, self._width, self.holding, float(self.total), self._usable, first, last, keep)

    def pmi(self, start: np.ndarray, end: np.ndarray, count: np.ndarray) -> np.ndarray:
        return np.log(count * self.total / (self.holding[start] * self.holding[end]))


@njit(cache=True, nogil=True)
def _intervals(ids: np.ndarray, offsets: np.ndarray, size: int, width: int) -> Block:
    """Each position's windows `[low, high)`, named by where they start, and the positions grouped by token."""
    low, high = np.empty(len(ids), np.int32), np.empty(len(ids), np.int32)
    previous, slots = np.full(size, -1, np.int64), np.zeros(size + 1, np.int64)
    for sentence in range(len(offsets) - 1):
        begin, end = offsets[sentence], offsets[sentence + 1]
        for at in range(begin, end):
            low[at] = max(begin, at - width + 1, previous[ids[at]] + 1)
            high[at] = min(at, max(begin, end - width)) + 1
            previous[ids[at]] = at
            slots[ids[at] + 1] += 1
    for token in range(size):
        slots[token + 1] += slots[token]
    positions = np.empty(len(ids), np.int32)
    for at in range(len(ids)):
        positions[slots[ids[at]]] = at
        slots[ids[at]] += 1
    return low, high, positions


@njit(cache=True, nogil=True)
def _count(
    corpus: tuple[np.ndarray, ...],
    width: int,
    holding: np.ndarray,
    total: float,
    usable: np.ndarray,
    first: int,
    last: int,
    keep: int,
) -> Block:
    ids, low, high, positions, starts = corpus
    size = len(holding)
    counts, scores, touched = np.zeros(size, np.int64), np.empty(size), np.empty(size, np.int32)
    start, end, value = allocate((last - first) * (min(keep, size) if keep else size))
    n = 0
    for row in range(first, last):
        if not usable[row]:
            continue
        found = 0
        for at in positions[starts[row] : starts[row + 1]]:
            for near in range(low[at], min(high[at] + width - 1, len(ids))):
                shared = min(high[at], high[near]) - max(low[at], low[near])
                other = ids[near]
                if shared > 0 and (other > row or (keep and other < row)):
                    if counts[other] == 0:
                        touched[found] = other
                        found += 1
                    counts[other] += shared
        positive = 0
        for at in range(found):
            other = touched[at]
            ratio = counts[other] * total / (holding[row] * holding[other])
            if ratio > 1 and usable[other]:
                if keep:
                    scores[other] = np.log(ratio) * np.sqrt(counts[other])
                touched[positive] = other
                positive += 1
            else:
                counts[other] = 0
        for other in strongest(touched[:positive], scores, keep):
            start[n], end[n], value[n] = row, other, counts[other]
            n += 1
        for other in touched[:positive]:
            counts[other] = 0
    return start[:n].copy(), end[:n].copy(), value[:n].copy()
