"""The terms that a user has rejected. No list, tag or answer has one."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from lexigraph.core.hashing import hashes
from lexigraph.index.names import term_keys
from lexigraph.index.vocabulary import identity


@dataclass(frozen=True)
class Rejected:
    """`apart` are the plurals that are no variants of their singulars."""

    terms: list[str] = field(default_factory=list)
    apart: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.terms)

    @property
    def digest(self) -> str:
        return f"{hashes([chr(10).join(self.terms)])[0]:x}"

    @cached_property
    def identities(self) -> set[str]:
        return set(self._identities_of(self.terms))

    def among(self, phrases: Sequence[str]) -> np.ndarray:
        """Which of some phrases are a rejected term, in any of its variants."""
        if not self.terms:
            return np.zeros(len(phrases), bool)
        return np.array([own in self.identities for own in self._identities_of(phrases)], bool)

    def _identities_of(self, phrases: Sequence[str]) -> list[str]:
        return list(map(identity, term_keys(phrases, set(self.apart))))
