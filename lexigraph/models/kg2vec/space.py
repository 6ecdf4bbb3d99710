"""Between a user's vectors and the centred unit vectors that the relational model works on."""

from dataclasses import dataclass

import numpy as np

from lexigraph.core.vectors import unit
from lexigraph.models.kg2vec.known import Known

_SAMPLE = 50_000
COMMON_SHARE, MOST_BLENDED = 0.01, 0.5


@dataclass(frozen=True)
class Space:
    """`radius` is the median distance of the table's rows from their `mean`."""

    mean: np.ndarray
    radius: float

    @classmethod
    def of(cls, known: Known) -> "Space":
        rows = np.flatnonzero(~known.not_offered)
        sample = known.table.matrix[rows[:: -(-len(rows) // _SAMPLE)]]
        mean = sample.mean(axis=0)
        return cls(mean, float(np.median(np.linalg.norm(sample - mean, axis=1))))

    def directions(self, vectors: np.ndarray) -> np.ndarray:
        return unit(vectors - self.mean)

    def vectors(self, directions: np.ndarray) -> np.ndarray:
        return self.mean + self.radius * directions


def blend_shares(rows: np.ndarray, size: int) -> np.ndarray:
    """How far `--refine` moves a known row towards its prediction.

    The most frequent 1% of a table stay put. The share then rises with log rank, to a half at the top 10%.
    """
    return MOST_BLENDED * np.log10((rows + 1) / (COMMON_SHARE * size)).clip(0, 1)
