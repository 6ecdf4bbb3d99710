"""The shape of a user's vector space, and the two ways of taking word frequency out of a vector."""

import math
from dataclasses import dataclass

import numpy as np

from lexigraph.vectors.known import Known
from lexigraph.vectors.table import unit

# Evenly spaced rows are enough for a mean and a few principal directions.
SAMPLED_ROWS = 25_000

# Directions come from these first rows, since the tail of a large table is mostly noise.
FREQUENT_ROWS = 100_000

# One common direction for each 100 dimensions is Mu and Viswanath's rule, in "All-but-the-Top" (2018).
DIMENSIONS_A_DIRECTION = 100

# A small table gets fewer directions: with under ten rows a dimension they would be accidents of the sample.
ROWS_A_DIMENSION = 10

# The share of the common directions that an imputed vector loses. Known vectors keep theirs, so some must stay.
DAMPING = 0.75

# Damping pulls towards zero, but no further than this many radii from the frequent words' centre.
# Some tables, such as BERT's, lie far to one side of zero, and a vector pulled there would be near no word.
MOST_SHIFT = 0.5


@dataclass(frozen=True)
class Space:
    """`radius` is the median distance of the table's rows from their `mean`.

    `common` holds the top principal directions of the frequent words about their own `centre`. Those tell how frequent
    a word is more than what it means.
    """

    mean: np.ndarray
    radius: float
    centre: np.ndarray
    common: np.ndarray

    @classmethod
    def of(cls, known: Known) -> "Space":
        table = known.table
        rows = np.flatnonzero(~known.not_offered)
        sample = table.matrix[_evenly_spaced(rows)]
        mean = sample.mean(axis=0)
        radius = float(np.median(np.linalg.norm(sample - mean, axis=1)))

        frequent = table.matrix[_evenly_spaced(rows[:FREQUENT_ROWS])]
        centre = frequent.mean(axis=0)
        _, weakest_first = np.linalg.eigh((frequent - centre).T @ (frequent - centre))
        count = min(table.width, len(rows) // ROWS_A_DIMENSION) // DIMENSIONS_A_DIRECTION
        return cls(mean, radius, centre, common=weakest_first.T[::-1][:count])

    def directions(self, vectors: np.ndarray) -> np.ndarray:
        """Centred unit vectors."""
        return unit(vectors - self.mean)

    def vectors(self, directions: np.ndarray) -> np.ndarray:
        """Back in the table's space and at its scale. Damping keeps imputed words from all looking alike as rare."""
        vectors = self.mean + self.radius * directions
        anchor_length = max(0.0, float(np.linalg.norm(self.centre)) - MOST_SHIFT * self.radius)
        anchor = unit(self.centre[None]) * anchor_length
        along_common = (vectors - anchor) @ self.common.T
        damped = vectors - DAMPING * along_common @ self.common
        return unit(damped) * np.linalg.norm(vectors, axis=1, keepdims=True)

    def cleaned(self, vectors: np.ndarray) -> np.ndarray:
        """Without the centre and the common directions. Unlike damping, this must be done to known vectors too."""
        centred = vectors - self.centre
        return centred - (centred @ self.common.T) @ self.common


def _evenly_spaced(rows: np.ndarray) -> np.ndarray:
    return rows[:: math.ceil(len(rows) / SAMPLED_ROWS)]
