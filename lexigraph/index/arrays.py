"""The two shapes that the indexes are made of. A look-up in either costs the same however large it is."""

from dataclasses import dataclass

import numpy as np

from lexigraph.core.ragged import expand, offsets_of, spread

ALL = 2**31


@dataclass(frozen=True)
class Rows:
    """A list of numbers for each row."""

    offsets: np.ndarray
    values: np.ndarray

    @classmethod
    def grouped(cls, rows: np.ndarray, values: np.ndarray, size: int, score: np.ndarray | None = None) -> "Rows":
        """Each row's values are in the order given, or by falling `score`."""
        order = np.argsort(rows, kind="stable") if score is None else np.lexsort((-score, rows))
        return cls(offsets_of(np.bincount(rows, minlength=size)), values[order].astype(np.int32))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> np.ndarray:
        return self.values[self.offsets[row] : self.offsets[row + 1]]

    def lengths(self, rows: np.ndarray) -> np.ndarray:
        return self.offsets[rows + 1] - self.offsets[rows]

    def first(self, rows: np.ndarray, most: int = ALL) -> tuple[np.ndarray, np.ndarray]:
        """The first values of each row, after the position in `rows` that each belongs to."""
        owner, at = expand(self.offsets[rows], np.minimum(self.lengths(rows), most))
        return owner, self.values[at]

    def sample(self, rows: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
        """Like `first`, but spread evenly over a row that has more."""
        owner, at = spread(self.offsets[rows], self.lengths(rows), most)
        return owner, self.values[at]

    def transposed(self, size: int) -> "Rows":
        """The rows that hold each value."""
        rows = np.repeat(np.arange(len(self)), np.diff(self.offsets))
        return Rows.grouped(self.values, rows, size)


@dataclass(frozen=True)
class Pairs:
    """A number for some pairs of numbers, and 0 for all others."""

    keys: np.ndarray
    values: np.ndarray

    @classmethod
    def counted(cls, first: np.ndarray, second: np.ndarray) -> "Pairs":
        keys, counts = np.unique(_key(first, second), return_counts=True)
        return cls(keys, counts.astype(np.int32))

    @classmethod
    def of(cls, first: np.ndarray, second: np.ndarray, values: np.ndarray) -> "Pairs":
        """A pair that is given twice keeps its first value."""
        keys, at = np.unique(_key(first, second), return_index=True)
        return cls(keys, values[at])

    def get(self, first: np.ndarray | int, second: np.ndarray | int) -> np.ndarray:
        keys = _key(first, second)
        if not len(self.keys):
            return np.zeros(keys.shape, self.values.dtype)
        at = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        return np.where(self.keys[at] == keys, self.values[at], 0)

    def sides(self) -> tuple[np.ndarray, np.ndarray]:
        """The first and the second number of each pair."""
        return self.keys >> 32, self.keys & 0xFFFFFFFF


def _key(first: np.ndarray | int, second: np.ndarray | int) -> np.ndarray:
    return np.asarray(first, np.int64) << 32 | second


def distinct_rows(rows: np.ndarray, values: np.ndarray, size: int) -> Rows:
    """Each row's values once, in rising order."""
    return Rows.grouped(*Pairs.counted(rows, values).sides(), size)


def best(values: np.ndarray, scores: np.ndarray, count: int) -> np.ndarray:
    """The values with the highest scores, in no order."""
    if len(values) <= count:
        return values
    return values[np.argpartition(-scores, count)[:count]]


def places_in(known: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Where each value stands in `known`, which is sorted. One that it lacks gets the place after the last."""
    if not len(known):
        return np.zeros(len(values), np.int64)
    at = np.searchsorted(known, values)
    return np.where(known[np.minimum(at, len(known) - 1)] == values, at, len(known))


def greatest(places: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    """For each place, the greatest of its values, or 0."""
    found = np.zeros(size)
    np.maximum.at(found, places, values.astype(float))
    return found
