"""The vectors of a field's concepts, and a text that is asked about among them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lexigraph.index.field import FieldConcepts
from lexigraph.models.field.encoder import KeptVectors
from lexigraph.vectors.table import unit

ASKED_AT_ONCE = 128
NOTHING = -1


@dataclass(frozen=True)
class Asked:
    """A text. To score or calibrate, one of the field's own is asked with its `name`, `gloss` or `concept` hidden."""

    text: str
    name: int = NOTHING
    gloss: int = NOTHING
    concept: int = NOTHING


@dataclass(frozen=True)
class Cosines:
    """Of one text with each name, each concept's definition, each concept as a whole, and its children together."""

    asked: Asked
    names: np.ndarray
    glosses: np.ndarray
    wholes: np.ndarray
    families: np.ndarray


def defined_as(name: str, gloss: str) -> str:
    return f"{name}: {gloss}"


class ConceptSpace:
    def __init__(self, concepts: FieldConcepts, kept: KeptVectors) -> None:
        self.concepts = concepts
        self._encoder = kept.encoder
        self._defined = np.flatnonzero([bool(gloss) for gloss in concepts.glosses])
        glosses = [defined_as(concepts.labels[at], concepts.glosses[at]) for at in self._defined.tolist()]
        vectors = kept.embed([*concepts.names, *glosses], "concepts")
        self._names, self._glosses = np.split(vectors, [len(concepts.names)])
        wholes = unit(np.add.reduceat(self._names, concepts.starts[:-1])) if len(concepts) else self._names
        wholes[self._defined] += self._glosses
        self._wholes = unit(wholes)
        self._inner, family = np.unique(concepts.parent, return_inverse=True)
        self._family_sums = np.zeros((len(self._inner), vectors.shape[1]), np.float32)
        np.add.at(self._family_sums, family, self._names[concepts.starts[concepts.child]])
        self._families = unit(self._family_sums)

    def cosines(self, asked: Sequence[Asked]) -> Iterator[Cosines]:
        vectors = self._encoder.embed([one.text for one in asked])
        for start in range(0, len(asked), ASKED_AT_ONCE):
            batch = vectors[start : start + ASKED_AT_ONCE]
            glosses, families = np.zeros((2, len(batch), len(self.concepts)), np.float32)
            glosses[:, self._defined] = batch @ self._glosses.T
            families[:, self._inner] = batch @ self._families.T
            rows = zip(batch @ self._names.T, glosses, batch @ self._wholes.T, families, strict=True)
            for one, vector, row in zip(asked[start:], batch, rows, strict=False):
                yield self._with_hidden(Cosines(one, *row), vector)

    def _with_hidden(self, found: Cosines, vector: np.ndarray) -> Cosines:
        """As if the field lacked what is hidden. That has a cosine of -1."""
        asked, concepts = found.asked, self.concepts
        if asked.concept != NOTHING:
            first, end = concepts.starts[asked.concept : asked.concept + 2]
            found.names[first:end] = found.glosses[asked.concept] = found.wholes[asked.concept] = -1
            found.families[asked.concept] = -1
            for parent in concepts.parents_of(asked.concept):
                rest = self._family_sums[np.searchsorted(self._inner, parent)] - self._names[first]
                found.families[parent] = unit(rest) @ vector if concepts.children[parent] > 1 else 0
        elif (asked.name, asked.gloss) != (NOTHING, NOTHING):
            concept = asked.gloss if asked.name == NOTHING else concepts.owner[asked.name]
            rows = [row for row in range(*concepts.starts[concept : concept + 2]) if row != asked.name]
            whole = unit(self._names[rows].sum(axis=0))
            if asked.gloss != NOTHING:
                found.glosses[concept] = 0
            else:
                found.names[asked.name] = -1
                whole += self._glosses[self._defined == concept].sum(axis=0)
            found.wholes[concept] = unit(whole) @ vector
        return found
